"""Calls a model that a provider or another program serves, with the only layer of retries."""

import asyncio
import json
import os
import random
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelResponse, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from hardwon.models import sendable
from hardwon.models.answer_format import native_format
from hardwon.models.call import Request
from hardwon.models.failure import ModelError
from hardwon.models.faults import Fault, finished, read_fault
from hardwon.models.gate import Caller, Gate, TurnedAwayError
from hardwon.models.names import PROVIDERS, split_name
from hardwon.models.providers import build_model

RETRY_PAUSES = (0.5, 2.0, 6.0)
_LONGEST_MESSAGE, _SMALLEST_CAP = 800, 256


class ServedModel:
    def __init__(self, name: str) -> None:
        self._name = name
        self._provider_name, model = split_name(name)
        self._provider = PROVIDERS[self._provider_name]
        self._key = self._provider.key(os.environ)
        self._rejected_schemas: set[str] = set()
        self._takes_max_tokens = True
        self._gate = Gate(name)
        try:
            self._model = build_model(self._provider_name, model, self._provider.url(os.environ), self._key)
            # It is worked out on first use, which should not be a call.
            _ = self._model.profile
        except Exception as error:
            raise self._error(Fault(f"could not be set up: {error}", fatal=True)) from None

    async def respond(self, request: Request) -> ModelResponse:
        try:
            return await self._respond(request, Caller(time.monotonic() + request.seconds))
        except TurnedAwayError as error:
            if error.seconds is None:
                raise self._error(error.fault) from None
            raise self._out_of_time(error.fault, error.seconds) from None

    async def _respond(self, request: Request, caller: Caller) -> ModelResponse:
        answer_format = first_format = self._format(request)
        pauses, most = iter(RETRY_PAUSES), request.answer_tokens(self._provider.answer_tokens)
        while True:
            await self._gate.enter(caller)
            sent_max_tokens = self._takes_max_tokens
            try:
                response = await self._send(request, answer_format, most)
            except Exception as error:
                fault = read_fault(error)
            else:
                self._gate.answered()
                # Only success without the format shows that the format was the trouble.
                if answer_format is not first_format:
                    self._rejected_schemas.add(json.dumps(request.schema))
                return response
            finally:
                self._gate.leave(caller)
            # OpenAI's reasoning models know the cap by a newer name, which many servers would ignore.
            if fault.rejected and sent_max_tokens and "Use 'max_completion_tokens'" in fault.message:
                self._takes_max_tokens = False
                continue
            # A server rejects a cap above the model's own, or above what its context has left, and quotes it.
            is_cap_quoted = (fault.rejected or fault.too_long) and re.search(rf"\b{most}\b", fault.message)
            if is_cap_quoted and most // 2 >= _SMALLEST_CAP:
                most //= 2
                continue
            if request.on_text:
                # A second stream would repeat what the first has told.
                request = replace(request, on_text=None)
                if fault.rejected:
                    continue
            if fault.rejected and answer_format:
                answer_format = None
                continue
            await self._back_off(caller, fault, pauses)

    async def _back_off(self, caller: Caller, fault: Fault, pauses: Iterator[float]) -> None:
        """Arrange the wait before another try, or raise if there is to be none."""
        if fault.crowded:
            self._gate.refused(caller, fault)
            # Our own other calls may have been the cause, so this try is not counted.
            if not caller.alone:
                return
        pause = next(pauses, None)
        if not fault.retry or pause is None:
            if fault.crowded:
                self._gate.gave_up()
            raise self._error(fault)
        # The jitter keeps parallel calls from all coming back at once.
        pause = (fault.retry_after or 0) + pause * random.uniform(0 if fault.retry_after else 0.75, 1)
        if time.monotonic() + pause >= caller.deadline:
            raise self._out_of_time(fault, pause)
        if fault.crowded:
            self._gate.hold(fault, pause)
        else:
            await asyncio.sleep(pause)

    def _format(self, request: Request) -> OutputObjectDefinition | None:
        # Some servers make no tool calls while a response format is set.
        if request.tools or not request.schema or json.dumps(request.schema) in self._rejected_schemas:
            return None
        return native_format(self._name, request.schema)

    async def _send(
        self, request: Request, answer_format: OutputObjectDefinition | None, most: int
    ) -> ModelResponse:
        settings = ModelSettings(max_tokens=most)
        if not self._takes_max_tokens:
            settings["extra_body"] = {"max_completion_tokens": settings.pop("max_tokens")}
        if self._provider_name == "anthropic":
            # Anthropic caches only on request, and only a tool loop sends the same turns again.
            settings["cache"] = {"messages": bool(request.tools)}
        parameters = ModelRequestParameters(
            function_tools=[sendable.tool(tool) for tool in request.tools],
            output_mode="native" if answer_format else "text",
            output_object=answer_format,
            prompted_output_template=False,
        )
        if request.temperature is not None:
            settings["temperature"] = request.temperature
        options: dict[str, Any] = {"model_settings": settings, "model_request_parameters": parameters}
        messages = [sendable.turn(message) for message in request.messages]
        if request.on_text:
            async with model_request_stream(self._model, messages, **options) as stream:
                async for event in stream:
                    if isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
                        request.on_text(event.part.content)
                    elif isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
                        request.on_text(event.delta.content_delta)
                response = stream.get()
        else:
            response = await model_request(self._model, messages, **options)
        # A stream that just stops looks whole. OpenRouter reports a break, and need give no other reason.
        return finished(response, needs_reason=bool(request.on_text) and self._provider_name != "openrouter")

    def _out_of_time(self, fault: Fault, seconds: float) -> ModelError:
        return self._error(replace(fault, fatal=False), f" No time is left to wait {seconds:.0f} s.")

    def _error(self, fault: Fault, advice: str = "") -> ModelError:
        # Keys as short as "x" or "none" are placeholders, and hiding those would garble the words.
        said = fault.message.replace(self._key, "[key]") if len(self._key) > 4 else fault.message
        if len(said) > _LONGEST_MESSAGE:
            said = said[:_LONGEST_MESSAGE] + " [cut]"
        if fault.fatal:
            settings = f"{self._provider.key_variables[0]} and {self._provider.url_variable}"
            advice = f" Check the model's name, {settings}."
        message = f"{self._name} {said.rstrip('.')}.{advice}"
        return ModelError(message, fatal=fault.fatal, outage=fault.retry, billed=fault.billed)

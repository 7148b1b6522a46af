"""Calls a model that a provider or another program serves, and tries again where that costs nothing."""

import asyncio
import json
import os
import random
import re
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelResponse, PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.models import ModelRequestParameters, StreamedResponse
from pydantic_ai.output import OutputObjectDefinition

from hardwon.models import replies, sendable
from hardwon.models.answer_format import native_format
from hardwon.models.call import Reply, Request
from hardwon.models.failure import ModelError
from hardwon.models.faults import Fault, broken_off, finished, read_fault
from hardwon.models.gate import Caller, Gate, TurnedAwayError
from hardwon.models.names import PROVIDERS, is_own, split_name
from hardwon.models.providers import build_model
from hardwon.models.request_settings import RequestSettings

RETRY_PAUSES = (0.5, 2.0, 6.0)
_LONGEST_MESSAGE, _SMALLEST_CAP = 800, 256

# pydantic-ai leaves the temperature out for a model that refuses one, which is just what is wanted.
warnings.filterwarnings("ignore", message="Sampling parameters ")


class ServedModel:
    def __init__(self, name: str) -> None:
        self._name = name
        self._provider_name, model = split_name(name)
        self._provider = PROVIDERS[self._provider_name]
        key, url = self._provider.key(os.environ), self._provider.url(os.environ)
        secrets = [key, *(os.environ.get(variable, "") for variable in self._provider.secret_variables)]
        # Keys as short as "x" or "none" are placeholders, and hiding those would garble the words.
        self._secrets = [secret for secret in secrets if len(secret) > 4]
        self._is_own = is_own(name)
        self._has_usual_address = url == self._provider.default_url and not self._is_own
        self._rejected_schemas: set[str] = set()
        self._gate = Gate(name)
        try:
            self._model = build_model(self._provider_name, model, url, key)
            self._settings = RequestSettings(self._provider_name, self._model.profile)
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
        most = self._settings.cap(request)
        while True:
            await self._gate.enter(caller)
            sent = replace(self._settings)
            try:
                response = await self._send(request, answer_format, most)
            except Exception as error:
                fault = read_fault(error, self._provider_name)
            else:
                self._gate.answered(caller)
                # Only success without the format shows that the format was the trouble.
                if answer_format is not first_format:
                    self._rejected_schemas.add(json.dumps(request.schema))
                return self._with_an_answer(request, response, most)
            finally:
                self._gate.leave(caller)
            if fault.billed:
                raise self._error(fault, lost=Reply.to(request, fault.lost) if fault.lost else None)
            # OpenAI's reasoning models know the cap by a newer name, which many servers would ignore.
            if fault.rejected and sent.takes_max_tokens and "Use 'max_completion_tokens'" in fault.message:
                self._settings.takes_max_tokens = False
                continue
            sent_temperature = sent.takes_temperature and request.temperature is not None
            if fault.rejected and sent_temperature and "temperature" in fault.message.lower():
                self._settings.takes_temperature = False
                continue
            # A server rejects a cap above the model's own, or above what its context has left, and quotes it.
            is_cap_quoted = (fault.rejected or fault.too_long) and re.search(rf"\b{most}\b", fault.message)
            is_cap_named = fault.rejected and "maximum tokens you requested" in fault.message
            if (is_cap_quoted or is_cap_named) and most // 2 >= _SMALLEST_CAP:
                most //= 2
                continue
            if fault.rejected and request.on_text:
                request = replace(request, on_text=None)
                continue
            if fault.rejected and answer_format:
                answer_format = None
                continue
            await self._back_off(request, caller, fault)

    def _with_an_answer(self, request: Request, response: ModelResponse, most: int) -> ModelResponse:
        replies.set_thinking_apart(response)
        if not replies.is_spent_on_thinking(response):
            self._settings.has_thought |= bool(response.thinking or response.usage.output_reasoning_tokens)
            return response
        again = self._settings.can_have_more_room(request)
        self._settings.has_thought = True
        raise ModelError(
            f"{self._name} thought until its {most:,} tokens were spent, and had no room to answer."
            f' In "models", lower its "reasoning" or raise its "max_tokens".',
            billed=True,
            lost=Reply.to(request, response),
            # Where the limits were what left so little room, the next call is stopped and names them.
            again=again or most == request.max_tokens,
            needs_room=True,
        )

    async def _back_off(self, request: Request, caller: Caller, fault: Fault) -> None:
        """Arrange the wait before another try, or raise if there is to be none."""
        if not fault.retry:
            raise self._error(fault)
        caller.first_failed_at = min(caller.first_failed_at, time.monotonic())
        if fault.crowded:
            self._gate.refused(caller, fault)
            # Our own other calls may have been the cause, so this try is not counted.
            if not caller.alone:
                return
        is_out_of_tries = caller.tries_failed == len(RETRY_PAUSES)
        if (is_out_of_tries or self._gate.is_waiting_for_server) and self._waits(request, caller, fault):
            caller.tries_failed = 0
            return
        if is_out_of_tries:
            if fault.crowded:
                self._gate.gave_up()
            raise self._error(fault)
        # The jitter keeps parallel calls from all coming back at once.
        jitter = random.uniform(0 if fault.retry_after else 0.75, 1)
        pause = (fault.retry_after or 0) + RETRY_PAUSES[caller.tries_failed] * jitter
        caller.tries_failed += 1
        if time.monotonic() + pause >= caller.deadline:
            raise self._out_of_time(fault, pause)
        if fault.crowded:
            self._gate.hold(fault, pause)
        else:
            await asyncio.sleep(pause)

    def _waits(self, request: Request, caller: Caller, fault: Fault) -> bool:
        """Whether this is taken for an outage, and the call is to wait for its end."""
        if not fault.down or not request.is_patient:
            return False
        # An address that has never answered is more likely wrong, or its server not started.
        if fault.fatal and not (self._gate.has_answered or self._has_usual_address):
            return False
        # Ollama and llama.cpp answer 500 for one reply that they cannot parse, and would do so again.
        if fault.status == 500 and self._is_own and not self._gate.is_waiting_for_server:
            return False
        return self._gate.wait_for_server(caller, fault, self._said(fault))

    def _format(self, request: Request) -> OutputObjectDefinition | None:
        # Some servers make no tool calls while a response format is set.
        if request.tools or not request.schema or json.dumps(request.schema) in self._rejected_schemas:
            return None
        provider = self._provider.formats_like or self._provider_name
        return native_format(f"{provider}:{split_name(self._name)[1]}", sendable.typed(request.schema))

    async def _send(
        self, request: Request, answer_format: OutputObjectDefinition | None, most: int
    ) -> ModelResponse:
        parameters = ModelRequestParameters(
            function_tools=[sendable.tool(tool) for tool in request.tools],
            output_mode="native" if answer_format else "text",
            output_object=answer_format,
            prompted_output_template=False,
        )
        settings = self._settings.of(request, most)
        options: dict[str, Any] = {"model_settings": settings, "model_request_parameters": parameters}
        messages = [sendable.turn(message) for message in request.messages]
        if request.shared and self._settings.marks_cache_points:
            messages[0] = sendable.with_cache_point(messages[0], request.shared)
        if request.on_text:
            async with model_request_stream(self._model, messages, **options) as stream:
                response = await _told(stream, request.on_text)
        else:
            response = await model_request(self._model, messages, **options)
        # A stream that just stops looks whole. OpenRouter reports a break, and need give no other reason.
        return finished(response, needs_reason=bool(request.on_text) and self._provider_name != "openrouter")

    def _out_of_time(self, fault: Fault, seconds: float) -> ModelError:
        return self._error(replace(fault, fatal=False), f" No time is left to wait {seconds:.0f} s.")

    def _said(self, fault: Fault) -> str:
        said = fault.message
        for secret in self._secrets:
            said = said.replace(secret, "[key]")
        if len(said) > _LONGEST_MESSAGE:
            said = said[:_LONGEST_MESSAGE] + " [cut]"
        return f"{self._name} {said.rstrip('.')}."

    def _error(self, fault: Fault, advice: str = "", lost: Reply | None = None) -> ModelError:
        if fault.no_credit:
            advice = " The account is out of credit or quota. Add some, then resume."
        elif fault.fatal:
            settings = [self._provider.key_variables[0], *self._provider.place_variables[:1]]
            advice = f" Check the model's name, {', '.join(settings)} and {self._provider.url_variable}."
        return ModelError(
            self._said(fault) + advice,
            fatal=fault.fatal,
            outage=fault.retry,
            too_long=fault.too_long,
            billed=fault.billed,
            lost=lost,
            again=fault.billed and fault.retry,
        )


async def _told(stream: StreamedResponse, on_text: Callable[[str], None]) -> ModelResponse:
    """The whole reply, once `on_text` has been given each piece of its answer."""
    has_begun, commentary = False, set()
    try:
        async for event in stream:
            has_begun = True
            if isinstance(event, PartStartEvent) and replies.is_commentary(event.part):
                commentary.add(event.index)
            elif isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
                on_text(event.part.content)
            elif (
                isinstance(event, PartDeltaEvent)
                and isinstance(event.delta, TextPartDelta)
                and event.index not in commentary
            ):
                on_text(event.delta.content_delta)
    except Exception as error:
        if has_begun:
            raise broken_off(error) from None
        raise
    return stream.get()

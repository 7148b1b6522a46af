"""One session with a model: its turns, its tool calls, and the limits checked before each.

This is the only model loop. Steps, curators, the builder, Pulse and the Scratchpad all use it.
"""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pydantic_ai import messages as said
from pydantic_ai.tools import ToolDefinition

from hardwon.agent.budget import Budget
from hardwon.agent.deadline import Deadline
from hardwon.agent.tools.context import Toolbox
from hardwon.errors import HaltError, InputError, StepError, UnansweredError
from hardwon.ledger.journal import Journal, Unrecorded
from hardwon.models import client
from hardwon.models.names import CHARACTERS_PER_TOKEN
from hardwon.models.profiles import context_characters
from hardwon.plan.workflow import fingerprint
from hardwon.text.json_schema import Schema, text_of
from hardwon.text.markdown import unfenced
from hardwon.text.reading import parse_json

_WARN_AT_REPEAT, _STOP_AT_REPEAT = 3, 5
_REPEAT_WARNING = (
    "\n\nWarning: you have repeated this call, and its result is the same."
    " Do something else or give your answer, or the step will be stopped."
)
_WORTH_MOVING = 400
_SMALLEST_CONTEXT = 400


class UnfitError(StepError):
    """The model answered, and its answer did not fit the form."""


class Session:
    """`examples` are earlier turns, each a request and its answer."""

    def __init__(
        self,
        model: str,
        system: str,
        examples: Sequence[Sequence[str]] = (),
        *,
        budget: Budget,
        deadline: Deadline,
        turns: int,
        toolbox: Toolbox | None = None,
        journal: Journal | Unrecorded | None = None,
        temperature: float | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> None:
        self._model, self._budget, self._deadline, self._turns = model, budget, deadline, turns
        self._toolbox, self._journal = toolbox, journal or Unrecorded()
        self._temperature, self._on_text = temperature, on_text
        self._tools = [ToolDefinition(**told) for told in toolbox.definitions()] if toolbox else []
        self._repeats: Counter[str] = Counter()
        self._messages: list[said.ModelMessage] = []
        self._unsent: list[said.ModelRequestPart] = [said.SystemPromptPart(system)]
        for request, answer in examples:
            self._send(said.UserPromptPart(request))
            self._messages.append(said.ModelResponse([said.TextPart(answer)]))
        # The tokens and cost of each model call, the tools that were called, and a line on each such call.
        self.usage: list[dict[str, Any]] = []
        self.called: set[str] = set()
        self.succeeded: set[str] = set()
        self.trail: list[str] = []
        # Why the model may not have seen all of its briefing.
        self.cut_short: str | None = None

    def ask(self, text: str, schema: dict[str, Any] | None = None) -> said.ModelResponse:
        """Sends a user turn, and runs the tools that the model calls until it answers."""
        self._send(said.UserPromptPart(text))
        self._repeats.clear()
        while True:
            if len(self.usage) >= self._turns:
                raise StepError(f"No accepted answer within the limit of {self._turns} turns (limits.turns).")
            self._make_room()
            reply = self._journal.record("model", partial(self._call_model, schema))
            (response,) = said.ModelMessagesTypeAdapter.validate_python(reply["response"])
            assert isinstance(response, said.ModelResponse)
            self._notice_dropped_text(reply["usage"]["input_tokens"])
            self._messages.append(response)
            self.usage.append(reply["usage"])
            if not response.tool_calls:
                return response
            try:
                for call in response.tool_calls:
                    self._unsent.append(self._use_tool(call))
            finally:
                self._send()

    def fill(self, text: str, form: dict[str, Any], *, tries: int = 1) -> Any:
        """An answer that fits the form. With more `tries`, one that does not is shown its fault."""
        faults: list[str] = []
        for _ in range(tries):
            try:
                filled = json_in(text_in(self.ask(text, form)).replace("\\u0000", ""))
                faults = Schema(form).violations(filled)
            except InputError as error:
                faults = [str(error)]
            if not faults:
                return filled
            text = f"That does not fit: {'; '.join(faults)}\nReply with only the JSON."
        raise UnfitError(f"The model's answer did not fit its form: {faults[0]}")

    def log(self, verdict: str, since_call: int = 0) -> dict[str, Any]:
        messages = said.ModelMessagesTypeAdapter.dump_python(self._messages, mode="json", exclude_none=True)
        return {
            "verdict": verdict,
            "model": self._model,
            "calls": self.usage[since_call:],
            "messages": messages,
        }

    def _send(self, *parts: said.ModelRequestPart) -> None:
        self._messages.append(said.ModelRequest([*self._unsent, *parts]))
        self._unsent = []

    def _call_model(self, schema: dict[str, Any] | None) -> dict[str, Any]:
        tool_text = json.dumps([tool.parameters_json_schema for tool in self._tools])
        prompt_tokens, reserved = (_size(self._messages) + len(tool_text)) // CHARACTERS_PER_TOKEN, None
        try:
            seconds = self._deadline.seconds_left()
            # Neither loading the model nor waiting for the rate is part of the session's own time.
            with self._deadline.paused():
                client.prepare(self._model)
                reserved = self._budget.reserve(self._model, prompt_tokens)
            request = client.Request(
                self._model,
                self._messages,
                self._tools,
                schema,
                reserved.max_tokens,
                seconds,
                self._temperature,
                self._on_text,
            )
            reply = client.call_model(request, self._deadline.stop)
        except client.ModelError as error:
            if reserved:
                self._budget.release(reserved, error.billed)
            if error.fatal:
                raise HaltError(str(error)) from None
            self._deadline.seconds_left()
            raise (UnansweredError if error.outage else StepError)(str(error)) from None
        self._budget.settle(reserved, reply, _size([reply.response]) // CHARACTERS_PER_TOKEN)
        return {
            "response": said.ModelMessagesTypeAdapter.dump_python([reply.response], mode="json"),
            "usage": {
                "input_tokens": reply.input_tokens,
                "output_tokens": reply.output_tokens,
                "usd": reply.usd,
            },
        }

    def _use_tool(self, call: said.ToolCallPart) -> said.ToolReturnPart:
        if self._toolbox:
            result = self._journal.record("tool", partial(self._toolbox.call, call.tool_name, call.args))
            self._toolbox.take(result)
        else:
            refusal = f'Refused: There is no tool "{call.tool_name:.80}".'
            result = {"text": refusal, "arguments": call.args, "failed": True}
        name = call.tool_name.replace(":", "__")
        self.called.add(name)
        if not result.get("failed") and not result.get("undone"):
            self.succeeded.add(name)
        text = result["text"]
        self.trail.append(f"{call.tool_name}({text_of(result['arguments']):.200}) gave: {text:.200}")
        signature = fingerprint([call.tool_name, result["arguments"], text])
        self._repeats[signature] += 1
        if self._repeats[signature] >= _STOP_AT_REPEAT:
            raise StepError(
                f"Stopped a loop: {call.tool_name} was called {_STOP_AT_REPEAT} times"
                " with the same arguments and result."
            )
        if self._repeats[signature] >= _WARN_AT_REPEAT:
            text += _REPEAT_WARNING
        return said.ToolReturnPart(call.tool_name, text, call.tool_call_id)

    def _notice_dropped_text(self, counted: int | None) -> None:
        """Some servers cut the front off a long prompt, and only their count of its tokens shows it."""
        # No model's context is smaller than this, so a lower count is only a server that does not count.
        if counted and counted >= _SMALLEST_CONTEXT:
            words = " ".join(_texts(self._messages, thinking=False)).split()
            fewest = max(len(words), sum(min(len(word), 30) for word in words) // 6)
            if counted < fewest * 3 // 4:
                self.cut_short = (
                    f"The server counted {counted:,} tokens in a prompt of at least {fewest:,}, so it"
                    " dropped part of it, and the guides may not have arrived. Nothing is learned from this."
                    " Raise the server's context size."
                )

    def _make_room(self) -> None:
        """Moves the oldest tool results to files until the rest fits. Instructions are never cut."""
        if not self._toolbox or not self.called:
            return
        excess = _size(self._messages) - context_characters(self._model) * 3 // 4
        for message in self._messages:
            for position, part in enumerate(message.parts):
                if excess <= 0:
                    return
                if isinstance(part, said.ToolReturnPart) and len(text := str(part.content)) > _WORTH_MOVING:
                    pointer = f"This result was moved to make room. It is in {self._toolbox.spill(text)}."
                    assert isinstance(message, said.ModelRequest)
                    parts = list(message.parts)
                    parts[position] = said.ToolReturnPart(part.tool_name, pointer, part.tool_call_id)
                    message.parts = parts
                    excess -= len(text) - len(pointer)


def text_in(response: said.ModelResponse) -> str:
    """Raises InputError, with what to tell the model, for an answer that is not whole."""
    if response.finish_reason == "length":
        raise InputError("The answer was cut off at the length limit. It must be shorter.")
    if not (text := (response.text or "").strip()):
        raise InputError("The answer was empty.")
    return text


def json_in(text: str) -> Any:
    return parse_json(unfenced(text), "The answer")


def _size(messages: list[said.ModelMessage]) -> int:
    return sum(map(len, _texts(messages)))


def _texts(messages: list[said.ModelMessage], thinking: bool = True) -> list[str]:
    parts = (part for message in messages for part in message.parts)
    kept = (part for part in parts if thinking or not isinstance(part, said.ThinkingPart))
    return [str(getattr(part, "content", None) or getattr(part, "args", "")) for part in kept]

"""One conversation with a model: its turns, its tool calls, and the limits checked before each."""

import json
import time
from collections import Counter
from functools import partial
from typing import Any

from pydantic_ai import messages as said
from pydantic_ai.tools import ToolDefinition

from hardwon.agent import budget
from hardwon.agent.briefing import Briefing, context_characters
from hardwon.agent.task import HaltError, StepError, UnansweredError, Unit
from hardwon.agent.tools import calls
from hardwon.agent.tools.bench import Bench
from hardwon.ledger.journal import checkpoint
from hardwon.models import client
from hardwon.models.names import CHARACTERS_PER_TOKEN
from hardwon.plan.steps import Step
from hardwon.plan.workflow import fingerprint
from hardwon.run.commit import Work
from hardwon.text.json_schema import text_of

_WARN_AT_REPEAT, _STOP_AT_REPEAT = 3, 5
_REPEAT_WARNING = (
    "\n\nWarning: you have repeated this call, and its result is the same."
    " Do something else or give your answer, or the step will be stopped."
)
_WORTH_MOVING = 400
_SMALLEST_CONTEXT = 400


class Conversation:
    def __init__(
        self, unit: Unit[Step], briefing: Briefing, work: Work, toolbox: calls.Toolbox | None = None
    ) -> None:
        self.unit, self._toolbox = unit, toolbox or calls.Toolbox.of(unit.grant)
        self.messages: list[said.ModelMessage] = []
        self.usage: list[dict[str, Any]] = []
        self._next: list[said.ModelRequestPart] = [said.SystemPromptPart(briefing["system"])]
        for question, answer in briefing["examples"]:
            self._send(said.UserPromptPart(question))
            self.messages.append(said.ModelResponse([said.TextPart(answer)]))
        self.bench = Bench(unit, work, time.monotonic() + unit.seconds, context_characters(unit) // 4)
        self._tools = [ToolDefinition(**told) for told in self._toolbox.definitions()]
        self._repeats: Counter[str] = Counter()
        self.called: set[str] = set()

    def ask(self, text: str, schema: dict[str, Any] | None) -> said.ModelResponse:
        """Send a user turn, and run the tools that the model calls until it answers."""
        self._send(said.UserPromptPart(text))
        self._repeats.clear()
        while True:
            if len(self.usage) >= self.unit.turns:
                raise StepError(
                    f"No accepted answer within the limit of {self.unit.turns} turns (limits.turns)."
                )
            self._make_room()
            reply = checkpoint("model", partial(self._call_model, schema))
            (response,) = said.ModelMessagesTypeAdapter.validate_python(reply["response"])
            assert isinstance(response, said.ModelResponse)
            self._notice_dropped_text(reply["usage"]["input_tokens"])
            self.messages.append(response)
            self.usage.append(reply["usage"])
            if not response.tool_calls:
                return response
            try:
                for call in response.tool_calls:
                    self._next.append(self._use_tool(call))
            finally:
                self._send()

    def transcript(self) -> Any:
        return said.ModelMessagesTypeAdapter.dump_python(self.messages, mode="json", exclude_none=True)

    def _send(self, *parts: said.ModelRequestPart) -> None:
        self.messages.append(said.ModelRequest([*self._next, *parts]))
        self._next = []

    def _call_model(self, schema: dict[str, Any] | None) -> dict[str, Any]:
        unit, reserved = self.unit, None
        try:
            began = time.monotonic()
            client.prepare(unit.model)
            self.bench.deadline += time.monotonic() - began
            seconds = self.bench.seconds_left()
            tool_text = json.dumps([tool.parameters_json_schema for tool in self._tools])
            reserved = budget.reserve(unit, (_size(self.messages) + len(tool_text)) // CHARACTERS_PER_TOKEN)
            # Waiting for the rate is no part of the step's own time.
            self.bench.deadline = time.monotonic() + seconds
            request = client.Request(
                unit.model, self.messages, self._tools, schema, reserved.max_tokens, seconds
            )
            reply = client.call_model(request, unit.run.stop)
        except client.ModelError as error:
            if reserved:
                budget.release(unit, reserved, error.billed)
            if error.fatal:
                raise HaltError(str(error)) from None
            self.bench.seconds_left()
            raise (UnansweredError if error.outage else StepError)(str(error)) from None
        budget.settle(unit, reserved, reply, _size([reply.response]) // CHARACTERS_PER_TOKEN)
        usage = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens, "usd": reply.usd}
        return {
            "response": said.ModelMessagesTypeAdapter.dump_python([reply.response], mode="json"),
            "usage": usage,
        }

    def _use_tool(self, call: said.ToolCallPart) -> said.ToolReturnPart:
        result = checkpoint("tool", partial(self._toolbox.call, self.bench, call.tool_name, call.args))
        self.bench.take(result)
        self.called.add(call.tool_name.replace(":", "__"))
        text = result["text"]
        self.bench.work.trail.append(
            f"{call.tool_name}({text_of(result['arguments']):.200}) gave: {text:.200}"
        )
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
            words = " ".join(_texts(self.messages, thinking=False)).split()
            fewest = max(len(words), sum(min(len(word), 30) for word in words) // 6)
            if counted < fewest * 3 // 4:
                self.bench.work.cut_short = (
                    f"The server counted {counted:,} tokens in a prompt of at least {fewest:,}, so it"
                    " dropped part of it, and the guides may not have arrived. Nothing is learned from this."
                    " Raise the server's context size."
                )

    def _make_room(self) -> None:
        """Move the oldest tool results to files until the rest fits. Instructions are never cut."""
        excess = _size(self.messages) - context_characters(self.unit) * 3 // 4
        for message in self.messages:
            for position, part in enumerate(message.parts):
                if excess <= 0:
                    return
                if isinstance(part, said.ToolReturnPart) and len(text := str(part.content)) > _WORTH_MOVING:
                    pointer = f"This result was moved to make room. It is in {calls.spill(self.unit, text)}."
                    assert isinstance(message, said.ModelRequest)
                    parts = list(message.parts)
                    parts[position] = said.ToolReturnPart(part.tool_name, pointer, part.tool_call_id)
                    message.parts = parts
                    excess -= len(text) - len(pointer)


def _size(messages: list[said.ModelMessage]) -> int:
    return sum(map(len, _texts(messages)))


def _texts(messages: list[said.ModelMessage], thinking: bool = True) -> list[str]:
    parts = (part for message in messages for part in message.parts)
    kept = (part for part in parts if thinking or not isinstance(part, said.ThinkingPart))
    return [str(getattr(part, "content", None) or getattr(part, "args", "")) for part in kept]

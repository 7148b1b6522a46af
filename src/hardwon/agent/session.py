"""One session with a model: its turns, its tool calls, and the limits checked before each.

This is the only model loop. Steps, curators, the builder, Pulse and the Scratchpad all use it.
"""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic_ai import messages as said
from pydantic_ai.tools import ToolDefinition

from hardwon.agent.answers import json_in, text_in
from hardwon.agent.budget import Budget
from hardwon.agent.conversation import Conversation, fewest_tokens, size_of
from hardwon.agent.deadline import Deadline
from hardwon.agent.paid_call import paid_call
from hardwon.agent.tools.context import Toolbox
from hardwon.errors import HaltError, InputError, StepError, UnansweredError
from hardwon.ledger.journal import Journal, Unrecorded
from hardwon.models import client
from hardwon.models.context import context_of
from hardwon.models.names import CHARACTERS_PER_TOKEN
from hardwon.models.replies import without_commentary
from hardwon.models.stated import NOTHING_STATED, Stated
from hardwon.plan.workflow import fingerprint
from hardwon.text.json_schema import Schema, text_of

_WARN_AT_REPEAT, _STOP_AT_REPEAT = 3, 5
_REPEAT_WARNING = (
    "\n\nWarning: you have repeated this call, and its result is the same."
    " Do something else or give your answer, or the step will be stopped."
)
_OVERFLOW_CURE = (
    "Give the step less to read, or a model with a larger context."
    ' If its size is not known rightly, state "context" in "models".'
)
# A server that cuts a prompt to its context leaves the count this near to it.
_CUT_WITHIN = 4
_SMALLEST_CONTEXT = 400


class UnfitError(StepError):
    """The model answered, and its answer did not fit the form."""


class Session:
    """`examples` are earlier turns, each a request and its answer.

    `length`, `shared` and `is_patient` are as in a `Request`.
    """

    def __init__(
        self,
        model: str,
        system: str,
        examples: Sequence[Sequence[str]] = (),
        *,
        stated: Stated = NOTHING_STATED,
        budget: Budget,
        deadline: Deadline,
        turns: int,
        toolbox: Toolbox | None = None,
        journal: Journal | Unrecorded | None = None,
        temperature: float | None = None,
        on_text: Callable[[str], None] | None = None,
        length: int | None = None,
        shared: int = 0,
        is_patient: bool = True,
    ) -> None:
        self._model, self._budget, self._deadline, self._turns = model, budget, deadline, turns
        self._toolbox, self._journal = toolbox, journal or Unrecorded()
        tools = [ToolDefinition(**told) for told in toolbox.definitions()] if toolbox else []
        self._tools_size = sum(
            len(f"{one.description}{json.dumps(one.parameters_json_schema)}") for one in tools
        )
        self._request = client.Request(
            model,
            [],
            tools,
            temperature=temperature,
            on_text=on_text,
            stated=stated,
            length=length,
            shared=shared,
            is_patient=is_patient,
        )
        self._context = context_of(model, stated)
        # The characters that the turns may take, once an overflow has shown that the context is smaller.
        self._room: int | None = None
        self._repeats: Counter[str] = Counter()
        self._conversation = Conversation()
        self._unsent: list[said.ModelRequestPart] = [said.SystemPromptPart(system)]
        for request, answer in examples:
            self._send(said.UserPromptPart(request))
            self._conversation.turns.append(said.ModelResponse([said.TextPart(answer)]))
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
        self._conversation.end_briefing()
        self._repeats.clear()
        while True:
            if len(self.usage) >= self._turns:
                raise StepError(f"No accepted answer within the limit of {self._turns} turns (limits.turns).")
            response = self._take_turn(schema)
            if not response.tool_calls:
                return without_commentary(response)
            try:
                for call in response.tool_calls:
                    self._unsent.append(self._use_tool(call))
            finally:
                self._send()

    def fill(self, text: str, form: dict[str, Any], *, tries: int = 1) -> Any:
        """An answer that fits the form. With more `tries`, one that does not is shown its fault."""
        faults: list[str] = []
        schema = Schema(form)
        for _ in range(tries):
            try:
                filled = json_in(text_in(self.ask(text, form)).replace("\\u0000", ""), schema)
                faults = schema.violations(filled)
            except InputError as error:
                faults = [str(error)]
            if not faults:
                return filled
            text = f"That does not fit: {'; '.join(faults)}\nReply with only the JSON."
        raise UnfitError(f"The model's answer did not fit its form: {faults[0]}")

    def log(self, verdict: str, since_call: int = 0) -> dict[str, Any]:
        messages = said.ModelMessagesTypeAdapter.dump_python(
            self._conversation.turns, mode="json", exclude_none=True
        )
        return {
            "verdict": verdict,
            "model": self._model,
            "calls": self.usage[since_call:],
            "messages": messages,
        }

    def _send(self, *parts: said.ModelRequestPart) -> None:
        self._conversation.turns.append(said.ModelRequest([*self._unsent, *parts]))
        self._unsent = []

    def _take_turn(self, schema: dict[str, Any] | None) -> said.ModelResponse:
        self._make_room()
        while "overflow" in (reply := self._journal.record("model", partial(self._call_model, schema))):
            self._room = size_of(self._conversation.sent) * 2 // 3
            if not self._make_room():
                raise StepError(f"{reply['overflow']} {_OVERFLOW_CURE}")
        (response,) = said.ModelMessagesTypeAdapter.validate_python(reply["response"])
        assert isinstance(response, said.ModelResponse)
        self._notice_dropped_text(reply["usage"]["input_tokens"])
        self._conversation.turns.append(response)
        self.usage.append(reply["usage"])
        return response

    def _call_model(self, schema: dict[str, Any] | None) -> dict[str, Any]:
        """An overflow is an outcome like a reply, so that replay makes room at the same turn."""
        if overflow := self._overflow():
            return {"overflow": overflow}
        sent = self._conversation.sent
        prompt_tokens = (size_of(sent) + self._tools_size) // CHARACTERS_PER_TOKEN
        request = replace(self._request, messages=sent, schema=schema)
        try:
            reply = paid_call(request, prompt_tokens, self._budget, self._deadline)
        except client.ModelError as error:
            if error.fatal:
                raise HaltError(str(error)) from None
            if error.too_long:
                return {"overflow": str(error)}
            self._deadline.seconds_left()
            raise (UnansweredError if error.outage else StepError)(str(error)) from None
        if reply.input_tokens and (overflow := self._overflow(reply.input_tokens)):
            return {"overflow": overflow}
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

    def _overflow(self, counted: int | None = None) -> str | None:
        """Why the prompt surely does not fit. Some servers would not refuse it, but cut it in silence."""
        context, sent = self._context, self._conversation.sent
        if counted and context.tokens - _CUT_WITHIN <= counted <= context.tokens:
            return (
                f"{self._model} counted {counted:,} tokens, its whole context, so its server cut the prompt."
            )
        is_known = context.source not in ("assumed", "file")
        may_be_too_long = not counted and is_known and size_of(sent) > context.tokens
        if may_be_too_long and (fewest := fewest_tokens(sent)) > context.tokens:
            return f"The prompt has over {fewest:,} tokens, and {self._model} takes {context.tokens:,}."
        return None

    def _notice_dropped_text(self, counted: int | None) -> None:
        """A count far below the prompt's size. It is no proof, since some servers count only what is new."""
        # No model's context is smaller than this, so a lower count is only a server that does not count.
        if counted and counted >= _SMALLEST_CONTEXT:
            fewest = fewest_tokens(self._conversation.sent)
            if counted < fewest * 3 // 4:
                self.cut_short = (
                    f"The server counted {counted:,} tokens in a prompt of at least {fewest:,}, so it"
                    " dropped part of it, and the guides may not have arrived. Nothing is learned from this."
                    " Raise the server's context size."
                )

    def _make_room(self) -> bool:
        if not self._toolbox or not self.called:
            return False
        room = self._room or self._context.characters * 3 // 4 - self._tools_size
        return self._conversation.make_room(room, self._toolbox.spill)

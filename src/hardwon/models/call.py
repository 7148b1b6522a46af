"""What goes into one model call, and what comes out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.tools import ToolDefinition

from hardwon.models import prices
from hardwon.models.stated import NOTHING_STATED, Stated


@dataclass(frozen=True)
class Request:
    """One turn. `schema` steers the final answer where it can, and the caller still validates it."""

    model: str
    messages: list[ModelMessage]
    tools: Sequence[ToolDefinition] = ()
    schema: dict[str, Any] | None = None
    max_tokens: int | None = None
    seconds: float = 900
    temperature: float | None = None
    # Given each piece of a plain text answer as it comes, from another thread.
    on_text: Callable[[str], None] | None = None
    stated: Stated = NOTHING_STATED
    # The longest answer that is wanted, thinking aside. `max_tokens` is what the limits leave for both.
    length: int | None = None
    # So many characters at the start of the first user turn are the same in many requests.
    shared: int = 0
    # An earlier try thought until it had no room left.
    needs_room: bool = False
    # Nobody sits waiting for it, so it can wait for a server that is down.
    is_patient: bool = True

    def answer_tokens(self, default: int, thinking: int = 0) -> int:
        """The cap to send. `thinking` is the room that the model needs for that."""
        most = min(default, self.length or default) + thinking
        if self.stated.max_tokens:
            most = (
                min(self.stated.max_tokens, most) if self.length and not thinking else self.stated.max_tokens
            )
        return most if self.max_tokens is None else max(1, min(most, self.max_tokens))


@dataclass(frozen=True)
class Reply:
    """The model's turn. None means unknown. `input_tokens` includes `cached_tokens`."""

    response: ModelResponse
    input_tokens: int | None
    output_tokens: int | None
    usd: float | None
    cached_tokens: int | None = None

    @classmethod
    def to(cls, request: Request, response: ModelResponse) -> "Reply":
        usage = response.usage
        # Servers that do not count send zeros, and neither a prompt nor an answer can be that short.
        sent = usage.input_tokens or None
        received = usage.output_tokens or (0 if sent and not response.parts else None)
        is_counted = sent is not None and received is not None
        usd = prices.of_reply(request.model, response, request.stated, is_counted=is_counted)
        return cls(response, sent, received, usd, usage.cache_read_tokens if sent else None)

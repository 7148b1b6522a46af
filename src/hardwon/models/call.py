"""What goes into one model call, and what comes out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.tools import ToolDefinition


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

    def answer_tokens(self, default: int) -> int:
        return default if self.max_tokens is None else max(1, min(default, self.max_tokens))


@dataclass(frozen=True)
class Reply:
    """The model's turn. None means unknown. `input_tokens` includes `cached_tokens`."""

    response: ModelResponse
    input_tokens: int | None
    output_tokens: int | None
    usd: float | None
    cached_tokens: int | None = None

"""Tells a reply's answer from the thinking and the commentary that some models send with it."""

import json
import re
from dataclasses import replace

from pydantic_ai.messages import ModelResponse, ModelResponsePart, TextPart, ThinkingPart

from hardwon.text.embedded_json import values_in

# Not where it is quoted, or stands in the middle of a sentence: there an answer speaks of the tag.
_END_OF_THINKING = re.compile(r"""(?<![`"'])(?!(?<= )</think> [a-z])</think>""")


def set_thinking_apart(response: ModelResponse) -> None:
    """Where the chat template opens `<think>` itself, the reply has only the closing tag."""
    if any(isinstance(part, ThinkingPart) and part.content for part in response.parts):
        return
    text = response.text or ""
    if "</think>" not in text:
        return
    quoted = [found for found in values_in(text) if found.is_whole]
    ends = _END_OF_THINKING.finditer(text)
    end = next((tag for tag in ends if not any(one.start < tag.start() < one.end for one in quoted)), None)
    if end and not _is_json(text):
        thought = ThinkingPart(text[: end.start()].strip())
        rest = [part for part in response.parts if not isinstance(part, TextPart)]
        response.parts = [thought, TextPart(text[end.end() :].strip()), *rest]


def is_commentary(part: ModelResponsePart) -> bool:
    """OpenAI's models say what they are about to do in messages of their own."""
    return isinstance(part, TextPart) and (part.provider_details or {}).get("phase") == "commentary"


def without_commentary(response: ModelResponse) -> ModelResponse:
    """For reading the answer. The model's later turns are sent the whole reply."""
    kept = [part for part in response.parts if not is_commentary(part)]
    return response if len(kept) == len(response.parts) else replace(response, parts=kept)


def is_spent_on_thinking(response: ModelResponse) -> bool:
    """Whether the length limit ended it, with most or all of the room gone on thinking."""
    if response.finish_reason != "length":
        return False
    if not response.tool_calls and not (without_commentary(response).text or "").strip():
        return True
    return response.usage.output_reasoning_tokens > response.usage.output_tokens / 2


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True

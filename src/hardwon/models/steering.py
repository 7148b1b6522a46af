"""Keeps a small model on course in a chain of tool calls: it names each step, and some get another try."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from pydantic_ai.messages import ModelResponse, ModelResponsePart, ToolCallPart, UserPromptPart
from pydantic_ai.tools import ToolDefinition

from hardwon.models.call import Request
from hardwon.models.plain_chat import turns_of

_FIRST_STEP = "The first step is to"
# After "The next step is to", a model with nothing left to do makes up something to save.
# After "The task asks me to", it skips the reads that lead up to that.
_NEXT_STEP = "To do what I was asked, I must now"
# Begun as before, the sentence would name the same call again.
AFTER_A_REPEAT = "I have that result already, so the next step is to use it to"
_NOT_SHOWN = "I have not yet seen the value that is wanted, so I must now"
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
# A longer text is the model's own writing.
_WORDS_IN_A_NAME = 3


def offered(request: Request) -> list[ToolDefinition]:
    """The tools, less the arguments that wait for a result to name them, as in "offset=4000".

    The model takes an offset for a line, and counts it up to read the same file again.
    """
    if not request.tools:
        return []
    shown = " ".join(text for role, text in turns_of(request) if role == "user")
    tools = []
    for tool in request.tools:
        schema = tool.parameters_json_schema
        if waiting := [
            name for name in (tool.metadata or {}).get("when_told", ()) if f"{name}=" not in shown
        ]:
            kept = {name: one for name, one in schema["properties"].items() if name not in waiting}
            schema = schema | {"properties": kept}
        tools.append(replace(tool, parameters_json_schema=schema))
    return tools


def opening(request: Request) -> str | None:
    """How the sentence before a call begins. With none, the model writes what it has not read.

    Asked for a next step after a write too, it invents more to write.
    """
    if _has_just_read(request):
        return _NEXT_STEP
    return _FIRST_STEP if _reading(request) and not _replies(request) else None


def second_opening(request: Request, part: ModelResponsePart) -> str | None:
    """For a write of a value that the model was never shown, which it made up if it did not work it out.

    A conversation is sent to read again only once, so a value that was worked out is still saved.
    """
    if (
        not isinstance(part, ToolCallPart)
        or part.tool_name in _reading(request)
        or not _has_just_read(request)
    ):
        return None
    if any((reply.text or "").startswith(_NOT_SHOWN) for reply in _replies(request)):
        return None
    shown = " ".join(text for role, text in turns_of(request) if role != "assistant").casefold()
    numbers = _numbers(shown)
    for value in _values(part.args):
        is_a_name = len(value.split()) <= _WORDS_IN_A_NAME and not _NUMBER.search(value)
        if _numbers(value) - numbers or (is_a_name and value.strip().casefold() not in shown):
            return _NOT_SHOWN
    return None


def is_new_read(request: Request, part: ModelResponsePart) -> bool:
    is_read = isinstance(part, ToolCallPart) and part.tool_name in _reading(request)
    return is_read and not repeated_tool(request, part)


def repeated_tool(request: Request, part: ModelResponsePart) -> str | None:
    """The tool's name, if this very call was made already, and there have been only reads since."""
    if not isinstance(part, ToolCallPart):
        return None
    for earlier in reversed([one for message in request.messages for one in message.parts]):
        if isinstance(earlier, ToolCallPart):
            if (earlier.tool_name, earlier.args_as_dict()) == (part.tool_name, part.args):
                return part.tool_name
            if earlier.tool_name not in _reading(request):
                break
        elif isinstance(earlier, UserPromptPart):
            break
    return None


def instead_of(repeated: str, tools: Sequence[ToolDefinition]) -> list[ToolDefinition]:
    """What may be called in place of a repeat. Forced to choose again, the model makes up things to write."""
    return [tool for tool in tools if tool.name != repeated and (tool.metadata or {}).get("read_only", True)]


def _reading(request: Request) -> set[str]:
    return {tool.name for tool in request.tools if (tool.metadata or {}).get("read_only")}


def _replies(request: Request) -> list[ModelResponse]:
    return [message for message in request.messages if isinstance(message, ModelResponse)]


def _has_just_read(request: Request) -> bool:
    calls = (call for reply in _replies(request)[-1:] for call in reply.tool_calls)
    return any(call.tool_name in _reading(request) for call in calls)


def _numbers(text: str) -> set[Decimal]:
    return set(map(Decimal, _NUMBER.findall(text)))


def _values(arguments: object) -> Iterator[str]:
    if isinstance(arguments, dict | list):
        for one in arguments.values() if isinstance(arguments, dict) else arguments:
            yield from _values(one)
    elif arguments is not None and not isinstance(arguments, bool):
        yield str(arguments)

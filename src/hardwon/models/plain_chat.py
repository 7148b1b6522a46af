"""Expresses tools and schemas as plain chat plus a grammar, which any chat template can carry."""

import copy
import json
import re
from collections.abc import Iterator
from typing import Any

import jinja2
from pydantic_ai.messages import (
    ModelResponse,
    RetryPromptPart,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from hardwon.models.answer_format import COMBINING_KEYWORDS, subschemas
from hardwon.models.call import Request

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hardwon.models", ""), undefined=jinja2.StrictUndefined, trim_blocks=True
)
# Free whitespace lets a small model fill its whole allowance with it.
_GUIDANCE = {"whitespace_flexible": False, "lenient": True}
_LOOKS_AROUND_OR_BACK = re.compile(r"\(\?<?[=!]|\\[1-9bB]")


def chat_messages(request: Request) -> list[dict[str, str]]:
    """The conversation as alternating turns of text, which is all that some templates accept."""
    turns = list(_turns(request))
    if request.tools:
        guide = _TEMPLATES.get_template("tool_use.md").render(tools=request.tools)
        turns.insert(sum(role == "system" for role, _ in turns), ("system", guide))
    messages: list[dict[str, str]] = []
    for role, text in turns:
        # An item that spells a control token such as <|im_end|> must not be able to end its turn.
        text = text.replace("<|", "<\u200b|")
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += "\n\n" + text
        else:
            messages.append({"role": role, "content": text})
    return messages


def grammar(request: Request) -> str | None:
    """An LLGuidance grammar for the reply. Each schema is a rule of its own, so `$ref` still works."""
    if not request.tools:
        return None if request.schema is None else f"%llguidance {{}}\nstart: {_json_rule(request.schema)}"
    choices = {f'{{"tool":"{t.name}","arguments":': t.parameters_json_schema for t in request.tools}
    choices['{"answer":'] = {"type": "string"} if request.schema is None else request.schema
    start = " | ".join(f'{json.dumps(opening)} value{n} "}}"' for n, opening in enumerate(choices))
    rules = (f"value{n}: {_json_rule(schema)}" for n, schema in enumerate(choices.values()))
    return "\n".join(["%llguidance {}", f"start: {start}", *rules])


def read_part(request: Request, text: str) -> TextPart | ToolCallPart:
    """The tool call or answer in a reply. One that was cut off stays as it came."""
    match _json_or_text(text) if request.tools else None:
        case {"tool": str(name), "arguments": dict(arguments)}:
            return ToolCallPart(name, arguments)
        case {"answer": str(answer)} if request.schema is None:
            return TextPart(answer)
        case {"answer": answer}:
            return TextPart(_dump(answer))
    return TextPart(text)


def _turns(request: Request) -> Iterator[tuple[str, str]]:
    for message in request.messages:
        if isinstance(message, ModelResponse):
            yield "assistant", _spoken(request, message)
            continue
        for part in message.parts:
            if isinstance(part, SystemPromptPart):
                yield "system", part.content
            elif isinstance(part, UserPromptPart):
                pieces = [part.content] if isinstance(part.content, str) else part.content
                yield "user", "\n".join(map(str, pieces))
            elif isinstance(part, ToolReturnPart):
                template = _TEMPLATES.get_template("tool_result.md")
                yield "user", template.render(name=part.tool_name, result=part.model_response_str())
            elif isinstance(part, RetryPromptPart):
                yield "user", part.model_response()


def _spoken(request: Request, response: ModelResponse) -> str:
    """An earlier turn in the very form that the grammar demands, since the model imitates it."""
    if calls := response.tool_calls:
        return "\n".join(
            _dump({"tool": c.tool_name, "arguments": _json_or_text(c.args_as_json_str())}) for c in calls
        )
    text = response.text or ""
    answer = text if request.schema is None else _json_or_text(text)
    if request.tools:
        return _dump({"answer": answer})
    return _dump(answer) if isinstance(answer, dict | list) else text


def _json_rule(schema: dict[str, Any]) -> str:
    schema = copy.deepcopy(schema)
    parts = list(subschemas(schema))
    combined = any(COMBINING_KEYWORDS & part.keys() for part in parts)
    for part in parts:
        # Left open, a small model invents fields until its allowance runs out.
        listed = part.get("properties")
        extended = combined or {"$ref", "anyOf", "oneOf"} & part.keys()
        if listed and not extended and set(part.get("required", ())) <= listed.keys():
            part.setdefault("additionalProperties", False)
        # One pattern that LLGuidance cannot compile would switch off the whole grammar.
        if _LOOKS_AROUND_OR_BACK.search(part.get("pattern", "")):
            del part["pattern"]
    return "%json " + json.dumps({**schema, "x-guidance": _GUIDANCE})


def _json_or_text(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _dump(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

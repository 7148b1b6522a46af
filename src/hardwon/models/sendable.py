"""Rewrites the tools and turns for which providers would reject a whole request."""

import copy
import json
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    CachePoint,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition

from hardwon.models.answer_format import subschemas

_BRANCHING = ("allOf", "anyOf", "oneOf")
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def tool(told: ToolDefinition) -> ToolDefinition:
    """Anthropic and OpenAI allow no choice at a schema's root, so the description gives it."""
    schema, description = _with_items(typed(told.parameters_json_schema)), told.description
    if rules := {word: schema.pop(word) for word in (*_BRANCHING, "enum", "not") if word in schema}:
        description = f"{description or ''}\nIts arguments must also fit: {json.dumps(rules)}".lstrip()
        for branch in (one for word in _BRANCHING for one in rules.get(word, ()) if isinstance(one, dict)):
            schema["properties"] = branch.get("properties", {}) | schema.get("properties", {})
    # Strict mode would turn an argument that takes any object into one that takes only {}.
    return replace(told, description=description, parameters_json_schema=schema, strict=False)


def typed(schema: dict[str, Any]) -> dict[str, Any]:
    """A copy in which each `enum` and `const` has a `type`, which Anthropic, OpenAI and Gemini require."""
    schema = copy.deepcopy(schema)
    for part in list(subschemas(schema)):
        if {"type", "$ref", *_BRANCHING} & part.keys() or not {"enum", "const"} & part.keys():
            continue
        by_type: dict[str, list[Any]] = {}
        for value in part.get("enum", [part.get("const")]):
            by_type.setdefault(_TYPES.get(type(value), "null"), []).append(value)
        if len(by_type) == 1:
            (part["type"],) = by_type
        elif by_type:
            # Anthropic takes no list of types beside an `enum`.
            del part["enum"]
            part["anyOf"] = [
                {"type": kind} if kind == "null" else {"type": kind, "enum": values}
                for kind, values in by_type.items()
            ]
    return schema


def with_cache_point(first: ModelMessage, shared: int) -> ModelMessage:
    """The first turn, marked after the start that many requests share."""
    assert isinstance(first, ModelRequest)
    *system, user = first.parts
    assert isinstance(user, UserPromptPart) and isinstance(user.content, str)
    marked = UserPromptPart([user.content[:shared], CachePoint(), user.content[shared:]])
    return ModelRequest([*system, marked])


def turn(message: ModelMessage) -> ModelMessage:
    """OpenAI rejects reasoning that led to nothing, and some servers two user turns in a row."""
    if isinstance(message, ModelResponse) and not (message.tool_calls or (message.text or "").strip()):
        return ModelResponse([TextPart("(nothing)")])
    return message


def _with_items(part: Any) -> Any:
    """A copy in which each array has `items`, which OpenAI requires."""
    if isinstance(part, dict):
        kinds = part.get("type")
        is_array = "array" in (kinds if isinstance(kinds, list) else [kinds])
        return ({"items": {}} if is_array else {}) | {name: _with_items(one) for name, one in part.items()}
    return [_with_items(one) for one in part] if isinstance(part, list) else part

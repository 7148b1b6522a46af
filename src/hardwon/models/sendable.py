"""Rewrites the tools and turns for which providers would reject a whole request."""

import json
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart
from pydantic_ai.tools import ToolDefinition

_BRANCHING = ("allOf", "anyOf", "oneOf")


def tool(told: ToolDefinition) -> ToolDefinition:
    """Anthropic and OpenAI allow no choice at a schema's root, so the description gives it."""
    schema, description = _with_items(told.parameters_json_schema), told.description
    if rules := {word: schema.pop(word) for word in (*_BRANCHING, "enum", "not") if word in schema}:
        description = f"{description or ''}\nIts arguments must also fit: {json.dumps(rules)}".lstrip()
        for branch in (one for word in _BRANCHING for one in rules.get(word, ()) if isinstance(one, dict)):
            schema["properties"] = branch.get("properties", {}) | schema.get("properties", {})
    # Strict mode would turn an argument that takes any object into one that takes only {}.
    return replace(told, description=description, parameters_json_schema=schema, strict=False)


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

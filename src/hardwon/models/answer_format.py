"""Decides whether a provider's structured output can take a schema without changing its meaning."""

from collections.abc import Iterator
from typing import Any

from pydantic_ai.output import OutputObjectDefinition
from referencing.jsonschema import DRAFT202012

from hardwon.models.names import split_name

COMBINING_KEYWORDS = frozenset(("allOf", "not", "if", "patternProperties", "dependentSchemas"))


def native_format(name: str, schema: dict[str, Any]) -> OutputObjectDefinition | None:
    """The response format to send, or None to rely on the prompt alone."""
    provider, model = split_name(name)
    parts = list(subschemas(schema))
    closed = all(_is_closed(part) for part in parts)
    if provider in ("anthropic", "openai", "openrouter") and schema.get("type") != "object":
        return None
    # Anthropic has only a strict mode, which forbids every field that a schema does not list.
    if (provider == "anthropic" or model.startswith("anthropic/")) and not closed:
        return None
    # On this route pydantic-ai turns every listed value into a string.
    listed = (value for part in parts for value in part.get("enum", [part.get("const", "")]))
    if provider == "openrouter" and model.startswith("google/") and not all(type(v) is str for v in listed):
        return None
    # None leaves pydantic-ai to choose strict mode where the provider supports every keyword.
    strict = None if closed and provider != "compat" else False
    return OutputObjectDefinition(schema, name="answer", strict=strict)


def subschemas(schema: object) -> Iterator[dict[str, Any]]:
    """The schema, then every schema inside it."""
    if isinstance(schema, dict):
        yield schema
        for inner in DRAFT202012.subresources_of(schema):
            yield from subschemas(inner)


def _is_closed(part: dict[str, Any]) -> bool:
    if COMBINING_KEYWORDS & part.keys():
        return False
    if "properties" in part or "object" in part.get("type", ""):
        return part.get("additionalProperties") is False
    return "array" not in part.get("type", "") or "items" in part

"""Reads the answer out of a reply. Each InputError says what to tell the model."""

import json
import re
from typing import Any

from pydantic_ai.messages import ModelResponse

from hardwon.errors import InputError
from hardwon.text.embedded_json import Found, values_in
from hardwon.text.json_schema import Schema
from hardwon.text.markdown import unfenced
from hardwon.text.reading import parse_json

_LABEL = "The answer"
_ENDS_ITS_LINE = re.compile(r"[`*.\t\r ]*(\n|\Z)")


def text_in(response: ModelResponse) -> str:
    if response.finish_reason == "length":
        raise InputError("The answer was cut off at the length limit. It must be shorter.")
    if not (text := (response.text or "").strip()):
        raise InputError("The answer was empty.")
    return text


def json_in(text: str, schema: Schema) -> Any:
    """The one answer in the text, whatever prose is around it, with its choices as the schema spells them."""
    try:
        return schema.respelled(parse_json(text, _LABEL))
    except InputError:
        found = [one for one in values_in(text) if _may_be_an_answer(text, one, schema)]
    if not any(_stands_apart(text, one) for one in found):
        return schema.respelled(parse_json(unfenced(text), _LABEL))
    answers = [schema.respelled(parse_json(text[one.start : one.end], _LABEL)) for one in found]
    if len({json.dumps(one, sort_keys=True) for one in answers}) > 1:
        raise InputError("The reply holds more than one answer, and they differ. Give only the right one.")
    return answers[0]


def text_or_json_in(text: str, schema: Schema) -> Any:
    """For a step whose answer may be prose, which must not be cut down to the JSON that it mentions."""
    try:
        return schema.respelled(parse_json(unfenced(text), _LABEL))
    except InputError:
        return schema.respelled(text)


def _may_be_an_answer(text: str, found: Found, schema: Schema) -> bool:
    """A footnote such as [1] is none, nor is the item when the model quotes it."""
    part = text[found.start : found.end]
    if part.startswith("[") and "{" not in part:
        return schema.definition.get("type") != "object" and _opens_its_line(text, found)
    if found.is_whole and part.startswith("{") and schema.required:
        return not schema.fields or not schema.fields.keys().isdisjoint(json.loads(part))
    return True


def _stands_apart(text: str, found: Found) -> bool:
    """In the middle of a sentence, it may be the very answer that the model rules out."""
    return _opens_its_line(text, found) or bool(_ENDS_ITS_LINE.match(text, found.end))


def _opens_its_line(text: str, found: Found) -> bool:
    before = text[text.rfind("\n", 0, found.start) + 1 : found.start].rstrip("`*\t ")
    return not before or before.endswith((":", "：", "```json"))  # noqa: RUF001

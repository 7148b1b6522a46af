"""Says in plain words what a JSON Schema demands, and what a value has in its place.

A demand completes the sentence "It must ...". A validator's own message describes the fault, as in "'a' does
not match '[A-Z]'", and a small model often takes that for the order.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hardwon.errors import some
from hardwon.text.wording import counted

if TYPE_CHECKING:
    from jsonschema import ValidationError

BUT = ", but it "
_LONGEST_VALUE, _MOST_CHOICES = 300, 50
_TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "null",
}
# Each bound, and its opposite.
_BOUNDS = {
    "minimum": ("at least", "less than"),
    "maximum": ("at most", "more than"),
    "exclusiveMinimum": ("more than", "at most"),
    "exclusiveMaximum": ("less than", "at least"),
}
_COUNTED = {"Length": "character", "Items": "item", "Properties": "field"}
_COUNT = re.compile(r"(min|max)(Length|Items|Properties)")
_CHARACTERS = {
    "a-z": "lowercase letters",
    "A-Z": "capital letters",
    "0-9": "digits",
    r"\d": "digits",
    r"\s": "spaces",
    r"\n": "line breaks",
    r"\t": "tabs",
    " ": "spaces",
}
_CASES = {"lowercase letters": "be written in CAPITALS", "capital letters": "be written in lowercase"}
_LITERAL = re.compile(r"(?:[^\\.^$*+?{}\[\]|()]|\\[^A-Za-z0-9])+")
_SET = re.compile(r"\[(\^?)((?:[^\]\\]|\\.)+)\]|(\\[dsnt]| )")
_IN_A_SET = re.compile(r"[^\\]-[^\\]|\\.|.", re.S)


@dataclass(frozen=True)
class Violation:
    """`path` leads to the part at fault, and `actual` completes "but it ...". A ban is a `not`."""

    path: tuple[str | int, ...]
    demand: str
    actual: str
    is_ban: bool = False

    def __str__(self) -> str:
        return f"{_place(self.path)} must {self.demand}{BUT}{self.actual}"

    @property
    def as_rule(self) -> str:
        """For every item of a list, and with nothing of the value that broke it."""
        path = tuple("*" if isinstance(part, int) else part for part in self.path)
        return f"{_place(path).replace('.*', '[]')} must {self.demand}."


def violations_in(error: "ValidationError") -> Iterator[Violation]:
    path, keyword, value = tuple(error.absolute_path), str(error.validator), error.instance
    wanted: Any = error.validator_value
    schema = error.schema if isinstance(error.schema, dict) else {}
    is_that = f"is {_shown(value)}"
    if keyword == "required" and isinstance(value, dict):
        yield from (
            Violation((*path, name), "be given", "is missing") for name in wanted if name not in value
        )
    elif keyword == "additionalProperties" and isinstance(value, dict):
        known, patterns = schema.get("properties", {}), schema.get("patternProperties", {})
        for name, given in value.items():
            if name not in known and not any(re.search(pattern, name) for pattern in patterns):
                yield Violation((*path, name), "be left out", f"is {_shown(given)}")
    elif error.schema is False:
        yield Violation(path, "be left out", is_that)
    elif _COUNT.fullmatch(keyword) and isinstance(value, str | list | dict):
        yield Violation(path, _demand(keyword, wanted), f"has {len(value):,}: {_shown(value)}")
    elif "propertyNames" in error.absolute_schema_path:
        yield Violation(
            path, f"have only fields whose names {_demand(keyword, wanted)}", f"has {_shown(value)}"
        )
    else:
        yield Violation(path, _demand(keyword, wanted), is_that, is_ban=keyword == "not")


def _demand(keyword: str, wanted: Any) -> str:
    if keyword in _BOUNDS:
        return f"be {_bound(_BOUNDS[keyword][0], wanted)}"
    if count := _COUNT.fullmatch(keyword):
        most = "at least" if count[1] == "min" else "at most"
        return f"have {most} {counted(int(wanted), _COUNTED[count[2]])}"
    match keyword:
        case "type":
            return f"be {_types(wanted)}"
        case "const":
            return f"be {_shown(wanted)}"
        case "enum":
            return f"be one of {some(map(_shown, wanted), _MOST_CHOICES)}"
        case "multipleOf":
            return f"be a multiple of {wanted}"
        case "uniqueItems" if wanted:
            return "list each item only once"
        case "required":
            return f"have {', '.join(wanted)}"
        case "pattern":
            return _matching(wanted)
        case "not":
            return _forbidding(wanted)
        case "contains":
            return f"have the right number of items that each {_all_of(wanted)}"
        case "anyOf":
            return ", or ".join(map(_all_of, wanted))
        case "oneOf":
            return f"do exactly one of these: {', or '.join(map(_all_of, wanted))}"
    return f"fit the schema {_shown({keyword: wanted})}"


def _all_of(schema: Any) -> str:
    if not isinstance(schema, dict) or not (parts := _without_notes(schema)):
        return f"fit the schema {_shown(schema)}"
    return " and ".join(_demand(keyword, wanted) for keyword, wanted in parts.items())


def _forbidding(schema: Any) -> str:
    """Said as what is wanted wherever that can be, since a negation is easily overlooked."""
    match list(_without_notes(schema).items()) if isinstance(schema, dict) else None:
        case [(keyword, wanted)] if keyword in _BOUNDS:
            return f"be {_bound(_BOUNDS[keyword][1], wanted)}"
        case [("pattern", wanted)]:
            return _not_matching(wanted)
    return f"not {_all_of(schema)}"


def _bound(words: str, limit: float) -> str:
    sign = {"less than": "negative", "more than": "positive"}.get(words)
    return f"a {sign} number" if sign and limit == 0 else f"{words} {limit}"


def _matching(pattern: str) -> str:
    body = pattern.removeprefix("^").removesuffix("$")
    ends = pattern.startswith("^"), pattern.endswith("$")
    if _LITERAL.fullmatch(body):
        verbs = {(True, True): "be", (True, False): "start with", (False, True): "end with"}
        return f"{verbs.get(ends, 'contain')} {_literal(body)}"
    if all(ends) and body.endswith(("+", "*")) and (characters := _characters(body[:-1])):
        names, is_negated = characters
        return _without(names) if is_negated else f"have only {' and '.join(names)}"
    return f"match the regular expression {pattern}"


def _not_matching(pattern: str) -> str:
    if characters := _characters(pattern):
        names, is_negated = characters
        return f"have only {' and '.join(names)}" if is_negated else _without(names)
    return f"not {_matching(pattern)}"


def _without(names: list[str]) -> str:
    lacking = f"no {' and no '.join(names)}"
    return (
        f"{_CASES[names[0]]}, with {lacking}" if len(names) == 1 and names[0] in _CASES else f"have {lacking}"
    )


def _characters(pattern: str) -> tuple[list[str], bool] | None:
    """For a pattern that is one set of characters: their names, and whether the set is negated."""
    if not (found := _SET.fullmatch(pattern)):
        return None
    names = []
    for part in _IN_A_SET.findall(found[2] or found[3]):
        if part in _CHARACTERS:
            names.append(_CHARACTERS[part])
        elif len(part) == 1 or (len(part) == 2 and not part[1].isalnum()):
            names.append(_shown(part[-1]))
        else:
            return None
    return list(dict.fromkeys(names)), bool(found[1])


def _literal(pattern: str) -> str:
    return _shown(re.sub(r"\\(.)", r"\1", pattern))


def _types(wanted: str | list[str]) -> str:
    return " or ".join(_TYPES.get(name, name) for name in ([wanted] if isinstance(wanted, str) else wanted))


def _without_notes(schema: dict[str, Any]) -> dict[str, Any]:
    notes = ("title", "description", "default", "examples", "$comment")
    return {keyword: wanted for keyword, wanted in schema.items() if keyword not in notes}


def _place(path: tuple[str | int, ...]) -> str:
    steps = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    return steps[1:] if steps.startswith(".") else f"the value{steps}"


def _shown(value: Any) -> str:
    text, half = json.dumps(value, ensure_ascii=False, default=str), _LONGEST_VALUE // 2
    return text if len(text) <= _LONGEST_VALUE else f"{text[:half]} … {text[-half:]}"

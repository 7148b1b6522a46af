"""variables/variables.json, and the replacement of {{NAME}} in a plan."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, model_validator

from hardwon.text.formats import Strict
from hardwon.text.json_schema import text_of

RUN_VARIABLES = ("RUN_ID", "LAST_SUCCESS_AT")
BUILT_IN = ("GROUP", *RUN_VARIABLES)
NEVER = "1970-01-01T00:00:00.000Z"
_NAME = r"[^\W\d][\w-]*"
_REFERENCE = re.compile(r"\{\{\s*(" + _NAME + r")\s*\}\}")


def _variable_name(name: str) -> str:
    if name in BUILT_IN or not re.fullmatch(_NAME, name):
        raise ValueError(
            f'"{name}" should be letters, digits, "_" and "-", and none of {", ".join(BUILT_IN)}.'
        )
    return name


def _group_name(name: str) -> str:
    if not re.fullmatch(r"[^./\\][^/\\]{0,59}", name) or not name.isprintable():
        raise ValueError(f'"{name}" names a folder too: up to 60 characters, no slash, no leading dot.')
    return name


Name = Annotated[str, AfterValidator(_variable_name)]


class Variable(Strict):
    name: Name
    value: Any = None
    description: str = ""


class Group(Strict):
    name: Annotated[str, AfterValidator(_group_name)]
    values: dict[Name, Any] = {}
    enabled: bool = True


class Variables(Strict):
    variables: list[Variable] = []
    groups: list[Group] = []

    @model_validator(mode="after")
    def _names_are_unique(self) -> "Variables":
        for names in ([v.name for v in self.variables], [group.name.lower() for group in self.groups]):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f'"{repeated[0]}" is defined twice.')
        return self

    def values_for(self, group: str) -> dict[str, Any]:
        """A variable declared with no value must get one from the group or the command line."""
        defaults = {one.name: one.value for one in self.variables if "value" in one.model_fields_set}
        return defaults | next((one.values for one in self.groups if one.name == group), {})


def names_in(raw: Any) -> Iterator[str]:
    if isinstance(raw, str):
        yield from _REFERENCE.findall(raw)
    elif isinstance(raw, dict | list):
        for part in [*raw, *raw.values()] if isinstance(raw, dict) else raw:
            yield from names_in(part)


def variable_in(raw: Any) -> str | None:
    """Its name, if this is one variable and nothing else."""
    whole = _REFERENCE.fullmatch(raw) if isinstance(raw, str) else None
    return whole[1] if whole else None


def listing_choices(schema: Any) -> Iterator[str]:
    """The variables that stand for a whole "enum"."""
    if isinstance(schema, dict) and (name := variable_in(schema.get("enum"))):
        yield name
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from listing_choices(part)


def expand(raw: Any, values: Mapping[str, Any]) -> Any:
    """One pass, so braces inside a value stay as they are. Every name must have a value."""

    def in_text(text: str) -> str:
        return _REFERENCE.sub(lambda found: text_of(values[found[1]]), text)

    if isinstance(raw, str):
        whole = _REFERENCE.fullmatch(raw)
        return values[whole[1]] if whole else in_text(raw)
    if isinstance(raw, list):
        return [expand(part, values) for part in raw]
    if isinstance(raw, dict):
        return {in_text(name): expand(part, values) for name, part in raw.items()}
    return raw

"""A user's JSON Schema (2020-12): whether it is sound, and what a value breaks in it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, reduce
from itertools import islice
from operator import getitem
from typing import TYPE_CHECKING, Any

from hardwon.errors import InputError, did_you_mean
from hardwon.text.demands import Violation, violations_in
from hardwon.text.reading import parse_json

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

_MOST_VIOLATIONS = 5


class Schema:
    """With no definition, every value passes."""

    def __init__(self, definition: dict[str, Any] | None) -> None:
        self.definition = definition or {}

    @cached_property
    def _validator(self) -> "Validator":
        from jsonschema import Draft202012Validator
        from referencing import Registry

        # An empty registry, because the default one fetches a "$ref" over the network.
        return Draft202012Validator(self.definition, registry=Registry())

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The schema of each named field, of the object or of the objects in the list."""
        parts = self._parts(self.definition, depth=0)
        return {name: field for part in parts for name, field in part.get("properties", {}).items()}

    @cached_property
    def required(self) -> set[str]:
        return {name for part in self._parts(self.definition, depth=0) for name in part.get("required", ())}

    def _parts(self, part: Any, depth: int) -> Iterator[dict[str, Any]]:
        if isinstance(part, dict) and depth < 8:
            for inner in (part.get("items"), self.target(part.get("$ref")), *part.get("allOf", ())):
                yield from self._parts(inner, depth + 1)
            yield part

    def target(self, reference: Any) -> Any:
        from referencing import Registry
        from referencing.exceptions import Unresolvable
        from referencing.jsonschema import DRAFT202012

        if isinstance(reference, str):
            with suppress(Unresolvable, ValueError):
                root = DRAFT202012.create_resource(self.definition)
                return Registry().resolver_with_root(root).lookup(reference).contents
        return None

    def faults(self) -> list[str]:
        """What is wrong with the schema itself."""
        if not self.definition:
            return []
        from jsonschema import Draft202012Validator, SchemaError
        from referencing.jsonschema import DRAFT202012

        try:
            Draft202012Validator.check_schema(self.definition)
        except SchemaError as error:
            return [f"at {error.json_path}: {error.message}"]
        faults, parts = [], [self.definition]
        for part in parts:
            parts += [inner for inner in DRAFT202012.subresources_of(part) if isinstance(inner, dict)]
            if "$ref" in part and self.target(part["$ref"]) is None:
                faults.append(f'"$ref": "{part["$ref"]}" is not in this schema, and no other is fetched.')
            # JSON Schema ignores unknown keywords, so a misspelt one would check nothing, unnoticed.
            for keyword in sorted(part.keys() - _keywords()):
                hint = did_you_mean(keyword, _keywords())
                if "Did you mean" in hint and not keyword.startswith("x-"):
                    faults.append(f'unknown keyword "{keyword}".{hint} Start your own with "x-".')
        return faults

    def violations(self, value: Any) -> list[str]:
        """In plain words, each with what was expected and what is there."""
        return [str(one) for one in self.unmet(value)]

    def unmet(self, value: Any) -> list[Violation]:
        if not self.definition:
            return []
        errors = islice(self._validator.iter_errors(value), _MOST_VIOLATIONS)
        try:
            found = dict.fromkeys(one for error in errors for one in violations_in(error))
        except RecursionError:
            return [
                Violation(
                    (), "be checked", "is nested too deeply, or the schema refers to itself without end"
                )
            ]
        return list(found)[:_MOST_VIOLATIONS]

    def respelled(self, value: Any) -> Any:
        """With each choice that is wrong only in its letter case as the schema has it. Changes `value`."""
        if not self.definition:
            return value
        meant: defaultdict[tuple[str | int, ...], set[str]] = defaultdict(set)
        with suppress(RecursionError):
            errors = list(self._validator.iter_errors(value))
            for error in errors:
                errors += error.context
                if error.validator in ("enum", "const") and isinstance(error.instance, str):
                    listed: Any = error.validator_value
                    choices = listed if error.validator == "enum" else [listed]
                    meant[(0, *error.absolute_path)].update(_alike(error.instance, choices))
        root = [value]
        for (*path, last), alike in meant.items():
            if len(alike) == 1:
                reduce(getitem, path, root)[last] = alike.pop()  # type: ignore[index,arg-type]
        return root[0]

    def allows(self, field: str, value: Any) -> bool:
        part = self.fields.get(field, True)
        if part is True or (part == {"type": "string"} and isinstance(value, str)):
            return True
        return self._validator.evolve(schema=part).is_valid(value)

    def typed(self, field: str, cell: Any) -> Any:
        """A cell of text as the number, boolean, list or choice that its field wants, if it is one."""
        if not isinstance(cell, str) or self.allows(field, cell):
            return cell
        part = self.fields[field]
        choices = part.get("enum", ()) if isinstance(part, dict) else ()
        alike = _alike(cell, choices)
        value = alike[0] if len(alike) == 1 else value_of(cell)
        return value if self.allows(field, value) else cell


def form_of(**fields: Any) -> dict[str, Any]:
    """The schema of an object that has just these fields."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def value_of(cell: str) -> Any:
    """What text means as JSON, or the text itself. "007" is not JSON, and stays text."""
    lowered = cell.strip().lower()
    try:
        return parse_json(lowered if lowered in ("true", "false") else cell, "cell")
    except InputError:
        return cell


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _alike(text: str, choices: Iterable[Any]) -> list[str]:
    return [one for one in choices if isinstance(one, str) and one.casefold() == text.strip().casefold()]


def _keywords() -> set[str]:
    from jsonschema import Draft202012Validator

    notes = "title description default examples example deprecated readOnly writeOnly definitions then else"
    core = "$schema $id $defs $anchor $dynamicAnchor $comment minContains maxContains"
    content = "contentEncoding contentMediaType contentSchema"
    return {*Draft202012Validator.VALIDATORS, *f"{notes} {core} {content}".split()}

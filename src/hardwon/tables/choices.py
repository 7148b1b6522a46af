"""The values that a table's fields can take, by its own schema and those of the steps that save there."""

from collections.abc import Callable, Sequence
from typing import Any

from hardwon.ledger.rows import to_json
from hardwon.tables.declarations import Table
from hardwon.text.json_schema import Schema


def answer_fields(table: Table, answers: Sequence[Schema]) -> list[str]:
    return [name for name in _fields(answers) if name not in table.key]


def choices(table: Table, answers: Sequence[Schema]) -> dict[str, list[Any]]:
    """For each field that has a closed list. The table's own list outranks the steps'."""
    found = {
        name: [one for one in values if table.schema.allows(name, one)]
        for name, values in _closed_lists(table, answers, listed).items()
    }
    return {name: values for name, values in found.items() if values}


def list_choices(table: Table, answers: Sequence[Schema]) -> dict[str, list[Any]]:
    """The same for each field that holds a list of choices."""
    return _closed_lists(table, answers, listed_elements)


def _closed_lists(
    table: Table, answers: Sequence[Schema], values_of: Callable[[Schema, Any], list[Any] | None]
) -> dict[str, list[Any]]:
    found = {}
    for name in _fields([table.schema, *answers]):
        of_steps = [values_of(schema, schema.fields[name]) for schema in answers if name in schema.fields]
        values = values_of(table.schema, table.schema.fields.get(name)) or _joined(of_steps) or ()
        distinct = {to_json(one): one for one in values if one is not None}
        if distinct and name not in table.key:
            found[name] = list(distinct.values())
    return found


def _fields(schemas: Sequence[Schema]) -> list[str]:
    return list(dict.fromkeys(name for schema in schemas for name in schema.fields))


def listed(schema: Schema, part: Any, depth: int = 0) -> list[Any] | None:
    """None where any number of values would do."""
    if not isinstance(part, dict) or depth > 8:
        return None
    if "enum" in part or "const" in part:
        return list(part["enum"]) if "enum" in part else [part["const"]]
    if "$ref" in part:
        return listed(schema, schema.target(part["$ref"]), depth + 1)
    if either := part.get("anyOf") or part.get("oneOf"):
        return _joined([listed(schema, one, depth + 1) for one in either])
    kinds = part["type"] if isinstance(part.get("type"), list) else [part.get("type")]
    return _joined([{"boolean": [True, False], "null": []}.get(str(kind)) for kind in kinds])


def listed_elements(schema: Schema, part: Any) -> list[Any] | None:
    """The values that a list can hold. None if it is no list, or any number of values would do."""
    if isinstance(part, dict) and "$ref" in part:
        part = schema.target(part["$ref"])
    is_list = isinstance(part, dict) and part.get("type") == "array" and "prefixItems" not in part
    return listed(schema, part.get("items")) if is_list else None


def _joined(lists: Sequence[list[Any] | None]) -> list[Any] | None:
    return None if None in lists else [value for values in lists for value in values or ()]

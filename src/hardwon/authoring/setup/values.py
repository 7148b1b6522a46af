"""Choices, the other variables, limits and a step's instructions, from the text of a form."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.authoring.edits import set_fields
from hardwon.authoring.setup.saving import save
from hardwon.errors import ConflictError, InputError, did_you_mean, some
from hardwon.layout import PLAN, SETTINGS, TABLES, VARIABLES
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import scan
from hardwon.plan.settings import Limits
from hardwon.plan.variables import variable_in
from hardwon.plan.workflow import Snapshot, Workflow, load
from hardwon.tables.declarations import table_name
from hardwon.text.json_schema import text_of, value_of
from hardwon.text.lists import list_as_text, list_in
from hardwon.text.wording import counted

LIMITS = {
    "usd": "Dollars a run",
    "usd_per_day": "Dollars a day",
    "tokens": "Tokens a run",
    "seconds": "Seconds an answer",
    "turns": "Turns an answer",
    "calls_per_minute": "Calls a minute",
}


@dataclass(frozen=True)
class Choices:
    """What one field of a step's answer can be."""

    step: str
    field: str
    values: list[Any]
    # None where the plan lists them itself.
    variable: str | None


def choices_of(workflow: Workflow) -> list[Choices]:
    found, values = [], workflow.variables.values_for("")
    for step, raw in workflow.raw_steps.items():
        for field, part in _with_choices(raw.get("validation_schema")):
            variable = variable_in(part["enum"])
            listed = values.get(variable, []) if variable else part["enum"]
            if isinstance(listed, list):
                found.append(Choices(step, field, listed, variable))
    return found


def set_choices(ledger: Ledger, was: Choices, text: str) -> dict[str, Any]:
    values = _choices_in(text, was.values)

    def edit(workflow: Workflow, files: Snapshot) -> None:
        if was not in choices_of(workflow):
            raise ConflictError(f"The choices of {was.field} have changed since you opened them.")
        if was.variable:
            set_variable(files, was.variable, values)
        else:
            step = next(one for one in files[PLAN]["steps"] if one["id"] == was.step)
            dict(_with_choices(step["validation_schema"]))[was.field]["enum"] = values
        _follow_in_table(workflow, files, was, values)

    told = save(ledger, f"Set the choices of {was.field}", edit)
    told["warnings"] += _left_behind(ledger, was, values)
    return told


def variable_texts(workflow: Workflow) -> dict[str, str]:
    """Each variable's usual value, as a form shows it."""
    values = workflow.variables.values_for("")
    return {name: _as_text(values.get(name)) for name in sorted(workflow.variable_names())}


def typed_variables(workflow: Workflow, texts: Mapping[str, str]) -> dict[str, Any]:
    """Each text takes the type of the value that it replaces."""
    usual = workflow.variables.values_for(workflow.groups([])[0]) | workflow.variables.values_for("")
    typed: dict[str, Any] = {}
    for name, text in texts.items():
        if name not in (known := workflow.variable_names()):
            raise InputError(f'This workflow has no variable "{name}".' + did_you_mean(name, known))
        was = usual.get(name)
        if name in workflow.choice_variables:
            typed[name] = _choices_in(text, was if isinstance(was, list) else [])
        elif _is_plain_list(was):
            typed[name] = list_in(text, was or [])
        elif isinstance(was, str | None):
            typed[name] = text
        elif _kind(value := value_of(text)) == _kind(was):
            typed[name] = value
        else:
            raise InputError(f'{name} takes {_kind(was)}, such as {text_of(was):.60}, not "{text:.60}".')
    return typed


def set_variables(ledger: Ledger, texts: Mapping[str, str], groups: Sequence[str] = ()) -> dict[str, Any]:
    """For these groups, and where that comes to the same, as the usual values."""

    def edit(workflow: Workflow, files: Snapshot) -> None:
        chosen = [one for one in files.get(VARIABLES, {}).get("groups", ()) if one["name"] in groups]
        are_all = not chosen or {*groups} == {*workflow.groups([])}
        for name, value in typed_variables(workflow, texts).items():
            if not are_all or any(name in group.get("values", ()) for group in chosen):
                for group in chosen:
                    group.setdefault("values", {})[name] = value
                continue
            set_variable(files, name, value)
            for choices in (one for one in choices_of(workflow) if one.variable == name):
                _follow_in_table(workflow, files, choices, value)

    return save(ledger, f"Set {some(texts)}", edit)


def set_variable(files: Snapshot, name: str, value: Any) -> None:
    variables = files.setdefault(VARIABLES, {}).setdefault("variables", [])
    if (entry := next((one for one in variables if one["name"] == name), None)) is None:
        variables.append(entry := {"name": name})
    entry["value"] = value


def set_limits(ledger: Ledger, texts: Mapping[str, str]) -> dict[str, Any]:
    """An empty text gives a limit its default."""
    numbers = {name: _limit(name, text) for name, text in texts.items()}

    def edit(_: Workflow, files: Snapshot) -> None:
        limits = files.setdefault(SETTINGS, {}).setdefault("limits", {})
        limits.update(numbers)
        for name in (name for name, number in numbers.items() if number is None):
            del limits[name]

    return save(ledger, "Set the limits", edit)


def set_instructions(ledger: Ledger, step: str, text: str, *, was: str) -> dict[str, Any]:
    if not text.strip():
        raise InputError("A step needs instructions.")

    def edit(workflow: Workflow, files: Snapshot) -> None:
        if workflow.raw_steps.get(step, {}).get("description", "") != was:
            raise ConflictError(f'The instructions of "{step}" have changed since you opened them.')
        set_fields(files, step, {"description": text.rstrip() + "\n"})

    return save(ledger, f"Edited the instructions of step {step}", edit)


def _with_choices(schema: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each field of an answer that has an "enum", with the part of the schema that holds it."""
    properties = _entries(schema).get("properties")
    for field, part in properties.items() if isinstance(properties, dict) else ():
        if "enum" in (holder := _entries(part)):
            yield field, holder


def _entries(schema: Any) -> dict[str, Any]:
    """A list's schema for its entries, and any other schema itself."""
    found = schema.get("items", schema) if isinstance(schema, dict) else None
    return found if isinstance(found, dict) else {}


def _choices_in(text: str, like: Sequence[Any]) -> list[Any]:
    if not (values := list_in(text, like)):
        raise InputError("Type the choices with commas between them, or one to a line.")
    return values


def _table_of(workflow: Workflow, choices: Choices) -> str:
    return table_name(workflow.raw_steps[choices.step].get("save_to") or "")


def _follow_in_table(workflow: Workflow, files: Snapshot, was: Choices, values: list[Any]) -> None:
    """A table that repeats the list would refuse a new choice."""
    table = files.get(TABLES, {}).get("tables", {}).get(_table_of(workflow, was), {})
    part = dict(_with_choices(table.get("row_schema"))).get(was.field)
    if part and part["enum"] == was.values:
        part["enum"] = values


def _left_behind(ledger: Ledger, was: Choices, values: list[Any]) -> list[str]:
    if not (gone := [one for one in was.values if one not in values]):
        return []
    with ledger.database.read() as connection:
        rows = scan(connection, _table_of(load(ledger.root), was))
        answers = [row.data.get(was.field) for _, row in rows if was.field in row.pinned]
    lists = [one if isinstance(one, list) else [one] for one in answers]
    if not (kept := [choice for choice in gone if any(choice in one for one in lists)]):
        return []
    count = sum(any(choice in one for choice in kept) for one in lists)
    return [f"{some(kept)} is still the answer in {counted(count, 'confirmed row')}. Correct it in Tables."]


def _is_plain_list(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(one, list | dict) for one in value)


def _as_text(value: Any) -> str:
    if _is_plain_list(value):
        return list_as_text(value)
    return "" if value is None else text_of(value)


def _kind(value: Any) -> str:
    kinds = {bool: "true or false", int: "a number", float: "a number", list: "a JSON list", str: "text"}
    return kinds.get(type(value), "a JSON object")


def _limit(name: str, text: str) -> int | float | None:
    """Commas are taken only in a whole number, since "2,500" dollars could be 2.5."""
    if not (plain := text.strip().removeprefix("$").replace(" ", "")):
        return None
    is_whole = Limits.model_fields[name].annotation is not float
    if is_whole and re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+", plain):
        plain = plain.replace(",", "")
    if not re.fullmatch(r"[0-9]{1,15}" if is_whole else r"[0-9]{1,15}|[0-9]{0,15}\.[0-9]+", plain):
        wanted = "a whole number" if is_whole else "a number such as 2.50"
        raise InputError(f'"{LIMITS[name]}" takes {wanted}, not "{text:.40}".')
    return float(plain) if "." in plain else int(plain)

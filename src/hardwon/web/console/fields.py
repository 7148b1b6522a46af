"""Fields that several forms have. A label and a hint go into the page as text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from nicegui import ui

from hardwon.errors import InputError
from hardwon.text.json_schema import text_of
from hardwon.text.lists import list_in
from hardwon.web.console import parts

Field = TypeVar("Field", ui.input, ui.textarea, ui.select)
IS_SET = "One is set. Leave this empty to keep it."
_MOST_CHIPS, _SHORT_CELL, _LONGEST_CELL, _MOST_COLUMNS = 60, 20, 200, 12


def hinted(field: Field, hint: str) -> Field:
    field.props.pop("hint", None)
    if hint:
        field.props["hint"] = hint
    return field.props("hide-bottom-space")


def text(label: str, value: str = "", hint: str = "") -> ui.input:
    return hinted(ui.input(label, value=value), hint)


def lines(label: str, value: str = "", hint: str = "") -> ui.textarea:
    return hinted(ui.textarea(label, value=value), hint).props("autogrow")


def select(
    label: str, options: Sequence[Any] | Mapping[Any, str], value: Any, hint: str = "", **how: Any
) -> ui.select:
    listed = dict(options) if isinstance(options, Mapping) else list(options)
    return hinted(ui.select(listed, label=label, value=value, **how), hint)


def secret(label: str, hint: str) -> ui.input:
    """It starts empty, since no stored secret is sent to a browser."""
    return hinted(ui.input(label, password=True), hint).props("autocomplete=new-password")


def choices(label: str, value: str, hint: str = "") -> ui.textarea:
    """A list, which shows beneath it how it is read."""

    def show() -> None:
        with read.clear():
            try:
                chips(list_in(field.value or ""))
            except InputError as error:
                parts.notice(str(error), "bad")

    field = lines(label, value, hint or "With commas between them, or one to a line")
    read = ui.element().classes("stack")
    field.on_value_change(show)
    show()
    return field


def chips(values: Sequence[Any]) -> None:
    if values:
        with ui.element().classes("chips"):
            for one in values[:_MOST_CHIPS]:
                ui.label(text_of(one))
        parts.more(len(values) - _MOST_CHIPS)


def changed(typed: Mapping[str, ui.input | ui.textarea], was: Mapping[str, str]) -> dict[str, str]:
    """Only these are saved, so that a form undoes nothing that was set elsewhere while it was open."""
    return {name: field.value or "" for name, field in typed.items() if (field.value or "") != was[name]}


def row_of_fields() -> ui.element:
    return ui.element().classes("fields")


def sample(rows: Sequence[Mapping[str, Any]]) -> None:
    """A few rows, with their long cells cut."""

    def cut(cell: Any) -> Callable[[], object]:
        whole = "" if cell is None else text_of(cell)
        shown = whole if len(whole) <= _LONGEST_CELL else f"{whole[:_LONGEST_CELL]}…"
        return lambda: ui.label(shown).classes("short" if len(shown) <= _SHORT_CELL else "")

    names = list(dict.fromkeys(name for row in rows for name in row))
    with ui.element().classes("sample"):
        parts.table(
            names[:_MOST_COLUMNS], ([cut(row.get(name)) for name in names[:_MOST_COLUMNS]] for row in rows)
        )
    if len(names) > _MOST_COLUMNS:
        parts.muted(f"The first {_MOST_COLUMNS} of {len(names):,} columns are shown.")

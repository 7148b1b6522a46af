"""A whole row in a dialog: to read and correct it, to add one, or to answer an item that failed."""

from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

from nicegui import ui

from hardwon.tables.declarations import item_name
from hardwon.tables.merge import REASON
from hardwon.text.json_schema import text_of
from hardwon.web.console import parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import View

Json = dict[str, Any]
# The browser sends a field's whole text with each key, in a message of a megabyte at most.
_LONGEST_TO_EDIT = 100_000


class Rows(Protocol):
    """The page that a form was opened from."""

    table: str
    # As `tables.page` gives it.
    page: Json

    async def write(self, what: str, keys: list[str] | None, write: Callable[[], Json]) -> Json | None: ...


class ReviewedRows(Rows, Protocol):
    def row(self, key: str) -> Json | None: ...

    async def delete(self, keys: Sequence[str]) -> bool: ...


class _Fields:
    """A field for each of a row's. What is typed is kept until `forget`."""

    def __init__(
        self, draft: str, page: Json, names: Sequence[str], data: Mapping[str, Any], fixed: Collection[str]
    ) -> None:
        self._texts = {name: "" if data.get(name) is None else text_of(data[name]) for name in names}
        self._fields: dict[str, ui.textarea | ui.select] = {}
        self._drafts: list[Draft] = []
        for name, text in self._texts.items():
            if name in fixed or len(text) > _LONGEST_TO_EDIT:
                with ui.element():
                    parts.muted(name)
                    ui.label(text).classes("text")
            elif choices := [text_of(one) for one in page["choices"].get(name, ())]:
                options = list(dict.fromkeys([*choices, *filter(None, [text])]))
                self._fields[name] = ui.select(options, label=name, value=text or None)
            else:
                self._drafts.append(Draft(f"{draft} {name}"))
                field = ui.textarea("Reason for your answer" if name == REASON else name, value=text)
                self._fields[name] = self._drafts[-1].keep(field.props("autogrow hide-bottom-space"))
                if listed := page["list_choices"].get(name):
                    field.props["hint"] = f"Any of {', '.join(map(text_of, listed))}, with commas between"
                elif text:
                    field.on_value_change(partial(_mark_if_changed, field, text))

    def changed(self) -> dict[str, str]:
        typed = {name: field.value or "" for name, field in self._fields.items()}
        return {name: text for name, text in typed.items() if text != self._texts[name]}

    def forget(self) -> None:
        for draft in self._drafts:
            draft.forget()


def _mark_if_changed(field: ui.textarea, stored: str) -> None:
    field.props["hint"] = "Not saved yet" if field.value != stored else None


@contextmanager
def dialog(title: str) -> Iterator[ui.dialog]:
    """A wide one, which is removed once it has closed."""
    with ui.context.client.content, ui.dialog(value=True) as opened, parts.card(title) as card:
        card.classes("whole-row")
        opened.on("hide", opened.delete)
        yield opened


def _buttons(opened: ui.dialog, fields: _Fields, action: str, save: Callable[[], Awaitable[object]]) -> None:
    """The dialog stays open unless `save` gives something."""

    def close() -> None:
        fields.forget()
        opened.close()

    async def submit() -> None:
        if opened.value and await save():
            close()

    parts.button(action, submit)
    parts.quiet_button("Cancel", close)


def edit(view: View, rows: ReviewedRows, row: Json) -> None:
    key, page, name = row["key"], rows.page, item_name(row["key"])

    async def save() -> object:
        if not (values := fields.changed()):
            return True
        # After a refusal the page has the row as it is now, which she has been told of.
        was = (rows.row(key) or row)["data"]
        reason = values.pop(REASON, None)
        write = partial(view.workspace.tables.edit_row, rows.table, key, values, was=was, reason=reason)
        return await rows.write(f"your edit of {name}", [key], write)

    async def delete() -> None:
        if await rows.delete([key]):
            fields.forget()
            opened.close()

    with dialog(f"Row {name}" if page["key"] else "Row") as opened:
        parts.muted(row["why"])
        names, data = [*page["fields"], REASON], {**row["data"], REASON: row["reason"]}
        fields = _Fields(f"row {key} of {rows.table}", page, names, data, page["key"])
        with parts.line().classes("ends"):
            _buttons(opened, fields, "Save", save)
            ui.space()
            parts.quiet_button("Delete", delete, "o_delete")


def add(view: View, rows: Rows) -> None:
    async def save() -> object:
        write = partial(view.workspace.tables.add_row, rows.table, fields.changed())
        return await rows.write("adding a row", [], write)

    with dialog(f"Add a row to {rows.table}") as opened:
        parts.muted("The row is saved as you give it, and your answer in it counts as confirmed.")
        fields = _Fields(f"new row of {rows.table}", rows.page, rows.page["fields"], {}, ())
        with parts.line().classes("ends"):
            _buttons(opened, fields, "Add", save)


def answer(view: View, rows: Rows, item: Json, then: Callable[[], Awaitable[object]]) -> None:
    async def save() -> object:
        write = partial(view.workspace.tables.answer_failed, rows.table, item["id"], fields.changed())
        done = await rows.write(f"your answer to {item['item']}", [], write)
        await then()
        return done

    page, data = rows.page, item["data"]
    with dialog(f"Answer {item['item']}") as opened:
        parts.notice(item["error"], "bad")
        asked = [name for name in page["answers"] or page["fields"] if name not in page["key"]]
        names = list(dict.fromkeys([*page["key"], *data, *asked, REASON]))
        given = {name: value for name, value in data.items() if name not in page["answers"]}
        fields = _Fields(f"answer {item['id']}", page, names, given, data.keys() & page["key"])
        with parts.line().classes("ends"):
            _buttons(opened, fields, "Save the answer", save)

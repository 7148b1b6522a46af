"""The ledger: changes, their diffs, and undo."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.ledger.rows import same
from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted
from hardwon.web.console import parts
from hardwon.web.console.frame import Live, View, act, page

_PAGE, _MOST_ROWS = 50, 100


@page("history")
async def history(view: View, path: str | None = None, before: int | None = None) -> None:
    def draw(changes: list[dict[str, Any]]) -> None:
        if not changes:
            parts.empty("o_history", "No changes", "Every write to a store appears here, and can be undone.")
            return
        with parts.card():
            change_table(view, changes)
            if len(changes) == _PAGE:
                ui.link("Older changes", view.link("history", path=path, before=changes[-1]["id"]))

    if path:
        view.title.text = f"History of {path}"
    read = partial(view.workspace.log, path, limit=_PAGE, before=before and min(max(before, 1), 2**62))
    await Live(read, draw, stamp=view.workspace.version, seconds=2).refresh()


def change_table(view: View, changes: list[dict[str, Any]]) -> None:
    def touched(change: dict[str, Any]) -> str:
        rows = [f"{counted(count, 'row')} of {table}" for table, count in change["rows"].items()]
        files = change["files"]
        return ", ".join([*rows, *(files if len(files) <= 3 else [f"{len(files):,} files"])])

    parts.table(
        ["Change", "Touched", "By", "When"],
        (
            [
                partial(
                    ui.link, one["reason"].split("\n")[0][:200], view.link("history/show", change=one["id"])
                ),
                touched(one),
                one["actor"],
                parts.when(one["time"]),
            ]
            for one in changes
        ),
    )


@page("history/show")
async def change(view: View, change: str) -> None:
    async def undo(what: str) -> None:
        if done := await act(partial(view.workspace.undo, what)):
            if done["change"]:
                ui.navigate.to(view.link("history/show", change=done["change"]))
            else:
                ui.notify("There was nothing left to undo.")

    async def undo_run(run: str) -> None:
        if await parts.agreed(f"Undo every change of {run}? Later changes stay.", "Undo them"):
            await undo(run)

    def draw(told: dict[str, Any]) -> None:
        with view.actions:
            if told["run"]:
                parts.quiet_button("Undo its whole run", partial(undo_run, told["run"]))
            ui.button("Undo", icon="undo", on_click=partial(undo, change))
        parts.muted(" · ".join(filter(None, [told["actor"], parts.when(told["time"]), told["run"]])))
        ui.label(told["reason"]).classes("text")
        parts.diffs(told["files"])
        if told["rows"]:
            with parts.card("Rows"):
                edits = (edit for row in told["rows"][:_MOST_ROWS] for edit in _edits(row))
                parts.table(["Table", "Row", "Field", "Before", "After", ""], edits)
                parts.more(len(told["rows"]) - _MOST_ROWS)

    view.title.text = f"Change {change}"
    await Live(partial(view.workspace.diff, change), draw, stamp=str, seconds=60).refresh()


def _edits(row: dict[str, Any]) -> list[list[Any]]:
    before, after, name = (
        row["before"] or {},
        row["after"] or {},
        ", ".join(map(text_of, row["key"].values())),
    )
    marks = dict.fromkeys(row["pinned"], "pinned") | dict.fromkeys(row["released"], "released")
    return [
        [row["table"], name, field, before.get(field), after.get(field), marks.get(field)]
        for field in before | after
        if field in marks or not same(before.get(field), after.get(field))
    ] or [[row["table"], name, "", "", "", "answered again, the same"]]

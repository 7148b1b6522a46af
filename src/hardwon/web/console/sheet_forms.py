"""A table's rows as a sheet: the download, and the upload of the sheet once she has reviewed it."""

from functools import partial
from typing import Any

from nicegui import run, ui

from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted
from hardwon.web.console import parts
from hardwon.web.console.frame import View, act
from hardwon.web.console.review import Review
from hardwon.web.console.row_forms import dialog
from hardwon.web.console.upload import File, Upload

Json = dict[str, Any]
_FORMATS = {"xlsx": "Excel, with a list of choices in each answer", "csv": "CSV", "json": "JSON"}
_MOST_LISTED, _LONGEST_CELL = 20, 120
# The import's messages name what a terminal has. This is what the page has for it.
_IN_THE_PAGE = {
    "`hardwon db correct` sets it": "correct it in the table",
    "Use --force": 'Tick "Take every cell as it is written"',
    "use --force": 'tick "Take every cell as it is written"',
    "`hardwon db upsert --confirm` corrects one": "Saving with confirming corrects them",
}


async def download(view: View, review: Review) -> None:
    tables, query = view.workspace.tables, review.query

    def count() -> tuple[int, int]:
        count_of = partial(tables.page, query.table, limit=0)
        return count_of()["total"], count_of(**query.subset(view.workspace))["total"]

    def export() -> bytes:
        subset = query.subset(view.workspace) if which.value == "matching" else {}
        return tables.export_bytes(query.table, form.value, **subset)

    async def save() -> None:
        if opened.value and (content := await act(export)) is not None:
            ui.download.content(content, f"{query.table}.{form.value}")
            opened.close()

    if not (counts := await act(count)):
        return
    choices = {"matching": f"The filtered rows ({counts[1]:,})"} if query.is_narrowed else {}
    choices["all"] = f"All rows ({counts[0]:,})"
    with dialog(f"Download {query.table}") as opened:
        parts.muted("Rows")
        which = ui.radio(choices, value=next(iter(choices))).props("dense")
        parts.muted("Format")
        form = ui.radio(_FORMATS, value="xlsx").props("dense")
        with parts.line().classes("ends"):
            parts.button("Download", save, "o_download")
            parts.quiet_button("Cancel", opened.close)


def upload(view: View, review: Review) -> None:
    """Nothing is saved until she has seen what the sheet would change."""
    files: list[File] = []

    def take_in(file: File, **how: Any) -> Json:
        return view.workspace.tables.upsert_bytes(review.table, file.name, file.content, **how)

    async def save(file: File, **how: bool) -> None:
        if opened.value and (done := await review.write("the upload", None, partial(take_in, file, **how))):
            ui.notify(f"Saved: {_counts(done)}", position="top")
            opened.close()

    async def preview(file: File) -> None:
        files[:], force = [file], bool(as_written.value)
        found.clear()
        ways.clear()
        try_out = partial(take_in, file, force=force, dry_run=True)
        plain, confirming = await run.io_bound(try_out), await run.io_bound(partial(try_out, confirm=True))
        if not plain or not confirming or (files, force) != ([file], as_written.value):
            return
        with found.clear():
            _account(plain)
        with ways.clear():
            if plain["added"] or plain["updated"] or plain["reasons"]:
                parts.button("Save the changes", partial(save, file, force=force))
            if confirmed := confirming["confirmed"]:
                words = f"Save, and confirm {counted(confirmed, 'row')} as right"
                parts.quiet_button(words, partial(save, file, force=force, confirm=True))

    async def again() -> None:
        if files:
            await taker.receive(files[0])

    with dialog(f"Upload a reviewed sheet of {review.table}") as opened:
        parts.muted("Of a sheet that you downloaded, it takes what you changed, and nothing else.")
        taker = Upload(preview)
        as_written = ui.checkbox("Take every cell as it is written", on_change=again).props("dense")
        found = ui.element().classes("stack")
        with parts.line().classes("ends"):
            ways = ui.element().classes("unboxed")
            parts.quiet_button("Cancel", opened.close)


def _counts(done: Json) -> str:
    counts = {
        "added": done["added"],
        "corrected": done["corrected"],
        "otherwise changed": max(done["updated"] - done["corrected"], 0),
        "given a reason": done["reasons"],
        "confirmed": done["confirmed"],
        "refused": len(done["refused"]),
    }
    told = [f"{counted(count, 'row')} {word}" for word, count in counts.items() if count]
    return f"{', '.join(told)}." if told else "nothing differs from the table."


def _account(done: Json) -> None:
    ui.label(f"In this file: {_counts(done)}").classes("subtitle")
    if corrections := done["corrections"]:
        parts.table(
            ["Row", "Was", "Becomes"],
            (
                [one["key"], f"{one['field']}: {_short(one['was'])}", _short(one["now"])]
                for one in corrections[:_MOST_LISTED]
            ),
        )
        parts.more(len(corrections) - _MOST_LISTED)
    for one in done["refused"][:_MOST_LISTED]:
        parts.notice(_in_the_page(f"{one['place'].capitalize()} is refused: {one['why']}"), "bad")
    parts.more(len(done["refused"]) - _MOST_LISTED)
    for notice in done["notices"]:
        parts.notice(_in_the_page(notice))


def _in_the_page(message: str) -> str:
    for words, ours in _IN_THE_PAGE.items():
        message = message.replace(words, ours)
    return message


def _short(value: Any) -> str:
    text = "" if value is None else text_of(value)
    return f"{text[:_LONGEST_CELL]}…" if len(text) > _LONGEST_CELL else text

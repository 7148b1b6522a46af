"""Tables: the page where the owner finds rows, reviews them, and takes them in and out."""

from dataclasses import replace
from functools import partial
from typing import Any

from nicegui import run, ui

from hardwon.errors import InputError, did_you_mean
from hardwon.web.console import failed_items, parts, row_forms, sheet_forms
from hardwon.web.console.frame import Live, View, page
from hardwon.web.console.review import Review
from hardwon.web.console.row_query import SHOWN, RowQuery, example_filter

_KEYS = (
    "Keys: ↑ ↓ move · Enter confirms · 1 to 9 pick an answer · R gives a reason · E edits"
    " · O opens · U undoes"
)


@page("tables")
async def tables(
    view: View,
    table: str = "",
    search: str = "",
    filter: str = "",
    show: str = "",
    order: str = "",
    offset: int = 0,
    rows: str = "",
    mixup: str = "",
) -> None:
    declared = await run.io_bound(view.workspace.tables.list)
    if not (names := [one["name"] for one in declared or ()]):
        with parts.empty("o_table_chart", "No tables", "Steps save their rows in tables."):
            ui.link("Ask the builder for one", view.link("builder"))
        return
    table = table or names[0]
    with view.actions.classes("choices"):
        links = {name: ui.link(name, view.link("tables", table=name)) for name in names}
    if table not in links:
        raise InputError(f'There is no table "{table:.100}".{did_you_mean(table, names)}')
    links[table].classes("on")

    def count(found: list[dict[str, Any]]) -> None:
        for one in (one for one in found if one["name"] in links):
            links[one["name"]].text = f"{one['name']} · {one['rows']:,}"

    count(declared or [])
    query = RowQuery(table, search, filter, show if show in SHOWN else "", order, max(offset, 0), rows, mixup)
    failures, finding = ui.element().classes("stack failures"), ui.element().classes("stack")
    review = Review(view, query)
    await review.load()
    with failures:
        await failed_items.first_few(view, review)
    with finding:
        _toolbar(view, review, query)
    parts.muted(_KEYS).classes("legend")
    Live(view.workspace.tables.list, count, stamp=view.workspace.version, seconds=2)


def _toolbar(view: View, review: Review, query: RowQuery) -> None:
    async def find() -> None:
        asked = {"search": search.value or "", "filter": (typed.value or "").strip(), "show": shown.value}
        if replace(review.asked, **asked) != review.asked:
            await review.load(replace(review.asked, **asked, offset=0))

    async def find_if_cleared() -> None:
        if not (typed.value or "").strip():
            await find()

    async def find_words() -> None:
        """A filter that is half typed waits for its Enter."""
        await review.load(replace(review.asked, search=search.value or "", offset=0))

    example = example_filter(review.page)
    with parts.line().classes("finding"):
        search = ui.input(placeholder="Search", value=query.search, on_change=find_words).classes("grow")
        search.props("clearable debounce=250 aria-label=Search")
        hint = f"Filter, such as {example}" if example else "Filter, as field=value"
        typed = ui.input(placeholder=hint, value=query.filter, on_change=find_if_cleared).classes("grow")
        typed.props("clearable aria-label=Filter").on("keydown.enter", find).on("blur", find)
        shown = ui.toggle(SHOWN, value=query.show, on_change=find).props("no-caps unelevated")
        with parts.line().classes("tight"):
            parts.quiet_button("Add a row", partial(row_forms.add, view, review), "add")
            parts.quiet_button("Download", partial(sheet_forms.download, view, review), "o_download")
            parts.quiet_button("Upload", partial(sheet_forms.upload, view, review), "o_upload")
    if about := query.about_rows():
        with parts.line().classes("notice"):
            ui.label(about).classes("grow")
            ui.link("Show the whole table", view.link("tables", table=query.table))

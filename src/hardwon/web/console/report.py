"""The live report."""

from typing import Any

from nicegui import ui

from hardwon.errors import InputError
from hardwon.report.page import fragment
from hardwon.report.page import page as whole_page
from hardwon.text.wording import counted
from hardwon.web.console.frame import Live, View, act, page
from hardwon.web.console.parts import empty, line, quiet_button
from hardwon.web.console.run_options import run_button


@page("")
async def report(view: View) -> None:
    def exported() -> bytes | None:
        built = view.workspace.report(whole=True)
        return whole_page(built).encode(errors="replace") if built else None

    def failures() -> dict[str, int]:
        """Where the tables cannot be read, the report's own widgets say so."""
        try:
            return view.workspace.tables.failures()
        except InputError:
            return {}

    def stamp() -> object:
        """A failure is no change to a store."""
        return view.workspace.version(), failures()

    def ask_for_answers(counts: dict[str, int]) -> None:
        for table, count in (one for one in counts.items() if one[1]):
            with line().classes("notice bad"):
                ui.label(f"{counted(count, 'item')} of {table} failed.").classes("grow")
                ui.link("Answer by hand", view.link("tables/failed", table=table))

    async def export() -> None:
        if built := await act(exported):
            ui.download.content(built, "report.html")

    def draw(built: dict[str, Any] | None) -> None:
        exporting.visible = built is not None
        if built:
            ui.html(fragment(built), sanitize=False)
            return
        with empty(
            "o_insights", "No report yet", "It appears when a run has saved data that its plan shows."
        ):
            ui.link("Ask the builder for a report", view.link("builder"))

    with view.actions:
        exporting = quiet_button("Export", export, "o_download")
        run_button(view)
    await Live(failures, ask_for_answers, seconds=2).refresh()
    await Live(view.workspace.report, draw, stamp=stamp).refresh()

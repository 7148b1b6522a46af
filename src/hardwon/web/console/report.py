"""The live report."""

from typing import Any

from nicegui import ui

from hardwon.report.page import fragment
from hardwon.report.page import page as whole_page
from hardwon.web.console.frame import Live, View, act, page
from hardwon.web.console.parts import empty, quiet_button
from hardwon.web.console.run_options import run_button


@page("")
async def report(view: View) -> None:
    async def export() -> None:
        if built := await act(view.workspace.report):
            ui.download.content(whole_page(built).encode(errors="replace"), "report.html")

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
    await Live(view.workspace.report, draw, stamp=view.workspace.version).refresh()

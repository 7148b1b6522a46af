"""The list of runs, the figures from run to run, and starting one."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.run.summary import spared_calls
from hardwon.web.console import parts, progress, schedules
from hardwon.web.console.frame import Live, View, page
from hardwon.web.console.run_options import run_button


@page("runs")
async def runs(view: View, limit: int = 20) -> None:
    limit = min(max(limit, 1), 500)

    def draw(found: list[dict[str, Any]]) -> None:
        if not found:
            parts.empty("o_play_circle", "No runs yet", "Press Run. A test run tries it and saves nothing.")
            return
        with parts.card():
            parts.table(
                ["Started", "Status", "Items done", "Model calls", "Calls saved", "Cost"],
                (
                    [
                        partial(
                            ui.link,
                            parts.when(one["started"]) + (" (test)" if one["test"] else ""),
                            view.link("runs/show", run=one["run_id"]),
                        ),
                        partial(parts.status, one["status"]),
                        progress.figure(one),
                        one["model_calls"],
                        spared_calls(one),
                        parts.cost(one),
                    ]
                    for one in found
                ),
            )
            if len(found) == limit < 500:
                ui.link("Show older runs", view.link("runs", limit=limit * 5))

    with view.actions:
        run_button(view)
    await Live(view.workspace.trend, _trend, seconds=5).refresh()
    await schedules.section(view)
    await Live(view.workspace.asks, _asks, seconds=10).refresh()
    await Live(partial(view.workspace.runs, limit), draw).refresh()


def _asks(days: list[dict[str, Any]]) -> None:
    if days:
        counts = ("day", "step", "asks", "failed", "model_calls", "calls_saved")
        with parts.card():
            parts.table(
                ["Day (UTC)", "Step", "Asks", "Failed", "Model calls", "Calls saved", "Cost"],
                ([*(one[name] for name in counts), parts.cost(one)] for one in days),
            )


def _trend(found: list[dict[str, Any]]) -> None:
    if not found:
        return
    times = [one["started"] for one in found]
    shares = [one["precedent_share"] and round(100 * one["precedent_share"]) for one in found]
    corrected = [
        round(100 * one["corrections"] / one["reviewed"]) if one["reviewed"] else None for one in found
    ]
    with ui.element().classes("tiles"):
        # With no known price, or a free model, there would be only the axes.
        if any(one["usd"] for one in found):
            parts.chart("Cost, in dollars", times, [one["usd"] for one in found])
        parts.chart("Model calls", times, [one["model_calls"] for one in found])
        parts.chart("By the student, %", times, shares, "percent")
        parts.chart("Corrected, % of reviewed", times, corrected, "percent")

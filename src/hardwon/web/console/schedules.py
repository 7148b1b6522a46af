"""The Runs page's section on schedules: their next slots, and what became of the latest."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.inbox.alerts import utc_now
from hardwon.schedules import slots
from hardwon.web.console import parts
from hardwon.web.console.frame import Live, View


async def section(view: View) -> None:
    """Nothing, for a workflow that has never had a schedule."""

    def outcome(slot: dict[str, Any]) -> Any:
        if slot["run_id"] and slot["status"] == "started" and not slot["pulse"]:
            return partial(ui.link, slot["run_id"], view.link("runs/show", run=slot["run_id"]))
        return slot["why"] or slot["run_id"]

    def draw(told: dict[str, Any]) -> None:
        if not any(told.values()):
            return
        with parts.card("Schedules"):
            for error in told["errors"]:
                parts.notice(error, "bad")
            if not all(one["served"] for one in told["schedules"]):
                parts.notice(slots.UNSERVED.replace("`", ""))
            if told["schedules"]:
                parts.table(
                    ["When", "Time zone", "Starts", "Next"],
                    (
                        [
                            slots.when_of(one),
                            one["timezone"],
                            slots.work_of(one),
                            ", ".join(d["slot"] for d in one["next"]),
                        ]
                        for one in told["schedules"]
                    ),
                )
            if told["slots"]:
                parts.table(
                    ["Slot", "Starts", "Status", "Run, or why not"],
                    (
                        [one["slot"], slots.work_of(one), partial(parts.status, one["status"]), outcome(one)]
                        for one in told["slots"]
                    ),
                )

    await Live(lambda: slots.overview(view.workspace._ledger, utc_now(), 8), draw, seconds=5).refresh()

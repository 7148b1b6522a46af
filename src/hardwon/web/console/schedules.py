"""The section on schedules: each in words, its form, and what became of the latest slots."""

from datetime import datetime
from functools import partial
from typing import Any
from zoneinfo import available_timezones

from nicegui import ui

from hardwon.authoring.setup import timing
from hardwon.authoring.setup.timing import DAYS, LAST_DAY, REPEATS, Timing
from hardwon.inbox.alerts import utc_now
from hardwon.ledger.ledger import Ledger
from hardwon.plan.schedules import Schedule
from hardwon.schedules import slots
from hardwon.web.console import fields, parts
from hardwon.web.console.frame import Live, View, act
from hardwon.web.console.saving import Saver, setting

Json = dict[str, Any]
_PULSE = {"off": "A run", "after": "A run, then Pulse", "only": "Only Pulse"}


async def section(view: View, saver: Saver | None = None) -> None:
    """Without the Settings page's `saver`, it shows nothing for a workflow that has never had a schedule."""

    def draw(told: Json) -> None:
        if saver is None and not any(told.values()):
            return
        with parts.card("Schedules"):
            for error in told["errors"]:
                parts.notice(error, "bad")
            for one in told["schedules"]:
                _schedule(saving, one)
            with setting("Schedule", partial(_edit, saving, None), "Add"):
                parts.muted(
                    "Have it run by itself, at set times or when items arrive, while the server runs."
                )
            if told["slots"]:
                parts.table(
                    ["Slot", "Starts", "Status", "Run, or why not"],
                    (_slot(view, one) for one in told["slots"]),
                )

    saving = saver or Saver(view)
    live = await Live(lambda: slots.overview(view.workspace._ledger, utc_now(), 8), draw, seconds=3).refresh()
    saving.redraw.append(live.refresh)


def _schedule(saver: Saver, told: Json) -> None:
    entry, is_paused = told["entry"], told["paused"]
    with setting(slots.work_of(told).replace("a run", "A run"), partial(_edit, saver, entry)) as buttons:
        ui.label(told["words"]).classes("text")
        if is_paused:
            parts.status("paused")
        elif told["next"]:
            parts.muted(f"Next: {_day_and_time(told['next'][0]['slot'])}")
        with buttons:
            pause = partial(timing.pause_schedule, was=entry, paused=not is_paused)
            parts.small_button("Resume" if is_paused else "Pause", partial(saver.save, pause))
            parts.small_button(
                "Remove", partial(saver.save, partial(timing.set_schedule, was=entry, now=None))
            )


def _slot(view: View, slot: Json) -> list[Any]:
    last: Any = slot["why"] or slot["run_id"]
    if slot["run_id"] and slot["status"] == "started" and not slot["pulse"]:
        last = partial(ui.link, slot["run_id"], view.link("runs/show", run=slot["run_id"]))
    due = f"{_day_and_time(slot['slot'])}, {slot['timezone']}"
    return [due, slots.work_of(slot), partial(parts.status, slot["outcome"]), last]


def _day_and_time(wall_time: str) -> str:
    """It stays in its schedule's time zone."""
    time = datetime.fromisoformat(wall_time)
    return f"{time:%a} {time.day} {time:%b %Y, %H:%M}"


async def _edit(saver: Saver, entry: Json | None) -> None:
    def edit(ledger: Ledger) -> Json:
        asked = Timing(repeat.value, time.value or "", days.value, day.value, cron.value or "")
        more = {"timezone": zone.value or "", "pulse": pulse.value, "groups": groups.value}
        return timing.set_schedule(ledger, entry, timing.entry_for(asked, entry, **more))

    def shown_for(field: ui.element, *repeats: str) -> None:
        field.bind_visibility_from(repeat, "value", repeats.__contains__)

    if not (outline := await act(saver.view.workspace.steps.outline)):
        return
    schedule = Schedule.model_validate(entry or {})
    was, zones = Timing.of(schedule) if entry else Timing(), available_timezones() | {schedule.timezone}
    own = schedule.timezone
    if entry is None:
        own = await ui.run_javascript("Intl.DateTimeFormat().resolvedOptions().timeZone", timeout=30)
    with saver.form("Schedule", edit):
        repeat = fields.select("When", REPEATS, was.repeat)
        days = fields.select("Days", DAYS, was.days, multiple=True)
        of_month = {str(number): str(number) for number in range(1, 29)} | {LAST_DAY: "The last"}
        day = fields.select("Day of the month", of_month, was.day_of_month)
        cron = fields.text("Cron line", was.cron, "Minute, hour, day, month and weekday, as in 30 9 * * 1-5")
        with fields.row_of_fields():
            time = fields.text("Time", was.time).props("type=time stack-label")
            zone = fields.select("Time zone", sorted(zones), own if own in zones else "UTC", with_input=True)
        pulse = fields.select(
            "Starts", _PULSE, schedule.pulse, "Pulse reviews the workflow, and proposes repairs."
        )
        known = list(dict.fromkeys([*outline["groups"], *schedule.groups]))
        groups = fields.select("Groups", known, schedule.groups, "With none, the enabled ones", multiple=True)
        groups.visible = bool(known)
    shown_for(days, "weekly")
    shown_for(day, "monthly")
    shown_for(cron, "cron")
    shown_for(time, "daily", "weekly", "monthly")

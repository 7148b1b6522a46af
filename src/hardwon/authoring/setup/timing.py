"""A schedule as a form has it: how often, on which days and at what time."""

import re
from dataclasses import dataclass, field
from typing import Any

from hardwon.authoring.setup.saving import Entry, replace_entry, save
from hardwon.errors import InputError
from hardwon.ledger.ledger import Ledger
from hardwon.plan.schedules import Schedule
from hardwon.text.formats import parse

REPEATS = {
    "daily": "Every day",
    "weekly": "On some days of the week",
    "monthly": "Once a month",
    "hourly": "Every hour",
    "watch": "When new items arrive",
    "cron": "By a cron line",
}
DAYS = {1: "Monday", 2: "Tuesday", 3: "Wednesday", 4: "Thursday", 5: "Friday", 6: "Saturday", 0: "Sunday"}
LAST_DAY = "L"
_PLAIN_LINE = re.compile(r"([0-5]?\d) ([01]?\d|2[0-3]) (\*|L|[1-9]|1\d|2[0-8]) \* (\*|1-5|[0-6](?:,[0-6])*)")
_ONLY_BY_CRON, _ONLY_BY_WATCH = ("cron", "overlap", "catch_up", "catch_up_limit"), ("watch", "settle_seconds")


@dataclass(frozen=True)
class Timing:
    repeat: str = "daily"
    time: str = "08:00"
    days: list[int] = field(default_factory=lambda: [1, 2, 3, 4, 5])
    # From "1" to "28", or LAST_DAY.
    day_of_month: str = "1"
    cron: str = ""

    @classmethod
    def of(cls, schedule: Schedule) -> "Timing":
        line = schedule.line
        if schedule.watch or line == "0 * * * *":
            return cls("watch" if schedule.watch else "hourly", cron=line)
        found = _PLAIN_LINE.fullmatch(line)
        if not found or "*" not in (found[3], found[4]):
            return cls("cron", cron=line)
        time = f"{int(found[2]):02}:{int(found[1]):02}"
        if found[3] != "*":
            return cls("monthly", time, day_of_month=found[3], cron=line)
        if found[4] == "*":
            return cls("daily", time, cron=line)
        days = [1, 2, 3, 4, 5] if found[4] == "1-5" else [int(day) for day in found[4].split(",")]
        return cls("weekly", time, days, cron=line)

    @property
    def line(self) -> str:
        if self.repeat in ("cron", "hourly"):
            return self.cron.strip() if self.repeat == "cron" else "0 * * * *"
        if not (time := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", self.time.strip())):
            raise InputError("Give a time of day, such as 07:30.")
        day, days = self.day_of_month if self.repeat == "monthly" else "*", "*"
        if self.repeat == "weekly":
            if not self.days:
                raise InputError("Choose at least one day.")
            days = ",".join(str(one) for one in DAYS if one in self.days)
        return f"{int(time[2])} {int(time[1])} {day} * {'1-5' if days == '1,2,3,4,5' else days}"


def entry_for(timing: Timing, was: Entry | None = None, **fields: Any) -> Entry:
    """With what the form does not show left as it `was`. Raises InputError if it is not sound."""
    is_watch = timing.repeat == "watch"
    unused = _ONLY_BY_CRON if is_watch else _ONLY_BY_WATCH
    entry = {name: value for name, value in (was or {}).items() if name not in unused}
    entry |= {"watch": True} if is_watch else {"cron": timing.line}
    for name, value in fields.items():
        if name in entry or value != Schedule.model_fields[name].default:
            entry[name] = value
    for fault in parse(Schedule, entry, "The schedule").faults():
        told = fault.partition(": ")[2]
        raise InputError(told[:1].upper() + told[1:])
    return entry


def set_schedule(ledger: Ledger, was: Entry | None, now: Entry | None) -> dict[str, Any]:
    """With no `was` it adds one, and with no `now` it removes one."""
    verb = "Removed" if now is None else "Added" if was is None else "Changed"
    return _replace(ledger, verb, was, now)


def pause_schedule(ledger: Ledger, was: Entry, paused: bool) -> dict[str, Any]:
    now = {name: value for name, value in was.items() if name != "paused"}
    if paused:
        return _replace(ledger, "Paused", was, now | {"paused": True})
    return _replace(ledger, "Resumed", was, now)


def _replace(ledger: Ledger, verb: str, was: Entry | None, now: Entry | None) -> dict[str, Any]:
    words = parse(Schedule, now or was, "The schedule").in_words()
    reason = f'{verb} the schedule "{words}"'
    return save(ledger, reason, lambda _, files: replace_entry(files, "schedules", was, now))

"""`schedules` in workflow.json, and the slots that a cron line has in its time zone."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import BeforeValidator, Field

from hardwon.errors import did_you_mean
from hardwon.text.formats import Names, Strict

_SHORT_FORMS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def _switch(on: str, off: str) -> BeforeValidator:
    def worded(value: Any) -> Any:
        if isinstance(value, bool):
            return on if value else off
        return value

    return BeforeValidator(worded)


class Schedule(Strict):
    cron: str = ""
    watch: bool = False
    settle_seconds: int = Field(default=5, ge=1, le=3600)
    timezone: str = "UTC"
    groups: Names = []
    overlap: Annotated[Literal["skip", "queue", "allow"], _switch("allow", "skip")] = "skip"
    catch_up: Annotated[Literal["none", "latest", "all"], _switch("latest", "none")] = "none"
    catch_up_limit: int = Field(default=10, ge=1, le=100)
    pulse: Annotated[Literal["off", "after", "only"], _switch("after", "off")] = "off"
    paused: bool = False

    @property
    def line(self) -> str:
        return _SHORT_FORMS.get(self.cron.strip().lower(), " ".join(self.cron.split()))

    def in_words(self) -> str:
        """Such as "At 07:30 on Monday through Friday, Europe/London time". A faulty line stays as it is."""
        if self.watch:
            return "When new items arrive"
        try:
            words = CronSim(self.line, datetime.now(UTC)).explain()
        except (CronSimError, ValueError):
            words = self.cron
        zone = self.timezone.replace("_", " ")
        return f"{words}, UTC" if zone == "UTC" else f"{words}, {zone} time"

    def faults(self) -> Iterator[str]:
        """These are no part of parsing, since a run that a person starts needs no sound schedule."""
        yield from self._watch_faults() if self.watch else self._cron_faults()
        try:
            ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            hint = did_you_mean(self.timezone[:100], available_timezones())
            advice = hint if "mean" in hint else ' Name one such as "Europe/London".'
            yield f'timezone: there is no time zone "{self.timezone:.100}".{advice}'
        if self.pulse == "only" and self.groups:
            yield 'groups: Pulse looks at the whole workflow, so "pulse": "only" takes no groups.'

    def _cron_faults(self) -> Iterator[str]:
        if "settle_seconds" in self.model_fields_set:
            yield 'settle_seconds: it goes only with "watch": true.'
        if "cron" not in self.model_fields_set:
            yield 'cron: a schedule needs a cron line such as "30 9 * * 1-5", or else "watch": true.'
            return
        try:
            if len(self.line.split()) != 5:
                raise CronSimError("It needs five fields: minute, hour, day of month, month, day of week")
            if next(CronSim(self.line, datetime.now(UTC)), None) is None:
                raise CronSimError("No date matches it")
        except (CronSimError, ValueError) as error:
            yield f'cron: "{self.cron:.100}" is not a cron line such as "30 9 * * 1-5". {error}.'

    def _watch_faults(self) -> Iterator[str]:
        if self.cron:
            yield 'watch: it does not go with "cron". For both, list two schedules.'
        for name in sorted(self.model_fields_set & {"overlap", "catch_up", "catch_up_limit"}):
            yield f'{name}: it does not go with "watch", since a change always waits for its turn.'

    def after(self, time: datetime) -> Iterator[datetime]:
        """Its slots, in UTC. A wall time that comes twice counts once, and the first time."""
        if self.watch:
            return
        for local in CronSim(self.line, time.astimezone(ZoneInfo(self.timezone))):
            if local.utcoffset() == local.replace(fold=0).utcoffset() and local.astimezone(UTC) > time:
                yield local.astimezone(UTC)

    def rewound(self, time: datetime, count: int) -> datetime:
        """A time that is about `count` slots earlier, so that a long gap need not be walked through."""
        earlier = CronSim(self.line, time.astimezone(ZoneInfo(self.timezone)), reverse=True)
        return [time, *islice(earlier, count + 1)][-1].astimezone(UTC)

    def wall_time(self, time: datetime) -> str:
        return f"{time.astimezone(ZoneInfo(self.timezone)):%Y-%m-%d %H:%M}"

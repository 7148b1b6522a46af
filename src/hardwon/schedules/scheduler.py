"""Starts the run, or the pass of Pulse, of each slot that it claims."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import sqlalchemy as sa

from hardwon.errors import ConflictError, InputError
from hardwon.inbox import alerts
from hardwon.ledger import schema
from hardwon.ledger.ledger import Ledger
from hardwon.plan.options import Options
from hardwon.plan.unattended import Unattended
from hardwon.plan.workflow import fingerprint, read_snapshot
from hardwon.progress import say
from hardwon.run import launcher, start
from hardwon.run.catching_up import catch_up
from hardwon.run.check import require_sound
from hardwon.run.reading import leave_for_run
from hardwon.schedules import slots
from hardwon.schedules.changes import Changes
from hardwon.secrecy import redacted
from hardwon.workspace import Workspace

_MOST_TRIES = 3


@dataclass
class Scheduler:
    workspace: Workspace
    clock: alerts.Clock = alerts.utc_now
    _faults_seen: str = ""
    _faults_told: str = ""

    @property
    def _ledger(self) -> Ledger:
        return self.workspace._ledger

    @cached_property
    def _changes(self) -> Changes:
        return Changes(self._ledger)

    def tick(self) -> None:
        self._changes.look(self.clock())
        for slot in slots.claim(self._ledger, self.clock()):
            if slot.details["pulse"]:
                self._settle(slot, "started")
                launcher.behind(partial(self._pass, slot))
                continue
            try:
                self._start(slot)
            except Exception as error:
                # Any other fault may pass, and the claim is taken up again when it runs out.
                if not isinstance(error, InputError) and slot.details["tries"] < _MOST_TRIES:
                    say(f"The run for {slot.slot} has not started yet: {alerts.cause(error)}")
                elif self._has_run(slot):
                    self._settle(slot, "started", slot.run)
                else:
                    self._fail(slot, "a scheduled run could not start", error)
        self._tell_faults()

    def _start(self, slot: sa.Row[Any]) -> None:
        root = self.workspace.root
        if not self._has_run(slot):
            self._ledger.put_in_place()
            snapshot, options = read_snapshot(root), Options(slot.details["groups"])
            checked = require_sound(root, snapshot, options, warn=False)
            catch_up(self._ledger)
            leave_for_run(root, slot.run, checked)
            start.begin(launcher.Launcher(self._ledger), slot.run, snapshot, options, wait=False)
            say(f"{root.name}: started run {slot.run} for {slot.slot}.")
        elif self.workspace.show(slot.run)["status"] == "interrupted":
            self.workspace.resume(slot.run, wait=False)
        with self._ledger.database.write() as connection:
            slots.started(connection, slot)

    def _pass(self, slot: sa.Row[Any]) -> None:
        try:
            told = self.workspace.pulse.run()
            self._settle(slot, "started", told["pulse_run_id"], outcome=told["status"])
        except ConflictError as error:
            self._settle(slot, "queued" if slot.details["waits"] else "skipped", why=str(error))
        except Exception as error:
            self._fail(slot, "a scheduled pass of Pulse failed", error)

    def _has_run(self, slot: sa.Row[Any]) -> bool:
        with self._ledger.database.read() as connection:
            return bool(connection.scalar(sa.select(schema.runs.c.id).filter_by(id=slot.run)))

    def _settle(self, slot: sa.Row[Any], status: str, run: str | None = None, **details: Any) -> None:
        with self._ledger.database.write() as connection:
            slots.settle(connection, slot, status, run, **details)

    def _fail(self, slot: sa.Row[Any], title: str, error: Exception) -> None:
        """The same cause is alerted once a day, however many slots it fails."""
        alerts.hide_secrets(self._ledger)
        why = alerts.cause(error)
        body = (
            f"Slot {slot.slot} ({slot.details['timezone']}) of {slot.details['cron'] or 'the watch'}:\n{why}"
        )
        self._alert([slot.schedule, why], title, body)
        self._settle(slot, "failed", why=why)

    def _tell_faults(self) -> None:
        """A schedule that cannot be read has no slot to fail. One sight may be of a file half saved."""
        faults = "\n".join([*Unattended.read(self.workspace.root).faults, *self._changes.faults])
        if faults and self._faults_seen == faults != self._faults_told:
            alerts.hide_secrets(self._ledger)
            self._alert(faults, "its settings have a fault", faults)
            self._faults_told = faults
        self._faults_seen = faults

    def _alert(self, subject: Any, title: str, body: str) -> None:
        key = f"schedule:{fingerprint(subject)}:{schema.stamp(self.clock())[:10]}"
        alerts.queue(self._ledger, alerts.Alert(key, ["failure"], title, body), self.clock)
        say(f"{self.workspace.root.name}: {title}. {redacted(body)}")

"""Decides what a run goes on with, after a crash, a failure or a wait."""

from dataclasses import replace

from hardwon.authoring.check import check, require_sound
from hardwon.errors import InputError
from hardwon.ledger.ledger import Ledger
from hardwon.plan.facts import Facts
from hardwon.plan.workflow import read_snapshot
from hardwon.progress import say
from hardwon.runtime import runs
from hardwon.runtime.unit import Options
from hardwon.stores.layout import SETTINGS, STEP_CONFIG, TABLES
from hardwon.stores.tables import Tables

# A run keeps its steps and variables. These it takes afresh, so a raised limit or revoked grant counts.
_TAKEN_AFRESH = (SETTINGS, STEP_CONFIG, TABLES)


def reopen(ledger: Ledger, run_id: str, model: str | None) -> bool:
    """Make the run ready for an engine, and say whether it has work left. The caller holds its lock."""
    with ledger.database.read() as connection:
        stored = runs.find(connection, run_id)
    if stored.status == "completed":
        return False
    options = Options(**stored.options)
    options = replace(options, model=model or options.model)
    try:
        on_disk = read_snapshot(ledger.root)
        snapshot = {path: value for path, value in stored.snapshot.items() if path not in _TAKEN_AFRESH}
        snapshot |= {path: on_disk[path] for path in _TAKEN_AFRESH if path in on_disk}
        if snapshot != stored.snapshot and (
            errors := check(ledger.root, options, snapshot, read_items=False).errors
        ):
            raise InputError(errors[0])
        Tables(ledger, Facts(ledger.root)).refresh_copies()
    except InputError as error:
        say(f"Run {run_id} keeps the settings that it had, because the present ones do not fit it. {error}")
        snapshot = stored.snapshot
    require_sound(ledger.root, snapshot, options, read_items=False, warn=False)
    # Checkpoints can be replayed only under the very settings that wrote them.
    if stored.status != "running" or snapshot != stored.snapshot or options != Options(**stored.options):
        runs.begin_segment(ledger, run_id, snapshot, options)
    return True

"""Decides what a run goes on with, after a crash, a failure or a wait."""

from dataclasses import asdict, replace
from pathlib import Path

from hardwon.errors import InputError
from hardwon.inbox import questions
from hardwon.layout import SETTINGS, STEP_CONFIG, TABLES
from hardwon.ledger import runs
from hardwon.ledger.ledger import Ledger
from hardwon.plan.facts import Facts
from hardwon.plan.options import Options
from hardwon.plan.workflow import Snapshot, load
from hardwon.progress import say
from hardwon.run.check import require_sound
from hardwon.tables.tables import Tables


def reopen(ledger: Ledger, run_id: str, model: str | None) -> None:
    """Make the run ready for an engine, unless it is complete. The caller holds its claim."""
    with ledger.database.read() as connection:
        stored = runs.find(connection, run_id)
        overtaken = runs.has_later(connection, stored) or questions.has_unused_answer(connection, stored.id)
    if stored.status == "completed":
        return
    options = Options(**stored.options)
    options = replace(options, model=model or options.model)
    ledger.put_in_place()
    snapshot = _refreshed(ledger.root, run_id, stored.snapshot)
    require_sound(ledger.root, snapshot, options, read_items=False, warn=False)
    Tables(ledger, Facts(ledger.root)).refresh_copies()
    # The journal is replayed only under the settings that wrote it, and never over a later run's work.
    unchanged = snapshot == stored.snapshot and options == Options(**stored.options)
    if stored.status != "running" or not unchanged or overtaken:
        runs.begin_segment(ledger, run_id, snapshot, asdict(options))


def _refreshed(root: Path, run_id: str, kept: Snapshot) -> Snapshot:
    """The run's own steps and variables, under today's settings, step config and tables."""
    began = load(root, kept)
    try:
        today = load(root)
    except InputError as error:
        raise InputError(f"{error}\nMend that, then `hardwon resume {run_id}`.") from None
    if (today.raw_steps, today.variables) != (began.raw_steps, began.variables):
        say(f"The plan or its variables have changed. Run {run_id} keeps its own; a new run takes these.")
    if (today.settings, today.raw_configs, today.tables) == (began.settings, began.raw_configs, began.tables):
        return kept
    configs = [
        (today if step in today.raw_steps else began).raw_configs.get(step) for step in began.raw_steps
    ]
    tables = {name: table.declared.model_dump() for name, table in today.tables.items()}
    for table in tables.values():
        table["writers"] = table["writers"] and [step for step in table["writers"] if step in began.raw_steps]
    return kept | {
        SETTINGS: today.snapshot.get(SETTINGS, {}),
        STEP_CONFIG: {"steps": list(filter(None, configs))},
        TABLES: {"tables": tables},
    }

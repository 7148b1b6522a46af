"""Undoes a change, or all that a run, a pass of Pulse or a builder's turn did, shared folders included."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Run
from hardwon.errors import ConflictError, InputError
from hardwon.inbox import proposals
from hardwon.layout import PLAN
from hardwon.ledger import history, runs, shared, undo
from hardwon.ledger.change import OWNER
from hardwon.ledger.ledger import Ledger
from hardwon.memory.notes import refresh_index
from hardwon.plan.workflow import places_of


def undone(ledger: Ledger, name: str) -> dict[str, Any]:
    run, folders = None if name.isdecimal() else name, set[Path]()
    is_run = run is not None and not name.startswith(("pulse-", "build-"))
    if is_run:
        with ledger.database.read() as connection:
            stored = runs.find(connection, name)
        if runs.status_of(ledger, stored.id) == "running":
            raise ConflictError(f"Run {stored.id} is still running. Cancel it first.")
        run, folders = stored.id, _shared_folders(ledger, stored)
    elif run:
        # A plan that is broken must not stand in the way of the undo that mends it.
        with suppress(InputError):
            folders = {*places_of(ledger.root).shared.values()}
    with ledger.change(OWNER, f"Undo run {run}" if run else f"Undo change {name}") as change:
        if run:
            ids = undo.changes_of_run(change.connection, run)
            runs.drop_pending_jobs(change.connection, run)
        else:
            ids = [history.entry(change.connection, name)["id"]]
        undo.reverse(change, ids)
        if PLAN in change.files and change.read(PLAN) is None:
            raise ConflictError(f"Nothing was undone, because that would remove {PLAN}.")
        elsewhere = {str(one): found for one in folders if (found := shared.undo_run(change, one, str(run)))}
        if run and not (proposals.withdraw(change.connection, run) or ids or elsewhere or is_run):
            raise InputError(f'No change was made by "{name}". `hardwon log` lists the changes.')
    refresh_index(ledger)
    told: dict[str, Any] = {"change": change.id, "undone": ids if change.id else []}
    return told | {"shared": elsewhere} if elsewhere else told


def _shared_folders(ledger: Ledger, stored: sa.Row[Any]) -> set[Path]:
    past = Run.of(ledger, stored)
    return {folder for plan in past.plans.values() for folder in plan.places.shared.values()}

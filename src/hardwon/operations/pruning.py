"""Removes old runs' folders. Rows, history, and each run's summary and outputs are in the database."""

import os
import shutil
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.errors import InputError
from hardwon.inbox import questions
from hardwon.ledger import runs, schema
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger

# The transcripts of work that is no run.
_OTHERS = ("pulse-", "build-", "kb-", "brain-", "learn-")


def prune(ledger: Ledger, days: float, keep: int, *, dry_run: bool) -> dict[str, Any]:
    """The newest `keep` runs stay, and so does any that is under way, waits, or has curation to come."""
    root, cutoff = ledger.root, max(0.0, time.time() - days * 86_400)
    with ledger.database.read() as connection:
        asking = questions.OPEN.with_only_columns(schema.inbox.c.run)
        curating = sa.select(schema.jobs.c.run).filter_by(status="pending")
        kept = {*runs.recent(connection, keep, tests=False), *connection.scalars(asking.union(curating))}
        ended = sa.select(schema.runs.c.id).where(
            schema.runs.c.status.in_(["completed", "failed", "cancelled"]),
            schema.runs.c.ended <= datetime.fromtimestamp(cutoff, UTC).isoformat(),
        )
        old = set(connection.scalars(ended)) - kept
    removed, size = [], 0
    for folder in sorted((root / "runs").glob("*/")):
        is_other = folder.name.startswith(_OTHERS) and folder.stat().st_mtime < min(
            cutoff, time.time() - 3600
        )
        if (folder.name in old or is_other) and not folder.is_symlink():
            held = sum(Path(top, name).lstat().st_size for top, _, names in os.walk(folder) for name in names)
            if dry_run or _removed(ledger, folder, None if is_other else ended):
                removed.append(folder.name)
                size += held
    return {"removed": removed, "bytes": size}


def _removed(ledger: Ledger, folder: Path, ended: sa.Select[str] | None) -> bool:
    """Not if its run has been resumed since the list was made, here or by the workers."""
    try:
        with Lease(ledger.database) as lease:
            runs.claim(lease, folder.name, wait=False)
            with ledger.database.read() as connection:
                if ended is not None and not connection.scalar(ended.filter_by(id=folder.name)):
                    return False
            shutil.rmtree(folder)
    except InputError:
        return False
    return True

"""Removes old runs' folders. Rows, history, and each run's summary and outputs are in the database."""

import os
import shutil
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from hardwon.ledger import schema
from hardwon.ledger.ledger import Ledger
from hardwon.runtime import runs

# The transcripts of work that is no run.
_OTHERS = ("pulse-", "build-", "kb-")


def prune(ledger: Ledger, days: float, keep: int, *, dry_run: bool) -> dict[str, Any]:
    """The newest `keep` runs stay, and so does any that is under way, waits, or has curation to come."""
    root, cutoff = ledger.root, max(0.0, time.time() - days * 86_400)
    with ledger.database.read() as connection:
        asking = sa.select(schema.inbox.c.run).filter_by(answered=None)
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
            size += sum(
                Path(top, name).lstat().st_size for top, _, names in os.walk(folder) for name in names
            )
            removed.append(folder.name)
            if not dry_run:
                with runs.engine_lock(root, folder.name):
                    shutil.rmtree(folder)
                for file in runs.checkpoint_file(root, folder.name).parent.glob(f"{folder.name}.*"):
                    file.unlink()
    return {"removed": removed, "bytes": size}

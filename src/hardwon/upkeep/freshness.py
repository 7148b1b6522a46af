"""When a note last changed, and whether that is too long ago."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import sqlalchemy as sa

from hardwon.ledger.disk import digest, read_or_none
from hardwon.ledger.schema import changes, file_edits, files

NOTE_STALE_AFTER_DAYS = 90


def last_written(connection: sa.Connection, root: Path) -> dict[str, str]:
    """By path. A file with a hand edit that history lacks is left out."""
    query = (
        sa.select(files.c.path, files.c.committed_hash, sa.func.max(changes.c.time))
        .join(file_edits, file_edits.c.path == files.c.path)
        .join(changes, changes.c.id == file_edits.c.change_id)
        .where(files.c.path.endswith(".md"))
        .group_by(files.c.path, files.c.committed_hash)
    )
    found = connection.execute(query).all()
    return {path: time for path, known, time in found if known == digest(read_or_none(root / path))}


def stale_since(file: Path, written: str | None) -> datetime | None:
    # A checkout renews a file's own time, and history is young in an imported workspace.
    changed = min(
        datetime.fromtimestamp(file.stat().st_mtime, UTC),
        datetime.fromisoformat(written or "9999-01-01T00:00Z"),
    )
    return changed if datetime.now(UTC) - changed > timedelta(NOTE_STALE_AFTER_DAYS) else None

"""Which change wrote each line of a file, and which removed the lines that are gone."""

from typing import Any

import sqlalchemy as sa

from hardwon.ledger.hunks import Hunk
from hardwon.ledger.schema import changes, file_edits

Line = dict[str, Any]


def lines_of(connection: sa.Connection, path: str) -> tuple[list[Line], list[Line]]:
    """The lines there now, and those that were removed, newest first. Blank lines are left out."""
    query = sa.select(changes, file_edits.c.hunks).join(file_edits, file_edits.c.change_id == changes.c.id)
    current: list[Line] = []
    removed: list[Line] = []
    for row in connection.execute(query.where(file_edits.c.path == path).order_by(changes.c.id)):
        source = {
            "change": row.id,
            **{name: getattr(row, name) for name in ("time", "actor", "run", "step", "reason")},
        }
        changed = [Hunk(*hunk) for hunk in row.hunks]
        gone = {line["text"]: line for hunk in changed for line in current[hunk.start : hunk.end]}
        for hunk in reversed(changed):
            # A line that only moved, or got another line end, keeps its author.
            texts = map(_plain, hunk.new)
            current[hunk.start : hunk.end] = [gone.pop(text, {"text": text, **source}) for text in texts]
        removed += [{"line": None, **line, "removed_by": source} for line in gone.values() if line["text"]]
    return [{"line": number, **line} for number, line in enumerate(current, 1) if line["text"]], removed[::-1]


def _plain(line: str) -> str:
    return line.encode(errors="surrogateescape").decode(errors="replace").lstrip("\ufeff").rstrip()

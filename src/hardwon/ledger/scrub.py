"""Takes the credentials out of what a format before the fifth has stored. Part of its upgrade."""

import json
from pathlib import Path

import sqlalchemy as sa

from hardwon.ledger import hunks, stand_ins
from hardwon.ledger.schema import file_edits, files, jobs, runs

LAST_FORMAT_WITH_CREDENTIALS = 4
# A shorter one could be found in text that has nothing to do with it.
_SHORTEST = 8


def scrub(connection: sa.Connection, root: Path) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete=ON").close()
    values: dict[str, str] = {}
    for path in stand_ins.WITH_CREDENTIALS:
        values |= _scrub_file(connection, root, path)
    if not values:
        return
    for run in connection.scalars(sa.select(runs.c.id)).all():
        snapshot = connection.execute(sa.select(runs.c.snapshot).filter_by(id=run)).scalar_one()
        stored = stand_ins.concealed_snapshot(root, snapshot)
        if stored != snapshot:
            connection.execute(sa.update(runs).filter_by(id=run).values(snapshot=stored))
    for name, value in sorted(values.items(), key=lambda pair: -len(pair[1])):
        if len(value) >= _SHORTEST:
            _replace_in_jobs(connection, json.dumps(value)[1:-1], f"${{{name}}}")


def _scrub_file(connection: sa.Connection, root: Path, path: str) -> dict[str, str]:
    """Rewrites its edits from the newest back, and gives the credentials that were in any version."""
    after = connection.scalar(sa.select(files.c.content).filter_by(path=path))
    stored_after, values = stand_ins.concealed(root, path, after), stand_ins.stood_in(path, after)[1]
    connection.execute(sa.update(files).filter_by(path=path).values(content=stored_after))
    newest_first = sa.select(file_edits).filter_by(path=path).order_by(file_edits.c.change_id.desc())
    for edit in connection.execute(newest_first).all():
        undoing = hunks.reversed_hunks([hunks.Hunk(*hunk) for hunk in edit.hunks])
        before = hunks.content_of(hunks.applied(hunks.lines_of(after), undoing))
        stored_before = stand_ins.concealed(root, path, before)
        values |= stand_ins.stood_in(path, before)[1]
        if (stored_before, stored_after) != (before, after):
            changed = hunks.between(hunks.lines_of(stored_before), hunks.lines_of(stored_after))
            this = sa.update(file_edits).filter_by(path=path, change_id=edit.change_id)
            connection.execute(this.values(hunks=changed))
        after, stored_after = before, stored_before
    return values


def _replace_in_jobs(connection: sa.Connection, old: str, new: str) -> None:
    """Proposals and the builder's turns hold whole files and diffs."""
    for column in (jobs.c.request, jobs.c.result):
        has_it = sa.cast(column, sa.Text).contains(old, autoescape=True)
        for job, stored in connection.execute(sa.select(jobs.c.id, column).where(has_it)).all():
            replaced = json.loads(json.dumps(stored).replace(old, new))
            connection.execute(sa.update(jobs).filter_by(id=job).values({column: replaced}))

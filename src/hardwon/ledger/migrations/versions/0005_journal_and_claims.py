"""Format 5: the journal and the claims. A waiting session moves from its task's outcome to the journal."""

import sqlalchemy as sa
from alembic import op

revision = "5"
down_revision = "4"
_KEY = ("run", "group_name", "step", "visit", "item")


def upgrade() -> None:
    journal = op.create_table(
        "hw_journal",
        sa.Column("run", sa.Text, primary_key=True),
        sa.Column("group_name", sa.Text, primary_key=True),
        sa.Column("step", sa.Text, primary_key=True),
        sa.Column("visit", sa.Integer, primary_key=True),
        sa.Column("item", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("outcome", sa.JSON, nullable=False),
        sa.Column("is_kept", sa.Boolean, nullable=False),
    )
    op.create_table(
        "hw_claims",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("run", sa.Text),
    )
    op.add_column("hw_units", sa.Column("segment", sa.Integer))
    _move_waiting_sessions(journal)
    _fail_requests_of_gone_processes()
    op.execute("DELETE FROM hw_workers")


def _move_waiting_sessions(journal: sa.Table) -> None:
    columns = (sa.column("output", sa.JSON), sa.column("details", sa.JSON), *map(sa.column, ("id", "status")))
    units, connection = sa.table("hw_units", *columns, *map(sa.column, _KEY)), op.get_bind()
    for unit in connection.execute(sa.select(units).where(units.c.status.in_(["waiting", "rejected"]))).all():
        saved = unit.output or {}
        if saved.get("journal"):
            start = {**saved["start"], "fields": unit.details.get("fields"), "notices": [], "advice": None}
            key = {name: getattr(unit, name) for name in _KEY}
            entries = [
                {**key, "position": position, "name": name, "outcome": outcome, "is_kept": True}
                for position, (name, outcome) in enumerate([("begin", {"value": start}), *saved["journal"]])
            ]
            connection.execute(sa.insert(journal), entries)
        connection.execute(sa.update(units).where(units.c.id == unit.id).values(output=None))


def _fail_requests_of_gone_processes() -> None:
    """Such a request lapses with the process that waits for it, which held the file that it names."""
    columns = (sa.column("request", sa.JSON), sa.column("result", sa.JSON))
    jobs, connection = sa.table("hw_jobs", sa.column("id"), sa.column("status"), *columns), op.get_bind()
    for job in connection.execute(sa.select(jobs).where(jobs.c.status == "pending")).all():
        if "lock" in job.request:
            result = {"batch": job.id, "error": "Whoever asked for this has stopped waiting."}
            connection.execute(
                sa.update(jobs).where(jobs.c.id == job.id).values(status="failed", result=result)
            )

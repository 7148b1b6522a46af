"""The database's tables as they are today. Changing one takes a migration and a new FORMAT."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

FORMAT = 5
VERSION_TABLE = "hw_format"
# The columns that name a task: one visit to a step, or one item of it.
TASK_KEY = ("run", "group_name", "step", "visit", "item")


class Prose(sa.TypeDecorator[str]):
    """Free text. Characters that PostgreSQL or UTF-8 cannot hold are spelled out."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "\\x00").encode(errors="backslashreplace").decode()


def now() -> str:
    return stamp(datetime.now(UTC))


def stamp(time: datetime, later: float = 0) -> str:
    """A time, or that many seconds later, as it is stored: UTC, in a form that sorts as text."""
    moved = time.astimezone(UTC) + timedelta(seconds=later)
    return moved.isoformat(timespec="milliseconds").replace("+00:00", "Z")


# The prefix keeps these apart from any tables of the user's own in the same file.
metadata = sa.MetaData()
_Serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")

changes = sa.Table(
    "hw_changes",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("time", sa.Text, nullable=False),
    sa.Column("actor", sa.Text, nullable=False),
    sa.Column("run", sa.Text, index=True),
    sa.Column("step", sa.Text),
    sa.Column("reason", Prose, nullable=False),
)

files = sa.Table(
    "hw_files",
    metadata,
    sa.Column("path", sa.Text, primary_key=True),
    sa.Column("content", sa.LargeBinary),
    sa.Column("committed_hash", sa.Text),
    sa.Column("placed_hash", sa.Text),
    sa.Column("unplaced", sa.Boolean, nullable=False, index=True),
    sa.Column("stamp", sa.Text),
)

file_edits = sa.Table(
    "hw_file_edits",
    metadata,
    sa.Column("change_id", sa.BigInteger, primary_key=True),
    sa.Column("path", sa.Text, primary_key=True),
    sa.Column("before_hash", sa.Text),
    sa.Column("after_hash", sa.Text),
    sa.Column("hunks", sa.JSON, nullable=False),
    sa.Index("ix_hw_file_edits_path", "path", "change_id"),
)

rows = sa.Table(
    "hw_rows",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("table_name", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("data", sa.Text, nullable=False),
    sa.Column("marks", sa.Text, nullable=False),
    sa.Column("pinned", sa.Boolean, nullable=False),
    sa.Index("ix_hw_rows_key", "table_name", "key", unique=True),
    sa.Index("ix_hw_rows_order", "table_name", "id"),
)

row_edits = sa.Table(
    "hw_row_edits",
    metadata,
    sa.Column("change_id", sa.BigInteger, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("table_name", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("before", sa.Text),
    sa.Column("after", sa.Text),
    sa.Index("ix_hw_row_edits_table", "table_name", "change_id"),
)

# Files that code derives: the tables' copies and db/README.md.
copies = sa.Table(
    "hw_copies",
    metadata,
    sa.Column("path", sa.Text, primary_key=True),
    sa.Column("version", sa.Text),
    sa.Column("hash", sa.Text),
    sa.Column("previous_hash", sa.Text),
    sa.Column("stamp", sa.Text),
)

runs = sa.Table(
    "hw_runs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("started", sa.Text, nullable=False, index=True),
    sa.Column("ended", sa.Text),
    sa.Column("segment", sa.Integer, nullable=False),
    sa.Column("test", sa.Boolean, nullable=False),
    sa.Column("cancel_requested", sa.Boolean, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("snapshot", sa.JSON, nullable=False),
    sa.Column("error", Prose),
)

# How each task ended. The unique index is the commit's key.
units = sa.Table(
    "hw_units",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("run", sa.Text, nullable=False),
    sa.Column("group_name", sa.Text, nullable=False),
    sa.Column("step", sa.Text, nullable=False),
    sa.Column("visit", sa.Integer, nullable=False),
    sa.Column("item", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("time", sa.Text, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("output", sa.JSON),
    sa.Column("error", Prose),
    sa.Column("details", sa.JSON, nullable=False),
    sa.Column("segment", sa.Integer),
    sa.Index("ix_hw_units_key", *TASK_KEY, unique=True),
    sa.Index("ix_hw_units_latest", "step", "group_name", "item", "id"),
)

# What tasks have done short of their commits. An entry `is_kept` past its segment if its task waits.
journal = sa.Table(
    "hw_journal",
    metadata,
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

# Who works on what. `holder` is the id of a lease.
claims = sa.Table(
    "hw_claims",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("holder", sa.Text, nullable=False),
    sa.Column("run", sa.Text),
)

calls = sa.Table(
    "hw_calls",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("run", sa.Text, nullable=False, index=True),
    sa.Column("group_name", sa.Text, nullable=False),
    sa.Column("step", sa.Text, nullable=False),
    sa.Column("visit", sa.Integer, nullable=False),
    sa.Column("item", sa.Text, nullable=False),
    sa.Column("time", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("input_tokens", sa.BigInteger),
    sa.Column("output_tokens", sa.BigInteger),
    sa.Column("usd", sa.Double),
)

# Running totals, so that checking a limit does not grow with the number of calls.
spend = sa.Table(
    "hw_spend",
    metadata,
    sa.Column("scope", sa.Text, primary_key=True),
    sa.Column("tokens", sa.BigInteger, nullable=False),
    sa.Column("usd", sa.Double, nullable=False),
)

inbox = sa.Table(
    "hw_inbox",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("run", sa.Text, nullable=False),
    sa.Column("group_name", sa.Text, nullable=False),
    sa.Column("step", sa.Text, nullable=False),
    sa.Column("visit", sa.Integer, nullable=False),
    sa.Column("item", sa.Text, nullable=False),
    sa.Column("asked", sa.Text, nullable=False),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("answered", sa.Text),
    sa.Column("answer", sa.JSON),
    sa.Index("ix_hw_inbox_run", "run", "step"),
)

# Work for the curators. A step's jobs are written in its own commit, so a crash cannot lose one.
jobs = sa.Table(
    "hw_jobs",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("queue", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("time", sa.Text, nullable=False),
    sa.Column("run", sa.Text, index=True),
    sa.Column("group_name", sa.Text),
    sa.Column("step", sa.Text),
    sa.Column("visit", sa.Integer),
    sa.Column("item", sa.Text),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("result", sa.JSON),
    sa.Index("ix_hw_jobs_queue", "status", "queue", "id"),
)

# A call that has effects or needs approval. It is `open` until its task commits.
effects = sa.Table(
    "hw_effects",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("run", sa.Text, nullable=False),
    sa.Column("group_name", sa.Text, nullable=False),
    sa.Column("step", sa.Text, nullable=False),
    sa.Column("visit", sa.Integer, nullable=False),
    sa.Column("item", sa.Text, nullable=False),
    sa.Column("attempt", sa.Integer, nullable=False),
    sa.Column("time", sa.Text, nullable=False),
    sa.Column("tool", sa.Text, nullable=False),
    sa.Column("mark", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("open", sa.Boolean, nullable=False),
    sa.Column("arguments", sa.JSON, nullable=False),
    sa.Column("result", sa.JSON),
    sa.Index("ix_hw_effects_unit", "step", "group_name", "item", "open"),
    sa.Index("ix_hw_effects_status", "status", "mark"),
)

# The values for which a tool with `once` has been called, or was rejected.
once = sa.Table(
    "hw_once",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("effect", sa.BigInteger, nullable=False, index=True),
)

# A schedule's slot is its local wall time, so a repeated hour and a second scheduler meet the same row.
slots = sa.Table(
    "hw_slots",
    metadata,
    sa.Column("schedule", sa.Text, primary_key=True),
    sa.Column("slot", sa.Text, primary_key=True),
    sa.Column("due", sa.Text, nullable=False, index=True),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("run", sa.Text),
    sa.Column("details", sa.JSON, nullable=False),
)

# One message to one target. `key` names the event and the target, so that it is queued once.
alerts = sa.Table(
    "hw_alerts",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("time", sa.Text, nullable=False),
    sa.Column("run", sa.Text, index=True),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("next_try", sa.Text, nullable=False),
    sa.Column("details", sa.JSON, nullable=False),
    sa.Index("ix_hw_alerts_key", "key", unique=True),
    sa.Index("ix_hw_alerts_due", "status", "next_try"),
)

# The leases on PostgreSQL. `heartbeat` is in seconds by the database's clock, since machines' clocks differ.
workers = sa.Table(
    "hw_workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("heartbeat", sa.Double, nullable=False),
    sa.Column("details", sa.JSON, nullable=False),
)

REVIEWERS = ("plan_drift_review", "technical_review", "architecture_review", "strategic_review")

# Pulse's three tables have public names. Their migration adds the checks and triggers that guard them.
pulse_reviews = sa.Table(
    "pulse_reviews",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("pulse_run_id", sa.Text, nullable=False),
    sa.Column("reviewer_type", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("summary", Prose, nullable=False),
    sa.Column("evidence", Prose, nullable=False),
    sa.Column("created_at", sa.Text, nullable=False, index=True),
)

pulse_issues = sa.Table(
    "pulse_issues",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("review_id", sa.Text, sa.ForeignKey("pulse_reviews.id")),
    sa.Column("description", Prose, nullable=False),
    sa.Column("evidence", Prose, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("action_taken", Prose, nullable=False),
    sa.Column("created_at", sa.Text, nullable=False),
    sa.Column("updated_at", sa.Text, nullable=False),
)

pulse_decisions = sa.Table(
    "pulse_decisions",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("issue_id", sa.Text, sa.ForeignKey("pulse_issues.id"), nullable=False, index=True),
    sa.Column("question", Prose, nullable=False),
    sa.Column("options", Prose, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("answer", Prose),
    sa.Column("created_at", sa.Text, nullable=False),
    sa.Column("answered_at", sa.Text),
)

# For each pass of Pulse: what the Gate said, how far each reviewer has read, and the metrics.
passes = sa.Table(
    "hw_passes",
    metadata,
    sa.Column("number", _Serial, primary_key=True),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("started", sa.Text, nullable=False),
    sa.Column("gate", sa.JSON, nullable=False),
    sa.Column("seen", sa.JSON, nullable=False),
    sa.Column("metrics", sa.JSON),
)

# The rows of an older program's tables that have been taken in, and what each was then.
imported = sa.Table(
    "hw_imported",
    metadata,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("fingerprint", sa.Text, nullable=False),
)

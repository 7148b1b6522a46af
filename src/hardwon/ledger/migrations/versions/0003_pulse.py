"""Format 3: Pulse's tables, with the rules that the database can hold them to."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"

_NO_REVIEW = "NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews)"
_NO_ISSUE = "NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id)"
_NOT_OPEN = (
    "NEW.status = 'pending'"
    " AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open')"
)
_STILL_ASKED = (
    "NEW.status = 'closed'"
    " AND EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = NEW.id AND status = 'pending')"
)
_DECIDED_ON = "EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = OLD.id)"
# SQLite enforces foreign keys only for a connection that asks, so triggers hold those too.
_REFUSALS = [
    ("pulse_issues", ["INSERT", "UPDATE"], _NO_REVIEW, "an issue names a review that is not there"),
    ("pulse_issues", ["UPDATE"], _STILL_ASKED, "an issue with a pending decision stays open"),
    ("pulse_issues", ["DELETE"], _DECIDED_ON, "an issue with a decision cannot be deleted"),
    ("pulse_decisions", ["INSERT", "UPDATE"], _NO_ISSUE, "a decision belongs to an issue"),
    ("pulse_decisions", ["INSERT", "UPDATE"], _NOT_OPEN, "a pending decision belongs to an open issue"),
]


def upgrade() -> None:
    op.create_table(
        "pulse_reviews",
        sa.Column("id", sa.Text(), primary_key=True),
        *_texts("pulse_run_id", "reviewer_type", "status", "summary", "evidence", "created_at"),
        sa.CheckConstraint(
            "reviewer_type IN"
            " ('plan_drift_review', 'technical_review', 'architecture_review', 'strategic_review')",
            name="pulse_reviews_reviewer",
        ),
    )
    op.create_index("ix_pulse_reviews_created_at", "pulse_reviews", ["created_at"])
    op.create_table(
        "pulse_issues",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("review_id", sa.Text(), sa.ForeignKey("pulse_reviews.id")),
        *_texts("description", "evidence", "status", "action_taken", "created_at", "updated_at"),
        sa.CheckConstraint("substr(id, 1, 4) = 'PUL-'", name="pulse_issues_id"),
        sa.CheckConstraint(
            "(status = 'open' AND action_taken = '') OR (status = 'closed' AND trim(action_taken) <> '')",
            name="pulse_issues_closed_by_an_action",
        ),
    )
    op.create_table(
        "pulse_decisions",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("issue_id", sa.Text(), sa.ForeignKey("pulse_issues.id"), nullable=False),
        *_texts("question", "options", "status"),
        sa.Column("answer", sa.Text()),
        *_texts("created_at"),
        sa.Column("answered_at", sa.Text()),
        sa.CheckConstraint(
            "(status = 'pending' AND answer IS NULL AND answered_at IS NULL)"
            " OR (status = 'answered' AND answer IS NOT NULL AND answered_at IS NOT NULL)",
            name="pulse_decisions_answered",
        ),
    )
    op.create_index("ix_pulse_decisions_issue_id", "pulse_decisions", ["issue_id"])
    for number, (table, events, condition, message) in enumerate(_REFUSALS):
        for event in events:
            _refuse(f"hw_{table}_{event.lower()}_{number}", table, event, condition, message)

    op.create_table(
        "hw_passes",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        *_texts("id", "started"),
        sa.Column("gate", sa.JSON(), nullable=False),
        sa.Column("seen", sa.JSON(), nullable=False),
        sa.Column("metrics", sa.JSON()),
    )
    op.create_table("hw_imported", sa.Column("source", sa.Text(), primary_key=True), *_texts("fingerprint"))


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), nullable=False) for name in names]


def _refuse(name: str, table: str, event: str, condition: str, message: str) -> None:
    trigger = f"CREATE TRIGGER {name} BEFORE {event} ON {table} FOR EACH ROW"
    if op.get_bind().dialect.name == "sqlite":
        op.execute(f"{trigger} WHEN {condition} BEGIN SELECT RAISE(ABORT, '{message}'); END")
        return
    op.execute(
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        f" IF {condition} THEN RAISE integrity_constraint_violation USING MESSAGE = '{message}'; END IF;"
        " RETURN COALESCE(NEW, OLD); END $$"
    )
    op.execute(f"{trigger} EXECUTE FUNCTION {name}()")

"""Format 4: effects, schedules' slots, alerts and workers."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"
_Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "hw_effects",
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
    )
    op.create_index("ix_hw_effects_unit", "hw_effects", ["step", "group_name", "item", "open"])
    op.create_index("ix_hw_effects_status", "hw_effects", ["status", "mark"])
    op.create_table(
        "hw_once",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("effect", sa.BigInteger, nullable=False),
    )
    op.create_index("ix_hw_once_effect", "hw_once", ["effect"])
    op.create_table(
        "hw_slots",
        sa.Column("schedule", sa.Text, primary_key=True),
        sa.Column("slot", sa.Text, primary_key=True),
        sa.Column("due", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("run", sa.Text),
        sa.Column("details", sa.JSON, nullable=False),
    )
    op.create_index("ix_hw_slots_due", "hw_slots", ["due"])
    op.create_table(
        "hw_alerts",
        sa.Column("id", _Serial, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("time", sa.Text, nullable=False),
        sa.Column("run", sa.Text),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("next_try", sa.Text, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
    )
    op.create_index("ix_hw_alerts_run", "hw_alerts", ["run"])
    op.create_index("ix_hw_alerts_key", "hw_alerts", ["key"], unique=True)
    op.create_index("ix_hw_alerts_due", "hw_alerts", ["status", "next_try"])
    op.create_table(
        "hw_workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("heartbeat", sa.Double, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
    )

"""Format 2: the curators' queues."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "hw_jobs",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("time", sa.Text(), nullable=False),
        sa.Column("run", sa.Text()),
        sa.Column("group_name", sa.Text()),
        sa.Column("step", sa.Text()),
        sa.Column("visit", sa.Integer()),
        sa.Column("item", sa.Text()),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("result", sa.JSON()),
    )
    op.create_index("ix_hw_jobs_queue", "hw_jobs", ["status", "queue", "id"])
    op.create_index("ix_hw_jobs_run", "hw_jobs", ["run"])

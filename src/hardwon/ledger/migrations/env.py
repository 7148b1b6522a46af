"""Alembic's entry point. It runs inside the transaction that the caller already holds."""

from alembic import context

from hardwon.ledger.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()

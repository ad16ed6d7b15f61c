"""Runs inside the transaction that `open_database` has begun and locked."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="reprobot_schema"
)
context.run_migrations()

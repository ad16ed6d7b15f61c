"""Alembic migrations, which `open_database` applies."""

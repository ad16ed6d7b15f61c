"""Opens the database, SQLite or PostgreSQL."""

import logging
from pathlib import Path

import sqlalchemy as sa

from bot.store import sqlite_files
from bot.store.backup.backups import write_backup
from bot.store.core import Database, StoreError
from bot.store.queue.restored_jobs import queue_restored_jobs
from bot.store.schema import explaining_failure, newest_schema, refuse_if_lost, schema_of, upgrade

log = logging.getLogger(__name__)


def open_database(url: str) -> Database:
    """Creates or upgrades the tables. Any number of processes may do so at once.

    A SQLite database is backed up before it is upgraded, to the file that `upgrade_backup` names.
    """
    db = Database(_engine(url))
    with explaining_failure(db):
        upgrade(db, newest_schema(), _back_up)
        queue_restored_jobs(db)
    return db


def open_unchanged(url: str) -> Database:
    """Opens it for reading only. Its tables may be another version's: see `schema_of`."""
    db = Database(_engine(url, read_only=True), read_only=True)
    with explaining_failure(db):
        if db.path:
            refuse_if_lost(db.path)
        schema_of(db)
    return db


def upgrade_backup(path: Path, schema: str) -> Path:
    """Where a SQLite database is saved before it is upgraded from that schema."""
    return path.with_name(f"before-upgrade-{path.stem}-{schema}.backup")


def sqlite_path(url: str) -> Path | None:
    """The database's file, without opening it; None on PostgreSQL."""
    return Database(_engine(url)).path


def _engine(url: str, *, read_only: bool = False) -> sa.Engine:
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        address = sa.URL.create("unknown")
    if address.get_backend_name() in ("postgres", "postgresql"):
        return sa.create_engine(
            address.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10},
            pool_pre_ping=True,
            max_overflow=30,
            execution_options={"postgresql_readonly": True} if read_only else {},
        )
    if address.get_backend_name() != "sqlite" or address.database in (None, "", ":memory:"):
        raise StoreError(
            "the database URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH"
        )
    return sqlite_files.engine_for(Path(str(address.database)), read_only=read_only)


def _back_up(path: Path, schema: str) -> None:
    target = upgrade_backup(path, schema)
    try:
        with Database(sqlite_files.engine_for(path, read_only=True), read_only=True) as present:
            write_backup(present, target, {})
    except (OSError, StoreError) as error:
        raise StoreError(f"it was not upgraded, as {target} can't be saved: {error}") from error
    log.warning("upgrading the database; it is saved as it was in %s", target)

"""Brings a database's tables up to date."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from bot.store import sqlite_files
from bot.store.core import Database, StoreError
from bot.store.queue.released_jobs import move_to_dbos

_MIGRATIONS = Path(__file__).with_name("migrations")
_MIGRATION_LOCK = 0x7265_7072_6F62  # any number that nothing else locks
_ALEMBIC = threading.Lock()  # it keeps its context in module globals

BackUp = Callable[[Path, str], None]  # saves this SQLite file, which has this schema


def open_file(path: Path, schema: str | None = None) -> Database:
    """Opens a scratch SQLite file, and upgrades it to `schema` or the newest, with no backup."""
    db = Database(sqlite_files.engine_for(path))
    with explaining_failure(db):
        upgrade(db, schema or newest_schema())
    return db


def schema_of(db: Database) -> str | None:
    """The last migration that it has had. None if it has no tables, or no file."""
    if db.path and not db.path.exists():
        return None
    with db.begin() as connection:
        return _schema_version(connection)


def newest_schema() -> str:
    return _schemas()[-1]


def refuse_if_newer(schema: str | None) -> None:
    if schema and schema not in _schemas():
        raise StoreError(f"a newer reprobot wrote it (schema {schema}); upgrade reprobot")


def shown_address(db: Database) -> str:
    return db.engine.url.set(query={}).render_as_string(hide_password=True)


def upgrade(db: Database, schema: str, back_up: BackUp | None = None) -> None:
    if db.path:
        _create_file(db.path)
    if (current := schema_of(db)) != schema:
        refuse_if_newer(current)
        _migrate(db, schema, back_up)
    if sa.inspect(db.engine).has_table("released_jobs"):
        move_to_dbos(db)


@contextmanager
def explaining_failure(db: Database) -> Iterator[None]:
    try:
        yield
    except (sa.exc.DBAPIError, sqlite3.Error, StoreError) as error:
        db.close()
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        raise StoreError(f"cannot open the database {shown_address(db)}: {cause}") from error


def refuse_if_lost(path: Path) -> None:
    queues = Path(f"{path}.queues")
    if queues.exists() and not (path.exists() and path.stat().st_size):
        raise StoreError(
            "the file was removed or emptied. Run `reprobot restore FILE`, or delete "
            f"{path.name}* to start afresh"
        )


def _create_file(path: Path) -> None:
    refuse_if_lost(path)
    sqlite_files.create_file(path)


def _migrate(db: Database, schema: str, back_up: BackUp | None) -> None:
    from alembic import command, config  # slow to import, and seldom needed

    with db.begin() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        # Under the lock, so that only the process that migrates saves a copy, and of all writes.
        if back_up and db.path and (old := _schema_version(connection)) and old != schema:
            back_up(db.path, old)
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        with _ALEMBIC:
            command.upgrade(settings, schema)


def _schemas() -> list[str]:
    return sorted(path.name[:4] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))


def _schema_version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("reprobot_schema"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM reprobot_schema").scalar()

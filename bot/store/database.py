"""Opens the database, SQLite or PostgreSQL, and brings its tables up to date."""

import importlib
import json
import pkgutil
import sqlite3
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from bot.errors import ReprobotError

metadata = sa.MetaData(
    naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s", "pk": "pk_%(table_name)s"}
)

_MIGRATIONS = Path(__file__).with_name("migrations")
_MIGRATION_LOCK = 0x7265_7072_6F62  # any number that nothing else locks
_BUSY_SECONDS = 60
_ALEMBIC = threading.Lock()  # it keeps its context in module globals


class StoreError(ReprobotError):
    """The database cannot be opened."""


class SafeText(sa.TypeDecorator[str]):
    """For users' text. PostgreSQL refuses NUL, and both drivers half of a surrogate pair."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd").encode(errors="replace").decode()


class JsonText(sa.TypeDecorator[Any]):
    """JSON as ASCII text, which holds any string unchanged. PostgreSQL's own JSON does not."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else json.loads(value)


class Database:
    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine

    def begin(self) -> AbstractContextManager[sa.Connection]:
        """A transaction. It locks at its first write: to read and then write, write first."""
        return self.engine.begin()

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_database(url: str) -> Database:
    """Creates or upgrades the tables. Any number of processes may do so at once."""
    db = Database(_engine(url))
    try:
        _migrate(db)
    except (sa.exc.DBAPIError, sqlite3.Error, StoreError) as error:
        db.close()
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        shown = db.engine.url.set(query={}).render_as_string(hide_password=True)
        raise StoreError(f"cannot open the database {shown}: {cause}") from error
    return db


def now() -> str:
    """In the form that every date is stored in, which sorts as text."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def insert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)  # type: ignore[no-any-return]


def upsert(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Inserts rows, or sets the given columns of those whose primary key exists."""
    if not rows:
        return
    statement = insert(connection, table)
    key = table.primary_key.columns.keys()
    changes = {name: statement.excluded[name] for name in rows[0] if name not in key}
    if changes:
        connection.execute(statement.on_conflict_do_update(index_elements=key, set_=changes), rows)
    else:
        connection.execute(statement.on_conflict_do_nothing(), rows)


def tables_with(*columns: str) -> list[sa.Table]:
    """Of all the store's tables, whether or not their modules were imported yet."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    return [t for t in reversed(metadata.sorted_tables) if all(c in t.columns for c in columns)]


def _engine(url: str) -> sa.Engine:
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
        )
    if address.get_backend_name() != "sqlite" or address.database in (None, "", ":memory:"):
        raise StoreError(
            "the database URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH"
        )
    path = Path(str(address.database))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)  # it will hold private issues and sessions
    return sa.create_engine(address, connect_args={"timeout": _BUSY_SECONDS}, max_overflow=-1)


def _migrate(db: Database) -> None:
    known = sorted(path.name[:4] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
    with db.begin() as connection:
        current = _schema_version(connection)
    if current == known[-1]:
        return
    if current and current not in known:
        raise StoreError(f"a newer reprobot wrote it (schema {current}); upgrade reprobot")

    from alembic import command, config  # slow to import, and seldom needed

    with db.begin() as connection:
        if connection.dialect.name == "sqlite":
            _use_write_ahead_log(connection)
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        with _ALEMBIC:
            command.upgrade(settings, "head")


def _schema_version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("reprobot_schema"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM reprobot_schema").scalar()


def _use_write_ahead_log(connection: sa.Connection) -> None:
    """SQLite does not wait for its lock when it changes the journal mode."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()
            return
        except sa.exc.OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)

"""Opens the database, SQLite or PostgreSQL, and brings its tables up to date."""

import importlib
import json
import pkgutil
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from bot.errors import ReprobotError
from bot.store import sqlite_files
from bot.store.workflows import Workflows

metadata = sa.MetaData(
    naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s", "pk": "pk_%(table_name)s"}
)

Rows = Sequence[Mapping[str, Any]]
_T = TypeVar("_T")
_MIGRATIONS = Path(__file__).with_name("migrations")
_MIGRATION_LOCK = 0x7265_7072_6F62  # any number that nothing else locks
_ALEMBIC = threading.Lock()  # it keeps its context in module globals


class StoreError(ReprobotError):
    """The database cannot be opened."""


def storable(text: str) -> str:
    """Replaces NUL, which PostgreSQL refuses, and lone surrogates, which both drivers do."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


class SafeText(sa.TypeDecorator[str]):
    """For users' text."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and storable(value)


class JsonText(sa.TypeDecorator[Any]):
    """JSON as ASCII text, which holds any string unchanged. PostgreSQL's own JSON does not."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else json.loads(value)


def issue_key() -> Iterator[sa.Column[Any]]:
    """The primary key of a table that has rows for each issue."""
    yield sa.Column("repo", SafeText, primary_key=True)
    yield sa.Column("number", sa.BigInteger, primary_key=True)


class Database:
    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine
        self._workflows: Workflows | None = None
        self._opening = threading.Lock()

    @property
    def path(self) -> Path | None:
        """The file, if it is SQLite."""
        return Path(str(self.engine.url.database)) if self.engine.name == "sqlite" else None

    @property
    def workflows(self) -> Workflows:
        """Opened on first use: most commands have no jobs."""
        with self._opening:
            self._workflows = self._workflows or Workflows(self.engine)
            return self._workflows

    def begin(self) -> AbstractContextManager[sa.Connection]:
        """A transaction. It locks at its first write: to read and then write, write first."""
        return self.engine.begin()

    def execute(self, statement: sa.Executable) -> None:
        """Runs one statement in a transaction of its own, as do the methods below."""
        with self.begin() as connection:
            connection.execute(statement)

    def upsert(self, table: sa.Table, rows: Rows) -> None:
        with self.begin() as connection:
            upsert(connection, table, rows)

    def rows(self, query: sa.Executable, values: Mapping[str, Any] | None = None) -> list[Any]:
        with self.begin() as connection:
            return list(connection.execute(query, values))

    def first(self, query: sa.Executable) -> Any:
        with self.begin() as connection:
            return connection.execute(query).first()

    def scalars(self, query: sa.Select[_T]) -> list[_T]:
        return [row[0] for row in self.rows(query)]

    def scalar(self, query: sa.Select[_T]) -> _T | None:
        return row[0] if (row := self.first(query)) else None

    def close(self) -> None:
        if self._workflows:
            self._workflows.close()
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_database(url: str) -> Database:
    """Creates or upgrades the tables. Any number of processes may do so at once."""
    return _upgraded(Database(_engine(url)))


def open_file(path: Path) -> Database:
    """As `open_database`, for a SQLite file whose name need not fit in a URL."""
    return _upgraded(Database(sqlite_files.engine_for(path)))


def _upgraded(db: Database) -> Database:
    try:
        if db.path:
            _create_file(db.path)
        _migrate(db)
        if sa.inspect(db.engine).has_table("released_jobs"):
            from bot.store.released_jobs import move_to_dbos  # it needs this module

            move_to_dbos(db)
    except (sa.exc.DBAPIError, sqlite3.Error, StoreError) as error:
        db.close()
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        shown = db.engine.url.set(query={}).render_as_string(hide_password=True)
        raise StoreError(f"cannot open the database {shown}: {cause}") from error
    return db


def sqlite_path(url: str) -> Path | None:
    """The database's file, without opening it; None on PostgreSQL."""
    return Database(_engine(url)).path


def now() -> str:
    """In the form that every date is stored in, which sorts as text."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def insert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)  # type: ignore[no-any-return]


def upsert(connection: sa.Connection, table: sa.Table, rows: Rows, key: Sequence[str] = ()) -> None:
    """Inserts rows, or sets the given columns of those whose `key`, or primary key, exists."""
    if not rows:
        return
    statement = insert(connection, table)
    key = key or table.primary_key.columns.keys()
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
    return sqlite_files.engine_for(Path(str(address.database)))


def _create_file(path: Path) -> None:
    queues = Path(f"{path}.queues")
    if queues.exists() and not (path.exists() and path.stat().st_size):
        raise StoreError(
            "the file was removed or emptied. Run `reprobot restore FILE`, or delete "
            f"{path.name}* to start afresh"
        )
    sqlite_files.create_file(path)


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

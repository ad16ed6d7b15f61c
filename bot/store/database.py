"""Opens the database, SQLite or PostgreSQL, and brings its tables up to date."""

import importlib
import json
import logging
import pkgutil
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from bot.errors import ReprobotError
from bot.store import sqlite_files
from bot.store.workflows import Workflows

log = logging.getLogger(__name__)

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
    def __init__(self, engine: sa.Engine, *, read_only: bool = False) -> None:
        self.engine = engine
        self.read_only = read_only  # the engine refuses writes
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
            self._workflows = self._workflows or Workflows(self.engine, read_only=self.read_only)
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
    """Creates or upgrades the tables. Any number of processes may do so at once.

    A SQLite database is backed up before it is upgraded, to the file that `upgrade_backup` names.
    """
    from bot.store.restored_jobs import queue_restored_jobs  # it needs this module

    db = Database(_engine(url))
    with _explaining_failure(db):
        _upgrade(db, newest_schema(), back_up=True)
        queue_restored_jobs(db)
    return db


def open_file(path: Path, schema: str | None = None) -> Database:
    """Opens a scratch SQLite file, and upgrades it to `schema` or the newest, with no backup."""
    db = Database(sqlite_files.engine_for(path))
    with _explaining_failure(db):
        _upgrade(db, schema or newest_schema(), back_up=False)
    return db


def open_unchanged(url: str) -> Database:
    """Opens it for reading only. Its tables may be another version's: see `schema_of`."""
    db = Database(_engine(url, read_only=True), read_only=True)
    with _explaining_failure(db):
        if db.path:
            _refuse_if_lost(db.path)
        schema_of(db)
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


def upgrade_backup(path: Path, schema: str) -> Path:
    """Where a SQLite database is saved before it is upgraded from that schema."""
    return path.with_name(f"before-upgrade-{path.stem}-{schema}.backup")


def shown_address(db: Database) -> str:
    return db.engine.url.set(query={}).render_as_string(hide_password=True)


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


@contextmanager
def _explaining_failure(db: Database) -> Iterator[None]:
    try:
        yield
    except (sa.exc.DBAPIError, sqlite3.Error, StoreError) as error:
        db.close()
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        raise StoreError(f"cannot open the database {shown_address(db)}: {cause}") from error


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


def _refuse_if_lost(path: Path) -> None:
    queues = Path(f"{path}.queues")
    if queues.exists() and not (path.exists() and path.stat().st_size):
        raise StoreError(
            "the file was removed or emptied. Run `reprobot restore FILE`, or delete "
            f"{path.name}* to start afresh"
        )


def _create_file(path: Path) -> None:
    _refuse_if_lost(path)
    sqlite_files.create_file(path)


def _upgrade(db: Database, schema: str, *, back_up: bool) -> None:
    if db.path:
        _create_file(db.path)
    if (current := schema_of(db)) != schema:
        refuse_if_newer(current)
        _migrate(db, schema, back_up)
    if sa.inspect(db.engine).has_table("released_jobs"):
        from bot.store.released_jobs import move_to_dbos  # it needs this module

        move_to_dbos(db)


def _migrate(db: Database, schema: str, back_up: bool) -> None:
    from alembic import command, config  # slow to import, and seldom needed

    with db.begin() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        # Under the lock, so that only the process that migrates saves a copy, and of all writes.
        if back_up and db.path and (old := _schema_version(connection)) and old != schema:
            _back_up(db.path, upgrade_backup(db.path, old))
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        with _ALEMBIC:
            command.upgrade(settings, schema)


def _back_up(path: Path, target: Path) -> None:
    from bot.store.backups import write_backup  # it needs this module

    try:
        with Database(sqlite_files.engine_for(path, read_only=True), read_only=True) as present:
            write_backup(present, target, {})
    except (OSError, StoreError) as error:
        raise StoreError(f"it was not upgraded, as {target} can't be saved: {error}") from error
    log.warning("upgrading the database; it is saved as it was in %s", target)


def _schemas() -> list[str]:
    return sorted(path.name[:4] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))


def _schema_version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("reprobot_schema"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM reprobot_schema").scalar()

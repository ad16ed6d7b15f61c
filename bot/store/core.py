"""The handle on an open database, and what all of its tables share."""

import importlib
import json
import pkgutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from bot.errors import ReprobotError
from bot.store.workflows import Workflows

metadata = sa.MetaData(
    naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s", "pk": "pk_%(table_name)s"}
)

Rows = Sequence[Mapping[str, Any]]
_T = TypeVar("_T")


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
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        if ".migrations" not in module.name:
            importlib.import_module(module.name)
    return [t for t in reversed(metadata.sorted_tables) if all(c in t.columns for c in columns)]

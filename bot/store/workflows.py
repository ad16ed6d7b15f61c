"""DBOS's record of workflows, which is the only record of jobs.

Changes of state go through DBOS's client. Reads are SQL on its documented `workflow_status` table,
because its own listing can't filter by attribute on SQLite; so is the blanking of finished jobs.
"""

import logging
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from bot.store import sqlite_files

if TYPE_CHECKING:
    from dbos import DBOSClient

APPLICATION = "reprobot"
VERSION = "1"  # DBOS strands the workflows of any other, so it never changes
WORKFLOW = "attempt"

# Spelt as in DBOS's partial indexes, so that no query reads the workflows that succeeded.
IN_FLIGHT = "status IN ('ENQUEUED', 'PENDING')"
DELAYED = "status = 'DELAYED'"
STOPPED = "status IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED')"

_COLUMNS: dict[str, Any] = {
    "workflow_uuid": sa.Text,
    "name": sa.Text,
    "status": sa.Text,
    "queue_name": sa.Text,
    "queue_partition_key": sa.Text,
    "priority": sa.Integer,
    "executor_id": sa.Text,
    "delay_until_epoch_ms": sa.BigInteger,
    "completed_at": sa.BigInteger,
    "attributes": sa.JSON,
}


class Workflows:
    """On SQLite they have a file of their own, so that a long write elsewhere stalls no queue."""

    def __init__(self, main: sa.Engine, *, read_only: bool = False) -> None:
        self.engine, schema = main, "dbos"
        self._path: Path | None = None
        if main.dialect.name == "sqlite":
            self._path = Path(f"{main.url.database}.queues")
            self.engine, schema = sqlite_files.engine_for(self._path, read_only=read_only), ""
        columns = (sa.column(name, kind) for name, kind in _COLUMNS.items())
        self.table = sa.table("workflow_status", *columns, schema=schema or None)
        due = sa.text(IN_FLIGHT), self.table.c.status == "ENQUEUED"
        self._waiting = sa.select(self.table.c.queue_name).distinct().where(*due)
        self._client: DBOSClient | None = None
        self._lock, self._adding = threading.Lock(), threading.Lock()
        if not read_only and not self.exists:
            self.migrate()

    @property
    def exists(self) -> bool:
        """Whether DBOS's tables were ever made."""
        if self._path and not self._path.exists():
            return False
        return sa.inspect(self.engine).has_table(self.table.name, self.table.schema)

    @property
    def url(self) -> str:
        return self.engine.url.render_as_string(hide_password=False)

    @property
    def client(self) -> "DBOSClient":
        from dbos import DBOSClient, DBOSPortableJSONSerializer  # slow to import

        with self._lock:
            if self._client is None:
                self.migrate()
                self._client = DBOSClient(
                    system_database_engine=self.engine,
                    serializer=DBOSPortableJSONSerializer(),
                    application_name=APPLICATION,
                    retry_connection_errors=False,
                )
            return self._client

    def migrate(self) -> None:
        """Creates or upgrades DBOS's tables."""
        from dbos import DBOS

        logging.getLogger("dbos").setLevel(logging.WARNING)
        if self._path:
            sqlite_files.create_file(self._path)
        DBOS.migrate(self.url)

    def attribute(self, name: str) -> sa.ColumnElement[str]:
        text: sa.ColumnElement[str] = self.table.c.attributes[name].as_string()
        return text

    def select(self, among: Collection[str], *conditions: Any) -> sa.Subquery:
        """The workflows of some of the groups above that meet every condition."""
        own = self.table.c.name == WORKFLOW
        parts = (self.table.select().where(sa.text(group), own, *conditions) for group in among)
        return sa.union_all(*parts).subquery()

    @contextmanager
    def exclusively(self, key: str) -> Iterator[sa.Connection]:
        """A transaction that no other with this key overlaps, in any process."""
        # Threads wait at the lock, and not each on a connection that the holder's reads need.
        with self._adding, self.engine.begin() as connection:
            if self._path:  # SQLite locks at the first write
                connection.execute(self.table.update().where(sa.false()).values(priority=0))
            else:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(key))))
            yield connection

    def waiting_queues(self) -> list[str]:
        """Those that have a workflow to start."""
        return [name for (name,) in self.rows(self._waiting)]

    def rows(self, query: sa.Executable) -> list[Any]:
        with self.engine.begin() as connection:
            return list(connection.execute(query))

    def update(self, *conditions: Any, **columns: Any) -> None:
        own = self.table.update().where(self.table.c.name == WORKFLOW, *conditions)
        with self.engine.begin() as connection:
            connection.execute(own.values(columns))

    def close(self) -> None:
        if self._client:
            self._client.destroy()
        self.engine.dispose()

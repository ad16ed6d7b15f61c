"""Copies of a database's tables as of one moment, between SQLite files and PostgreSQL."""

import glob
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from bot.store import integrity, sqlite_files
from bot.store.core import Database, StoreError
from bot.store.schema import open_file, refuse_if_newer, schema_of

_ROWS = 200
_LOCK = "in-use"


def snapshot(db: Database, draft: Path) -> None:
    """Fills an empty file with the database's tables, whichever schema they have."""
    if (schema := schema_of(db)) is None:
        open_file(draft).close()
    elif db.path:
        copy_file(db.path, draft)
    else:
        refuse_if_newer(schema)
        with open_file(draft, schema) as copy:
            copy_tables(db, copy)


def copy_file(source: Path, target: Path) -> None:
    """By SQLite's own backup: one transaction, which includes the source's write-ahead log."""
    with (
        closing(sqlite_files.connect(source)) as reading,
        closing(sqlite_files.connect(target)) as writing,
    ):
        reading.backup(writing)


def copy_tables(source: Database, target: Database) -> None:
    """From one snapshot, in one transaction. One is SQLite, and both have the same schema."""
    tables = _tables(source if source.path else target)
    with source.engine.connect() as reading, target.begin() as writing:
        if source.path is None:
            reading.execution_options(isolation_level="REPEATABLE READ")
        if target.path is None:
            names = ", ".join(f'"{table.name}"' for table in tables)
            writing.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
        for table in tables:
            writing.execute(table.delete())
            size = 1 if any(isinstance(c.type, sa.LargeBinary) for c in table.c) else _ROWS
            found = reading.execute(table.select(), execution_options={"yield_per": size})
            for rows in found.mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in rows])
            if target.path is None and "id" in table.c and isinstance(table.c.id.type, sa.Integer):
                # Never backwards: a rollback would not undo it, and ids would then be used twice.
                sequence = sa.func.pg_get_serial_sequence(table.name, "id")
                highest = sa.func.greatest(sa.func.max(table.c.id), sa.func.nextval(sequence))
                writing.execute(sa.select(sa.func.setval(sequence, highest)))


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    """An empty private file that can be renamed to `path`. It removes a killed process's drafts."""
    prefix = f".{path.name}-"
    for lock in path.parent.glob(f"{glob.escape(prefix)}*/{_LOCK}"):
        with suppress(OSError):  # which includes the lock's timeout
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent)
    with (
        tempfile.TemporaryDirectory(prefix=prefix, dir=path.parent) as folder,
        FileLock(Path(folder, _LOCK)),
    ):
        draft = Path(folder, "draft.db")
        draft.touch(mode=0o600)
        try:
            yield draft
        except (sqlite3.Error, sa.exc.DBAPIError) as error:
            raise StoreError(f"the copy failed: {integrity.reason_of(error)}") from error


def _tables(file: Database) -> list[sa.Table]:
    """As the file has them, but for the schema's number and the search index, which is derived."""
    found = sa.MetaData()
    left_out = ("reprobot_schema", "search_index")
    found.reflect(file.engine, only=lambda name, _: not name.startswith(left_out))
    for table in found.sorted_tables:
        for column in table.c:
            column.type = column.type.as_generic()
    return found.sorted_tables

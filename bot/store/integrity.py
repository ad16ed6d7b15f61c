"""Whether the database is still there, sound and writable. Each check gives the reason if not."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from bot.store import sqlite_files
from bot.store.core import Database, upsert
from bot.store.tracker.bookmarks import bookmarks

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def files_of(path: Path) -> list[Path]:
    """A SQLite database, its queues and its spool."""
    return [path, Path(f"{path}.queues"), Path(f"{path}.spool")]


def absence(path: Path) -> str | None:
    """Says if the file was removed or emptied. It is quick enough for every delivery."""
    try:
        return None if path.stat().st_size else f"{path.name} was emptied"
    except OSError:
        return f"{path.name} was removed"


def damage(path: Path) -> str | None:
    """Says if the file is corrupt, reading all of it. Other errors, as a full disk, don't count."""
    try:
        with closing(sqlite_files.connect(path)) as connection:
            found = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.Error as error:
        found = str(error) if error.sqlite_errorcode & 0xFF in _DAMAGE else "ok"
    return None if found == "ok" else f"{path.name} is damaged: {found.splitlines()[-1]}"


def write_failure(db: Database, *, commit: bool = True) -> str | None:
    """Tries a write. SQLite's lock is not waited for: whoever holds it is writing.

    Without `commit` it is rolled back, which changes nothing but may miss a full disk.
    """
    try:
        if db.path is None:
            with db.engine.connect() as connection:
                connection.execution_options(postgresql_readonly=False)
                upsert(
                    connection, bookmarks, [{"repo": "", "name": "written", "place": time.time()}]
                )
                (connection.commit if commit else connection.rollback)()
        for path in files_of(db.path)[:2] if db.path else ():
            if commit or path.exists():
                with _unless_locked(), closing(sqlite_files.connect(path, timeout=0.5)) as file:
                    file.execute("BEGIN IMMEDIATE")
                    file.execute(f"PRAGMA user_version = {int(time.time()) % 2**31}")
                    (file.commit if commit else file.rollback)()
    except (sa.exc.SQLAlchemyError, sqlite3.Error) as error:
        return reason_of(error)
    return None


def reason_of(error: Exception) -> str:
    """The error's first line, without the SQL statement, which may hold issue text."""
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0]


@contextmanager
def _unless_locked() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise

"""Connections to a SQLite file that may be removed or replaced while they are open."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

BUSY_SECONDS = 60


def create_file(path: Path) -> None:
    """Private, and with a write-ahead log, so that reading never holds up writing."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    leftovers = [file for end in ("-wal", "-shm") if (file := Path(f"{path}{end}")).exists()]
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
        for file in leftovers:  # of a removed file, which another process may still have open
            file.unlink(missing_ok=True)
    deadline = time.monotonic() + BUSY_SECONDS
    with closing(connect(path)) as connection:
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:  # this pragma does not wait for its lock
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)


def connect(path: Path, timeout: float = BUSY_SECONDS, mode: str = "rw") -> sqlite3.Connection:
    """Fails if the file is missing, where SQLite would make an empty one."""
    address = f"{path.absolute().as_uri()}?mode={mode}"
    connection = sqlite3.connect(address, timeout, uri=True, check_same_thread=False)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # or deleted text stays in the free pages
    return connection


def inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None


def engine_for(path: Path, *, read_only: bool = False) -> sa.Engine:
    """An engine that checks the file at each use, as SQLite goes on writing to a removed one."""
    url = sa.URL.create("sqlite", database=str(path))
    engine = sa.create_engine(url, creator=lambda: connect(path), max_overflow=-1)

    @sa.event.listens_for(engine, "checkout")
    def check(_: Any, record: sa.pool.ConnectionPoolEntry, __: Any) -> None:
        current = inode(path)
        if record.info.setdefault("inode", current) != current:
            raise sa.exc.DisconnectionError(f"{path} was removed or replaced")

    if read_only:  # `mode=ro` would leave its write-ahead log's files behind
        sa.event.listen(engine, "connect", lambda file, _: file.execute("PRAGMA query_only = ON"))
    return engine

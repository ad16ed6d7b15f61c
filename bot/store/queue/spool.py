"""On SQLite, a delivery is first committed to a small file of its own, which workers drain.

Enqueueing through DBOS takes several times as long as this, and waits for the workers' writes. The
spool keeps no state of a job: a row is deleted once DBOS has it, and handing it over twice is safe.
"""

import json
import sqlite3
import threading
from collections import deque
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.store import sqlite_files
from bot.store.core import Database
from bot.store.queue.jobs import Delivery, add_deliveries

_BATCH = 50
_SCHEMA = """
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS spool_v1 (id INTEGER PRIMARY KEY AUTOINCREMENT, delivery TEXT NOT NULL);
"""


def spooled_deliveries(db: Database) -> list[Delivery]:
    """Those that are not jobs yet, oldest first. It makes no file where there is none."""
    path = Path(f"{db.path}.spool")
    if db.path is None or not path.exists():
        return []
    with closing(sqlite_files.connect(path)) as file:
        if not file.execute("SELECT 1 FROM sqlite_master WHERE name = 'spool_v1'").fetchone():
            return []
        rows = file.execute("SELECT delivery FROM spool_v1 ORDER BY id").fetchall()
    return [Delivery(**json.loads(text)) for (text,) in rows]


@dataclass(eq=False)
class _Entry:
    text: str
    saved: bool = False


class Spool:
    """The file of deliveries that are not jobs yet. Safe to share between threads."""

    def __init__(self, db: Database) -> None:
        self._db, self._path, self._lock = db, Path(f"{db.path}.spool"), threading.Lock()
        self._waiting: deque[_Entry] = deque()
        self._file, self._inode = self._open()

    def put(self, delivery: Delivery) -> None:
        """Returns once it is on disk. Those that arrive during one commit share the next."""
        entry = _Entry(json.dumps(vars(delivery)))
        self._waiting.append(entry)
        with self._lock:
            if entry.saved:
                return
            arrived = [self._waiting.popleft() for _ in range(len(self._waiting))]
            # Another thread's commit may have taken this one and failed.
            batch = arrived if entry in arrived else [*arrived, entry]
            rows = ", ".join(["(?)"] * len(batch))
            self._run(f"INSERT INTO spool_v1 (delivery) VALUES {rows}", *(e.text for e in batch))
            for each in batch:
                each.saved = True

    def count(self) -> int:
        with self._lock:
            return int(self._run("SELECT count(*) FROM spool_v1")[0][0])

    def drain(self) -> bool:
        """Turns what was put into jobs. False if there was nothing."""
        found = False
        while rows := self._oldest(_BATCH):
            add_deliveries(self._db, [delivery for _, delivery in rows])
            with self._lock:
                self._run("DELETE FROM spool_v1 WHERE id <= ?", rows[-1][0])
            found = True
        return found

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def _oldest(self, limit: int) -> list[tuple[int, Delivery]]:
        with self._lock:
            rows = self._run("SELECT id, delivery FROM spool_v1 ORDER BY id LIMIT ?", limit)
        return [(place, Delivery(**json.loads(text))) for place, text in rows]

    def _run(self, statement: str, *values: object) -> list[Any]:
        if sqlite_files.inode(self._path) != self._inode:  # nobody would read the removed file
            self._file.close()
            self._file, self._inode = self._open()
        return self._file.execute(statement, values).fetchall()

    def _open(self) -> tuple[sqlite3.Connection, int | None]:
        sqlite_files.create_file(self._path)
        file = sqlite_files.connect(self._path)
        file.isolation_level = None
        file.executescript(_SCHEMA)
        return file, sqlite_files.inode(self._path)

"""On SQLite, a delivery is first committed to a small file of its own.

SQLite has one writer at a time. In the main file, an answer to GitHub would wait behind every job,
import and saved model.
"""

import json
import sqlite3
import threading
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from bot.store.database import Database
from bot.store.jobs import Delivery, add_deliveries

_BATCH = 500
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS spool_v1 (id INTEGER PRIMARY KEY AUTOINCREMENT, delivery TEXT NOT NULL);
"""


@dataclass(eq=False)
class _Entry:
    text: str
    saved: bool = False


class Spool:
    """Safe to share between threads."""

    def __init__(self, db: Database) -> None:
        path = Path(f"{db.engine.url.database}.spool")
        path.touch(mode=0o600)
        self._db, self._lock = db, threading.Lock()
        self._waiting: deque[_Entry] = deque()
        self._file = sqlite3.connect(path, 60, isolation_level=None, check_same_thread=False)
        self._file.executescript(_SCHEMA)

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
            texts = [each.text for each in batch]
            self._file.execute(f"INSERT INTO spool_v1 (delivery) VALUES {rows}", texts)
            for each in batch:
                each.saved = True

    def drain(self) -> None:
        """Turns what was put into jobs. Stopping halfway repeats some, which adds nothing."""
        oldest = "SELECT id, delivery FROM spool_v1 ORDER BY id LIMIT ?"
        while True:
            with self._lock:
                rows = self._file.execute(oldest, (_BATCH,)).fetchall()
            if rows:
                add_deliveries(self._db, [Delivery(**json.loads(text)) for _, text in rows])
                with self._lock:
                    self._file.execute("DELETE FROM spool_v1 WHERE id <= ?", (rows[-1][0],))
            if len(rows) < _BATCH:
                return

    def close(self) -> None:
        with self._lock:
            self._file.close()

"""A backup is one SQLite file, whatever the database: its tables, pending jobs and named texts."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

from bot.store import integrity, sqlite_files
from bot.store.backup.copies import draft_beside, snapshot
from bot.store.core import Database, StoreError, now
from bot.store.queue import jobs
from bot.store.queue.jobs import Delivery, Job
from bot.store.queue.spool import spooled_deliveries

_FORMAT = 1
_NOT_KEPT = ("sessions", "sign_in_links", "workers")  # a restore must not sign anyone back in


@dataclass(frozen=True)
class Contents:
    """What a backup holds besides the tables."""

    made_at: str
    jobs: list[Job]
    deliveries: list[Delivery]
    files: dict[str, str]


def write_backup(db: Database, target: Path, files: Mapping[str, str]) -> Contents:
    """Writes the tables as of one moment, in their own schema, so that their version can read it.

    The target is replaced only by a checked, whole file.
    """
    with draft_beside(target) as draft:
        # Before and after, so that a job that was pending at that moment is in one of the two.
        spooled, pending = _pending(db)
        snapshot(db, draft)
        spooled_since, pending_since = _pending(db)
        kept = {job.id: job for job in pending + pending_since}
        contents = Contents(now(), list(kept.values()), spooled + spooled_since, dict(files))
        with closing(sqlite_files.connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode = DELETE")  # so that it is a single file
            for (table,) in copy.execute("SELECT name FROM sqlite_master").fetchall():
                if table in _NOT_KEPT:
                    copy.execute(f"DELETE FROM {table}")
            copy.execute("CREATE TABLE backup (format INTEGER, contents TEXT)")
            copy.execute(
                "INSERT INTO backup VALUES (?, ?)", (_FORMAT, json.dumps(asdict(contents)))
            )
            copy.commit()
        if found := integrity.damage(draft):
            raise StoreError(f"no backup was written, since the copy of {found}")
        draft.replace(target)
    return contents


def read_contents(backup: Path) -> Contents:
    try:
        with closing(sqlite_files.connect(backup, mode="ro")) as connection:
            version, text = connection.execute("SELECT format, contents FROM backup").fetchone()
    except sqlite3.Error as error:
        raise StoreError(f"{backup} is not a whole file from `reprobot backup`: {error}") from error
    if version != _FORMAT:
        raise StoreError(f"a newer reprobot wrote {backup}; upgrade reprobot")
    if found := integrity.damage(backup):
        raise StoreError(found)
    document = json.loads(text)
    return Contents(
        document["made_at"],
        [Job(**job) for job in document["jobs"]],
        [Delivery(**delivery) for delivery in document["deliveries"]],
        document["files"],
    )


def _pending(db: Database) -> tuple[list[Delivery], list[Job]]:
    """In the order in which a delivery passes through them."""
    return spooled_deliveries(db), jobs.find_jobs(db) if db.workflows.exists else []

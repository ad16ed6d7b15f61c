"""A backup is one SQLite file, whatever the database: its tables, pending jobs and named texts."""

import json
import sqlite3
import tempfile
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from bot.store import integrity, jobs, sqlite_files
from bot.store.copies import copy_file, copy_tables, draft_beside, snapshot
from bot.store.database import Database, StoreError, now, open_database, open_file, sqlite_path
from bot.store.jobs import Delivery, Job
from bot.store.repositories import Repository, list_repositories
from bot.store.restored_jobs import save_restored_jobs
from bot.store.roll_calls import doubt_issues
from bot.store.spool import spooled_deliveries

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


def restore_backup(backup: Path, url: str, sync_job: Callable[[str], Job]) -> list[Repository]:
    """Replaces every table, and adds the backup's jobs to those now pending, in one commit.

    Each installed repository also gets its `sync_job`. A SQLite database must be sound, or have
    been set aside. Returns the repositories that it now holds.
    """
    contents, path = read_contents(backup), sqlite_path(url)
    with draft_beside(path or Path(tempfile.gettempdir(), "reprobot.db")) as draft:
        copy_file(backup, draft)
        with open_file(draft) as source:  # which upgrades an old one
            stored = _prepare(source, contents, sync_job)
            if path is None:
                with open_database(url) as db:
                    copy_tables(source, db)
        if path and path.exists():
            copy_file(draft, path)  # under SQLite's lock, so others may have it open
        elif path:
            draft.replace(path)
    open_database(url).close()  # which queues the jobs
    return stored


def set_aside_damaged(path: Path) -> list[Path]:
    """Renames each missing or damaged file with its log, which would spoil a new file."""
    moved, suffix = [], f".damaged-{now().replace(':', '')}"
    for file in integrity.files_of(path):
        if integrity.absence(file) or integrity.damage(file):
            for end in ("", "-wal", "-shm"):
                with suppress(FileNotFoundError):
                    moved.append(Path(f"{file}{end}").replace(f"{file}{suffix}{end}"))
    return moved


def _pending(db: Database) -> tuple[list[Delivery], list[Job]]:
    """In the order in which a delivery passes through them."""
    return spooled_deliveries(db), jobs.find_jobs(db) if db.workflows.exists else []


def _prepare(
    draft: Database, contents: Contents, sync_job: Callable[[str], Job]
) -> list[Repository]:
    """Puts into the draft's own tables all that must follow from restoring it."""
    with draft.begin() as connection:
        connection.exec_driver_sql("DROP TABLE backup")
    stored = list_repositories(draft)
    for repository in stored:
        if repository.github_id:
            doubt_issues(draft, repository.repo)
    syncs = [sync_job(repository.repo) for repository in stored if repository.installation_id]
    # Upgrading a draft of version 0.1.0 moves its table of jobs to a queue file of its own.
    upgraded = (
        jobs.find_jobs(draft) if integrity.files_of(Path(str(draft.path)))[1].exists() else []
    )
    spooled = map(jobs.delivery_job, contents.deliveries)
    save_restored_jobs(draft, [*contents.jobs, *upgraded, *spooled, *syncs])
    return stored

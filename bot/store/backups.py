"""A backup is one SQLite file, whatever the database: its tables, pending jobs and named texts."""

import json
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from bot.store import integrity, jobs, sqlite_files
from bot.store.database import Database, StoreError, now, open_database, open_file, tables_with
from bot.store.jobs import Delivery, Job
from bot.store.spool import Spool

_FORMAT = 1
_NOT_KEPT = ("sessions", "workers")  # a restore must not sign anyone back in
_ROWS = 200


@dataclass(frozen=True)
class Contents:
    """What a backup holds besides the tables."""

    made_at: str
    jobs: list[Job]
    deliveries: list[Delivery]
    files: dict[str, str]


def write_backup(db: Database, target: Path, files: Mapping[str, str]) -> Contents:
    """Writes the tables as of one moment. The target is replaced only by a checked, whole file."""
    with _draft_beside(target) as draft:
        # Before and after, so that a job that was pending at that moment is in one of the two.
        spooled, pending = _pending(db)
        _snapshot(db, draft)
        spooled_since, pending_since = _pending(db)
        kept = {job.id: job for job in pending + pending_since}
        contents = Contents(now(), list(kept.values()), spooled + spooled_since, dict(files))
        with closing(sqlite_files.connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode = DELETE")  # so that it is a single file
            copy.execute("PRAGMA secure_delete = ON")
            for table in _NOT_KEPT:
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


def restore_backup(backup: Path, url: str, path: Path | None) -> None:
    """Replaces every table at once, and adds the backup's jobs to those now pending.

    `path` is the database's file, on SQLite; it must be sound, or have been set aside.
    """
    contents = read_contents(backup)
    with _draft_beside(path or Path(tempfile.gettempdir(), "reprobot.db")) as draft:
        _copy_file(backup, draft)
        with open_file(draft) as source:  # which upgrades an old one
            with source.begin() as connection:
                connection.exec_driver_sql("DROP TABLE backup")
            if path is None:
                with open_database(url) as db:
                    _copy_tables(source, db)
        if path and path.exists():
            _copy_file(draft, path)  # under SQLite's lock, so others may have it open
        elif path:
            draft.replace(path)
    with open_database(url) as db:
        _add_pending(db, contents)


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
    if db.path is None:
        return [], jobs.find_jobs(db)
    with closing(Spool(db)) as spool:
        return spool.waiting(), jobs.find_jobs(db)


def _add_pending(db: Database, contents: Contents) -> None:
    """As new jobs: they may have run since, but what they did has just been undone."""
    still_open = {job.id for job in jobs.find_jobs(db)}
    spooled = (jobs.delivery_job(delivery) for delivery in contents.deliveries)
    for job in {job.id: job for job in (*spooled, *contents.jobs)}.values():
        if job.id not in still_open:
            jobs.enqueue(db, replace(job, id=jobs.job_id(), attempt=0))


def _snapshot(db: Database, draft: Path) -> None:
    if db.path:
        _copy_file(db.path, draft)
    else:
        with open_file(draft) as copy:
            _copy_tables(db, copy)


def _copy_file(source: Path, target: Path) -> None:
    """By SQLite's own backup, which includes what is still in the write-ahead log."""
    with (
        closing(sqlite_files.connect(source, mode="ro")) as reading,
        closing(sqlite_files.connect(target)) as writing,
    ):
        reading.backup(writing)


def _copy_tables(source: Database, target: Database) -> None:
    """From one snapshot, in one transaction."""
    tables = tables_with()
    with source.engine.connect() as reading, target.begin() as writing:
        if source.path is None:
            reading.execution_options(isolation_level="REPEATABLE READ")
        if target.path is None:
            names = ", ".join(f'"{table.name}"' for table in tables)
            writing.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
        for table in tables:
            writing.execute(table.delete())
        for table in reversed(tables):
            size = 1 if any(isinstance(c.type, sa.LargeBinary) for c in table.c) else _ROWS
            found = reading.execute(table.select(), execution_options={"yield_per": size})
            for rows in found.mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in rows])
            if target.path is None and (serial := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
                writing.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        try:
            yield draft
        except (sqlite3.Error, sa.exc.DBAPIError) as error:
            raise StoreError(f"the copy failed: {integrity.reason_of(error)}") from error

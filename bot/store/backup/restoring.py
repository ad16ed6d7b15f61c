"""Puts a backup in the place of the database."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bot.store import integrity
from bot.store.backup.backups import Contents, read_contents
from bot.store.backup.copies import copy_file, copy_tables, draft_beside
from bot.store.core import Database, now
from bot.store.database import open_database, sqlite_path
from bot.store.queue import jobs
from bot.store.queue.jobs import Job
from bot.store.queue.restored_jobs import save_restored_jobs
from bot.store.schema import open_file
from bot.store.tracker.repositories import Repository, list_repositories
from bot.store.tracker.roll_calls import doubt_issues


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

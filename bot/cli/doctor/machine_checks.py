"""Checks of this machine: the database and its queues, the sandbox and the disk."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from bot.cli.doctor.finding import Finding
from bot.repro.lab import Lab, SandboxUnavailable
from bot.settings import Settings
from bot.store import integrity
from bot.store.core import Database, StoreError
from bot.store.database import open_unchanged, sqlite_path, upgrade_backup
from bot.store.queue import jobs
from bot.store.queue.restored_jobs import restored_jobs
from bot.store.queue.spool import spooled_deliveries
from bot.store.queue.workers import live_workers
from bot.store.schema import newest_schema, refuse_if_newer, schema_of, shown_address
from bot.store.tracker.repositories import list_repositories

_GB = 10**9
_NEEDED_GB = {"REPROBOT_HOME": 1, "REPROBOT_CACHE": 5}  # a TensorFlow environment takes up to 1.5


def database(settings: Settings) -> Iterator[Finding]:
    """Reads it as it is: nothing is created, upgraded or written."""
    path = sqlite_path(settings.database_url)
    if path and (faults := list(_files(path))):
        yield from faults
        return
    with open_unchanged(settings.database_url) as db:
        refuse_if_newer(schema := schema_of(db))
        if schema is None:
            yield _not_made_yet(db)
        elif schema != newest_schema():
            yield _outdated(db, schema)
        else:
            yield from _contents(db)


def _not_made_yet(db: Database) -> Finding:
    if db.path:
        folder = next(folder for folder in db.path.absolute().parents if folder.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise StoreError(f"{db.path} can't be created in {folder}")
    return Finding("ok", f"{shown_address(db)} is empty, and is set up on first use")


def _outdated(db: Database, schema: str) -> Finding:
    text = f"{shown_address(db)} has an earlier version's tables (schema {schema})"
    first = (
        f"It first saves {upgrade_backup(db.path, schema)}."
        if db.path
        else "Run `reprobot backup FILE` first."
    )
    return Finding("warn", text, f"`reprobot serve` upgrades it. {first}")


def _contents(db: Database) -> Iterator[Finding]:
    stored, workers, where = list_repositories(db), live_workers(db), shown_address(db)
    counts = jobs.queue_counts(db) if db.workflows.exists else {}
    parked = jobs.open_jobs(db, states=["parked"]) if counts else []
    counts |= {(job.queue, job.state): 1 for job in restored_jobs(db)}
    counts |= {("fast", "queued"): 1} if spooled_deliveries(db) else {}
    if failure := integrity.write_failure(db, commit=False):
        remedy = "Free some disk space, or mend its permissions. Jobs then resume by themselves."
        yield Finding("FAIL", f"{where} can't be written: {failure}", remedy)
    else:
        yield Finding("ok", f"{where} (repositories: {len(stored)}, workers: {len(workers)})")
    staffed = {queue for worker in workers for queue in worker.queues}
    for queue in sorted({queue for queue, state in counts if state != "parked"} - staffed):
        remedy = "Start `reprobot serve` or `reprobot worker`."
        yield Finding("warn", f"jobs wait in the {queue} queue, and no worker takes them", remedy)
    if parked:
        text = f"parked jobs: {len(parked)}. The latest: {parked[-1].error}"
        yield Finding("warn", text, "Mend the cause, then retry them on the Operations page.")
    for repository in stored:
        if repository.config_error:
            text = f"{repository.repo} runs on its last good configuration"
            yield Finding("warn", text, f"Mend {repository.config_error}")


def _files(path: Path) -> Iterator[Finding]:
    main, *others = integrity.files_of(path)
    lost = any(other.exists() for other in others) and integrity.absence(main)
    if fault := lost or integrity.damage(main):
        remedy = f"Run `reprobot restore FILE`. With no backup, delete {main}* and start again."
        yield Finding("FAIL", f"{fault}, so deliveries are refused", remedy)
    for other in others:
        if fault := integrity.damage(other):
            remedy = f"Delete {other}. It is made anew, without the jobs that were pending."
            yield Finding("FAIL", f"{fault}, so deliveries are refused", remedy)


def sandbox() -> Iterator[Finding]:
    if sys.platform != "linux":
        remedy = "Everything else works. To run code, add a Linux machine as a sandbox-only worker."
        yield Finding("warn", "it needs Linux, so no code is run here", remedy)
        return
    try:
        Lab().check()
    except SandboxUnavailable as trouble:
        remedy = (
            "It needs unprivileged user namespaces. On Ubuntu from 24.04, install bubblewrap,"
            " copy deploy/reprobot-bwrap to /etc/apparmor.d/, and reload apparmor."
            " Until then no code is run."
        )
        yield Finding("FAIL", str(trouble), remedy)
    else:
        yield Finding("ok", "its canaries held")


def disk(settings: Settings) -> Iterator[Finding]:
    folders = {"REPROBOT_HOME": settings.home, "REPROBOT_CACHE": Path(Lab().health().cache)}
    for variable, folder in folders.items():
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        free = shutil.disk_usage(existing).free / _GB
        text = f"{free:.1f} GB free for {folder}"
        if free >= _NEEDED_GB[variable]:
            yield Finding("ok", text)
        else:
            yield Finding("FAIL", text, f"Free {_NEEDED_GB[variable]} GB there, or set {variable}.")

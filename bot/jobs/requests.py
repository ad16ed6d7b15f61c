"""How the dashboard and other jobs ask for work. No call waits for it."""

import time

from bot.errors import ReprobotError
from bot.settings import Settings
from bot.store.core import Database
from bot.store.decisions import audit
from bot.store.decisions.actions import Action, add_action
from bot.store.queue.jobs import Job, add_job, job_id, unpark_job
from bot.store.tracker.repositories import get_repository
from bot.triage.slash_commands import VERSION


def request_triage(
    db: Database,
    repo: str,
    number: int,
    by: str,
    version: str | None = None,
    *,
    even_if_closed: bool = True,
) -> None:
    """Queues a triage as a maintainer's `/triage` or `/triage repro` would. Only the App posts."""
    release = VERSION.fullmatch(version.strip()) if version else None
    if version and not release:
        raise ReprobotError(f"{version[:40]!r} is not a version, such as 2.15.1")
    version = release[1] if release else None
    said = "asked for a run on" if version else "asked for a triage"
    audit.record(db, repo, number, by, said, version or "")
    content = {"version": version, "even_if_closed": even_if_closed}
    start_action(db, add_action(db, repo, number, "triage", "triage", by, content))


def request_refresh(db: Database, repo: str, number: int) -> None:
    """Triages the issue again as if it had changed, on nobody's authority."""
    add_job(db, "triage", "fast", repo, number)


def request_write(db: Database, action: Action) -> None:
    add_job(db, "write", "fast", action.repo, action.number, {"action": action.id})


def start_action(db: Database, action: Action) -> None:
    """Adds the job that a pending action of any kind needs."""
    if action.kind == "triage":
        asked = {"action": action.id, "by": action.actor, "version": action.content["version"]}
        add_job(db, "retriage", "fast", action.repo, action.number, asked)
    elif action.kind == "duplicate":
        request_refresh(db, action.repo, action.number)
    else:
        request_write(db, action)


def request_training(db: Database, repo: str) -> None:
    add_job(db, "train", "history", repo, key=f"train:{repo}")


def request_sync(db: Database, repo: str, installation: int | None = None) -> None:
    job = sync_job(repo, installation)
    add_job(db, job.kind, job.queue, repo, arguments=job.arguments, key=job.key)


def sync_job(repo: str, installation: int | None = None) -> Job:
    """The job that `request_sync` queues."""
    arguments, key, now = {"installation": installation}, f"sync:{repo}:{installation}", time.time()
    return Job(job_id(), "sync", "history", repo, None, arguments, now, now, key=key)


def retry_job(db: Database, job_id: int) -> bool:
    """Queues a parked job again. False if it is not parked."""
    return unpark_job(db, job_id)


def can_post(settings: Settings, db: Database, repo: str) -> bool:
    stored = get_repository(db, repo)
    return bool(settings.app and stored and stored.installation_id)

"""How the dashboard and other jobs ask for work. Each call only adds a job, and returns."""

from bot.errors import ReprobotError
from bot.settings import Settings
from bot.store.database import Database
from bot.store.jobs import add_job, unpark_job
from bot.store.repositories import get_repository
from bot.triage.slash_commands import VERSION


def request_triage(
    db: Database, repo: str, number: int, by: str, version: str | None = None
) -> None:
    """As a maintainer's `/triage` or `/triage repro VERSION`. Only the App posts the result."""
    release = VERSION.fullmatch(version.strip()) if version else None
    if version and not release:
        raise ReprobotError(f"{version[:40]!r} is not a version, such as 2.15.1")
    add_job(db, "retriage", "fast", repo, number, {"by": by, "version": release and release[1]})


def request_post(db: Database, repo: str, number: int, by: str) -> None:
    """Posts the stored triage, even in shadow mode or if it is held."""
    add_job(db, "post", "fast", repo, number, {"by": by})


def request_label(db: Database, repo: str, number: int, label: str, present: bool, by: str) -> None:
    """Makes a stored correction on GitHub too, unless the repository is in shadow mode."""
    add_job(db, "label", "fast", repo, number, {"by": by, "label": label, "present": present})


def request_training(db: Database, repo: str) -> None:
    add_job(db, "train", "history", repo, key=f"train:{repo}")


def request_sync(db: Database, repo: str, installation: int | None = None) -> None:
    arguments = {"installation": installation}
    add_job(db, "sync", "history", repo, arguments=arguments, key=f"sync:{repo}:{installation}")


def retry_job(db: Database, job_id: int) -> bool:
    """False if it is not parked."""
    return unpark_job(db, job_id)


def can_post(settings: Settings, db: Database, repo: str) -> bool:
    stored = get_repository(db, repo)
    return bool(settings.app and stored and stored.installation_id)

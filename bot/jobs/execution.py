"""Runs one attempt of a job, and decides what its ending means: done, later, again or parked."""

import logging
import random
import time
from collections.abc import Callable

from bot.errors import ReprobotError
from bot.github.errors import InstallationGoneError, NotFoundError, RateLimitedError, RefusedError
from bot.github.issues import IssueGoneError
from bot.jobs import decisions, delivery, learning, reproduction, sweep, triage, trial, upkeep
from bot.jobs.context import Context, Later
from bot.logs import log_fields, redact
from bot.store import jobs
from bot.store.jobs import Job

log = logging.getLogger(__name__)

HANDLERS: dict[str, Callable[[Context, Job], None]] = {
    "delivery": delivery.run,
    "triage": triage.run,
    "checkout": reproduction.fetch_checkout,
    "reproduce": reproduction.run,
    "retriage": decisions.retriage,
    "post": decisions.post,
    "label": decisions.label,
    "sync": learning.sync,
    "train": learning.train,
    "sweep": sweep.run,
    "trial": trial.run,
    "catch-up": upkeep.catch_up,
    "upkeep": upkeep.upkeep,
}
RETRY_SECONDS = (1, 2, 5, 10, 30, 60, 300, 900, 1800, 3600)  # then it is parked
SUSPENDED_SECONDS = 900


def execute(context: Context, job_id: int, attempt: str) -> tuple[str, str] | None:
    """The job's kind and how the attempt ended; None if it had ended before."""
    job = jobs.start_job(context.db, job_id, attempt)
    if job is None:
        return None
    where = {"repo": job.repo, "issue": job.number, "delivery": job.delivery}
    with log_fields(job=job.id, kind=job.kind, **where):
        return job.kind, _attempt(context, job)


def work_off(context: Context, patience: float = 0) -> None:
    """Runs jobs in this thread, without a queue, until none is due within `patience` seconds."""
    while unfinished := jobs.open_jobs(context.db, states=jobs.UNFINISHED):
        job = min(unfinished, key=lambda job: job.not_before)
        if (wait := job.not_before - time.time()) > patience:
            return
        time.sleep(max(wait, 0))
        execute(context, job.id, job.attempt)


def _attempt(context: Context, job: Job) -> str:
    db = context.db
    try:
        if job.failures > len(RETRY_SECONDS):
            raise ReprobotError("its worker died each time that it ran")
        HANDLERS[job.kind](context, job)
    except Later as later:
        jobs.postpone_job(db, job, later.seconds, why=later.why)
        return "postponed"
    except RateLimitedError as limit:
        log.info("postponed by %.0f s: %s", limit.seconds, limit)
        jobs.postpone_job(db, job, limit.seconds * random.uniform(1, 1.05), why=str(limit))
        return "postponed"
    except Exception as error:
        if isinstance(error, InstallationGoneError) and error.status == 403:
            jobs.postpone_job(db, job, SUSPENDED_SECONDS, why="the installation is suspended")
            return "postponed"
        if not _is_moot(job, error):
            return _fail(context, job, error)
        log.info("nothing to do: %s", error)
    jobs.finish_job(db, job)
    return "done"


def _is_moot(job: Job, error: Exception) -> bool:
    """Its subject is gone. A 404 gets a few tries, since GitHub can announce before it can show."""
    unreadable = isinstance(error, NotFoundError) and job.failures >= 4
    return unreadable or isinstance(error, IssueGoneError | InstallationGoneError)


def _fail(context: Context, job: Job, error: Exception) -> str:
    expected = isinstance(error, ReprobotError)
    said = str(error) if expected else f"{type(error).__name__}: {error}"
    # A database error goes on to quote its statement, and with it issue text.
    said = redact(said.partition("\n")[0], context.settings)[:500]
    final = isinstance(error, RefusedError) and not isinstance(error, NotFoundError)
    if final or job.failures >= len(RETRY_SECONDS):
        log.error("parked: %s", said, exc_info=not expected)
        jobs.park_job(context.db, job, said)
        return "parked"
    log.warning("failed, and will be tried again: %s", said, exc_info=not expected)
    jobs.postpone_job(context.db, job, RETRY_SECONDS[job.failures], error=said)
    return "failed"

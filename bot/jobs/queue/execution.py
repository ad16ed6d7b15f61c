"""Runs one attempt of a job, and decides what its ending means: done, later, again or parked."""

import logging
import random
import time
from dataclasses import replace

from bot.github.errors import InstallationGoneError, NotFoundError, RateLimitedError
from bot.github.issues import IssueGoneError
from bot.jobs.context import Context, Postponed
from bot.jobs.queue.kinds import HANDLERS
from bot.jobs.queue.retries import fail, will_retry
from bot.logs import log_fields
from bot.repro.reproduce import Cancelled
from bot.store.queue import jobs
from bot.store.queue.jobs import Job
from bot.store.tracker.repositories import get_repository

log = logging.getLogger(__name__)

SUSPENDED_SECONDS = 900


def execute(context: Context, job: Job) -> str:
    """Runs one attempt, and returns how it ended: done, postponed, failed or parked."""
    where = {"repo": job.repo, "issue": job.number, "delivery": job.delivery}
    with log_fields(job=job.id, kind=job.kind, **where):
        ending = _attempt(context, job)
    if ending == "done" and job.state != "running":  # no worker took it, so DBOS won't end it
        jobs.end_job(context.db, job)
    return ending


def run_due_jobs(context: Context, wait_seconds: float = 0) -> None:
    """Runs jobs in this thread, with no worker, until none is due within `wait_seconds`."""
    while unfinished := jobs.open_jobs(context.db, states=["waiting", "queued"]):
        job = min(unfinished, key=lambda job: job.not_before)
        if (wait := job.not_before - time.time()) > wait_seconds:
            return
        time.sleep(max(wait, 0))
        execute(context, job)


def _attempt(context: Context, job: Job) -> str:
    try:
        HANDLERS[job.kind](context, job)
    except Cancelled:
        log.info("its run was cancelled")
    except Postponed as later:
        job = replace(job, failures=0) if later.progressed else job
        return _postpone(context, job, later.seconds, later.why)
    except RateLimitedError as limit:
        log.info("postponed by %.0f s: %s", limit.seconds, limit)
        return _postpone(context, job, limit.seconds * random.uniform(1, 1.05), str(limit))
    except (IssueGoneError, InstallationGoneError) as gone:
        if isinstance(gone, InstallationGoneError) and gone.status == 403:
            why = "the installation is suspended"
            return _postpone(context, job, SUSPENDED_SECONDS, why, gone.status)
        log.info("nothing to do: %s", gone)
    except Exception as error:
        if _is_moot(context, job, error):
            log.info("nothing to do: %s", error)
            return "done"
        return fail(context, job, error)
    return "done"


def _is_moot(context: Context, job: Job, error: Exception) -> bool:
    """GitHub does not show the repository, and nothing of it is stored: it is gone."""
    lasting = isinstance(error, NotFoundError) and not will_retry(job, error)
    return lasting and get_repository(context.db, job.repo or "") is None


def _postpone(
    context: Context, job: Job, seconds: float, why: str | None, status: int | None = None
) -> str:
    latest = jobs.get_attempt(context.db, job.workflow_id) or job
    reason = {"progress": why or latest.progress, "error": None, "status": status}
    jobs.postpone_job(context.db, job, seconds, **reason)
    return "postponed"

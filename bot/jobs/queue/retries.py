"""When a job that failed is tried again, and when it is parked.

DBOS's own retries would sleep in the worker's slot, so each is a delayed attempt instead.
"""

import logging
import sqlite3

import sqlalchemy as sa

from bot.errors import ReprobotError
from bot.github.errors import GitHubError, NotFoundError, RefusedError, UnavailableError
from bot.jobs.context import Context
from bot.logs import redact
from bot.repro.environments.spec import TemporaryFailure
from bot.store.queue import jobs
from bot.store.queue.jobs import Job

log = logging.getLogger(__name__)

RETRY_SECONDS = (1, 2, 5, 10, 30, 60, 300, 900, 1800, 3600)
NOT_FOUND_RETRIES = 4  # GitHub can announce a thing before it can show it

_OUTAGES = (
    UnavailableError,
    TemporaryFailure,
    OSError,
    sa.exc.OperationalError,
    sqlite3.OperationalError,
)


def will_retry(job: Job, error: Exception) -> bool:
    """Whether another attempt follows this error, without anyone asking."""
    if isinstance(error, NotFoundError):
        return job.failures < NOT_FOUND_RETRIES
    return not isinstance(error, RefusedError) and job.failures < len(RETRY_SECONDS)


def fail(context: Context, job: Job, error: Exception) -> str:
    """Has the job tried again, or parks it, and says which."""
    expected = isinstance(error, ReprobotError)
    said = str(error) if expected else f"{type(error).__name__}: {error}"
    # A database error goes on to quote its statement, and with it issue text.
    said = redact(said.partition("\n")[0], context.settings)[:500]
    facts = {
        "failures": job.failures + 1,
        "status": error.status if isinstance(error, GitHubError) else None,
        "outage": isinstance(error, _OUTAGES),
        "progress": None,
    }
    trace = None if expected or facts["outage"] else error
    if will_retry(job, error):
        log.warning("failed, and will be tried again: %s", said, exc_info=trace)
        jobs.postpone_job(context.db, job, RETRY_SECONDS[job.failures], error=said, **facts)
        return "failed"
    log.error("parked: %s", said, exc_info=trace)
    jobs.park_job(context.db, job, said, **facts)
    return "parked"


def retry_after_outages(context: Context) -> None:
    """Retries once more each job that was parked by a temporary failure."""
    for job in jobs.open_jobs(context.db, states=["parked"], limit=None):
        if job.outage:
            jobs.postpone_job(context.db, job, 0)

"""Parks a triage whose labels or comment GitHub forbade, until the permission may be back."""

import time
from collections.abc import Collection
from dataclasses import replace

from bot.store.core import Database
from bot.store.queue import jobs
from bot.store.queue.jobs import Job

_KEY = "forbidden"


def note_refusal(db: Database, repo: str, number: int, said: str | None) -> None:
    """Leaves the issue one parked triage with what GitHub `said`, or none after a good write."""
    for job in _parked(db, [repo], number):
        jobs.end_job(db, job)
    if said:
        now = time.time()
        key = f"{_KEY}:{repo}#{number}"
        # As an outage, it is tried each hour: not every cause ends with a delivery.
        parked = Job(jobs.job_id(), "triage", "fast", repo, number, {}, now, now, "parked")
        jobs.enqueue(db, replace(parked, outage=True, error=said[:500], status=403, key=key))


def resume_refused(db: Database, repos: Collection[str]) -> None:
    for job in _parked(db, repos):
        jobs.unpark_job(db, job.id)


def _parked(db: Database, repos: Collection[str], number: int | None = None) -> list[Job]:
    found = jobs.open_jobs(db, repos, number, ["parked"], limit=None)
    return [job for job in found if (job.key or "").startswith(_KEY)]

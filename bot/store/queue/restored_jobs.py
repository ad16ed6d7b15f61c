"""The jobs that a restore brings back, between its commit and DBOS's.

On SQLite the two are different files, so the jobs are committed with the tables, and whichever
process finds them there queues them. Stopped halfway, or done by two at once, that adds none twice.
"""

import json
from collections.abc import Hashable, Sequence
from dataclasses import asdict, replace

from bot.store.core import Database
from bot.store.queue import jobs
from bot.store.queue.jobs import Job
from bot.store.queue.spool import spooled_deliveries
from bot.store.tracker.bookmarks import delete_bookmark, get_bookmark, save_bookmark

_BOOKMARK = "restored jobs"


def restored_jobs(db: Database) -> list[Job]:
    """Those that are yet to be queued."""
    return [Job(**job) for job in get_bookmark(db, "", _BOOKMARK) or ()]


def save_restored_jobs(db: Database, pending: Sequence[Job]) -> None:
    """Saves them as new jobs: they may have run since, but a restore undoes what they did."""
    distinct: dict[Hashable, Job] = {}
    for job in (*restored_jobs(db), *pending):
        distinct.setdefault(_identity(job), job)
    first = jobs.job_id()
    renewed = [replace(job, id=new, attempt=0) for new, job in enumerate(distinct.values(), first)]
    save_bookmark(db, "", _BOOKMARK, [asdict(job) for job in renewed])


def queue_restored_jobs(db: Database) -> None:
    """Queues each one that is not pending already, as it is after an earlier restore."""
    if (saved := get_bookmark(db, "", _BOOKMARK)) is None:
        return
    spooled = [jobs.delivery_job(delivery) for delivery in spooled_deliveries(db)]
    pending = {_identity(job) for job in (*spooled, *jobs.find_jobs(db))}
    for job in (Job(**facts) for facts in saved):
        if _identity(job) not in pending:
            jobs.enqueue(db, job)
    delete_bookmark(db, "", _BOOKMARK, saved)


def _identity(job: Job) -> Hashable:
    """What stays the same through every attempt, rename and restore."""
    if job.kind == "delivery":
        return job.delivery
    if job.key and job.state != "parked":
        return job.kind, job.key
    return job.kind, job.number, job.created_at, json.dumps(job.arguments, sort_keys=True)

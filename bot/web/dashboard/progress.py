"""What a page shows, and polls for, while jobs are at work on it."""

import time
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from bot.store.queue.jobs import Job
from bot.store.queue.workers import live_workers
from bot.web.dashboard.formats import duration
from bot.web.dashboard.site import site

NO_WORKER = "Queued, but no worker is running. Start “reprobot serve” or “reprobot worker”."


class Progress(TypedDict):
    busy: bool
    text: str
    stage: NotRequired[str]  # the page is renewed when this changes, as well as at the end


def progress_of(unfinished: Sequence[Job], *, detailed: bool = True) -> Progress:
    if not unfinished:
        return {"busy": False, "text": ""}
    job = next((job for job in unfinished if job.state == "running"), unfinished[0])
    return {"busy": True, "text": _describe(job) if detailed else "Working"}


def has_worker(queue: str) -> bool:
    return any(queue in worker.queues for worker in live_workers(site().db))


def _describe(job: Job) -> str:
    if job.state == "running":
        return job.progress or "Working"
    if not has_worker(job.queue):
        return NO_WORKER
    wait = job.not_before - time.time()
    if job.error and wait > 0:
        return f"Trying again in {duration(wait)}, after: {job.error[:200]}"
    return job.progress or ("Waiting for the sandbox" if job.queue == "slow" else "Queued")

"""Finds the jobs that would otherwise never run, and puts them back in their queue.

DBOS can resume a workflow, but knows nothing of which worker is dead, of a full disk that kept it
from recording an ending, or of a clock that was set back.
"""

import logging
import sys
import time
from collections.abc import Collection
from pathlib import Path

import psutil
from dbos import DBOS

from bot.errors import ReprobotError
from bot.jobs.context import Context
from bot.jobs.queue.retries import fail
from bot.repro.sandbox.cache import Cache, default_cache_folder
from bot.store.queue import jobs, workers
from bot.store.queue.workers import Worker
from bot.store.workflows import DELAYED, IN_FLIGHT, STOPPED

log = logging.getLogger(__name__)

CLOCK_SLACK_SECONDS = 10


class Recovery:
    """Requeues lost jobs. It acts only on what two checks in a row have found."""

    def __init__(self, context: Context, me: Worker) -> None:
        self._context, self._db, self._me = context, context.db, me
        self._silent: set[tuple[str, float]] = set()
        self._idle: set[str] = set()

    def look(self, running_here: Collection[str]) -> None:
        self._bury_the_dead()
        self._resume_abandoned(running_here)
        follow_stopped(self._context)
        release_early_delays(self._context)
        if "slow" in self._me.queues and sys.platform != "win32":
            Cache(default_cache_folder()).remove_abandoned_scratch()

    def _bury_the_dead(self) -> None:
        """A worker that reported since the last look is alive, whatever its clock says."""
        others = [w for w in workers.all_workers(self._db) if w.id != self._me.id]
        silent = {(w.id, w.seen_at) for w in others if not w.alive}
        for other in others:
            exited = other.machine == self._me.machine and _has_exited(other.pid)
            if exited or (other.id, other.seen_at) in silent & self._silent:
                workers.delete_worker(self._db, other.id)
        self._silent = silent

    def _resume_abandoned(self, running_here: Collection[str]) -> None:
        workflows = self._db.workflows
        started = workflows.select([IN_FLIGHT], workflows.table.c.status == "PENDING")
        owners = {row.workflow_uuid: row.executor_id for row in workflows.rows(started.select())}
        known = {self._me.id, *(worker.id for worker in workers.all_workers(self._db))}
        if taken := DBOS.recover_workflows(list(set(owners.values()) - known)):
            log.warning("took over %d jobs from a worker that is gone", len(taken))
        idle = {w for w, owner in owners.items() if owner == self._me.id and w not in running_here}
        if stranded := idle & self._idle:
            log.warning("%d jobs ended without a record, and are run again", len(stranded))
            workflows.client.resume_workflows(list(stranded))
        self._idle = idle - stranded


def follow_stopped(context: Context) -> None:
    """Enqueues another attempt after each one that DBOS stopped."""
    db, status = context.db, context.db.workflows.table.c.status
    for job in jobs.find_jobs(db, status == "MAX_RECOVERY_ATTEMPTS_EXCEEDED", among=[STOPPED]):
        said = "its worker died each time that it ran"
        jobs.park_job(db, job, said, status=None, outage=False)
    for job in jobs.find_jobs(db, status == "CANCELLED", among=[STOPPED]):
        fail(context, job, ReprobotError("it ran past its time limit"))
    for job in jobs.find_jobs(db, status == "ERROR", among=[STOPPED]):
        fail(context, job, OSError("the database could not record how it ended"))


def release_early_delays(context: Context) -> None:
    """Ends delays that begin in the future, which were set before the clock went back."""
    db = context.db
    began = db.workflows.table.c.attributes["enqueued_at"].as_float()
    for job in jobs.find_jobs(db, began > time.time() + CLOCK_SLACK_SECONDS, among=[DELAYED]):
        jobs.postpone_job(db, job, 0)


def this_machine(host: str) -> str:
    """An id for processes that share process ids. Containers may share only a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:
        return host


def _has_exited(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)

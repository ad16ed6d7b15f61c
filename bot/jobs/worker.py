"""A worker process: hands due jobs to DBOS's queues, works them, and takes over from the dead."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import psutil
from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID

from bot.errors import ReprobotError
from bot.jobs import upkeep
from bot.jobs.context import Context
from bot.jobs.execution import execute
from bot.store import jobs, workers
from bot.store.jobs import Job, Queue
from bot.store.workers import Worker

log = logging.getLogger(__name__)

QUEUES: tuple[Queue, ...] = get_args(Queue)
HEARTBEAT_SECONDS = 5
STOP_SECONDS = 15  # that running jobs get to finish; the rest are run again

_VERSION = "1"  # DBOS strands the jobs of any other; a job is two arguments, which won't change
_AT_ONCE = {"fast": 4, "downloads": 2, "history": 1}
_HANDED_OVER = 50  # jobs of one queue that wait in DBOS; a backlog waits in the jobs table
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class WorkerProcess:
    """DBOS is global, so a process has one of these at most."""

    def __init__(self, context: Context, queues: Sequence[Queue] = QUEUES) -> None:
        self._context, self._db = context, context.db
        self._me = Worker(
            uuid.uuid4().hex, socket.gethostname(), _machine(), os.getpid(), list(queues), 0
        )
        self._threads: list[threading.Thread] = []
        self._stopped = threading.Event()
        self._tally: dict[tuple[str, str], tuple[int, float]] = {}
        self._counting = threading.Lock()

        @DBOS.step(name="attempt")
        def attempt(job_id: int, token: str) -> None:
            started = time.monotonic()
            if ended := execute(context, job_id, token):
                with self._counting:
                    attempts, seconds = self._tally.get(ended, (0, 0.0))
                    self._tally[ended] = attempts + 1, seconds + time.monotonic() - started

        @DBOS.workflow(name="job")
        def workflow(job_id: int, token: str) -> None:
            attempt(job_id, token)

        self._workflow = workflow

    def start(self) -> None:
        self._beat()
        DBOS(
            config={
                "name": "reprobot",
                "system_database_url": jobs.queue_database_url(self._db),
                "application_version": _VERSION,
                "executor_id": self._me.id,
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "WARNING",
                "sys_db_pool_size": 8,
            }
        )
        DBOS.listen_queues(self._me.queues)
        DBOS.launch()
        for queue in QUEUES:
            DBOS.register_queue(
                queue,
                worker_concurrency=_AT_ONCE.get(
                    queue, self._context.settings.limits.concurrent_runs
                ),
                partition_concurrency=None if queue == "slow" else 1,
                polling_interval_sec=0.1 if queue == "fast" else 0.5,
                on_conflict="always_update",
            )
        self._repeat(self._beat, HEARTBEAT_SECONDS, self._stopped)
        self._repeat(self._take_over, HEARTBEAT_SECONDS, self._context.stopping)
        self._repeat(self._dispatch, 0.1, self._context.stopping)
        self._repeat(self._keep_house, 30, self._context.stopping)
        if "slow" in self._me.queues:
            threading.Thread(target=self._check_sandbox, daemon=True).start()
        log.info("working the queues: %s", ", ".join(self._me.queues))

    def stop(self) -> None:
        """The process must end right after: jobs that are still running are now another's."""
        self._context.stopping.set()
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=STOP_SECONDS)
        self._stopped.set()
        for thread in self._threads:
            thread.join(HEARTBEAT_SECONDS)
        workers.save_worker(self._db, replace(self._me, seen_at=0))

    def _repeat(self, work: Callable[[], None], seconds: float, until: threading.Event) -> None:
        def loop() -> None:
            while not until.is_set():
                try:
                    work()
                except Exception as error:  # such as a database that is restarting
                    if not until.is_set():
                        log.warning("%s failed: %s", work.__name__, str(error).partition("\n")[0])
                    until.wait(2)
                until.wait(seconds)

        self._threads.append(threading.Thread(target=loop, name=work.__name__, daemon=True))
        self._threads[-1].start()

    def _beat(self) -> None:
        with self._counting:
            tally = [(*ended, *totals) for ended, totals in self._tally.items()]
        workers.save_worker(self._db, replace(self._me, seen_at=time.time(), tally=tally))

    def _check_sandbox(self) -> None:
        try:
            self._context.lab.check()
            self._me = replace(self._me, sandbox="ok")
        except ReprobotError as error:
            log.warning("no code will be run here: %s", error)
            self._me = replace(self._me, sandbox=str(error))

    def _dispatch(self) -> None:
        """Handing over twice is harmless: DBOS runs an attempt's workflow once."""
        for queue in jobs.queues_with_due_jobs(self._db):
            room = _HANDED_OVER - jobs.count_queued(self._db, queue)
            if room > 0 and (due := jobs.due_jobs(self._db, queue, room)):
                for job in due:
                    options = SetEnqueueOptions(
                        priority=job.priority, queue_partition_key=_partition(job)
                    )
                    with SetWorkflowID(job.attempt), options:
                        DBOS.enqueue_workflow(queue, self._workflow, job.id, job.attempt)
                jobs.mark_queued(self._db, due)
                DBOS.wake_queue(queue)

    def _take_over(self) -> None:
        for other in workers.all_workers(self._db):
            exited = other.machine == self._me.machine and _has_exited(other.pid)
            if other.id != self._me.id and (exited or not other.alive):
                if taken := DBOS.recover_workflows([other.id]):
                    log.warning("took over %d jobs from a worker on %s", len(taken), other.host)
                workers.delete_worker(self._db, other.id)

    def _keep_house(self) -> None:
        upkeep.schedule(self._context)
        # A job is stranded if its workflow ended, or was lost, without settling it.
        handed = jobs.open_jobs(self._db, states=("queued", "running"))
        unended = _workflows(status=["ENQUEUED", "PENDING"])
        for job in handed:
            if job.attempt not in unended:
                jobs.postpone_job(self._db, job, 0)  # no effect if the attempt has settled since
        # A worker that was taken for dead may have claimed more before it really died.
        owners = set(_workflows(status=["PENDING"]).values())
        if orphaned := owners - {worker.id for worker in workers.all_workers(self._db)}:
            DBOS.recover_workflows([owner for owner in orphaned if owner])
        if ended := _workflows(status=_ENDED, limit=5000):
            DBOS.delete_workflows(list(ended))


def _workflows(status: list[str], limit: int | None = None) -> dict[str, str | None]:
    """The worker of each workflow, by its id."""
    found = DBOS.list_workflows(status=status, limit=limit, load_input=False, load_output=False)
    return {workflow.workflow_id: workflow.executor_id for workflow in found}


def _partition(job: Job) -> str | None:
    """Jobs of one partition run one at a time, across all workers."""
    if job.queue == "slow":
        return None
    subject = f"{job.repo or job.kind}".lower()
    return f"{subject}#{job.number}" if job.queue == "fast" else subject


def _has_exited(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def _machine() -> str:
    """Containers can share a host name without sharing process ids."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:
        return socket.gethostname()

"""A worker process: runs what DBOS dequeues, reports that it is alive, and recovers lost jobs."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import get_args

from dbos import DBOS, DBOSPortableJSONSerializer
from dbos import error as dbos_error

from bot.errors import ReprobotError
from bot.history.erasure import undone_if_uninstalled
from bot.jobs.context import Context
from bot.jobs.queue.execution import execute
from bot.jobs.queue.recovery import Recovery, this_machine
from bot.jobs.queue.retries import RETRY_SECONDS
from bot.jobs.upkeep import maintenance
from bot.store.queue import jobs, workers
from bot.store.queue.jobs import Queue
from bot.store.queue.restored_jobs import queue_restored_jobs
from bot.store.queue.spool import Spool
from bot.store.queue.workers import Worker
from bot.store.workflows import APPLICATION, VERSION, WORKFLOW

log = logging.getLogger(__name__)

QUEUES: tuple[Queue, ...] = get_args(Queue)
HEARTBEAT_SECONDS = 5
STOP_SECONDS = 15  # that running jobs get to finish; the rest are run again

_AT_ONCE = {"fast": 4, "downloads": 2, "history": 1}
# One small query finds work. DBOS's own polling, at several for each queue, is only a backstop.
_WAKE_SECONDS, _POLL_SECONDS = 0.25, 10
_IDLE_AFTER_SECONDS, _IDLE_WAKE_SECONDS = 20, 1
_LOOK_SECONDS = HEARTBEAT_SECONDS + 2  # so that a live worker reports between any two looks


class WorkerProcess:
    """Runs the jobs of some queues. DBOS is global, so a process has at most one."""

    def __init__(self, context: Context, queues: Sequence[Queue] = QUEUES) -> None:
        self._context, self._db = context, context.db
        host = socket.gethostname()
        self._me = Worker(uuid.uuid4().hex, host, this_machine(host), os.getpid(), list(queues), 0)
        self._recovery = Recovery(context, self._me)
        self._spool = Spool(self._db) if self._db.path else None
        self._threads: list[threading.Thread] = []
        self._stopped = threading.Event()
        self._running: list[str] = []
        self._tally: dict[tuple[str, str], tuple[int, float]] = {}
        self._counting = threading.Lock()
        self._last_work = time.monotonic()

        @DBOS.step(name="handle")
        def handle(workflow_id: str) -> None:
            self._running.append(workflow_id)
            try:
                self._attempt(workflow_id)
            finally:
                self._running.remove(workflow_id)

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=len(RETRY_SECONDS))
        def attempt() -> None:
            handle(str(DBOS.workflow_id))

    def start(self) -> None:
        self._beat()
        self._db.workflows.migrate()
        DBOS(
            config={
                "name": APPLICATION,
                "system_database_url": self._db.workflows.url,
                "system_database_engine": self._db.workflows.engine,
                "application_version": VERSION,
                "executor_id": self._me.id,
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "WARNING",
            }
        )
        DBOS.logger.addFilter(_is_no_cancellation)
        DBOS.listen_queues(self._me.queues)
        DBOS.launch()
        self._register(QUEUES)
        self._repeat(self._beat, HEARTBEAT_SECONDS, self._stopped)
        self._repeat(self._recover, _LOOK_SECONDS, self._context.stopping)
        self._repeat(self._schedule, 30, self._context.stopping)
        self._repeat(self._wake, _WAKE_SECONDS, self._context.stopping)
        if "slow" in self._me.queues:
            threading.Thread(target=self._check_sandbox, daemon=True).start()
        log.info("working the queues: %s", ", ".join(self._me.queues))

    def stop(self) -> None:
        """Hands running jobs to other workers. The process must end right after."""
        self._context.stopping.set()
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=STOP_SECONDS)
        self._stopped.set()
        for thread in self._threads:
            thread.join(HEARTBEAT_SECONDS)
        workers.delete_worker(self._db, self._me.id)

    def _register(self, queues: Sequence[Queue]) -> None:
        runs = self._context.settings.limits.concurrent_runs
        for queue in queues:
            DBOS.register_queue(
                queue,
                worker_concurrency=_AT_ONCE.get(queue, runs),
                partition_concurrency=None if queue == "slow" else 1,
                polling_interval_sec=_POLL_SECONDS,
                on_conflict="always_update",
            )

    def _attempt(self, workflow_id: str) -> None:
        started = time.monotonic()
        if job := jobs.get_attempt(self._db, workflow_id):
            with undone_if_uninstalled(self._db, job.repo):
                ended = job.kind, execute(self._context, job)
            jobs.blank_attempt(self._db, job)
            with self._counting:
                attempts, seconds = self._tally.get(ended, (0, 0.0))
                self._tally[ended] = attempts + 1, seconds + time.monotonic() - started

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

    def _wake(self) -> None:
        if self._spool:
            self._spool.drain()
        for queue in set(self._me.queues).intersection(self._db.workflows.waiting_queues()):
            DBOS.wake_queue(queue)
            self._last_work = time.monotonic()
        if not self._running and time.monotonic() - self._last_work > _IDLE_AFTER_SECONDS:
            self._context.stopping.wait(_IDLE_WAKE_SECONDS - _WAKE_SECONDS)

    def _recover(self) -> None:
        registered = {queue.name for queue in DBOS.list_queues()}  # none in a file made anew
        self._register([queue for queue in QUEUES if queue not in registered])
        queue_restored_jobs(self._db)  # of a restore that was killed right after its commit
        self._recovery.look(set(self._running))

    def _schedule(self) -> None:
        maintenance.schedule(self._context)


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """DBOS logs each cancelled workflow as an error, though any edit to an issue can cause one."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, dbos_error.DBOSAwaitedWorkflowCancelledError)

"""`reprobot worker`."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

import click
from prometheus_client import start_http_server

from bot.errors import ReprobotError
from bot.jobs.context import Context
from bot.jobs.worker import QUEUES, WorkerProcess
from bot.logs import start_logging
from bot.settings import Settings
from bot.store.database import Database, open_database
from bot.store.jobs import Queue

log = logging.getLogger(__name__)


@click.command("worker")
@click.option("--sandbox-only", is_flag=True, help="Only run code. Needs no GitHub credentials.")
@click.option("--no-sandbox", is_flag=True, help="Do everything but run code.")
@click.option(
    "--metrics-port", type=click.IntRange(1, 65535), help="Serve this process's Prometheus metrics."
)
@click.option(
    "--metrics-host", default="127.0.0.1", show_default=True, help="The address for them."
)
def command(
    sandbox_only: bool, no_sandbox: bool, metrics_port: int | None, metrics_host: str
) -> None:
    """Work the queues, without serving.

    Any number of workers can share the database that REPROBOT_DATABASE_URL names, and take over
    the jobs of one that dies. A worker without App credentials only runs code.
    """
    if sandbox_only and no_sandbox:
        raise click.UsageError("--sandbox-only and --no-sandbox leave nothing to do")
    settings = replace(Settings.from_environment(), token=None)
    if settings.app is None and no_sandbox:
        raise ReprobotError("--no-sandbox needs the App's credentials; run `reprobot setup`")
    if sandbox_only:
        settings = replace(settings, app=None)
    queues = [q for q in QUEUES if (not no_sandbox if q == "slow" else settings.app)]
    start_logging(settings)
    if metrics_port:
        start_http_server(metrics_port, metrics_host)
    work_until_stopped(settings, open_database(settings.database_url), queues)


def work_until_stopped(
    settings: Settings,
    db: Database,
    queues: Sequence[Queue],
    ready: Callable[[], None] = lambda: None,
) -> None:
    """Ends the process on SIGTERM or Ctrl-C, once running jobs have had a moment to finish."""
    context, told = Context(settings, db), threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(1) if told.is_set() else told.set())
    worker = WorkerProcess(context, queues) if queues else None
    if worker:
        worker.start()
    ready()
    while not told.wait(0.2):
        pass
    log.info("stopping")
    try:
        if worker:
            worker.stop()
        db.close()
    finally:
        sys.stdout.flush()
        os._exit(0)  # without waiting for a long job, which the next worker runs again

"""`reprobot worker`."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from multiprocessing.process import BaseProcess
from typing import NoReturn

import click

from bot.errors import ReprobotError
from bot.jobs.context import Context
from bot.jobs.queue.worker import QUEUES, WorkerProcess
from bot.logs import start_logging
from bot.settings import Settings
from bot.store.database import open_database
from bot.store.queue.jobs import Queue

log = logging.getLogger(__name__)

_BELOW_THE_SERVER = 10  # jobs can wait for a core; GitHub's deliveries and people's pages can't


@click.command("worker")
@click.option("--sandbox-only", is_flag=True, help="Only run code. Needs no GitHub credentials.")
@click.option("--no-sandbox", is_flag=True, help="Do everything but run code.")
def command(sandbox_only: bool, no_sandbox: bool) -> None:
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
    work_until_stopped(settings, queues)


def on_stop_signal(stop: threading.Event) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())


def work_until_stopped(settings: Settings, queues: Sequence[Queue]) -> NoReturn:
    """Ends the process on SIGTERM or Ctrl-C, once running jobs have had a moment to finish."""
    start_logging(settings)
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
        gc.freeze()  # as the command line does after its imports
        if sys.platform != "win32":
            os.nice(_BELOW_THE_SERVER)
    context = Context(settings, open_database(settings.database_url))
    on_stop_signal(context.stopping)
    worker = WorkerProcess(context, queues)
    worker.start()
    while not context.stopping.is_set():
        time.sleep(0.2)
    log.info("stopping")
    try:
        worker.stop()
        context.db.close()
    finally:
        os._exit(0)  # without waiting for a long job, which the next worker runs again


def _end_with(parent: BaseProcess) -> None:
    parent.join()
    os._exit(1)

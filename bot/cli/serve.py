"""`reprobot serve`."""

import logging
import multiprocessing
import threading
import time
from dataclasses import replace

import click
from flask import Flask
from waitress.server import create_server

from bot.cli.worker import on_stop_signal, work_until_stopped
from bot.errors import ReprobotError
from bot.github.events import MAX_PAYLOAD_BYTES
from bot.jobs.queue.worker import QUEUES, STOP_SECONDS
from bot.jobs.upkeep.maintenance import request_catch_up
from bot.logs import start_logging
from bot.settings import Settings
from bot.store.database import open_database
from bot.store.queue.jobs import Queue
from bot.store.queue.spool import Spool
from bot.web.app import MOST_PAGES, create_app
from bot.web.dashboard import local_sign_in_link
from bot.web.health import Health

log = logging.getLogger(__name__)

_RESTART_SECONDS = 10
_THREADS_FOR_DELIVERIES = 8


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-sandbox", is_flag=True, help="Leave running code to other workers.")
@click.option("--no-workers", is_flag=True, help="Leave every job to other workers.")
def command(port: int, host: str, no_sandbox: bool, no_workers: bool) -> None:
    """Serve the webhook and the dashboard, and work the queues.

    Without App settings it serves the dashboard alone, and refuses webhooks. It prints a link that
    signs you in once. SIGTERM stops it cleanly.
    """
    queues = () if no_workers else tuple(q for q in QUEUES if q != "slow" or not no_sandbox)
    run_server(Settings.from_environment(), host, port, queues)


def run_server(
    settings: Settings, host: str, port: int, queues: tuple[Queue, ...] = QUEUES
) -> None:
    """Serves until SIGTERM or Ctrl-C. Jobs run in a child, so that they never delay an answer."""
    settings = replace(settings, token=None)  # a server never posts as a person
    if settings.app and not settings.app.webhook_secret:
        raise ReprobotError("REPROBOT_WEBHOOK_SECRET is not set, so no delivery could be trusted")
    start_logging(settings)
    stop = threading.Event()
    on_stop_signal(stop)
    with open_database(settings.database_url) as db:
        spool = Spool(db) if db.path else None
        health = Health(db, has_worker=bool(queues))
        threading.Thread(target=health.watch, args=(stop,), name="health", daemon=True).start()
        address = _listen(create_app(settings, db, spool, health), host, port)
        click.echo(f"Serving on {address}")
        if settings.app:
            request_catch_up(db)
        else:
            click.echo("There is no App, so webhooks are refused. `reprobot setup` registers one.")
        click.echo(f"Sign in: {local_sign_in_link(db, settings.public_url or address)}")
        _supervise(settings, queues, stop)


def _listen(app: Flask, host: str, port: int) -> str:
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            threads=MOST_PAGES + _THREADS_FOR_DELIVERIES,
            connection_limit=500,
            asyncore_use_poll=True,
            max_request_body_size=MAX_PAYLOAD_BYTES + 2**20,
            ident="reprobot",
        )
    except (OSError, ValueError) as error:
        raise ReprobotError(f"can't listen on {host} port {port}: {error}") from error
    threading.Thread(target=server.run, name="web", daemon=True).start()
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return (
        f"http://{f'[{name}]' if ':' in name else name}:{getattr(server, 'effective_port', port)}"
    )


def _supervise(settings: Settings, queues: tuple[Queue, ...], stop: threading.Event) -> None:
    spawn, worker, next_start = multiprocessing.get_context("spawn"), None, 0.0
    while not stop.is_set():
        if queues and not (worker and worker.is_alive()) and time.monotonic() > next_start:
            if worker:
                log.error("the worker ended with status %s, and is started again", worker.exitcode)
            worker = spawn.Process(target=work_until_stopped, args=(settings, queues))
            worker.start()
            next_start = time.monotonic() + _RESTART_SECONDS
        time.sleep(0.25)
    if worker:
        worker.terminate()
        worker.join(2 * STOP_SECONDS)
        worker.kill()

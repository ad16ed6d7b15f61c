"""`reprobot serve`."""

import sys
import threading
from dataclasses import replace

import click
from waitress.server import create_server

from bot.cli.worker import work_until_stopped
from bot.errors import ReprobotError
from bot.github.events import MAX_PAYLOAD_BYTES
from bot.jobs.upkeep import request_catch_up
from bot.jobs.worker import QUEUES
from bot.logs import start_logging
from bot.settings import Settings
from bot.store.database import open_database
from bot.store.jobs import Queue
from bot.web.app import create_app
from bot.web.dashboard import local_sign_in_link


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
    """Ends the process when it is told to stop."""
    settings = replace(settings, token=None)  # a server never posts as a person
    if settings.app and not settings.app.webhook_secret:
        raise ReprobotError("REPROBOT_WEBHOOK_SECRET is not set, so no delivery could be trusted")
    start_logging(settings)
    db = open_database(settings.database_url)
    try:
        server = create_server(
            create_app(settings, db),
            host=host,
            port=port,
            threads=8,
            connection_limit=500,
            asyncore_use_poll=True,
            max_request_body_size=MAX_PAYLOAD_BYTES + 2**20,
            ident="reprobot",
        )
    except (OSError, ValueError) as error:
        raise ReprobotError(f"can't listen on {host} port {port}: {error}") from error
    # Jobs share the interpreter; by default each would keep a delivery waiting 5 ms at a time.
    sys.setswitchinterval(0.0005)

    def listen() -> None:
        threading.Thread(target=server.run, name="web", daemon=True).start()
        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        address = f"http://{name}:{getattr(server, 'effective_port', port)}"
        click.echo(f"Serving on {address}")
        if settings.app:
            request_catch_up(db)
        else:
            click.echo("There is no App, so webhooks are refused. `reprobot setup` registers one.")
        click.echo(f"Sign in: {local_sign_in_link(db, settings.public_url or address)}")

    work_until_stopped(settings, db, queues, listen)

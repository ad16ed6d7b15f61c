"""`reprobot demo`: sample issues through the real pipeline, with no GitHub account."""

import os
import tempfile
from contextlib import closing

import click
import yaml
from rich.console import Console

from bot.cli.pipeline import Pipeline
from bot.cli.serve import run_server
from bot.cli.terminal import show_triage
from bot.resources import resource
from bot.settings import Settings
from bot.store.core import Database, now
from bot.store.database import open_database
from bot.store.tracker.issues import save_threads
from bot.store.tracker.repositories import save_repository
from bot.triage.records import record_triage, stored_project
from classifiers.issue_format import thread_from_json

_REPO = "demo/tensorflow"
_LABELS = ("bug", "enhancement", "question", "documentation", "needs-info")
# Searching the releases in between would install TensorFlow several more times.
# The first two installs may take all of the usual time budget on a slow machine.
_CONFIGURATION = "package: tensorflow\nstages: {bisect: false}\nrun: {budget: 1800}\n"


@click.command()
@click.option("--serve", is_flag=True, help="Then open the dashboard on the results.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def command(serve: bool, port: int) -> None:
    """Triage a few sample issues with real TensorFlow, in a database that is thrown away."""
    with tempfile.TemporaryDirectory(prefix="reprobot-demo-") as home:
        # The operator's own database and credentials stay out of it.
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("REPROBOT_", "GITHUB_"))}
        settings = Settings.from_environment(kept | {"REPROBOT_HOME": home})
        with closing(open_database(settings.database_url)) as db:
            _triage_samples(settings, db)
        if serve:
            run_server(settings, "127.0.0.1", port)


def _triage_samples(settings: Settings, db: Database) -> None:
    console = Console()
    console.print("The first run installs two releases of TensorFlow; later runs reuse them.\n")
    save_repository(db, _REPO, private=False, labels=_LABELS, config_text=_CONFIGURATION)
    pipeline = Pipeline(settings, db, None, Console(stderr=True))
    for issue in yaml.safe_load(resource("data/demo/issues.yaml").read_bytes()):
        thread = thread_from_json(issue | {"created_at": now()}, _REPO)
        save_threads(db, [thread])
        triage = pipeline.triage(thread, stored_project(db, _REPO))
        record_triage(db, triage)
        show_triage(console, triage)

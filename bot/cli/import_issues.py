"""`reprobot import`."""

from collections import Counter
from collections.abc import Iterator

import click
from rich.console import Console

from bot.cli.issue_files import read_threads
from bot.cli.issue_files.clashes import Clashes
from bot.errors import ReprobotError
from bot.settings import Settings
from bot.store.database import open_database
from bot.store.tracker.issues import save_threads
from bot.triage.wording import counted
from classifiers.thread import Thread

FAULTS_SHOWN = 100


@click.command("import")
@click.argument("sources", metavar="FILE...", nargs=-1, required=True)
@click.option("--repo", metavar="OWNER/NAME", help="The repository of issues that name none.")
def command(sources: tuple[str, ...], repo: str | None) -> None:
    """Store issues from files, folders or standard input (-).

    Reads JSON Lines, JSON (an issue, a list, a webhook payload, the output of `gh issue list
    --json`), any of these gzipped, and text or Markdown. An issue that is already stored is
    updated, and keeps the fields that the file leaves out.

    A bad line is reported and costs no other line; the exit status is then 1.
    """
    faults = 0
    repos: Counter[str] = Counter()
    console = Console(stderr=True)

    def report(fault: str) -> None:
        nonlocal faults
        faults += 1
        if faults <= FAULTS_SHOWN:
            console.out(fault, highlight=False)

    def threads() -> Iterator[Thread]:
        clash = Clashes(db).find
        for source in sources:
            try:
                for thread in read_threads(source, repo, report, require_repo=True, clash=clash):
                    repos[thread.repo] += 1
                    if repos[thread.repo] % 500 == 0:
                        status.update(f"Importing: {repos.total():,} issues so far")
                    yield thread
            except ReprobotError as error:
                report(str(error))

    url = Settings.from_environment().database_url
    with open_database(url) as db, console.status("Importing") as status:
        saved = save_threads(db, threads())
    if repos:
        where = next(iter(repos)) if len(repos) == 1 else f"{len(repos):,} repositories"
        click.echo(
            f"Imported {counted(repos.total(), 'issue')} into {where}: {saved.added:,} new, "
            f"{saved.updated:,} updated, {saved.unchanged:,} unchanged."
        )
    elif not faults:
        click.echo("There were no issues to import.")
    if faults:
        hidden = f" (the first {FAULTS_SHOWN} are shown)" if faults > FAULTS_SHOWN else ""
        outcome = "all that could be read was stored" if repos else "nothing was stored"
        raise ReprobotError(f"{counted(faults, 'fault')} in the input{hidden}; {outcome}")

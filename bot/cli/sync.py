"""`reprobot sync`."""

import re
import time

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn

from bot.github.access import Access
from bot.github.client import Client
from bot.github.errors import RateLimitedError, UnavailableError
from bot.github.history import count_issues as count_on_github
from bot.history.sync import start_over, sync_steps
from bot.history.sync_repository import confirm_installation, identify_repository
from bot.jobs.foreground import open_repository, with_retries
from bot.settings import Settings
from bot.store.core import Database
from bot.store.database import open_database
from bot.store.tracker.issues import count_issues, deleted_since, revision
from bot.store.tracker.repositories import find_repository

_RETRY_SECONDS = (1, 2, 5, 15, 60)
_NAME = re.compile(r"(?:https?://[^/]+/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?")


def repository_name(
    context: click.Context, parameter: click.Parameter, typed: str | None
) -> str | None:
    """A click callback, which also takes the repository's address."""
    named = _NAME.fullmatch(typed or "")
    if typed is not None and not named:
        raise click.BadParameter(f"{typed!r} is not OWNER/NAME")
    return named[1] if named else None


@click.command("sync")
@click.argument("repo", metavar="OWNER/NAME", callback=repository_name)
@click.option("--full", is_flag=True, help="Read everything again, which also renews reactions.")
def command(repo: str, full: bool) -> None:
    """Fetch a repository's issues, comments, labels, forms and duplicate marks from GitHub.

    It uses the App if that is installed there, else GITHUB_TOKEN. It waits out rate limits, carries
    on where it was stopped, and from the second time on fetches only what changed. What GitHub says
    is deleted, transferred or uninstalled is dropped.
    """
    settings, console = Settings.from_environment(), Console(stderr=True, markup=False)
    with open_database(settings.database_url) as db:
        if _was_uninstalled(settings, db, repo):
            click.echo(f"{repo} was deleted, or the App uninstalled there, so its data is dropped.")
            return
        client, repo = open_repository(settings, repo)
        if not client.token():
            console.print(
                "Without GITHUB_TOKEN, GitHub allows 60 requests an hour and no duplicate marks."
            )
        installation = with_retries(lambda: Access(settings).installation_of(repo))
        repo = with_retries(lambda: identify_repository(db, client, repo, installation)).name
        if full:
            start_over(db, repo)
        before = revision(db, repo)
        columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
        with Progress(*columns, console=console, transient=True) as progress:
            _sync(db, client, repo, progress)
        stored, changed = count_issues(db, repo), count_issues(db, repo, changed_after=before)
        gone = len(deleted_since(db, repo, before))
    dropped = f", {gone:,} dropped as deleted or transferred" if gone else ""
    click.echo(f"{repo}: {stored:,} issues stored, {changed:,} new or changed{dropped}.")
    if changed:
        click.echo(f"Next: reprobot train {repo}, then reprobot backtest {repo}")


def _was_uninstalled(settings: Settings, db: Database, repo: str) -> bool:
    stored = find_repository(db, repo)
    if not (settings.app and stored and stored.installation_id and stored.github_id):
        return False
    return with_retries(lambda: confirm_installation(db, Access(settings), stored)) is None


def _sync(db: Database, client: Client, repo: str, progress: Progress) -> None:
    bars: dict[str, TaskID] = {}
    noted: set[str] = set()
    pauses = iter(_RETRY_SECONDS)
    while True:
        try:
            for step in sync_steps(db, client, repo):
                if step.stage not in bars:
                    total = count_on_github(client, repo) if step.stage == "issues" else None
                    bars[step.stage] = progress.add_task(step.stage.title(), total=total)
                if step.stage == "issues":
                    progress.update(bars["issues"], completed=count_issues(db, repo))
                else:
                    progress.advance(bars[step.stage], step.count)
                for note in sorted(set(step.notes) - noted):
                    progress.console.print(note)
                noted.update(step.notes)
                pauses = iter(_RETRY_SECONDS) if step.count or step.stage == "deletions" else pauses
            return
        except RateLimitedError as limit:
            resumes = time.strftime("%H:%M:%S", time.localtime(time.time() + limit.seconds))
            progress.console.print(f"Rate limited until {resumes}. Stopping now loses nothing.")
            time.sleep(limit.seconds)
        except UnavailableError as error:
            if (pause := next(pauses, None)) is None:
                raise UnavailableError(f"{error}. Run it again to carry on.") from error
            time.sleep(pause)

"""`reprobot restore`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from bot.errors import ReprobotError
from bot.jobs.requests import sync_job
from bot.settings import CREDENTIALS_FILE, Settings, write_credentials
from bot.store.backup.backups import read_contents, write_backup
from bot.store.backup.restoring import restore_backup, set_aside_damaged
from bot.store.database import open_database, open_unchanged, sqlite_path
from bot.store.tracker.repositories import count_repositories


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace a sound database that holds repositories.")
def command(file: Path, replace: bool) -> None:
    """Put the backup in FILE in place of the database.

    It is safe while serving, and a backup of either kind of database restores into the other. Jobs
    that are pending now are kept. What it replaces is kept too, and it prints where. If it is
    interrupted, the database is as it was or wholly restored, and it can be run again.
    """
    settings, contents = Settings.from_environment(), read_contents(file)
    url, path = settings.database_url, sqlite_path(settings.database_url)
    for folder in (settings.home, *([path.parent] if path else [])):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for damaged in set_aside_damaged(path) if path else ():
        click.echo(f"Set aside: {damaged}")
    if path is None or path.exists():
        _keep_present_state(settings, replace)
    if credentials := contents.files.get(CREDENTIALS_FILE):  # first: no restored store lacks them
        present = settings.home / CREDENTIALS_FILE
        if not present.exists():
            write_credentials(settings.home, credentials)
        elif present.read_text("utf-8") != credentials:
            click.echo(f"{present} differs from the backup's, and was left as it is.")
    stored = restore_backup(file, url, sync_job)
    click.echo(f"Restored the backup of {contents.made_at} (repositories: {len(stored)}).")
    if any(repository.installation_id for repository in stored):
        click.echo("The server syncs each one, and drops what was deleted or uninstalled since.")
    for repository in stored:
        if repository.github_id and not repository.installation_id:
            click.echo(f"To drop what was deleted since: reprobot sync {repository.repo}")


def _keep_present_state(settings: Settings, replace: bool) -> None:
    with open_unchanged(settings.database_url) as db:
        if not count_repositories(db):
            return
        if not replace:
            raise ReprobotError(
                "the database is sound and holds repositories. To lose every decision made since"
                " the backup, add --replace"
            )
        kept = settings.home / f"before-restore-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.backup"
        write_backup(db, kept, {})
    click.echo(f"The present state is kept in {kept}")
    open_database(settings.database_url).close()  # which queues the jobs that its tables hold

"""`reprobot backup`."""

from pathlib import Path

import click

from bot.errors import ReprobotError
from bot.settings import CREDENTIALS_FILE, Settings
from bot.store.backup.backups import read_contents, write_backup
from bot.store.core import StoreError
from bot.store.database import open_unchanged, sqlite_path
from bot.store.tracker.repositories import count_repositories


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Copy the database, the pending jobs and the App's credentials into FILE.

    It is safe while serving, on SQLite and on PostgreSQL, and changes nothing there. FILE holds
    secrets and private issues, so only you can read it. An earlier backup there is replaced once
    the new one is whole.
    """
    settings = Settings.from_environment()
    if not file.parent.is_dir():
        raise ReprobotError(f"there is no folder {file.parent}")
    if (path := sqlite_path(settings.database_url)) and not path.exists():
        raise ReprobotError(f"there is no database at {path}; check REPROBOT_HOME")
    if file.exists() and file.stat().st_size:
        try:
            read_contents(file)
        except StoreError as error:
            raise ReprobotError(f"{file} exists and is no backup; choose another name") from error
    credentials = settings.home / CREDENTIALS_FILE
    files = {CREDENTIALS_FILE: credentials.read_text("utf-8")} if credentials.exists() else {}
    with open_unchanged(settings.database_url) as db:
        contents, repositories = write_backup(db, file, files), count_repositories(db)
    pending = len(contents.jobs) + len(contents.deliveries)
    held = f"repositories: {repositories}, pending jobs: {pending}"
    click.echo(f"Wrote {file} ({held}, credentials: {'yes' if files else 'no'}).")

"""`reprobot export`."""

import gzip
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from bot.errors import ReprobotError
from bot.masking import masked
from bot.settings import Settings
from bot.store.inspection import inspect_database
from bot.store.tracker.issues import iter_threads
from bot.store.tracker.repositories import list_repositories, require_repository
from bot.triage.wording import counted
from classifiers.issue_format import thread_to_json


@click.command("export")
@click.argument("repos", metavar="[OWNER/NAME]...", nargs=-1)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="Write to this file, gzipped if its name ends in .gz. Default: standard output.",
)
def command(repos: tuple[str, ...], output: Path) -> None:
    """Write stored issues as JSON Lines, in the format that import reads.

    With no repository named, all of them are written. Tokens and passwords are masked.
    """
    with inspect_database(Settings.from_environment().database_url) as db:
        chosen = [require_repository(db, name) for name in repos] or list_repositories(db)
        if not chosen:
            raise ReprobotError("no issues are stored; see `reprobot sync` and `reprobot import`")
        count = 0
        with _opened(output) as stream:
            for name in dict.fromkeys(repository.repo for repository in chosen):
                for thread in iter_threads(db, name):
                    stream.write(json.dumps(masked(thread_to_json(thread))).encode() + b"\n")
                    count += 1
    click.echo(f"Exported {counted(count, 'issue')}.", err=True)


@contextmanager
def _opened(output: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """An export that fails leaves an earlier file of the same name as it was."""
    if str(output) == "-":
        yield sys.stdout.buffer
        return
    if not output.parent.is_dir():
        raise ReprobotError(f"cannot write {output}: there is no folder {output.parent}")
    in_place = output.exists() and not output.is_file()  # a pipe or a device
    draft = output if in_place else output.with_name(f".{output.name}.partial")
    try:
        with draft.open("wb") as stream:
            if output.suffix == ".gz":
                with gzip.GzipFile(output.name, "wb", 6, stream) as packed:
                    yield packed
            else:
                yield stream
        if not in_place:
            draft.replace(output)
    finally:
        if not in_place:
            draft.unlink(missing_ok=True)

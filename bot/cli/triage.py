"""`reprobot triage`: the App's pipeline, by hand."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from bot.cli.issue_files import read_threads
from bot.cli.keeping import keep_triage
from bot.cli.options import FOLDER, Overrides, override_options, package_option
from bot.cli.pipeline import Pipeline
from bot.cli.saving import check_folder, save_triage
from bot.cli.terminal import show_triage
from bot.config import Config
from bot.errors import ReprobotError
from bot.settings import Settings
from bot.store.core import Database
from bot.store.database import open_database
from bot.triage.contract import triage_to_json
from bot.triage.records import stored_project
from bot.triage.values import Project, Triage
from classifiers.thread import Thread

_REPO = r"(?P<repo>[\w.-]+/[\w.-]+)"
_ISSUE = re.compile(rf"(?:https?://[^/]+/)?{_REPO}(?:#|/issues/)(?P<number>\d+)/?(?:[?#].*)?")
_DATE = click.DateTime(["%Y-%m-%d"])


@dataclass(frozen=True)
class _Selection:
    label: str | None
    state: str | None
    since: datetime | None
    until: datetime | None

    def __bool__(self) -> bool:
        return any((self.label, self.state, self.since, self.until))


@click.command()
@click.argument("source")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each issue.")
@click.option("--verbose", "-v", is_flag=True, help="Also print each run and the script.")
@click.option("--no-run", is_flag=True, help="Read, label and link only; run no code.")
@click.option("--no-bisect", is_flag=True, help="Do not search the releases in between.")
@click.option("--no-diagnose", is_flag=True, help="Look for no workaround, conditions or suspects.")
@click.option("--as-of", type=_DATE, metavar="DAY", help="See no later release, commit or issue.")
@click.option(
    "--minimise",
    "--minimize",
    is_flag=True,
    help="Also make a minimal example and a regression test.",
)
@click.option(
    "--save",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write one issue's script, test, conditions and suspects there. It implies --minimise.",
)
@package_option
@click.option(
    "--checkout",
    type=FOLDER,
    help="The repository: a clone of the library, or code that uses it.",
)
@click.option("--repo", metavar="OWNER/NAME", help="For issues in files that name no repository.")
@click.option("--apply", is_flag=True, help="Write the labels and the comment to GitHub.")
@click.option("--label", help="With OWNER/NAME: only issues that have this label.")
@click.option("--state", type=click.Choice(["open", "closed", "all"]), help="The default is open.")
@click.option("--since", type=_DATE, help="With OWNER/NAME: only issues opened on or after.")
@click.option("--until", type=_DATE, help="With OWNER/NAME: only issues opened on or before.")
@override_options
def command(
    source: str,
    as_json: bool,
    verbose: bool,
    no_run: bool,
    no_bisect: bool,
    no_diagnose: bool,
    as_of: datetime | None,
    minimise: bool,
    save: Path | None,
    package: str | None,
    checkout: Path | None,
    repo: str | None,
    apply: bool,
    overrides: Overrides,
    **filters: Any,
) -> None:
    """Triage issues and print the result. Nothing is written to GitHub without --apply.

    SOURCE is an issue's URL, OWNER/NAME#N, OWNER/NAME for many issues, a file (.json, .jsonl,
    .jsonl.gz, text or Markdown), a folder of files, or - for standard input.
    """
    if (minimise := minimise or bool(save)) and no_run:
        option = "--save" if save else "--minimise"
        raise click.UsageError(f"{option} runs the code, so it can't go with --no-run")
    if as_of and apply:
        raise click.UsageError("--as-of leaves out what is known today, so it can't be applied")
    settings, selection = Settings.from_environment(), _Selection(**filters)
    out, err = Console(), Console(stderr=True)
    refused: list[str] = []
    with closing(open_database(settings.database_url)) as db:
        pipeline = Pipeline(settings, db, checkout, err, as_of and as_of.date())
        issues = _from_github(settings, source, selection)
        if issues is None and (apply or selection):
            raise ReprobotError("--apply and the filters need an issue or repository on GitHub")
        requested = apply and _ISSUE.fullmatch(source) is not None
        found: Iterable[tuple[Thread, Project]] = issues or _from_files(db, source, repo, refused)
        if save and len(found := list(islice(found, 2))) > 1:
            raise ReprobotError(f"--save takes one issue, and {source} holds more")
        if save:
            check_folder(save)
        for thread, own in found:
            project = overrides.project(own)
            config = settings.cap(
                _overridden(
                    project.config, package, run=no_run, bisect=no_bisect, diagnose=no_diagnose
                )
            )
            project = replace(project, config=config)
            triage = pipeline.triage(thread, project, requested=requested, minimising=minimise)
            if not overrides and not as_of:
                triage = keep_triage(db, thread, triage, live=issues is not None)
            if save:
                save_triage(save, thread, triage)
            if as_json:
                click.echo(json.dumps(triage_to_json(triage)))
            else:
                show_triage(out, triage, verbose)
            if apply:
                _apply(settings, db, triage, err)
    if refused:
        raise ReprobotError(f"{len(refused)} of the inputs could not be read")


def _apply(settings: Settings, db: Database, triage: Triage, console: Console) -> None:
    from bot.jobs.foreground import apply_triage  # slow to import, and needless for a file

    for sentence in apply_triage(settings, db, triage):
        console.print(sentence, markup=False, highlight=False)


def read_issues(
    settings: Settings, db: Database, source: str, repo: str | None, refused: list[str]
) -> Iterator[tuple[Thread, Project]]:
    everything = _Selection(None, None, None, None)
    return _from_github(settings, source, everything) or _from_files(db, source, repo, refused)


def _from_github(
    settings: Settings, source: str, selection: _Selection
) -> Iterator[tuple[Thread, Project]] | None:
    if Path(source).exists():
        return None
    from bot.jobs import foreground  # as above

    if issue := _ISSUE.fullmatch(source):
        return iter([foreground.fetch_issue(settings, issue["repo"], int(issue["number"]))])
    if source.startswith(("http://", "https://")):
        raise ReprobotError(f"{source} is not the address of an issue")
    if re.fullmatch(_REPO, source) and not re.search(r"\.(jsonl?|gz|txt|md)$", source):
        since, until = (day.date() if day else None for day in (selection.since, selection.until))
        state = selection.state or "open"
        return foreground.select_issues(settings, source, selection.label, state, since, until)
    return None


def _from_files(
    db: Database, source: str, repo: str | None, refused: list[str]
) -> Iterator[tuple[Thread, Project]]:
    def refuse(problem: object) -> None:
        refused.append(str(problem))
        click.echo(f"Error: {problem}", err=True)

    projects: dict[str, Project] = {}
    for thread in read_threads(source, repo, refuse):
        if thread.repo not in projects:
            projects[thread.repo] = stored_project(db, thread.repo)
        yield thread, projects[thread.repo]


def _overridden(config: Config, package: str | None, **skipped: bool) -> Config:
    off = {stage: False for stage, is_skipped in skipped.items() if is_skipped}
    stages = config.stages.model_copy(update=off)
    return config.model_copy(update={"stages": stages, "package": package or config.package})

"""`reprobot backtest`."""

import json
from dataclasses import astuple, replace
from pathlib import Path

import click
from rich.console import Console
from rich.panel import Panel
from rich.table import Column, Table

from bot.cli.options import FOLDER, Overrides, override_options
from bot.cli.terminal import plain_text
from bot.config import CONFIG_PATH
from bot.history.backtest import ISSUES, ROUNDS, backtest_to_json, run_backtest
from bot.history.backtest_result import Backtest, DuplicateResult, FirstDays
from bot.history.backtest_runs import PastRuns
from bot.repro.recording import usual_lab
from bot.settings import Settings
from bot.store.database import open_database
from bot.store.inspection import inspect_database
from bot.store.tracker.repositories import require_repository
from bot.triage.records import stored_project
from bot.triage.wording import counted, percent

_LABELS_SHOWN = 25


@click.command("backtest")
@click.argument("repo", metavar="OWNER/NAME")
@click.option(
    "--issues",
    "count",
    default=ISSUES,
    show_default=True,
    type=click.IntRange(1),
    help="Replay this many of the newest issues, and at most half of all.",
)
@click.option(
    "--rounds",
    default=ROUNDS,
    show_default=True,
    type=click.IntRange(1),
    help="Train this many times along the way.",
)
@click.option(
    "--samples", default=5, show_default=True, type=click.IntRange(0), help="Comments to show."
)
@click.option(
    "--run",
    "bugs",
    type=click.IntRange(1),
    metavar="N",
    help="Also run the newest N bugs that have code, each as on its day, and show their comments.",
)
@click.option("--checkout", type=FOLDER, help="With --run: a clone of the library.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@override_options
def command(
    repo: str,
    count: int,
    rounds: int,
    samples: int,
    bugs: int | None,
    checkout: Path | None,
    as_json: bool,
    overrides: Overrides,
) -> None:
    """Show how the bot would have done on past issues.

    Replays stored issues in order, each as it was opened, knowing only what came before it. Runs
    no code without --run, posts nothing and leaves the trained models alone. The dashboard shows
    the result, unless it came of --config or --rules.
    """
    if checkout and not bugs:
        raise click.UsageError("--checkout is of use only with --run")
    settings, runs = Settings.from_environment(), None
    if bugs:
        lab = usual_lab()
        lab.check()
        runs = PastRuns(bugs, lab, checkout)
    opened = inspect_database if overrides else open_database
    with opened(settings.database_url) as db:
        repo = require_repository(db, repo).repo
        project = overrides.project(stored_project(db, repo))
        project = replace(project, config=settings.cap(project.config)) if runs else project
        with Console(stderr=True).status("Reading history") as status:
            result = run_backtest(
                db,
                repo,
                project,
                status.update,
                count=count,
                rounds=rounds,
                samples=samples,
                keep=not overrides,
                runs=runs,
            )
    if as_json:
        click.echo(json.dumps(backtest_to_json(result)))
    else:
        _show(result, Console(markup=False, highlight=False, emoji=False))


def _show(result: Backtest, console: Console) -> None:
    console.print(
        f"{result.repo}: replayed {result.issues:,} issues, "
        f"#{result.first_number} to #{result.last_number}.\n"
    )
    if result.precision is None:
        console.print("Labels: none would have been applied that people's labels can judge.")
    else:
        console.print(
            f"Labels: {result.precision:.0%} of those applied were right (the aim is "
            f"{result.wanted_precision:.0%}), on {percent(result.coverage)} of labelled issues."
        )
    if result.labels:
        figures = ("People", "Bot", "Both", "Precision", "Coverage")
        table = Table("Label", *(Column(name, justify="right") for name in figures), box=None)
        for label in result.labels[:_LABELS_SHOWN]:
            counts = map(str, (label.given, label.applied, label.right))
            table.add_row(
                plain_text(label.name), *counts, *map(percent, (label.precision, label.coverage))
            )
        console.print(table)
    if (more := len(result.labels) - _LABELS_SHOWN) > 0:
        console.print(f" and {more} more, in --json")
    console.print(f"\nDuplicates: {_about_duplicates(result.duplicates, result.issues)}")
    console.print("\nPer 100 issues, before running any code:")
    console.print(_activity(result))
    if result.by_people.comments is None:
        console.print("No comments are stored, so people's can't be counted.")
    console.print(
        f"People asked on {result.asked_by_both:,} of the {result.by_bot.questions:,} issues "
        "on which the bot would have.\n"
    )
    if result.first_days:
        console.print(f"{_about_first_days(result.first_days)}\n")
    for sample in result.samples:
        title = plain_text(f"#{sample.number} {sample.title}")
        console.print(Panel(plain_text(sample.comment), title=title, title_align="left"))
    console.print(f"\nA starting {CONFIG_PATH}:\n")
    console.print(plain_text(result.proposed_config), soft_wrap=True)


def _activity(result: Backtest) -> Table:
    table = Table("", Column("Bot", justify="right"), Column("People", justify="right"), box=None)
    rows = zip(astuple(result.by_bot), astuple(result.by_people), strict=True)
    for name, counts in zip(("Comments", "Questions", "Waiting labels"), rows, strict=True):
        table.add_row(
            name, *("-" if n is None else f"{100 * n / result.issues:.1f}" for n in counts)
        )
    return table


def _about_first_days(found: FirstDays) -> str:
    if not found.run:
        return "No replayed bug has both code and a date, so none was run."
    return (
        f"Run as on their day: {found.reproduced} of {counted(found.run, 'bug')} reproduced. Of "
        f"those, {found.with_fix} got a verified fix other than an upgrade, "
        f"{found.with_condition} a condition and {found.with_suspects} a guess at the place."
    )


def _about_duplicates(found: DuplicateResult, issues: int) -> str:
    links = f"{found.linked / issues:.0%} of issues would have had a link."
    if not found.marked:
        return f"people marked none. {links}"
    return (
        f"of {found.marked} that people marked, the original came first for "
        f"{percent(found.recall_at_1)}, in the best three for {percent(found.recall_at_3)} and "
        f"in the best ten for {percent(found.recall_at_10)}; {found.caught} would have been "
        f"linked to it. {links} People marked {found.called_right} of the {found.called} that the "
        "bot called duplicates."
    )

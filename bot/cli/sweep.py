"""`reprobot sweep`."""

import json
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bot.cli.options import FOLDER, Overrides, override_options, package_option
from bot.errors import ReprobotError
from bot.history.sweep import RunsOffError, Sweeper, start_sweep
from bot.history.sweep_outcome import CAUSES
from bot.jobs.deciding.drafts import load_draft
from bot.jobs.deciding.reasons import REASONS
from bot.jobs.foreground import COMMAND_LINE, post_swept
from bot.masking import masked
from bot.repro.lab import Lab
from bot.settings import Settings
from bot.store.core import Database
from bot.store.database import open_database
from bot.store.results import sweeps
from bot.store.results.sweeps import Listed
from bot.store.tracker import issues
from bot.store.tracker.repositories import require_repository
from bot.triage.knowledge import Knowledge
from bot.triage.records import stored_project
from bot.triage.wording import SWEEP_OUTCOMES


@click.command("sweep")
@click.argument("name", metavar="OWNER/NAME")
@package_option
@click.option(
    "--minutes",
    type=click.FloatRange(min=0, max=1e6),
    metavar="N",
    help="The time budget; 0 only lists earlier results. Default: sweep.minutes, else 60.",
)
@click.option("--bisect", is_flag=True, help="Also find the release that fixed each issue.")
@click.option(
    "--checkout",
    type=FOLDER,
    metavar="DIR",
    help="The repository's own code, for scripts that import it.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each issue.")
@click.option(
    "--approve",
    "approved",
    type=click.IntRange(0, 2**31),
    metavar="NUMBER",
    multiple=True,
    help="Run nothing, and post the result for this fixed issue. May be repeated.",
)
@override_options
def command(
    name: str,
    package: str | None,
    minutes: float | None,
    bisect: bool,
    checkout: Path | None,
    as_json: bool,
    approved: tuple[int, ...],
    overrides: Overrides,
) -> None:
    """Run the stored open issues against the newest release.

    Lists what is fixed (it fails on the reported version and passes now), what still fails and
    what can't be told. Results are kept, so running it again resumes. Nothing is posted until you
    approve it, here or in the dashboard.
    """
    settings = Settings.from_environment()
    with open_database(settings.database_url) as db:
        repo = require_repository(db, name).repo
        if approved:
            _post(settings, db, repo, approved)
            return
        total = issues.count_open(db, repo)
        if not total:
            raise ReprobotError(f"{repo} has no open issues with numbers to sweep")
        if minutes != 0:
            _sweep(settings, db, repo, minutes, package, bisect, checkout, overrides)
        results = sweeps.open_results(db, repo)
        sweep = sweeps.get_sweep(db, repo)
    if as_json:
        for listed in results:
            click.echo(json.dumps(_as_json(repo, listed)))
    else:
        _print(results)
    counts = Counter(listed.result.outcome for listed in results)
    click.echo(
        f"{len(results):,} of {total:,} open issues: {counts['fixed']:,} fixed, "
        f"{counts['still_fails']:,} still failing, {counts['unknown']:,} can't be told.",
        err=as_json,
    )
    if not sweep or sweep.state != "finished":
        click.echo("The sweep is not finished; run it again to go on.", err=as_json)


def _sweep(
    settings: Settings,
    db: Database,
    repo: str,
    minutes: float | None,
    package: str | None,
    bisect: bool,
    checkout: Path | None,
    overrides: Overrides,
) -> None:
    project, lab, console = overrides.project(stored_project(db, repo)), Lab(), Console(stderr=True)
    project = replace(project, config=settings.cap(project.config))
    if not project.config.stages.run:
        raise RunsOffError(repo)
    if package and not lab.releases(package):
        raise ReprobotError(f"{package} has no release that can be installed here")
    start_sweep(db, repo, minutes or project.config.sweep.minutes, COMMAND_LINE, package, bisect)
    with console.status("Checking the sandbox") as status:

        def show(progress: str) -> None:
            if console.is_terminal:
                status.update(Text(progress))
            else:
                click.echo(progress, err=True)

        try:
            Sweeper(db, project, Knowledge(db), lab, show, lambda _: nullcontext(checkout)).advance(
                repo
            )
        except BaseException:
            sweeps.update_sweep(db, repo, state="paused")
            raise


def _post(settings: Settings, db: Database, repo: str, numbers: tuple[int, ...]) -> None:
    drafts = {number: load_draft(db, repo, number, from_sweep=True) for number in numbers}
    for number, draft in drafts.items():
        if why := draft.obstacle if draft else "not_fixed":
            said = "has changed since it was run; sweep again" if why == "changed" else None
            raise ReprobotError(f"#{number} " + (said or f"can't be approved: {REASONS[why]}"))
    failed = 0
    for number, draft in drafts.items():
        assert draft is not None
        try:
            click.echo(f"{repo}#{number}: {'; '.join(post_swept(settings, db, draft))}")
        except ReprobotError as error:
            click.echo(f"Error: {repo}#{number}: {error}", err=True)
            failed += 1
    if failed:
        raise ReprobotError(f"{failed} of {len(drafts)} could not be posted")


def _as_json(repo: str, listed: Listed) -> dict[str, object]:
    result = listed.result
    return {
        "repo": repo,
        "number": result.number,
        "title": masked(listed.title),
        "outcome": result.outcome,
        "cause": result.cause,
        "reason": result.reason,
        "package": result.package,
        "version": result.version,
        "latest_version": result.release,
        "fixed_in": result.fixed_in,
        "held": listed.held,
        "approved_by": result.approved_by,
    }


def _print(results: list[Listed]) -> None:
    console = Console(highlight=False)
    for outcome in ("fixed", "still_fails"):
        table = Table.grid(padding=(0, 2))
        for listed in results:
            if (result := listed.result).outcome == outcome:
                printable = "".join(
                    c if c.isprintable() else " " for c in masked(listed.title)[:80]
                )
                table.add_row(f"  #{result.number}", Text(printable), Text(result.reason, "dim"))
        if table.row_count:
            console.print(
                Text(f"{SWEEP_OUTCOMES[outcome]} ({table.row_count:,})", "bold"), table, ""
            )
    causes = Counter(r.result.cause for r in results if r.result.outcome == "unknown")
    if causes:
        console.print(Text(f"{SWEEP_OUTCOMES['unknown']} ({causes.total():,})", "bold"))
        for cause, count in causes.most_common():
            console.print(f"  {count:>6,}  {CAUSES.get(cause, cause)}")
        console.print()

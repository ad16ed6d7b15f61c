"""`reprobot rules suggest`."""

from pathlib import Path

import click


@click.command("suggest")
@click.argument("repo", metavar="OWNER/NAME")
@click.option("--count", default=10, show_default=True, type=click.IntRange(1), help="Most drafts.")
@click.option(
    "--min-reports",
    default=3,
    show_default=True,
    type=click.IntRange(2),
    help="Leave out errors reported fewer times.",
)
@click.option(
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write a file for each draft here, in place of printing. No file is overwritten.",
)
def command(repo: str, count: int, min_reports: int, output: Path | None) -> None:
    """Draft rules for the commonest errors that no rule covers.

    Each draft matches its error, and lists the reports' versions and confirmed fixes. Finish it,
    and commit it under .github/reprobot/rules.
    """
    # The other `rules` commands need neither the store nor the models.
    from rich.console import Console

    from bot.history.rule_drafts import draft_rules
    from bot.settings import Settings
    from bot.store.inspection import inspect_database
    from bot.store.tracker.repositories import require_repository

    with inspect_database(Settings.from_environment().database_url) as db:
        repo = require_repository(db, repo).repo
        with Console(stderr=True).status("Grouping errors"):
            drafts = draft_rules(db, repo, count, min_reports)
    if not drafts:
        click.echo(f"No error without a rule was reported {min_reports} times in {repo}.", err=True)
    for draft in drafts:
        if output is None:
            click.echo(f"--- # {draft.file_name}\n{draft.text}")
        elif (path := output / draft.file_name).exists():
            click.echo(f"{path}: already there, and left as it is")
        else:
            output.mkdir(parents=True, exist_ok=True)
            path.write_text(draft.text, encoding="utf-8")
            click.echo(f"{path}: {draft.error.count} reports")

"""`reprobot doctor`."""

from collections.abc import Callable, Iterator
from pathlib import Path

import click

from bot.cli.doctor import app_checks, machine_checks, repository_checks
from bot.cli.doctor.finding import Finding
from bot.cli.sync import repository_name
from bot.errors import ReprobotError
from bot.github.access import Access
from bot.settings import Settings

_COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}

Check = tuple[str, Callable[[], Iterator[Finding]], str]  # subject, check, remedy if it raises


@click.command("doctor")
@click.argument("repo", metavar="[OWNER/NAME]", required=False, callback=repository_name)
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Check only this configuration file, and print the settings that it changes.",
)
def command(repo: str | None, config: Path | None) -> None:
    """Check the credentials, permissions, database, sandbox and disk, and say how to mend each.

    With OWNER/NAME, also that repository's configuration, labels and rules. The exit status is 1
    if anything failed.
    """
    if config:
        checks: list[Check] = [("configuration", lambda: repository_checks.file(config), "")]
    else:
        checks = _all_checks(Settings.from_environment(), repo)
    levels = [
        _show(subject, found) for subject, check, cure in checks for found in _run(check, cure)
    ]
    if "FAIL" in levels:
        raise click.exceptions.Exit(1)


def _all_checks(settings: Settings, repo: str | None) -> list[Check]:
    access = Access(settings)
    credentials = "Check the App's id and key, REPROBOT_GITHUB_API_URL, and this machine's clock."
    checks: list[Check] = [
        ("credentials", lambda: app_checks.credentials(settings), ""),
        ("GitHub", lambda: app_checks.on_github(settings, access), credentials),
        (
            "database",
            lambda: machine_checks.database(settings),
            "Check REPROBOT_DATABASE_URL, or that REPROBOT_HOME can be written.",
        ),
        ("sandbox", machine_checks.sandbox, "Check that REPROBOT_CACHE can be written."),
        ("disk", lambda: machine_checks.disk(settings), ""),
    ]
    if repo:
        remedy = "Check its name, and that the App or token can read it."
        checks.append((repo, lambda: repository_checks.remote(settings, access, repo), remedy))
    return checks


def _run(check: Callable[[], Iterator[Finding]], remedy: str) -> Iterator[Finding]:
    try:
        yield from check()
    except (ReprobotError, OSError) as error:
        yield Finding("FAIL", str(error), remedy)


def _show(subject: str, finding: Finding) -> str:
    level = click.style(f"{finding.level:<4}", fg=_COLOURS[finding.level])
    click.echo(f"{level}  {subject}: {finding.text}")
    if finding.remedy:
        click.echo(f"      {finding.remedy}")
    return finding.level

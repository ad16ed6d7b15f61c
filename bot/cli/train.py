"""`reprobot train`."""

from collections.abc import Iterator

import click
from rich.console import Console

from bot.history.train import Training, train_repository
from bot.settings import Settings
from bot.store.database import open_database
from bot.store.tracker.repositories import require_repository
from bot.triage.records import stored_project
from classifiers.habits import Habits
from classifiers.labels.calibration import NEVER, falls_short
from classifiers.labels.training import LEAST_EXAMPLES


@click.command("train")
@click.argument("repo", metavar="OWNER/NAME")
@click.option("--force", is_flag=True, help="Take the new label model even if it is worse.")
def command(repo: str, force: bool) -> None:
    """Learn labels and duplicates from stored issues.

    Run `sync` or `import` first. Labels are learned from what people gave or accepted, never from
    the bot's own. New issues are searchable without training again.
    """
    with open_database(Settings.from_environment().database_url) as db:
        repo = require_repository(db, repo).repo
        config = stored_project(db, repo).config
        with Console(stderr=True).status("Training") as status:
            training = train_repository(db, repo, config, status.update, force=force)
    click.echo(
        f"{repo}: indexed {training.indexed:,} of {training.issues:,} issues, with "
        f"{training.marked_duplicates:,} marked duplicates."
    )
    for line in _about_labels(training, config.labels.precision):
        click.echo(line)
    if record := training.habits.label_reported_version:
        only = falls_short(record, config.labels.precision)
        click.echo(
            f"Versions: people labelled the reported one on {sum(record)} of {len(record)} issues"
            + (", too few to be sure of, so it is only suggested." if only else ".")
        )
    click.echo(_about_habits(training.habits))


def _about_habits(habits: Habits) -> str:
    asked = f"Questions: people asked for details on {habits.overall.asked:,} issues."
    quiet = habits.quiet_labels()
    return f"{asked} Nothing will be asked on: {', '.join(quiet)}." if quiet else asked


def _about_labels(training: Training, precision: float) -> Iterator[str]:
    model, compared = training.model, training.comparison
    if model is None:
        yield (
            f"Labels: {training.labelled:,} labelled issues are too few to learn from "
            f"({LEAST_EXAMPLES} are needed), so the starter model serves."
        )
        return
    if training.outcome == "trained":
        yield f"Labels: learned from {len(model.truth):,} issues."
    else:
        why = "too few labelled issues are left"
        if compared:
            why = (
                f"the new one was right {compared.new:.0%} of the time, against {compared.old:.0%}"
            )
        yield f"Labels: kept the old model, as {why}. --force replaces it."
    thresholds = dict(zip(model.labels, model.thresholds(precision), strict=True))
    for family in model.families:
        sure = sum(thresholds[label] < NEVER for label in family.labels)
        right = "not measured" if family.accuracy is None else f"{family.accuracy:.0%} right"
        yield (
            f"  {family.name}: {len(family.labels)} labels, "
            f"{'one' if family.exclusive else 'several'} an issue; best guess {right}; "
            f"{sure} can be applied at {precision:.0%} precision"
        )

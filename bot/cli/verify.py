"""`reprobot verify`: one issue against a working tree, with an exit status for scripts."""

import json
import sys
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import click

from bot.cli.options import FOLDER, Overrides, override_options, package_option
from bot.cli.triage import read_issues
from bot.errors import ReprobotError
from bot.github.linked_code import fetch_linked_code
from bot.masking import masked
from bot.repro.evidence import Evidence, Review
from bot.repro.lab import Lab
from bot.review.applying import MAX_PATCH_BYTES
from bot.review.verify import Proposal, verify
from bot.settings import Settings
from bot.store.core import Database
from bot.store.inspection import inspect_database
from bot.text_encoding import decode
from bot.triage.assess import assess
from bot.triage.comment.verification import findings
from bot.triage.contract import review_to_json
from bot.triage.knowledge import Knowledge
from bot.triage.records import load_triage
from classifiers.thread import Thread

# 125 is what `git bisect run` takes for "skip this commit".
_ENDINGS = {"passes": (0, "Passes"), "fails": (1, "Still fails"), "unknown": (125, "Can't tell")}


class _Command(click.Command):
    def invoke(self, ctx: click.Context) -> None:
        """Status 1 means that the report still fails, so no trouble of ours may end with it."""
        try:
            super().invoke(ctx)
        except click.exceptions.Exit:
            raise
        except Exception as error:
            known = isinstance(error, ReprobotError | OSError)
            why = str(error) if known else f"unexpected {type(error).__name__}: {error}"
            _finish(Review("unknown", why.rstrip(".")), ctx.params["as_json"])
        except KeyboardInterrupt:
            ctx.exit(130)


@click.command(cls=_Command)
@click.argument("source")
@click.option(
    "--checkout",
    type=FOLDER,
    default=".",
    metavar="DIR",
    help="The working tree, with its uncommitted changes. Default: the current folder.",
)
@click.option("--base", metavar="REV", help="Judge all that has changed since this revision.")
@click.option(
    "--patch",
    type=click.File("rb", lazy=True),
    metavar="FILE",
    help="Judge this diff, applied to --base or HEAD, in place of the working tree.",
)
@package_option
@click.option("--repo", metavar="OWNER/NAME", help="For an issue in a file that names none.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@override_options
def command(
    source: str,
    checkout: Path,
    base: str | None,
    patch: BinaryIO | None,
    package: str | None,
    repo: str | None,
    as_json: bool,
    overrides: Overrides,
) -> None:
    """Judge whether a patch fixes one issue: by default, the uncommitted changes.

    SOURCE is an issue's URL, OWNER/NAME#N or a file. The exit status is 0 if it passes, 1 if it
    fails and 125 if that can't be told, as `git bisect run` expects.
    """
    settings, lab = Settings.from_environment(), Lab()
    diff = _read_patch(patch) if patch else None
    with inspect_database(settings.database_url) as db:
        refused: list[str] = []
        found = list(islice(read_issues(settings, db, source, repo, refused), 2))
        if len(found) != 1:
            raise ReprobotError(refused[0] if refused else f"{source} must hold exactly one issue")
        thread, own = found[0]
        project = overrides.project(own)
        off = dict.fromkeys(("labels", "related", "fixes"), False)
        stages = project.config.stages.model_copy(update={**off, "run": True})
        changes = {"stages": stages, "package": package or project.config.package}
        config = settings.cap(project.config.model_copy(update=changes))
        assessment = assess(
            thread,
            replace(project, config=config),
            Knowledge(db),
            fetch_code=partial(fetch_linked_code, settings),
            published=lab.published,
        )
        known = _stored_evidence(db, thread, config.package)
    if not config.stages.run:
        raise ReprobotError(f"REPROBOT_ALLOWED_PACKAGES leaves out {config.package}")
    if assessment.request is None:
        is_bug = assessment.kind == "bug"
        raise ReprobotError("it holds no code" if is_bug else "it does not read as a bug report")
    request = replace(assessment.request, report=assessment.report)
    progress = partial(click.echo, err=True) if sys.stderr.isatty() else None
    proposal = Proposal(base=base, diff=diff, test_seconds=config.verify.test_seconds)
    _finish(verify(request, lab, checkout, proposal, known, progress), as_json)


def _read_patch(file: BinaryIO) -> str:
    content = file.read(MAX_PATCH_BYTES + 1)
    if len(content) > MAX_PATCH_BYTES:
        raise ReprobotError(f"the patch is larger than the limit of {MAX_PATCH_BYTES >> 20} MB")
    return decode(content)


def _stored_evidence(db: Database, thread: Thread, package: str | None) -> Evidence | None:
    """From an earlier triage of the same text."""
    stored = load_triage(db, thread.repo, thread.number) if thread.number is not None else None
    if stored is None or stored.assessment.thread_digest != thread.digest:
        return None
    evidence = stored.evidence
    is_of_use = evidence and evidence.symptom and package in (None, evidence.package)
    return evidence if is_of_use else None


def _finish(review: Review, as_json: bool) -> None:
    review = masked(review)
    status, heading = _ENDINGS[review.state]
    if as_json:
        click.echo(json.dumps(review_to_json(review)))
        raise click.exceptions.Exit(status)
    lines = [f"{'Fails' if review.code in ('partial', 'breaks') else heading}: {review.reason}."]
    if review.state == "passes":
        seen = review.reproduced_on
        lines.append(f"It fails on {seen}." if seen else "I have not seen it fail elsewhere.")
    if review.after and review.after != review.before:
        lines += [f"Before: {review.before or 'nothing'}", f"After: {review.after}"]
    for line in "\n".join([*lines, *findings(review, str)]).split("\n"):
        click.echo("".join(c if c.isprintable() else " " for c in line))
    raise click.exceptions.Exit(status)

"""`reprobot verify`: one issue against a working tree, with an exit status for scripts."""

import json
import sys
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from pathlib import Path

import click

from bot.cli.options import FOLDER, Overrides, override_options, package_option
from bot.cli.triage import read_issues
from bot.errors import ReprobotError
from bot.github.linked_code import fetch_linked_code
from bot.masking import masked
from bot.repro.evidence import Evidence
from bot.repro.lab import Lab
from bot.repro.verify import Verification, verify_working_tree
from bot.settings import Settings
from bot.store.database import Database
from bot.store.inspection import inspect_database
from bot.triage.assess import assess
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
            _finish(Verification("unknown", why.rstrip(".")), ctx.params["as_json"])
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
@package_option
@click.option("--repo", metavar="OWNER/NAME", help="For an issue in a file that names none.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@override_options
def command(
    source: str,
    checkout: Path,
    package: str | None,
    repo: str | None,
    as_json: bool,
    overrides: Overrides,
) -> None:
    """Run one issue against a working tree.

    SOURCE is an issue's URL, OWNER/NAME#N or a file. The exit status is 0 if it passes, 1 if it
    still fails and 125 if that can't be told, as `git bisect run` expects.
    """
    settings, lab = Settings.from_environment(), Lab()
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
    _finish(verify_working_tree(request, lab, checkout, progress, known), as_json)


def _stored_evidence(db: Database, thread: Thread, package: str | None) -> Evidence | None:
    """From an earlier triage of the same text."""
    stored = load_triage(db, thread.repo, thread.number) if thread.number is not None else None
    if stored is None or stored.assessment.thread_digest != thread.digest:
        return None
    evidence = stored.evidence
    return evidence if evidence and package in (None, evidence.package) else None


def _finish(result: Verification, as_json: bool) -> None:
    result = masked(result)
    status, heading = _ENDINGS[result.state]
    if as_json:
        fields = asdict(result)
        click.echo(json.dumps({key: fields[key] for key in ("state", "reason", "reproduced_on")}))
    else:
        reason = "".join(c if c.isprintable() else " " for c in result.reason)
        click.echo(f"{heading}: {reason}.")
        if result.state == "passes":
            seen = result.reproduced_on
            click.echo(f"It fails on {seen}." if seen else "I have not seen it fail elsewhere.")
    raise click.exceptions.Exit(status)

"""`reprobot action`, the entry point of `action.yml`."""

import logging
import os
import time
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from bot.errors import ReprobotError
from bot.github.events import MAX_PAYLOAD_BYTES, Event, PayloadError, read_event, read_payload
from bot.github.issues import IssueGoneError, read_comments
from bot.history.sync import sync_steps
from bot.history.train import needs_training, train_repository
from bot.jobs.context import Context
from bot.jobs.delivery import as_delivery
from bot.jobs.foreground import with_retries
from bot.jobs.queue.execution import run_due_jobs
from bot.jobs.reading.earlier_texts import note_comments
from bot.jobs.reading.recall import recall, watched_since
from bot.jobs.running.pull_summary import pull_checks
from bot.jobs.upkeep.learning import seconds_until_spare_quota
from bot.jobs.writing import scrubbing
from bot.logs import start_logging
from bot.repro.environments.spec import EnvironmentSpec
from bot.settings import Settings
from bot.store.database import open_database
from bot.store.queue import jobs
from bot.store.results.models import freshness
from bot.store.tracker.issues import get_thread
from bot.triage.records import load_triage, stored_project
from bot.triage.values import Triage
from classifiers.issue_format import thread_from_json
from classifiers.thread import Comment

log = logging.getLogger(__name__)

_WAIT_SECONDS = 90


@click.command("action")
@click.option(
    "--sync-minutes",
    type=click.FloatRange(min=0),
    default=2,
    show_default=True,
    help="Time for fetching history first. A long history arrives over several runs.",
)
def command(sync_minutes: float) -> None:
    """Triage the issue of a GitHub Actions event, as the App would.

    It reads GITHUB_EVENT_NAME, GITHUB_EVENT_PATH, GITHUB_REPOSITORY, GITHUB_API_URL and
    GITHUB_TOKEN. A pull request is judged, in the job's summary. For any other event without an
    issue, such as a schedule, it only fills the cache.
    """
    api = {"REPROBOT_GITHUB_API_URL": os.environ.get("GITHUB_API_URL", "")}
    settings = replace(Settings.from_environment(api | dict(os.environ)), app=None)
    os.environ.pop("GITHUB_TOKEN", None)  # no child process needs it, the installer included
    event, body, deleted = _event()
    repo = (event and event.repo) or _required("GITHUB_REPOSITORY")
    if not settings.token:
        raise ReprobotError("GITHUB_TOKEN is not set; pass it `${{ github.token }}`")
    start_logging(settings)
    guid = uuid.uuid4().hex
    with open_database(settings.database_url) as db:
        context = Context(settings, db)
        if event and event.name == "pull_request":
            with_retries(lambda: _check_pull(context, event))
            return
        if sync_minutes:
            _learn(context, repo, sync_minutes, kept=not (event and event.number))
        if event and event.number and (deleted or event.action not in ("deleted", "transferred")):
            _recall(context, event, body, deleted)
            if deleted and (thread := get_thread(db, repo, event.number)):
                note_comments(db, thread, deleted)
        if event:
            jobs.add_deliveries(db, [as_delivery(guid, event)])
        else:
            scrubbing.schedule(context)
        click.echo(f"::stop-commands::{guid}")  # issue text in a log line is no workflow command
        run_due_jobs(context, _WAIT_SECONDS)
        click.echo(f"::{guid}::")
        triage = load_triage(db, repo, event.number) if event and event.number else None
        if triage:
            _summarise(triage)
        jobs.forget_done_jobs(db, time.time())
        undone = [job for job in jobs.open_jobs(db) if job.delivery == guid]
    if triage and any("403 to POST" in problem.reason for problem in triage.assessment.problems):
        raise ReprobotError(
            "GitHub refused a write; give the workflow `permissions: issues: write`"
        )
    if undone:
        job = undone[0]
        then = "" if job.state == "parked" else " (re-run the job to try again)"
        raise ReprobotError(f"not finished: {job.error or job.progress}{then}")


def _required(name: str) -> str:
    if not os.environ.get(name):
        raise ReprobotError(f"{name} is not set; this command runs in a GitHub Actions workflow")
    return os.environ[name]


def _event() -> tuple[Event | None, str | None, tuple[Comment, ...]]:
    """The event; the issue's text as a new comment's writer saw it; and a deleted comment."""
    name, path = _required("GITHUB_EVENT_NAME"), Path(_required("GITHUB_EVENT_PATH"))
    try:
        with path.open("rb") as file:
            payload = read_payload(file.read(MAX_PAYLOAD_BYTES + 1))
        event = read_event(name, payload)
    except PayloadError as error:
        raise ReprobotError(f"{path}: {error}") from error
    if event is None and name in ("issues", "issue_comment", "pull_request"):
        click.echo("Nothing to do for this event.")
        raise click.exceptions.Exit(0)
    if event is None:
        return None, None, ()
    commented = (name, event.action) == ("issue_comment", "created")
    body = thread_from_json(payload).body if commented else None
    deleted = [payload["comment"]] if (name, event.action) == ("issue_comment", "deleted") else []
    return replace(event, installation=None), body, read_comments(deleted)


def _check_pull(context: Context, event: Event) -> None:
    """The result is a finding for reviewers, so it never fails the job."""
    assert event.repo and event.number
    with context.scope(event.repo, None, event.repo_id) as scope:
        checks = list(pull_checks(context, scope, event.number))
    titles = [check.title for check in checks]
    click.echo("; ".join(titles) or "It names no issue that can be checked.")
    _add_to_summary("".join(f"## {check.title}\n\n{check.summary}\n\n" for check in checks))


def _recall(context: Context, event: Event, body: str | None, deleted: tuple[Comment, ...]) -> None:
    """Without it, old commands would be obeyed anew, so nothing is done if it fails."""

    def work() -> None:
        assert event.repo
        with suppress(IssueGoneError), context.scope(event.repo, None, event.repo_id) as scope:
            recall(context, scope, event, body, deleted)

    with_retries(work)


def _learn(context: Context, repo: str, minutes: float, *, kept: bool) -> None:
    """History only improves the answer, so failing to get it does not stop the triage.

    Only a run without an issue can save the cache, so only its work is `kept`.
    """
    db, deadline = context.db, time.monotonic() + minutes * 60
    try:
        with context.scope(repo, None, None) as scope:
            watched_since(scope)
            for _ in sync_steps(db, scope.client, scope.repo):
                if time.monotonic() > deadline or seconds_until_spare_quota(scope.client):
                    break
        config = stored_project(db, scope.repo).config
        if (kept or not freshness(db, scope.repo).stamps) and needs_training(db, scope.repo):
            train_repository(db, scope.repo, config)
        if kept and config.package and config.stages.run:
            for newest in context.lab.releases(config.package)[-1:]:  # every run needs this one
                context.lab.environment(EnvironmentSpec(config.package, newest))
    except ReprobotError as error:
        log.warning("the cache is not up to date: %s", error)


def _summarise(triage: Triage) -> None:
    """The run's summary page is all that shows of shadow mode, and of a stage that failed."""
    number = triage.assessment.number
    shadow = " (shadow mode: nothing was posted)" if triage.assessment.config.shadow else ""
    facts = [f"labels: {', '.join(label.name for label in triage.labels if label.apply)}"]
    facts += [f"{problem.stage}: {problem.reason}" for problem in triage.assessment.problems]
    if triage.evidence and triage.evidence.obstacle in ("sandbox", "environment"):
        facts.append(f"run: {triage.evidence.reason}")
    indented = "\n".join(f"    {' '.join(fact.split())}" for fact in facts)
    _add_to_summary(f"## Issue {number}{shadow}\n\n{indented}\n\n{triage.comment or ''}\n")


def _add_to_summary(text: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("a", encoding="utf-8", errors="replace") as summary:
            summary.write(text)

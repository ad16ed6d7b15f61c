"""Acts on a webhook delivery."""

import logging

from bot.github.events import Event
from bot.history.erasure import forget_issues, forget_repository
from bot.history.sync_repository import refresh_project
from bot.jobs.context import Context, Postponed, RepoScope
from bot.jobs.deciding.label_decisions import note_label_change
from bot.jobs.reading.hold_causes import note_delivered
from bot.jobs.reading.issue_copy import read_issue, rename_label, request_scrub
from bot.jobs.requests import request_training
from bot.jobs.running.verification import issue_closed, run_again
from bot.jobs.triage import triage_issue
from bot.jobs.upkeep.installations import installation_changed
from bot.store.queue.budgets import Budget, spend
from bot.store.queue.jobs import Delivery, Job, add_job
from bot.store.sessions import end_sessions_of
from bot.store.tracker.repositories import get_repository, repository_with_id

log = logging.getLogger(__name__)

_CALLS_FOR_TRIAGE = ("opened", "reopened", "edited", "unlocked")


def as_delivery(guid: str, event: Event) -> Delivery:
    return Delivery(guid, event.repo, event.number, dict(vars(event)))


def run(context: Context, job: Job) -> None:
    event = Event(**job.arguments)
    if not job.attempt:
        log.info("received %s.%s", event.name, event.action)
    if event.name == "github_app_authorization":
        end_sessions_of(context.db, event.sender)
    elif event.name.startswith("installation"):
        installation_changed(context, event)
    elif event.name in ("repository", "issues") and event.action in ("deleted", "transferred"):
        _gone(context, job, event)
    else:
        _changed(context, job, event)


def _gone(context: Context, job: Job, event: Event) -> None:
    """These can't be undone, so there is no need to ask GitHub whether they still hold."""
    if event.repo_id:
        stored = repository_with_id(context.db, event.repo_id)
    else:
        stored = get_repository(context.db, event.repo or "")
    if event.name == "repository" and event.action == "transferred":
        _changed(context, job, event)
    elif stored and event.number:
        forget_issues(context.db, stored.repo, [event.number])
    elif stored:
        forget_repository(context.db, stored.repo)


def _changed(context: Context, job: Job, event: Event) -> None:
    assert event.repo is not None
    if not context.settings.allows(event.account):
        log.warning("ignored: %s is not in REPROBOT_ALLOWED_ACCOUNTS", event.account)
        return
    if event.name == "pull_request":
        _pay(context, job, event)
        add_job(context.db, "pull", "fast", event.repo, event.number, delivery=job.delivery)
        return
    if event.commit:
        _pay(context, job, event)
        run_again(context.db, job, event.repo, event.commit, event.check)
        return
    triaging = event.name == "issue_comment" or (event.number and event.action in _CALLS_FOR_TRIAGE)
    if triaging:
        _pay(context, job, event)
    elif event.installation and event.sender == context.access.identity(event.installation).login:
        return  # the echo of our own write
    with context.scope(event.repo, event.installation, event.repo_id) as scope:
        if event.name == "label":
            _label_changed(scope, event)
        if event.number is None:
            return
        issue = read_issue(scope, event.number)
        note_delivered(scope, event)
        if triaging:
            new = event.name == "issues" and event.action in ("opened", "reopened")
            triage_issue(context, job, scope, issue, new=new, comment_id=event.comment_id)
        elif event.action == "closed" and issue.thread.state_reason in ("completed", None):
            issue_closed(context, job, scope, event.number)
        elif event.label and not event.by_bot:
            added = event.action == "labeled"
            note_label_change(scope, issue, event.label, event.sender, added, job.created_at)


def _pay(context: Context, job: Job, event: Event) -> None:
    limits = context.settings.limits
    budgets = [
        Budget(f"triages:{event.repo}", limits.repository_triages_per_hour),
        Budget(f"triages:{event.repo}:{event.sender}", limits.author_triages_per_hour),
    ]
    if wait := spend(context.db, budgets, str(job.id)):
        if event.name != "pull_request" and event.action in ("edited", "deleted"):
            assert event.repo and event.number
            request_scrub(context.db, event.repo, event.number)  # what was taken out can't wait
        raise Postponed(wait, "over the hourly budget of triages")


def _label_changed(scope: RepoScope, event: Event) -> None:
    project, _ = refresh_project(scope.db, scope.client, scope.repo)
    old = event.label if event.action == "deleted" else event.old_name
    if old and old not in (project.labels or ()):  # else it has been made anew since
        rename_label(scope.db, scope.repo, old, None if event.action == "deleted" else event.label)
        request_training(scope.db, scope.repo)

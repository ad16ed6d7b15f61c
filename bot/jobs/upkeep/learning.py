"""The history queue's jobs: syncing a repository in the background, and training on it."""

import logging
import time

from bot.github.client import LONGEST_LIMIT_SECONDS, Client
from bot.github.errors import UnavailableError
from bot.history.sync import sync_steps
from bot.history.sync_repository import confirm_installation
from bot.history.train import needs_training, train_repository, was_trained
from bot.jobs.context import Context, Postponed, RepoScope
from bot.jobs.reading.issue_copy import request_scrubs
from bot.jobs.requests import request_training
from bot.store.queue.jobs import Job, set_progress
from bot.store.tracker.issues import count_issues
from bot.triage.records import stored_project

log = logging.getLogger(__name__)

TURN_SECONDS = 60  # then other repositories get theirs
RESERVE = 0.3  # of the rate limit, kept for triage


def sync(context: Context, job: Job) -> None:
    assert job.repo is not None
    db, stored = context.db, context.reachable(job.repo)
    installation, github_id = job.arguments["installation"], None
    if not installation:
        if stored is None:
            return
        installation, github_id = stored.installation_id, stored.github_id
        if context.settings.app:
            with context.github(installation):  # for its pause after a rate limit
                installation = confirm_installation(db, context.access, stored)
            if installation is None:
                return
    with context.scope(job.repo, installation, github_id) as scope:
        _take_turn(context, job, scope)
    request_scrubs(db)
    if needs_training(db, scope.repo):
        request_training(db, scope.repo)


def _take_turn(context: Context, job: Job, scope: RepoScope) -> None:
    """Raises Postponed unless the sync comes to its end."""
    db, turn_ends, pages = context.db, time.monotonic() + TURN_SECONDS, 0
    try:
        for pages, step in enumerate(sync_steps(db, scope.client, scope.repo)):  # the first is none
            for note in step.notes:
                log.warning("%s", note)
            stored_now = count_issues(db, scope.repo)
            set_progress(db, job.id, f"reading {step.stage}; {stored_now:,} issues stored")
            if step.stage != "issues" and stored_now and not was_trained(db, scope.repo):
                request_training(db, scope.repo)  # labels need not wait for the comments
            if wait := seconds_until_spare_quota(scope.client):
                raise Postponed(wait, "keeping the rest of the rate limit for triage", pages > 0)
            if context.stopping.is_set() or time.monotonic() > turn_ends:
                raise Postponed(0, progressed=pages > 0)
    except UnavailableError as error:
        if not pages:
            raise
        raise Postponed(1, str(error), progressed=True) from error


def seconds_until_spare_quota(client: Client) -> float:
    quota = client.quota
    if quota is None or quota.remaining > RESERVE * quota.limit:
        return 0
    return min(max(quota.resets_at - time.time() + 1, 0), LONGEST_LIMIT_SECONDS)


def train(context: Context, job: Job) -> None:
    assert job.repo is not None
    db = context.db
    if count_issues(db, job.repo):
        config = stored_project(db, job.repo).config
        train_repository(db, job.repo, config, lambda text: set_progress(db, job.id, text))

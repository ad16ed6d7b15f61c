"""Periodic jobs: missed deliveries, daily sync, retraining and removal of old rows."""

import logging
import time

from bot.github.deliveries import failed_deliveries, payload_of
from bot.github.errors import NotFoundError
from bot.github.events import PayloadError, read_event
from bot.history.erasure import forget_leftovers
from bot.history.train import needs_training
from bot.jobs.context import Context
from bot.jobs.delivery import as_delivery
from bot.jobs.requests import request_sync, request_training
from bot.jobs.running.reproduction import report_back
from bot.store.core import Database
from bot.store.decisions import audit
from bot.store.queue import jobs
from bot.store.queue.budgets import HOUR, forget_old_spending
from bot.store.queue.jobs import Job
from bot.store.results.reproductions import mark_overdue
from bot.store.tracker.bookmarks import get_bookmark, save_bookmark
from bot.store.tracker.repositories import list_repositories
from bot.store.tracker.roll_calls import get_roll_call

log = logging.getLogger(__name__)

CATCH_UP_SECONDS = 600
COMMENT_WAITS_SECONDS = 600  # for a reproduction; then it is posted without, and edited later
DAY = 24 * HOUR
DELIVERIES_KEPT = 7 * DAY  # the longest that any GitHub keeps them


def schedule(context: Context) -> None:
    """Adds each periodic job once a period, however many workers call this."""
    now = time.time()
    jobs.add_job(context.db, "upkeep", "downloads", key="upkeep", once=f"upkeep:{now // HOUR:.0f}")
    if context.settings.app:
        period = f"catch-up:{now // CATCH_UP_SECONDS:.0f}"
        jobs.add_job(context.db, "catch-up", "downloads", key="catch-up", once=period)
    for late in mark_overdue(context.db, COMMENT_WAITS_SECONDS):
        report_back(context, late)


def request_catch_up(db: Database) -> None:
    """Queues a fetch of the deliveries that failed while the webhook was down."""
    jobs.add_job(db, "catch-up", "downloads")


def catch_up(context: Context, job: Job) -> None:
    """Takes in the deliveries that failed, straight from GitHub's record of them."""
    if context.settings.app is None:
        return
    db, app, started = context.db, context.access.app, time.time()
    checked = get_bookmark(db, "", "deliveries") or 0
    checked = 0 if checked > started else checked  # the clock was set back
    since = max(checked - CATCH_UP_SECONDS, started - DELIVERIES_KEPT)  # it is listed late
    try:
        missed = list(failed_deliveries(app, since))
    except NotFoundError as error:
        log.warning("missed deliveries can't be listed: %s", error)
        return
    for delivery in reversed(missed):
        if jobs.is_remembered(db, delivery.guid):
            continue
        try:
            event = read_event(delivery.event, payload_of(app, delivery))
        except (NotFoundError, PayloadError) as error:
            log.warning("the missed delivery %s can't be read: %s", delivery.guid, error)
            continue
        if event:
            jobs.add_deliveries(db, [as_delivery(delivery.guid, event)])
            log.info("took in the missed delivery %s", delivery.guid)
    save_bookmark(db, "", "deliveries", started)


def tidy(context: Context) -> None:
    jobs.forget_done_jobs(context.db, time.time() - DELIVERIES_KEPT - DAY)
    forget_old_spending(context.db)
    audit.forget_old_entries(context.db)
    forget_leftovers(context.db)


def refresh_history(context: Context) -> None:
    db, now = context.db, time.time()
    for stored in list_repositories(db):
        recent = 0 <= now - (get_bookmark(db, stored.repo, "upkeep") or 0) < DAY
        if recent and not get_roll_call(db, stored.repo).in_doubt:
            continue
        if context.reachable(stored.repo):
            request_sync(db, stored.repo)  # which trains when it is done
        elif needs_training(db, stored.repo):
            request_training(db, stored.repo)
        save_bookmark(db, stored.repo, "upkeep", now)

"""Takes text that left a thread out of the bot's posts, whatever the issue's state.

It only ever takes words away, so it is no breach of a hold, `/triage off` or shadow mode, and it
notifies nobody. The store has erased its own copies by the time that this runs.
"""

import functools
import time
from dataclasses import replace

from bot.github import issues, pulls
from bot.github.errors import NotFoundError, RefusedError
from bot.github.issues import LiveIssue
from bot.github.roles import role_of
from bot.history.outdated_records import erase_outdated_records
from bot.jobs.context import Context, Postponed, RepoScope
from bot.jobs.reading.hold_causes import RoleOf
from bot.jobs.reading.issue_copy import read_issue, request_scrubs
from bot.jobs.reading.thread_state import record_thread_state
from bot.jobs.triage import triage_quietly
from bot.jobs.writing import writer
from bot.jobs.writing.write_log import WriteLog
from bot.store.decisions.replies import get_reply
from bot.store.queue.budgets import Budget, spend
from bot.store.queue.jobs import Job
from bot.store.results.triages import get_triage
from bot.store.tracker import removals
from bot.store.tracker.issues import get_thread
from bot.store.tracker.mentions import rewrite_samples
from bot.store.tracker.removals import Pending
from bot.store.tracker.repositories import list_repositories
from bot.triage.comment.verification import withdrawn_check
from bot.triage.records import load_triage
from classifiers.removal import Removal
from classifiers.thread import Comment, Thread

SCRUBS = 6  # of one issue in the time below. Later edits wait, and then share one
SCRUBS_SECONDS = 300


def schedule(context: Context) -> None:
    """Queues the scrubs that a sync or an import has called for, or that GitHub refused."""
    for stored in list_repositories(context.db):
        erase_outdated_records(context.db, stored.repo)
    request_scrubs(context.db)


def run(context: Context, job: Job) -> None:
    assert job.repo is not None and job.number is not None
    db, issue = context.db, (job.repo, job.number)
    thread = get_thread(db, *issue)
    if thread is None:
        return
    budget = Budget(f"scrubs:{job.repo}#{job.number}", SCRUBS, SCRUBS_SECONDS)
    if wait := spend(db, [budget], str(job.id)):
        raise Postponed(wait, "the issue is being edited again and again")
    if stored := context.reachable(job.repo):
        with context.scope(stored.repo, stored.installation_id, stored.github_id) as scope:
            issue = scope.repo, job.number
            pending = _scrub(context, scope, read_issue(scope, job.number))
    elif pending := removals.get_pending(db, *issue):
        _mend_records(context, thread, pending, lambda login: "none")
    if pending and not removals.finish(db, *issue, pending):
        raise Postponed(0)


def _scrub(context: Context, scope: RepoScope, issue: LiveIssue) -> Pending | None:
    """Returns what it has dealt with. Raises if GitHub keeps any of it."""
    pending = removals.get_pending(scope.db, scope.repo, issue.number)
    if pending is None:
        return None
    roles = functools.cache(lambda login: role_of(scope.client, scope.repo, login))
    if pending.triaged:
        record_thread_state(scope, issue, roles)  # a new triage is never shown before its hold
    _mend_records(context, issue.thread, pending, roles)
    written = WriteLog()
    for post in issues.own_posts(scope.client, scope.me, scope.repo, issue.number):
        with written.alone("comment"):
            _scrub_post(scope, issue, post, pending.removal, written)
    reply = get_reply(scope.db, scope.repo, issue.number)
    for commit in reply.checked or ():
        with written.alone("checks"):
            _scrub_check(scope, issue.number, commit, pending.removal, written)
    if written.changes:
        read_issue(scope, issue.number)  # the stored thread has the posts too
    if written.problems:  # so that Operations shows it
        why = "; ".join(problem.reason for problem in written.problems)
        raise RefusedError(f"a post still quotes text that left the thread: {why}")
    if reply.posting_since and abs(time.time() - reply.posting_since) < writer.SETTLE_SECONDS:
        raise Postponed(writer.SETTLE_SECONDS / 3, "checking whether an earlier comment arrived")
    return pending


def _mend_records(context: Context, thread: Thread, pending: Pending, roles: RoleOf) -> None:
    """Gives the issue a triage in place of one that was erased, unless it has had one since."""
    assert thread.number is not None
    db, issue, gone = context.db, (thread.repo, thread.number), pending.removal
    rewrite_samples(db, thread.repo, [thread.number], lambda s: None if gone.quoted_in(s) else s)
    erased = removals.erase_again(db, thread, gone) or pending.triaged
    if erased and get_triage(db, *issue) is None:
        triage_quietly(context, thread, roles)


def _scrub_post(
    scope: RepoScope, issue: LiveIssue, post: Comment, gone: Removal, written: WriteLog
) -> None:
    body = gone.mask(post.body)
    if body == post.body or _is_current(scope, issue, post):
        return
    try:
        issues.edit_comment(scope.client, scope.repo, post.id, body)
    except NotFoundError:
        return  # somebody has deleted it
    except RefusedError:
        if not issue.thread.locked:
            raise
        writer.delete_post(scope, issue, post, written)  # which a lock may still allow
    else:
        written.note(scope, issue.number, "took text that left the thread out of its comment")


def _is_current(scope: RepoScope, issue: LiveIssue, post: Comment) -> bool:
    """A comment that was made from the present thread has such words only by chance."""
    triage = load_triage(scope.db, scope.repo, issue.number)
    if not triage or not triage.comment or triage.assessment.thread_digest != issue.thread.digest:
        return False
    return post.body.replace("\r\n", "\n") == issues.signed(triage.comment).replace("\r\n", "\n")


def _scrub_check(
    scope: RepoScope, number: int, commit: str, gone: Removal, written: WriteLog
) -> None:
    place = scope.client, scope.repo, commit, scope.me.login
    check = pulls.fetch_check(*place, withdrawn_check(number).name)
    if check and (summary := gone.mask(check.summary)) != check.summary:
        pulls.write_check(*place, replace(check, summary=summary))
        written.note(
            scope, number, "took text that left the thread out of its check on", commit[:10]
        )

"""Reads an issue from GitHub, and brings the store's copy into line with it."""

from dataclasses import replace

from bot.github.issues import IssueGoneError, LiveIssue, fetch_issue
from bot.history.erasure import forget_issues
from bot.history.sync import with_marks
from bot.jobs.context import RepoScope
from bot.jobs.writing.label_plan import folded
from bot.store.core import Database
from bot.store.decisions import corrections
from bot.store.decisions.replies import get_reply, save_reply
from bot.store.queue.jobs import add_job
from bot.store.tracker.issues import iter_threads, save_threads
from bot.store.tracker.removals import get_pending, pending_issues


def read_issue(scope: RepoScope, number: int) -> LiveIssue:
    try:
        issue = fetch_issue(scope.client, scope.me, scope.repo, number)
    except IssueGoneError:
        if scope.repository.has_issues:  # else every issue answers 410, until they are back on
            forget_issues(scope.db, scope.repo, [number])
        raise
    (thread,), _ = with_marks(scope.client, scope.repo, {issue.node_id: issue.thread})
    save_threads(scope.db, [thread])
    if get_pending(scope.db, scope.repo, number):
        request_scrub(scope.db, scope.repo, number)
    return replace(issue, thread=thread)


def request_scrub(db: Database, repo: str, number: int) -> None:
    """Has the issue read, and what left its thread taken out of the bot's posts."""
    add_job(db, "scrub", "fast", repo, number, key=f"scrub:{repo}#{number}")


def request_scrubs(db: Database) -> None:
    """For each issue that has lost text which its posts may still have."""
    for repo, number in pending_issues(db):
        request_scrub(db, repo, number)


def rename_label(db: Database, repo: str, old: str, new: str | None) -> None:
    """Renames a label on every stored issue, as GitHub sends no event for each. None deletes it."""
    for thread in iter_threads(db, repo):
        if old in thread.labels:
            renamed = (new if name == old else name for name in thread.labels)
            labels = tuple(dict.fromkeys(filter(None, renamed)))
            save_threads(
                db, [replace(thread, labels=labels, unstated=thread.unstated - {"labels"})]
            )
    for number, own in corrections.bot_labels_by_issue(db, repo).items():
        if old in own:
            corrections.remove_bot_labels(db, repo, number, [old])
            corrections.add_bot_labels(db, repo, number, filter(None, [new]))
            placed = folded(get_reply(db, repo, number).labels) - folded([old]) | folded([new])
            save_reply(db, repo, number, labels=sorted(placed))
    for c in corrections.get_label_corrections(db, repo):
        if new and c.label == old:
            corrections.correct_label(db, repo, c.number, new, accepted=c.accepted, actor=c.actor)

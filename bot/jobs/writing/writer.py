"""The writer: it puts a triage's labels and comment on GitHub, when `reconcile` says so.

It compares what should be there with what is, so writing the same triage twice changes nothing.
"""

import time

from bot.github import issues
from bot.github.client import TIMEOUT_SECONDS
from bot.github.errors import GitHubError, RefusedError, UnavailableError
from bot.github.issues import LiveIssue
from bot.jobs.context import Postponed, RepoScope
from bot.jobs.writing.label_writer import write_labels
from bot.jobs.writing.link_check import check_links
from bot.jobs.writing.write_log import Superseded, WriteLog
from bot.store.decisions.holds import get_hold
from bot.store.decisions.questions import record_question
from bot.store.decisions.replies import claim_posting, get_reply, save_reply
from bot.triage.values import Triage
from classifiers.thread import Comment

# A comment whose answer was lost may still appear, so another is not sent before this has passed.
SETTLE_SECONDS = 2.0 * TIMEOUT_SECONDS


def closed_to_writes(scope: RepoScope, issue: LiveIssue) -> str | None:
    if scope.repository.archived:
        return "the repository is archived"
    return "the issue is locked" if issue.thread.locked else None


def observe(scope: RepoScope, issue: LiveIssue) -> None:
    """Stores whether the bot's comment is there, even if its write was never heard of again."""
    if issue.comments_problem:
        return
    place = scope.db, scope.repo, issue.number
    reply, own = get_reply(*place), next(iter(issue.own_comments), None)
    if own and (reply.comment_id != own.id or reply.comment is None or not reply.posted):
        text = own.body.rstrip().removesuffix(issues.MARKER).rstrip()
        _remember(scope, issue.number, own.id, text)
    elif not own and reply.posted:
        save_reply(*place, posted=False, comment=None)
    if issue.notes and not reply.noted:
        save_reply(*place, noted=True)
    if not own or get_hold(*place).held:
        record_question(scope.db, issue.thread, ())


def write_triage(
    scope: RepoScope,
    issue: LiveIssue,
    triage: Triage,
    written: WriteLog,
    *,
    settled: bool = True,
    comment: bool = True,
) -> None:
    """Labels and comment fail alone. What GitHub refuses is a problem; other errors are raised."""
    unavailable = None
    try:
        with written.alone("labels"):
            write_labels(scope, issue, triage, settled, written)
    except UnavailableError as error:
        unavailable = error
    with written.alone("comment"):
        if issue.comments_problem:
            raise RefusedError(issue.comments_problem)
        if comment:
            write_comment(scope, issue, triage, settled, written)
    if unavailable:
        raise unavailable


def write_comment(
    scope: RepoScope, issue: LiveIssue, triage: Triage, settled: bool, written: WriteLog
) -> None:
    if not triage.assessment.config.stages.comment:
        return
    place = scope.db, scope.repo, issue.number
    existing, reply = _only_comment(scope, issue, written), get_reply(*place)
    if triage.comment is None:
        obstacle = triage.evidence and triage.evidence.obstacle
        broken = obstacle in ("sandbox", "environment", "index")
        if existing and settled and not broken:  # all that it said is answered or outdated
            _delete(scope, issue.number, existing, written)
    elif existing is None:
        if reply.comment_id is None:  # else a person deleted it
            check_links(scope, issue.number, triage)
            _create(scope, issue.number, triage.comment, written)
    elif triage.comment != reply.comment:
        check_links(scope, issue.number, triage)
        _edit(scope, issue.number, existing, triage.comment, written)
    record_question(scope.db, issue.thread, triage.asked if get_reply(*place).posted else ())


def withdraw_comment(
    scope: RepoScope, issue: LiveIssue, earlier: str | None, written: WriteLog
) -> None:
    """Deletes the comment, or puts its `earlier` text back."""
    if issue.comments_problem:
        raise RefusedError(issue.comments_problem)
    existing = _only_comment(scope, issue, written)
    sent = get_reply(scope.db, scope.repo, issue.number).posting_since
    if existing and earlier:
        _edit(scope, issue.number, existing, earlier, written)
    elif existing:
        _delete(scope, issue.number, existing, written)
    elif sent and abs(time.time() - sent) < SETTLE_SECONDS:
        raise Postponed(SETTLE_SECONDS / 3, "checking whether an earlier comment arrived")
    save_reply(scope.db, scope.repo, issue.number, posting_since=None)
    record_question(scope.db, issue.thread, ())


def delete_post(scope: RepoScope, issue: LiveIssue, post: Comment, written: WriteLog) -> None:
    """Deletes the bot's comment, which a later triage may then post anew, or one of its replies."""
    if post.id in issue.notes:
        issues.delete_comment(scope.client, scope.repo, post.id)
        written.note(scope, issue.number, "deleted a reply of its own")
    else:
        _delete(scope, issue.number, post, written)


def _only_comment(scope: RepoScope, issue: LiveIssue, written: WriteLog) -> Comment | None:
    for extra in issue.own_comments[1:]:
        if extra.body.rstrip().endswith(issues.MARKER):
            issues.delete_comment(scope.client, scope.repo, extra.id)
            written.note(scope, issue.number, "deleted a second comment of its own")
    return next(iter(issue.own_comments), None)


def _create(scope: RepoScope, number: int, comment: str, written: WriteLog) -> None:
    db, repo = scope.db, scope.repo
    if not claim_posting(db, repo, number, SETTLE_SECONDS):
        raise Postponed(SETTLE_SECONDS / 3, "checking whether an earlier comment arrived")
    sent = False
    try:
        # Another process may have posted between our reading the thread and taking the claim.
        if issues.own_comments(issues.fetch_comments(scope.client, repo, number), scope.me):
            raise Postponed(0)
        written.check()
        sent = True
        comment_id = issues.create_comment(scope.client, repo, number, issues.signed(comment))
    except (GitHubError, Postponed, Superseded) as error:
        if not (sent and isinstance(error, UnavailableError)):
            save_reply(db, repo, number, posting_since=None)
        raise
    _remember(scope, number, comment_id, comment)
    written.note(scope, number, "posted its comment")


def _edit(
    scope: RepoScope, number: int, existing: Comment, comment: str, written: WriteLog
) -> None:
    db, repo, body = scope.db, scope.repo, issues.signed(comment)
    if existing.body.replace("\r\n", "\n") != body.replace("\r\n", "\n"):
        written.check()
        save_reply(db, repo, number, comment=None)  # unknown, should the answer be lost
        issues.edit_comment(scope.client, repo, existing.id, body)
        written.note(scope, number, "edited its comment")
    save_reply(db, repo, number, comment=comment)


def _delete(scope: RepoScope, number: int, existing: Comment, written: WriteLog) -> None:
    written.check()
    # Forgotten first, so that a lost answer is not taken for a person's deletion.
    save_reply(scope.db, scope.repo, number, comment_id=None)
    issues.delete_comment(scope.client, scope.repo, existing.id)
    save_reply(scope.db, scope.repo, number, comment=None, posted=False)
    written.note(scope, number, "deleted its comment")


def _remember(scope: RepoScope, number: int, comment_id: int | None, comment: str) -> None:
    db, repo = scope.db, scope.repo
    first = get_reply(db, repo, number).first_posted_at or time.time()
    changes = {"comment_id": comment_id, "comment": comment, "first_posted_at": first}
    save_reply(db, repo, number, **changes, posted=True, posting_since=None)

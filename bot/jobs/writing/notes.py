"""What the bot says beside its one comment: replies to commands, reminders and check runs."""

from bot.github import issues, pulls
from bot.github.errors import RefusedError
from bot.github.issues import LiveIssue
from bot.github.pulls import Check
from bot.jobs.context import RepoScope
from bot.jobs.writing.write_log import WriteLog
from bot.store.core import Database
from bot.store.decisions import audit
from bot.store.decisions.holds import get_hold
from bot.store.decisions.replies import get_reply, save_reply
from bot.triage.comment.verification import withdrawn_check


def is_silenced(db: Database, repo: str, number: int) -> bool:
    """The issue is held, switched off or taken down."""
    reply = get_reply(db, repo, number)
    return reply.muted or reply.withdrawn or get_hold(db, repo, number).held


def write_note(scope: RepoScope, issue: LiveIssue, key: str, text: str, action: str) -> None:
    """Posts a note once for each `key`. The thread shows whether an earlier attempt succeeded."""
    if key not in issue.notes.values() and not issue.comments_problem:
        issues.create_comment(scope.client, scope.repo, issue.number, issues.signed_note(text, key))
        save_reply(scope.db, scope.repo, issue.number, noted=True)
        audit.record(scope.db, scope.repo, issue.number, audit.BOT, action)


def write_check(scope: RepoScope, number: int, commit: str, check: Check, again: bool) -> bool:
    """Writes the issue's check run on a commit. Returns False if it says that already."""
    place = scope.db, scope.repo, number
    before = get_reply(*place).checked
    save_reply(*place, checked=sorted({*(before or ()), commit}))  # should the answer be lost
    try:
        return pulls.write_check(scope.client, scope.repo, commit, scope.me.login, check, again)
    except RefusedError:
        save_reply(*place, checked=before)
        raise


def withdraw_notes(scope: RepoScope, issue: LiveIssue, written: WriteLog) -> None:
    place = scope.db, scope.repo, issue.number
    for comment_id in issue.notes:
        written.check()
        issues.delete_comment(scope.client, scope.repo, comment_id)
        written.note(scope, issue.number, "deleted a reply of its own")
    if get_reply(*place).noted and not issue.comments_problem:
        save_reply(*place, noted=False)


def withdraw_checks(scope: RepoScope, number: int, written: WriteLog) -> None:
    """Replaces the text of the issue's check runs, since GitHub can't delete them."""
    place, check = (scope.db, scope.repo, number), withdrawn_check(number)
    commits = get_reply(*place).checked or []
    while commits:
        commit, *commits = commits
        written.check()
        if pulls.write_check(scope.client, scope.repo, commit, scope.me.login, check):
            written.note(scope, number, "withdrew its check on", commit[:10])
        save_reply(*place, checked=commits)

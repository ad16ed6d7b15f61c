"""What the bot says beside its one comment: replies to commands, reminders and check runs."""

from bot.github import issues, pulls
from bot.github.errors import RefusedError
from bot.github.issues import LiveIssue
from bot.github.pulls import Check
from bot.jobs.context import Visit
from bot.jobs.written import Written
from bot.store import audit
from bot.store.database import Database
from bot.store.holds import get_hold
from bot.store.replies import get_reply, save_reply
from bot.triage.comment.verification import withdrawn_check


def is_silenced(db: Database, repo: str, number: int) -> bool:
    """The issue is held, switched off or taken down."""
    reply = get_reply(db, repo, number)
    return reply.muted or reply.withdrawn or get_hold(db, repo, number).held


def write_note(visit: Visit, issue: LiveIssue, key: str, text: str, action: str) -> None:
    """Once for each `key`: the thread itself shows whether an earlier attempt got through."""
    if key not in issue.notes.values() and not issue.comments_problem:
        issues.create_comment(visit.client, visit.repo, issue.number, issues.signed_note(text, key))
        save_reply(visit.db, visit.repo, issue.number, noted=True)
        audit.record(visit.db, visit.repo, issue.number, audit.BOT, action)


def write_check(visit: Visit, number: int, commit: str, check: Check) -> bool:
    """False if it says that already."""
    place = visit.db, visit.repo, number
    before = get_reply(*place).checked
    save_reply(*place, checked=sorted({*(before or ()), commit}))  # should the answer be lost
    try:
        return pulls.write_check(visit.client, visit.repo, commit, visit.me.login, check)
    except RefusedError:
        save_reply(*place, checked=before)
        raise


def withdraw_notes(visit: Visit, issue: LiveIssue, written: Written) -> None:
    place = visit.db, visit.repo, issue.number
    for comment_id in issue.notes:
        written.check()
        issues.delete_comment(visit.client, visit.repo, comment_id)
        written.note(visit, issue.number, "deleted a reply of its own")
    if get_reply(*place).noted and not issue.comments_problem:
        save_reply(*place, noted=False)


def withdraw_checks(visit: Visit, number: int, written: Written) -> None:
    """GitHub can't delete a check run, so its text is replaced."""
    place, check = (visit.db, visit.repo, number), withdrawn_check(number)
    commits = get_reply(*place).checked or []
    while commits:
        commit, *commits = commits
        written.check()
        if pulls.write_check(visit.client, visit.repo, commit, visit.me.login, check):
            written.note(visit, number, "withdrew its check on", commit[:10])
        save_reply(*place, checked=commits)

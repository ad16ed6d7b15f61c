"""Posts the bot's comments other than its triage: a reply to a command, or a reminder."""

from bot.github import issues
from bot.github.issues import LiveIssue
from bot.jobs.context import Visit
from bot.store import audit


def write_note(visit: Visit, issue: LiveIssue, key: str, text: str, action: str) -> None:
    """Once for each `key`: the thread itself shows whether an earlier attempt got through."""
    if key not in issue.notes and not issue.comments_problem:
        issues.create_comment(visit.client, visit.repo, issue.number, issues.signed_note(text, key))
        audit.record(visit.db, visit.repo, issue.number, audit.BOT, action)

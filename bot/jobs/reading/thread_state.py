"""Stores what a thread shows, before anything is worked out or written."""

from bot.github.issues import LiveIssue
from bot.jobs.context import RepoScope
from bot.jobs.reading.hold_causes import RoleOf, check_issue
from bot.jobs.writing.writer import observe


def record_thread_state(scope: RepoScope, issue: LiveIssue, roles: RoleOf | None = None) -> None:
    """Stores what the thread shows: any cause to hold it, and whether the comment is there."""
    check_issue(scope, issue, roles)
    observe(scope, issue)

"""Stores what a thread shows, before anything is worked out or written."""

import functools
from collections.abc import Callable

from bot.github.issues import LiveIssue
from bot.github.roles import Role, at_least, role_of
from bot.jobs.context import RepoScope
from bot.jobs.writer import observe
from bot.triage.holds import check_thread, seems_a_maintainer

RoleOf = Callable[[str], Role]


def record_thread_state(scope: RepoScope, issue: LiveIssue, roles: RoleOf | None = None) -> None:
    """Stores what the thread shows: any cause to hold it, and whether the comment is there."""
    role = roles or functools.partial(role_of, scope.client, scope.repo)
    check_thread(
        scope.db,
        issue.thread,
        lambda c: seems_a_maintainer(c) or at_least(role(c.author), "triage"),
    )
    observe(scope, issue)

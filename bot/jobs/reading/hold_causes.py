"""Holds an issue for any text that it has had: the present one, and those that left the thread.

Earlier texts come from deliveries and from GitHub's edit history. Only digests of them are kept.
"""

import functools
from collections.abc import Callable
from dataclasses import replace

from bot.github.events import Event
from bot.github.issue_past import Past, fetch_past
from bot.github.issues import LiveIssue
from bot.github.roles import Role, at_least, role_of
from bot.jobs.context import RepoScope
from bot.store.decisions import audit
from bot.store.decisions.holds import Cause, forget_unread, get_hold, note_signs
from bot.store.queue.jobs import open_jobs
from bot.store.tracker.listings import has_result
from bot.triage.holds import IsMaintainer, check_thread, seems_a_maintainer, signs_in
from classifiers.reading.vulnerability import digest, post_signs, title_signs
from classifiers.thread import Comment, Thread

RoleOf = Callable[[str], Role]


def check_issue(scope: RepoScope, issue: LiveIssue, roles: RoleOf | None = None) -> Past | None:
    """Holds the issue if any of its texts calls for it, or if GitHub won't tell what they were.

    Returns the past that it fetched, which is None on a server that keeps none.
    """
    place, is_maintainer = (scope.db, scope.repo, issue.number), _by_role(scope, roles)
    past = fetch_past(scope.client, scope.me, issue.node_id)
    for job in open_jobs(scope.db, [scope.repo], issue.number):
        if job.kind == "delivery":  # its turn may come after this job has published
            note_delivered(scope, Event(**job.arguments), roles)
    if past and past.unread:  # a release then stands until the thread changes
        note_signs(*place, {digest(f"unread {issue.thread.digest}"): "unread"})
    elif past:
        note_signs(*place, _earlier_signs(issue.thread, past, is_maintainer))
        # Once there is a triage the bot has seen the texts, and erasing one is what a reporter
        # who pasted a secret should do.
        if (gaps := _gaps(issue.thread, past)) and not (issue.own_comments or has_result(*place)):
            note_signs(*place, {digest(f"erased {gap}"): "erased" for gap in gaps})
    check_thread(scope.db, issue.thread, is_maintainer)
    was_unread = "unread" in (get_hold(*place).signs or {}).values()
    if was_unread and past and not past.unread and forget_unread(*place, audit.BOT):
        audit.record(*place, audit.BOT, "read its edit history, and lifted the hold")
    return past


def note_delivered(scope: RepoScope, event: Event, roles: RoleOf | None = None) -> None:
    """Remembers a delivery's signs. They hold the issue when it is next checked."""
    assert event.number is not None
    signs: dict[str, Cause] = dict.fromkeys(event.reported, "report")
    warner = Comment("", event.warner, author_association=event.warner_association)
    if event.warned and _by_role(scope, roles)(warner):
        signs.update(dict.fromkeys(event.warned, "warning"))
    note_signs(scope.db, scope.repo, event.number, signs)


def _by_role(scope: RepoScope, roles: RoleOf | None) -> IsMaintainer:
    role = roles or functools.cache(functools.partial(role_of, scope.client, scope.repo))
    return lambda comment: seems_a_maintainer(comment) or at_least(role(comment.author), "triage")


def _earlier_signs(thread: Thread, past: Past, is_maintainer: IsMaintainer) -> dict[str, Cause]:
    texts = {
        key: [r.text for r in revisions if r.text] for key, revisions in past.revisions.items()
    }
    said = tuple(replace(c, body=text) for c in thread.comments for text in texts.get(c.id, ()))
    signs = signs_in(replace(thread, comments=said), is_maintainer)
    reported = [*map(title_signs, past.titles), *map(post_signs, texts.get(None, ()))]
    return signs | {sign: "report" for found in reported for sign in found}


def _gaps(thread: Thread, past: Past) -> list[str]:
    """Names the texts of the reporter's that GitHub no longer has."""
    posts = [None, *(c.id for c in thread.comments if c.author == thread.author)]
    gaps = [gap for post in posts for gap in past.lost(post)]
    return [*gaps, "titles"] if past.titles_lost else gaps

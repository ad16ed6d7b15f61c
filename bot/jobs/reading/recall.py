"""Rebuilds what was decided on an issue from GitHub's own records, for a run with no database.

A workflow run that an issue starts can save nothing. But the bot's reaction marks a command as
handled, and GitHub keeps each earlier text and each deletion. A reporter can forge none of these.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.config import skip_reason
from bot.github.errors import RefusedError
from bot.github.events import Event
from bot.github.issue_past import Past, has_reacted, own_mark, renew_mark
from bot.github.issues import LiveIssue, own_comments
from bot.history.sync_repository import refresh_project
from bot.jobs.context import Context, RepoScope
from bot.jobs.deciding.commands import new_commands, obey_commands
from bot.jobs.reading.earlier_texts import note_edits
from bot.jobs.reading.hold_causes import check_issue, note_delivered
from bot.jobs.reading.issue_copy import read_issue
from bot.jobs.running.permission_to_run import approvals
from bot.store.core import now
from bot.store.decisions.replies import get_reply, save_reply
from bot.store.tracker.bookmarks import get_bookmark, save_bookmark
from bot.triage.assess import assess
from bot.triage.values import Project
from classifiers.thread import Comment, Thread

_DELETED = 0  # in place of the id of a comment that a person deleted


def recall(
    context: Context,
    scope: RepoScope,
    event: Event,
    body: str | None,
    deleted: Sequence[Comment] = (),
) -> None:
    """`event` started the run. If it is a new comment, `body` is the issue's text at that time.

    In the run of a pull request, which may only read, no command is answered.
    """
    assert event.number is not None
    db, repo, number, latest = scope.db, scope.repo, event.number, event.comment_id
    issue, (project, _) = read_issue(scope, number), refresh_project(db, scope.client, repo)
    if event.name == "pull_request":
        project = replace(project, config=project.config.model_copy(update={"shadow": True}))
    note_delivered(scope, event)
    past = check_issue(scope, issue)
    thread = issue.thread
    if past and event.action == "edited":
        note_edits(db, thread, past)
    if (thread.created_at or "") >= watched_since(scope) and not skip_reason(
        project.config, thread
    ):
        save_reply(db, repo, number, followed=True)
    asked_at = ""
    for comment, _ in new_commands(issue, get_reply(db, repo, number)):
        seen = _as_seen(thread, past, comment, body if comment.id == latest else None)
        if _replay(context, scope, issue, project, comment, seen, latest):
            asked_at = comment.created_at or ""
    if past and (deleted or not issue.own_comments):
        deletions = _own_deletions(scope, number, past, () if project.config.shadow else deleted)
        if max(deletions, default="") > asked_at and not issue.own_comments:
            save_reply(db, repo, number, comment_id=_DELETED, followed=True)


def _own_deletions(
    scope: RepoScope, number: int, past: Past, deleted: Sequence[Comment]
) -> list[str]:
    """Workflows share a login, and only the run that a deletion starts sees whose comment it was.

    So that run marks another's with a reaction, which excuses all deletions up to its time.
    """
    client, me = scope.client, scope.me
    mark = own_mark(client, me, scope.repo, number) if past.deletions and not me.exclusive else None
    unexplained = [at for at in past.deletions if mark is None or at > mark[1]]
    is_anothers = any(c.author == me.login for c in deleted) and not own_comments(deleted, me)
    if is_anothers and len(unexplained) == 1:
        with suppress(RefusedError):
            renew_mark(client, scope.repo, number, mark[0] if mark else None)
        return []
    return unexplained


def watched_since(scope: RepoScope) -> str:
    """When the first run was, as far as the cache remembers. Older issues are left alone."""
    if not (since := get_bookmark(scope.db, scope.repo, "watched since")):
        save_bookmark(scope.db, scope.repo, "watched since", since := now())
    return str(since)


def _replay(
    context: Context,
    scope: RepoScope,
    issue: LiveIssue,
    project: Project,
    comment: Comment,
    seen: Thread | None,
    latest: int | None,
) -> bool:
    """Obeys one comment, silently if it was before. True if a maintainer asked for a triage."""
    assert comment.id is not None
    place, config = (scope.db, scope.repo, issue.number), project.config
    handled = has_reacted(scope.client, scope.me, scope.repo, comment.id)
    owed = get_reply(*place).asked_by
    save_reply(*place, asked_by=None)
    alone = replace(issue, thread=replace(issue.thread, comments=(comment,)))
    obey_commands(
        scope, alone, config.model_copy(update={"shadow": True}) if handled else config, latest
    )
    reply = get_reply(*place)
    asker = reply.asked_by
    if asker in ("triage", "write"):
        save_reply(*place, followed=True)
        if not issue.own_comments:
            save_reply(*place, comment_id=None)
    elif asker and not skip_reason(config, issue.thread):
        save_reply(*place, followed=True)
    if config.run.who != "everyone" and asker in (config.run.who, "write"):
        save_reply(*place, approved=_approved(context, project, seen))
        if not handled and (seen is None or seen.digest != issue.thread.digest):
            # A maintainer's standing would approve the thread as it is now.
            save_reply(*place, asked_by="reporter")
    if handled or not asker:
        save_reply(*place, asked_by=None if reply.muted else owed)
    return asker in ("triage", "write")


def _approved(context: Context, project: Project, seen: Thread | None) -> list[str]:
    """Without linked code, which may have changed since and leaves no record here."""
    if seen is None:
        return []
    capped = replace(project, config=context.settings.cap(project.config))
    request = assess(seen, capped, context.knowledge, published=context.lab.published).request
    return approvals(request) if request else []


def _as_seen(
    thread: Thread, past: Past | None, command: Comment, body: str | None
) -> Thread | None:
    """The thread when the command was written; None if that can't be known."""
    if past and past.unread:
        return None
    earlier = thread.comments[: thread.comments.index(command)]
    moment = command.created_at or ""
    if past:
        texts = [past.text_at(comment.id, comment.body, moment) for comment in earlier]
        body = past.text_at(None, thread.body, moment) if body is None else body
    else:  # a reporter's comment may have been edited since
        texts = [None if comment.author == thread.author else comment.body for comment in earlier]
    if body is None or None in texts:
        return None
    comments = [replace(c, body=text or "") for c, text in zip(earlier, texts, strict=True)]
    return replace(thread, body=body, comments=(*comments, command))

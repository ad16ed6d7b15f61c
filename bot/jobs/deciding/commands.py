"""Obeys the `/triage` commands in a thread.

They are taken from the thread and not from deliveries, so each counts once and in the order in
which it was written, however the deliveries came.
"""

import contextlib
from datetime import UTC, datetime, timedelta

from bot.config import Config
from bot.github import issues
from bot.github.errors import RefusedError
from bot.github.issues import LiveIssue
from bot.github.roles import Role, at_least, role_of
from bot.jobs.context import RepoScope
from bot.jobs.deciding.verbs import UNTOLD, VERBS, Refusal, command_list, obey, refusal
from bot.jobs.reading.hold_causes import check_issue
from bot.jobs.writing.notes import write_note
from bot.jobs.writing.writer import closed_to_writes
from bot.store.decisions import audit
from bot.store.decisions.holds import get_hold
from bot.store.decisions.replies import Reply, get_reply, save_reply
from bot.store.queue.budgets import Budget, spend
from bot.triage.slash_commands import Command, read_commands
from classifiers.thread import Comment

REPLIES_PER_ISSUE = 3  # in an hour, as is the next
REPLIES_PER_PERSON = 5


def new_commands(issue: LiveIssue, reply: Reply) -> list[tuple[Comment, tuple[Command, ...]]]:
    unread = (c for c in issue.thread.comments if not c.by_bot and c.id not in reply.commands)
    return [(comment, found) for comment in unread if (found := read_commands(comment.body, VERBS))]


def obey_commands(scope: RepoScope, issue: LiveIssue, config: Config, latest: int | None) -> None:
    """Carries out the thread's new commands. `latest` is the comment that this delivery is for."""
    db, repo, number = scope.db, scope.repo, issue.number
    roles: dict[str, Role] = {}
    for comment, commands in new_commands(issue, get_reply(db, repo, number)):
        if comment.author not in roles:
            roles[comment.author] = role_of(scope.client, repo, comment.author)
        role = roles[comment.author]
        results = [(c, obey(scope, issue, config, comment, role, c)) for c in commands]
        # One from before the bot's time may have been meant for another bot.
        current = comment.id == latest or _is_recent(comment)
        if not current:
            results = [(c, why) for c, why in results if not why and c.verb != "help"]
        if results and not config.shadow and not closed_to_writes(scope, issue):
            with contextlib.suppress(RefusedError):
                _answer(scope, issue, config, comment, role, results)
        save_reply(db, repo, number, commands=[*get_reply(db, repo, number).commands, comment.id])
        for command, why in results:
            said = f"/triage {command.verb} {command.argument}".replace(" again", "").strip()
            audit.record(db, repo, number, comment.author, "was refused" if why else "said", said)


def _is_recent(comment: Comment) -> bool:
    written = comment.created_at and datetime.fromisoformat(comment.created_at)
    return bool(written and datetime.now(UTC) - written < timedelta(days=1))


def _answer(
    scope: RepoScope,
    issue: LiveIssue,
    config: Config,
    comment: Comment,
    role: Role,
    results: list[tuple[Command, Refusal | None]],
) -> None:
    """Always a reaction; and words where they are needed, welcome and within the budget.

    A held issue gets no words, and the same reaction as any other.
    """
    assert comment.id is not None
    sentences = [refusal(command, why) for command, why in results if why and why != UNTOLD]
    with contextlib.suppress(RefusedError):  # the words are still worth saying
        issues.react(scope.client, scope.repo, comment.id, "confused" if sentences else "+1")
    sentences += [command_list() for command, _ in results if command.verb == "help"]
    maintainer = at_least(role, "triage")
    if not sentences or not (maintainer or config.comments_unasked):
        return
    check_issue(scope, issue)  # a command can come before the first triage
    if get_hold(scope.db, scope.repo, issue.number).held:
        return
    # Maintainers have a budget of their own, so that strangers can't use it up.
    who = "maintainers" if maintainer else "others"
    budgets = [
        Budget(f"replies:{scope.repo}#{issue.number}:{who}", REPLIES_PER_ISSUE),
        Budget(f"replies:{scope.repo}:{comment.author}", REPLIES_PER_PERSON),
    ]
    if not spend(scope.db, budgets, str(comment.id)):
        text = "\n\n".join(dict.fromkeys(sentences))
        write_note(scope, issue, f"reply-{comment.id}", text, "replied to a command")

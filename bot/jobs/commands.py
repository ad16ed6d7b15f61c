"""Obeys the `/triage` commands in a thread.

They are taken from the thread and not from deliveries, so each counts once and in the order in
which it was written, however the deliveries came.
"""

import contextlib

from bot.config import Config
from bot.github import issues
from bot.github.errors import RefusedError
from bot.github.issues import LiveIssue
from bot.github.roles import Role, at_least, role_of
from bot.jobs.context import Visit
from bot.jobs.issue_copy import read_issue
from bot.jobs.writer import closed_to_writes
from bot.store import audit, corrections
from bot.store.database import Database
from bot.store.replies import Asker, Reply, get_reply, save_reply
from bot.triage.records import load_triage
from bot.triage.slash_commands import Command, read_commands
from classifiers.thread import Comment

MAX_EXTRA_VERSIONS = 5

_RANK: tuple[Asker | None, ...] = (None, "reporter", "triage", "write")


def new_commands(issue: LiveIssue, reply: Reply) -> list[tuple[Comment, tuple[Command, ...]]]:
    unread = (c for c in issue.thread.comments if not c.by_bot and c.id not in reply.commands)
    return [(comment, found) for comment in unread if (found := read_commands(comment.body))]


def obey_commands(visit: Visit, issue: LiveIssue, config: Config, latest: int | None) -> None:
    """Only the `latest` comment is told of a refusal: older ones may be meant for another bot."""
    db, repo, number = visit.db, visit.repo, issue.number
    roles: dict[str, Role] = {}
    for comment, commands in new_commands(issue, get_reply(db, repo, number)):
        if comment.author not in roles:
            roles[comment.author] = role_of(visit.client, repo, comment.author)
        role = roles[comment.author]
        obeyed = [_obey(visit, issue, comment.author, role, command) for command in commands]
        answer = comment.id and (any(obeyed) or comment.id == latest)
        if comment.id and answer and not config.shadow and not closed_to_writes(visit, issue):
            with contextlib.suppress(RefusedError):
                issues.react(visit.client, repo, comment.id, "+1" if all(obeyed) else "confused")
        save_reply(db, repo, number, commands=[*get_reply(db, repo, number).commands, comment.id])
        for command, done in zip(commands, obeyed, strict=True):
            said = f"/triage {command.verb} {command.argument}".replace(" again", "").strip()
            if answer:
                audit.record(
                    db, repo, number, comment.author, "said" if done else "was refused", said
                )


def ask_for_triage(
    db: Database, repo: str, number: int, asker: Asker, version: str | None = None
) -> None:
    reply = get_reply(db, repo, number)
    versions = list(dict.fromkeys([*reply.also_on, *filter(None, [version])]))
    highest = max(asker, reply.asked_by, key=_RANK.index)
    save_reply(db, repo, number, asked_by=highest, also_on=versions[-MAX_EXTRA_VERSIONS:])


def _obey(visit: Visit, issue: LiveIssue, login: str, role: Role, command: Command) -> bool:
    db, repo, number = visit.db, visit.repo, issue.number
    if not at_least(role, "triage"):
        reply = get_reply(db, repo, number)
        allowed = command.verb == "again" and login == issue.thread.author and not reply.muted
        if allowed:
            ask_for_triage(db, repo, number, "reporter")
        return allowed
    match command.verb:
        case "unknown":
            return False
        case "off" | "on":
            save_reply(db, repo, number, muted=command.verb == "off", asked_by=None)
        case "bisect":
            save_reply(db, repo, number, bisect=True)
        case "duplicate" if not _is_another_issue(visit, number, int(command.argument)):
            return False
        case "duplicate" | "not-duplicate":
            _correct_duplicates(visit, number, login, int(command.argument or 0))
    if command.verb == "off":
        return True
    version = command.argument if command.verb == "repro" else None
    muted = get_reply(db, repo, number).muted
    if not muted:
        ask_for_triage(db, repo, number, "write" if at_least(role, "write") else "triage", version)
    return not muted or "duplicate" in command.verb


def _is_another_issue(visit: Visit, number: int, other: int) -> bool:
    try:
        return other != number and bool(read_issue(visit, other))
    except RefusedError:
        return False


def _correct_duplicates(visit: Visit, number: int, login: str, original: int) -> None:
    """Names the original. With none, rejects those that were claimed, else the links shown."""
    db, repo = visit.db, visit.repo
    triage = load_triage(db, repo, number)
    links = triage.assessment.related if triage else ()
    stored = corrections.get_duplicate_corrections(db, repo, number)
    claimed = {(c.other_repo, c.other_number) for c in stored if c.accepted}
    if not original:
        claimed |= {(link.repo, link.number) for link in links if link.relation == "duplicate"}
    if not original and not claimed and not stored:
        claimed = {(link.repo, link.number) for link in links if link.relation == "related"}
    verdicts = dict.fromkeys(claimed, False) | ({(repo, original): True} if original else {})
    for (other_repo, other), accepted in verdicts.items():
        corrections.correct_duplicate(
            db, repo, number, other, accepted=accepted, actor=login, other_repo=other_repo
        )

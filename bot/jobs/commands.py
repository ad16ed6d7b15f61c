"""Obeys the `/triage` commands in a thread.

They are taken from the thread and not from deliveries, so each counts once and in the order in
which it was written, however the deliveries came.
"""

import contextlib
from datetime import UTC, datetime, timedelta

from bot.config import Config
from bot.github import issues, pulls
from bot.github.errors import RefusedError
from bot.github.issues import LiveIssue
from bot.github.roles import Role, at_least, role_of
from bot.github.triage_features import has_event
from bot.jobs import decisions
from bot.jobs.context import Visit
from bot.jobs.issue_copy import read_issue
from bot.jobs.minimising import ask_for_minimising
from bot.jobs.notes import write_note
from bot.jobs.writer import closed_to_writes
from bot.store import audit, corrections
from bot.store.actions import latest_actions
from bot.store.budgets import Budget, spend
from bot.store.database import Database
from bot.store.replies import Asker, Reply, get_reply, save_reply
from bot.triage.comment.command_replies import Refusal, command_list, refusal
from bot.triage.holds import check_thread
from bot.triage.records import load_triage
from bot.triage.slash_commands import Command, read_commands
from classifiers.thread import Comment

MAX_EXTRA_VERSIONS = 5
REPLIES_PER_ISSUE = 3  # in an hour, as is the next
REPLIES_PER_PERSON = 5

_RANK: tuple[Asker | None, ...] = (None, "reporter", "triage", "write")


def new_commands(issue: LiveIssue, reply: Reply) -> list[tuple[Comment, tuple[Command, ...]]]:
    unread = (c for c in issue.thread.comments if not c.by_bot and c.id not in reply.commands)
    return [(comment, found) for comment in unread if (found := read_commands(comment.body))]


def obey_commands(visit: Visit, issue: LiveIssue, config: Config, latest: int | None) -> None:
    """`latest` is the comment that this delivery is about."""
    db, repo, number = visit.db, visit.repo, issue.number
    roles: dict[str, Role] = {}
    for comment, commands in new_commands(issue, get_reply(db, repo, number)):
        if comment.author not in roles:
            roles[comment.author] = role_of(visit.client, repo, comment.author)
        role = roles[comment.author]
        results = [(c, _obey(visit, issue, config, comment, role, c)) for c in commands]
        # One from before the bot's time may have been meant for another bot.
        current = comment.id == latest or _is_recent(comment)
        if not current:
            results = [(c, why) for c, why in results if not why and c.verb != "help"]
        if results and not config.shadow and not closed_to_writes(visit, issue):
            with contextlib.suppress(RefusedError):
                _answer(visit, issue, config, comment, role, results)
        save_reply(db, repo, number, commands=[*get_reply(db, repo, number).commands, comment.id])
        for command, why in results:
            said = f"/triage {command.verb} {command.argument}".replace(" again", "").strip()
            audit.record(db, repo, number, comment.author, "was refused" if why else "said", said)


def ask_for_triage(
    db: Database, repo: str, number: int, asker: Asker, version: str | None = None
) -> None:
    reply = get_reply(db, repo, number)
    versions = list(dict.fromkeys([*reply.also_on, *filter(None, [version])]))
    highest = max(asker, reply.asked_by, key=_RANK.index)
    save_reply(db, repo, number, asked_by=highest, also_on=versions[-MAX_EXTRA_VERSIONS:])


def _is_recent(comment: Comment) -> bool:
    written = comment.created_at and datetime.fromisoformat(comment.created_at)
    return bool(written and datetime.now(UTC) - written < timedelta(days=1))


def _answer(
    visit: Visit,
    issue: LiveIssue,
    config: Config,
    comment: Comment,
    role: Role,
    results: list[tuple[Command, Refusal | None]],
) -> None:
    """Always a reaction; and words where they are needed, welcome and within the budget."""
    assert comment.id is not None
    sentences = [refusal(command, why) for command, why in results if why]
    with contextlib.suppress(RefusedError):  # the words are still worth saying
        issues.react(visit.client, visit.repo, comment.id, "confused" if sentences else "+1")
    sentences += [command_list() for command, _ in results if command.verb == "help"]
    maintainer = at_least(role, "triage")
    if not sentences or not (maintainer or config.comments_unasked):
        return
    # Maintainers have a budget of their own, so that strangers can't use it up.
    who = "maintainers" if maintainer else "others"
    budgets = [
        Budget(f"replies:{visit.repo}#{issue.number}:{who}", REPLIES_PER_ISSUE),
        Budget(f"replies:{visit.repo}:{comment.author}", REPLIES_PER_PERSON),
    ]
    if not spend(visit.db, budgets, str(comment.id)):
        text = "\n\n".join(dict.fromkeys(sentences))
        write_note(visit, issue, f"reply-{comment.id}", text, "replied to a command")


def _obey(
    visit: Visit, issue: LiveIssue, config: Config, comment: Comment, role: Role, command: Command
) -> Refusal | None:
    db, repo, number, login = visit.db, visit.repo, issue.number, comment.author
    if why := _refusal(visit, issue, config, login, role, command):
        return why
    try:
        version = _to_run_on(visit, command)
    except RefusedError:
        return "no_such_pull"
    match command.verb:
        case "help":
            return None
        case "hold":
            decisions.hold(db, repo, number, login, by_command=True)
            return None
        case "release":
            return _release(visit, issue, comment)
        case "off" | "on":
            save_reply(db, repo, number, muted=command.verb == "off", asked_by=None)
        case "bisect":
            save_reply(db, repo, number, bisect=True)
        case "minimise":
            ask_for_minimising(db, repo, number, comment.id)
        case "duplicate" | "not-duplicate":
            _correct_duplicates(visit, number, login, int(command.argument or 0))
        case "close-duplicate":
            _correct_duplicates(visit, number, login, int(command.argument))
            if not config.shadow and not _was_closed_since(visit, number, comment):
                decisions.close_as_duplicate(db, repo, number, (repo, int(command.argument)), login)
    _triage_again(visit, number, role, command, version)
    return None


def _to_run_on(visit: Visit, command: Command) -> str | None:
    """A pull request comes with its present commit, so that a later push is not approved."""
    if command.verb != "repro":
        return None
    if not command.argument.startswith("#"):
        return command.argument
    pull = pulls.fetch_pull(visit.client, visit.repo, int(command.argument[1:]))
    return f"{command.argument}@{pull.head}"


def _triage_again(
    visit: Visit, number: int, role: Role, command: Command, version: str | None
) -> None:
    db, repo = visit.db, visit.repo
    if get_reply(db, repo, number).muted:
        return
    asker: Asker = "triage" if at_least(role, "triage") else "reporter"
    if asker != "reporter" and command.verb not in ("on", "not-duplicate"):
        save_reply(db, repo, number, requested=True)
    ask_for_triage(db, repo, number, "write" if at_least(role, "write") else asker, version)


def _was_closed_since(visit: Visit, number: int, comment: Comment) -> bool:
    """A command that is heard late, or again, does not close what a person has reopened."""
    since = comment.created_at or ""
    return has_event(visit.client, visit.repo, number, ("closed", "reopened"), since)


def _release(visit: Visit, issue: LiveIssue, comment: Comment) -> Refusal | None:
    """A command that is heard late does not undo a hold placed since in the dashboard."""
    place = visit.db, visit.repo, issue.number
    placed = latest_actions(*place).get("hold")
    written = datetime.fromisoformat(comment.created_at).timestamp() if comment.created_at else 0
    if placed and not placed.content.get("by_command") and placed.at >= written + 1:
        return "needs_review"
    check_thread(visit.db, issue.thread)
    try:
        decisions.retract_hold(*place, comment.author)
    except decisions.DecisionError:
        return "needs_review"
    return None


def _refusal(
    visit: Visit, issue: LiveIssue, config: Config, login: str, role: Role, command: Command
) -> Refusal | None:
    verb = command.verb
    if verb in ("help", "unknown"):
        return "unknown" if verb == "unknown" else None
    if not at_least(role, "triage") and (verb, login) != ("again", issue.thread.author):
        return "role"
    runs = verb in ("repro", "bisect", "minimise")
    if (runs or verb == "again") and get_reply(visit.db, visit.repo, issue.number).muted:
        return "muted"
    names_issue = verb in ("duplicate", "close-duplicate")
    if names_issue and not _is_another_issue(visit, issue.number, int(command.argument)):
        return "no_such_issue"
    if runs and not config.stages.run:
        return "run_off"
    who = config.run.who
    if verb == "repro" and command.argument[0] == "#" and who != "everyone":
        return None if at_least(role, who) else "run_who"
    return None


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
    for other, accepted in verdicts.items():
        decisions.store_duplicate(db, repo, number, other, accepted, login, "done")

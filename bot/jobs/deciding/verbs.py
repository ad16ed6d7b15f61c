"""Each `/triage` command: how it is written, who may give it, and what it does.

To add one, give it an entry in VERBS and a case in `obey`.
"""

import re
from datetime import datetime

from bot.config import Config
from bot.github import pulls
from bot.github.errors import RefusedError
from bot.github.issues import LiveIssue
from bot.github.roles import Role, at_least
from bot.github.triage_features import has_event
from bot.jobs.context import RepoScope
from bot.jobs.deciding import decisions
from bot.jobs.reading.hold_causes import check_issue
from bot.jobs.reading.issue_copy import read_issue
from bot.jobs.running.minimising import ask_for_minimising
from bot.store.core import Database
from bot.store.decisions import corrections
from bot.store.decisions.actions import latest_actions
from bot.store.decisions.replies import Asker, get_reply, save_reply
from bot.triage.records import load_triage
from bot.triage.slash_commands import Command, Syntax
from classifiers.thread import Comment

Refusal = str  # a key of _WHY, "unknown" or UNTOLD
UNTOLD: Refusal = "untold"  # only the dashboard shows it, as it would give a hold away

MAX_EXTRA_VERSIONS = 5
_RANK: tuple[Asker | None, ...] = (None, "reporter", "triage", "write")
_ISSUE = re.compile(r"(?:of )?#?([1-9][0-9]{0,8})")

VERBS: dict[str, Syntax] = {
    "again": Syntax("/triage", "Look at the issue again, and run its code anew"),
    "repro": Syntax(
        "/triage repro VERSION",
        "Also run the code on that release, on `main` or on `#PULL`",
        re.compile(r"v?([0-9][0-9a-z.+!-]{0,39}|main|#[1-9][0-9]{0,8})"),
    ),
    "bisect": Syntax("/triage bisect", "Find the release that fixed or broke it"),
    "minimise": Syntax("/triage minimise", "Make a minimal example and a regression test"),
    "duplicate": Syntax(
        "/triage duplicate #NUMBER",
        "Link the issue that this one repeats. Nothing is closed",
        _ISSUE,
    ),
    "close-duplicate": Syntax(
        "/triage close-duplicate #NUMBER", "Link it, and close this one as its duplicate", _ISSUE
    ),
    "not-duplicate": Syntax("/triage not-duplicate", "Take back the links to earlier issues"),
    "hold": Syntax("/triage hold", "Keep the results of this issue private"),
    "release": Syntax("/triage release", "Let held results be posted"),
    "off": Syntax("/triage off", "Leave this issue alone"),
    "on": Syntax("/triage on", "Follow this issue again"),
    "help": Syntax("/triage help", "Show this list"),
}
_WHY: dict[str, str] = {
    "role": "needs the triage role or higher. Whoever opened the issue can use `/triage` alone.",
    "muted": "was not run, as I am switched off on this issue. A maintainer can say `/triage on`.",
    "no_such_issue": "needs the number of another issue in this repository.",
    "run_off": "was not run, as `stages.run` is off in this repository's settings.",
    "no_such_pull": "was not run: I can't read a pull request of that number here.",
    "run_who": "needs the write role to run a pull request's code, as `run.who` says.",
}


def ask_for_triage(
    db: Database, repo: str, number: int, asker: Asker, version: str | None = None
) -> None:
    reply = get_reply(db, repo, number)
    versions = list(dict.fromkeys([*reply.also_on, *filter(None, [version])]))
    highest = max(asker, reply.asked_by, key=_RANK.index)
    save_reply(db, repo, number, asked_by=highest, also_on=versions[-MAX_EXTRA_VERSIONS:])


def obey(
    scope: RepoScope,
    issue: LiveIssue,
    config: Config,
    comment: Comment,
    role: Role,
    command: Command,
) -> Refusal | None:
    db, repo, number, login = scope.db, scope.repo, issue.number, comment.author
    if why := _refusal(scope, issue, config, login, role, command):
        return why
    try:
        version = _to_run_on(scope, command)
    except RefusedError:
        return "no_such_pull"
    match command.verb:
        case "help":
            return None
        case "hold":
            decisions.hold(db, repo, number, login, by_command=True)
            return None
        case "release":
            return _release(scope, issue, comment)
        case "off" | "on":
            save_reply(db, repo, number, muted=command.verb == "off", asked_by=None)
        case "bisect":
            save_reply(db, repo, number, bisect=True)
        case "minimise":
            ask_for_minimising(db, repo, number, comment.id)
        case "duplicate" | "not-duplicate":
            _correct_duplicates(scope, number, login, int(command.argument or 0))
        case "close-duplicate":
            _correct_duplicates(scope, number, login, int(command.argument))
            if not config.shadow and not _was_closed_since(scope, number, comment):
                decisions.close_as_duplicate(db, repo, number, (repo, int(command.argument)), login)
    _triage_again(scope, number, role, command, version)
    return None


def _to_run_on(scope: RepoScope, command: Command) -> str | None:
    """A pull request comes with its present commit, so that a later push is not approved."""
    if command.verb != "repro":
        return None
    if not command.argument.startswith("#"):
        return command.argument
    pull = pulls.fetch_pull(scope.client, scope.repo, int(command.argument[1:]))
    return f"{command.argument}@{pull.head}"


def _triage_again(
    scope: RepoScope, number: int, role: Role, command: Command, version: str | None
) -> None:
    db, repo = scope.db, scope.repo
    if get_reply(db, repo, number).muted:
        return
    asker: Asker = "triage" if at_least(role, "triage") else "reporter"
    if asker != "reporter" and command.verb not in ("on", "not-duplicate"):
        save_reply(db, repo, number, requested=True)
    ask_for_triage(db, repo, number, "write" if at_least(role, "write") else asker, version)


def _was_closed_since(scope: RepoScope, number: int, comment: Comment) -> bool:
    """A command that is heard late, or again, does not close what a person has reopened."""
    since = comment.created_at or ""
    return has_event(scope.client, scope.repo, number, ("closed", "reopened"), since)


def _release(scope: RepoScope, issue: LiveIssue, comment: Comment) -> Refusal | None:
    """A command that is heard late does not undo a hold placed since in the dashboard."""
    place = scope.db, scope.repo, issue.number
    placed = latest_actions(*place).get("hold")
    written = datetime.fromisoformat(comment.created_at).timestamp() if comment.created_at else 0
    if placed and not placed.content.get("by_command") and placed.at >= written + 1:
        return UNTOLD
    check_issue(scope, issue)
    try:
        decisions.retract_hold(*place, comment.author)
    except decisions.DecisionError:
        return UNTOLD
    return None


def _refusal(
    scope: RepoScope, issue: LiveIssue, config: Config, login: str, role: Role, command: Command
) -> Refusal | None:
    verb = command.verb
    if verb in ("help", "unknown"):
        return "unknown" if verb == "unknown" else None
    if not at_least(role, "triage") and (verb, login) != ("again", issue.thread.author):
        return "role"
    runs = verb in ("repro", "bisect", "minimise")
    if (runs or verb == "again") and get_reply(scope.db, scope.repo, issue.number).muted:
        return "muted"
    names_issue = verb in ("duplicate", "close-duplicate")
    if names_issue and not _is_another_issue(scope, issue.number, int(command.argument)):
        return "no_such_issue"
    if runs and not config.stages.run:
        return "run_off"
    who = config.run.who
    if verb == "repro" and command.argument[0] == "#" and who != "everyone":
        return None if at_least(role, who) else "run_who"
    return None


def _is_another_issue(scope: RepoScope, number: int, other: int) -> bool:
    try:
        return other != number and bool(read_issue(scope, other))
    except RefusedError:
        return False


def _correct_duplicates(scope: RepoScope, number: int, login: str, original: int) -> None:
    """Names the original. With none, rejects those that were claimed, else the links shown."""
    db, repo = scope.db, scope.repo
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


def command_list() -> str:
    rows = [f"| `{verb.usage}` | {verb.meaning} |" for verb in VERBS.values()]
    who = (
        "Write a command on a line of its own. Anyone can ask for help, and whoever opened the "
        "issue can use `/triage`; the rest need the triage role or higher."
    )
    return "\n".join(["| Command | What it does |", "|---|---|", *rows, "", who])


def refusal(command: Command, why: Refusal) -> str:
    """Quotes the bot's own words for the command, and nothing that was typed."""
    if why != "unknown":
        return f"`{VERBS[command.verb].usage}` {_WHY[why]}"
    guess = f" Did you mean `{VERBS[command.meant].usage}`?" if command.meant else ""
    return f"I don't know that command.{guess} `/triage help` lists them."

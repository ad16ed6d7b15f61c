"""GitHub for the command line: the same reads and the same writer, without a queue."""

import functools
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from typing import TypeVar

from bot.config import parse_config, skip_reason
from bot.errors import ReprobotError
from bot.github import issues, repositories
from bot.github.access import Access
from bot.github.client import Client
from bot.github.errors import NotFoundError, RateLimitedError, UnavailableError
from bot.github.issues import LiveIssue
from bot.github.roles import role_of
from bot.jobs.context import Context, Postponed, RepoScope
from bot.jobs.deciding.action_jobs import catch_up
from bot.jobs.deciding.decisions import DecisionError, approve
from bot.jobs.deciding.drafts import Draft, load_draft
from bot.jobs.deciding.reasons import REASONS, reason_of
from bot.jobs.triage import for_author
from bot.jobs.writing.reconcile import carry_out_actions
from bot.settings import Settings
from bot.store.core import Database
from bot.store.decisions.actions import Action, get_action, move_action
from bot.triage.records import record_triage, stored_project
from bot.triage.rulebook import RULES_PATH
from bot.triage.values import Project, Triage
from classifiers.issue_format import thread_from_json
from classifiers.thread import Thread

T = TypeVar("T")

LONGEST_WAIT_SECONDS = 120
COMMAND_LINE = "command line"  # as the actor of a decision


def fetch_issue(settings: Settings, repo: str, number: int) -> tuple[Thread, Project]:
    client, repo = open_repository(settings, repo)
    try:
        issue = with_retries(lambda: issues.fetch_issue(client, None, repo, number))
    except issues.IssueGoneError:
        raise
    except NotFoundError as error:
        raise ReprobotError(f"{repo} has no issue #{number}") from error
    return _as_the_app_would(client, issue.thread, fetch_project(settings, client, repo))


def select_issues(
    settings: Settings,
    repo: str,
    label: str | None = None,
    state: str = "open",
    since: date | None = None,
    until: date | None = None,
) -> Iterator[tuple[Thread, Project]]:
    """Fetches the issues opened from `since` to `until`, oldest first, except skipped ones."""
    client, repo = open_repository(settings, repo)
    project = fetch_project(settings, client, repo)
    first, last = (since or date.min).isoformat(), (until or date.max).isoformat()

    def listing() -> list[Thread]:  # whole, since writing labels would shift its pages
        found = []
        query = {"labels": label, "state": state, "since": f"{first}T00:00:00Z" if since else None}
        for issue in client.items(f"/repos/{repo}/issues", under=None, direction="asc", **query):
            if issue["created_at"][:10] > last:
                break
            if issue["created_at"][:10] >= first and not issue.get("pull_request"):
                found.append(thread_from_json(issue, repo))
        return found

    for listed in with_retries(listing):
        if listed.number and not skip_reason(project.config, listed):
            read = functools.partial(issues.fetch_issue, client, None, repo, listed.number)
            try:
                thread = with_retries(read).thread
            except NotFoundError:
                continue
            yield _as_the_app_would(client, thread, project)


def apply_triage(settings: Settings, db: Database, triage: Triage) -> tuple[str, ...]:
    """Records the triage and writes it to GitHub. Returns what was written, or why nothing was."""
    repo, number = triage.assessment.repo, triage.assessment.number
    if number is None or "/" not in repo:
        raise ReprobotError("only an issue that names its OWNER/NAME and number can be written to")

    def decide(scope: RepoScope, issue: LiveIssue) -> Action | str:
        if issue.thread.digest != triage.assessment.thread_digest:
            raise DecisionError("changed")
        # Only what the terminal showed is approved, so not a comment that `comment.when` keeps.
        assessment = replace(triage.assessment, repo=scope.repo)
        record_triage(db, replace(triage, assessment=assessment, withheld=None))
        draft = load_draft(db, scope.repo, number)
        assert draft is not None
        if stored_project(db, scope.repo).config.shadow:
            return "the repository is in shadow mode"
        if draft.hold.held or draft.reply.muted:
            return REASONS["held" if draft.hold.held else "muted"]
        return approve(db, draft, draft.digest, COMMAND_LINE)

    written = _write(settings, db, repo, number, decide)
    if triage.withheld:
        record_triage(db, triage)
    return written


def post_swept(settings: Settings, db: Database, draft: Draft) -> tuple[str, ...]:
    """Approves a sweep's result and writes it. Raises if it is not on GitHub afterwards."""
    number = draft.thread.number
    assert number is not None

    def decide(scope: RepoScope, issue: LiveIssue) -> Action:
        if stored_project(db, scope.repo).config.shadow:
            raise ReprobotError("the repository is in shadow mode; approve it in the dashboard")
        current = load_draft(db, scope.repo, number, from_sweep=True)
        assert current is not None
        return approve(db, current, draft.digest, COMMAND_LINE)

    return _write(settings, db, draft.thread.repo, number, decide)


def _write(
    settings: Settings,
    db: Database,
    repo: str,
    number: int,
    decide: Callable[[RepoScope, LiveIssue], Action | str],
) -> tuple[str, ...]:
    """`decide` stores the approval, or says why there is nothing to write."""
    context = Context(settings, db)
    installation = with_retries(lambda: context.access.installation_of(repo))
    if installation is None and not settings.token:
        raise ReprobotError(f"writing to {repo} needs GITHUB_TOKEN, or the App installed there")
    decided: Action | str | None = None

    def write() -> list[str]:
        nonlocal decided
        with context.scope(repo, installation, None) as scope:
            issue = catch_up(scope, number)
            decided = decided or decide(scope, issue)
            return carry_out_actions(scope, issue) if isinstance(decided, Action) else []

    try:
        changes = with_retries(write)
    except DecisionError as refusal:
        raise ReprobotError(f"nothing was written: {refusal}") from refusal
    except ReprobotError as error:
        if isinstance(decided, Action):
            move_action(db, decided, "failed", "gave_up", str(error))
        raise
    if not isinstance(decided, Action):
        return (f"wrote nothing: {decided}",)
    action = get_action(db, decided.repo, decided.id)
    if action is None or action.state != "done":
        why = (action and reason_of(action)) or REASONS["superseded"]
        raise ReprobotError(
            "; ".join([*changes, why]) if changes else f"nothing was written: {why}"
        )
    return tuple(changes) or ("wrote nothing: it is up to date",)


def open_repository(settings: Settings, repo: str) -> tuple[Client, str]:
    """A client (the App's, else the token's, else anonymous) and the repository's present name."""
    access = Access(settings)
    client = access.client(with_retries(lambda: access.installation_of(repo)))
    try:
        return client, with_retries(lambda: repositories.fetch_repository(client, repo)).name
    except NotFoundError as error:
        hint = "" if settings.token else "; a private one needs GITHUB_TOKEN or the App"
        raise ReprobotError(f"GitHub shows no repository {repo}{hint}") from error


def with_retries(work: Callable[[], T]) -> T:
    """Repeats work that is safe to repeat, through short rate limits and outages."""
    outages = iter((1, 2))
    while True:
        try:
            return work()
        except (RateLimitedError, Postponed) as wait:
            if wait.seconds > LONGEST_WAIT_SECONDS:
                minutes = round(wait.seconds / 60)
                raise ReprobotError(f"{wait}. Try again in {minutes} minutes.") from wait
            time.sleep(wait.seconds)
        except UnavailableError:
            if (pause := next(outages, None)) is None:
                raise
            time.sleep(pause)


def fetch_project(settings: Settings, client: Client, repo: str) -> Project:
    """Fetches settings, labels and rules. Unlike the App, it refuses a broken configuration."""

    def read() -> Project:
        name, text = repositories.fetch_config(client, repo) or ("", "")
        config = parse_config(text, name)
        labels = repositories.fetch_labels(client, repo)
        rules = repositories.fetch_yaml_files(client, repo, RULES_PATH)
        private = repositories.fetch_repository(client, repo).private if settings.model else None
        return Project(settings.cap(config), labels, rules, private=private)

    return with_retries(read)


def _as_the_app_would(client: Client, thread: Thread, project: Project) -> tuple[Thread, Project]:
    config = project.config
    if client.token():  # GitHub tells roles to nobody else
        roles = functools.partial(role_of, client, thread.repo)
        config = with_retries(lambda: for_author(project.config, thread.author, roles))
    return thread, replace(project, config=config)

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
from bot.github.roles import role_of
from bot.history.sync_repository import refresh_project
from bot.jobs.context import Context, Later
from bot.jobs.decisions import post_triage
from bot.jobs.triage import for_author
from bot.settings import Settings
from bot.store.database import Database
from bot.store.replies import get_reply
from bot.triage.rulebook import RULES_PATH
from bot.triage.values import Project, Triage
from classifiers.issue_format import thread_from_json
from classifiers.thread import Thread

T = TypeVar("T")

LONGEST_WAIT_SECONDS = 120


def fetch_issue(settings: Settings, repo: str, number: int) -> tuple[Thread, Project]:
    client, repo = open_repository(settings, repo)
    try:
        issue = patiently(lambda: issues.fetch_issue(client, None, repo, number))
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
    """Those opened from `since` to `until`, oldest first, but for those the repository skips."""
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

    for listed in patiently(listing):
        if listed.number and not skip_reason(project.config, listed):
            read = functools.partial(issues.fetch_issue, client, None, repo, listed.number)
            try:
                thread = patiently(read).thread
            except NotFoundError:
                continue
            yield _as_the_app_would(client, thread, project)


def apply_triage(settings: Settings, db: Database, triage: Triage) -> tuple[str, ...]:
    """Records the triage and writes it to GitHub. Returns what was written, or why nothing was."""
    repo, number = triage.assessment.repo, triage.assessment.number
    if number is None or "/" not in repo:
        raise ReprobotError("only an issue that names its OWNER/NAME and number can be written to")
    context = Context(settings, db)
    installation = patiently(lambda: context.access.installation_of(repo))
    if installation is None and not settings.token:
        raise ReprobotError(f"writing to {repo} needs GITHUB_TOKEN, or the App installed there")

    def write() -> list[str]:
        with context.visit(repo, installation, None) as visit:
            project, _ = refresh_project(db, visit.client, visit.repo)
            if project.config.shadow:
                return ["wrote nothing: the repository is in shadow mode"]
            if get_reply(db, visit.repo, number).muted:
                return ["wrote nothing: a maintainer said /triage off"]
            return post_triage(visit, number, triage) or ["wrote nothing: it is up to date"]

    return tuple(patiently(write))


def open_repository(settings: Settings, repo: str) -> tuple[Client, str]:
    """A client (the App's, else the token's, else anonymous) and the repository's present name."""
    access = Access(settings)
    client = access.client(patiently(lambda: access.installation_of(repo)))
    try:
        return client, patiently(lambda: repositories.fetch_repository(client, repo)).name
    except NotFoundError as error:
        hint = "" if settings.token else "; a private one needs GITHUB_TOKEN or the App"
        raise ReprobotError(f"GitHub shows no repository {repo}{hint}") from error


def patiently(work: Callable[[], T]) -> T:
    """Repeats work that is safe to repeat, through short rate limits and outages."""
    outages = iter((1, 2))
    while True:
        try:
            return work()
        except (RateLimitedError, Later) as wait:
            if wait.seconds > LONGEST_WAIT_SECONDS:
                minutes = round(wait.seconds / 60)
                raise ReprobotError(f"{wait}. Try again in {minutes} minutes.") from wait
            time.sleep(wait.seconds)
        except UnavailableError:
            if (pause := next(outages, None)) is None:
                raise
            time.sleep(pause)


def fetch_project(settings: Settings, client: Client, repo: str) -> Project:
    """Unlike the App, which keeps the last good one, this refuses a broken configuration."""

    def read() -> Project:
        name, text = repositories.fetch_config(client, repo) or ("", "")
        config = parse_config(text, name)
        labels = repositories.fetch_labels(client, repo)
        rules = repositories.fetch_yaml_files(client, repo, RULES_PATH)
        return Project(settings.cap(config), labels, rules)

    return patiently(read)


def _as_the_app_would(client: Client, thread: Thread, project: Project) -> tuple[Thread, Project]:
    config = project.config
    if client.token():  # GitHub tells roles to nobody else
        roles = functools.partial(role_of, client, thread.repo)
        config = patiently(lambda: for_author(project.config, thread.author, roles))
    return thread, replace(project, config=config)

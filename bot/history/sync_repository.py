"""Keeps the store's copy of a repository's name, labels, configuration and rules current."""

import logging
import re

from bot.config import ConfigError, parse_config
from bot.github import repositories as remote
from bot.github.absence import installation_holding
from bot.github.access import Access
from bot.github.client import Client
from bot.github.errors import NotFoundError, RefusedError
from bot.github.repositories import RemoteRepository
from bot.history.erasure import forget_repository
from bot.store.core import Database
from bot.store.queue import jobs
from bot.store.tracker import repositories
from bot.store.tracker.repositories import Repository, RepositoryChanges
from bot.triage.records import stored_project
from bot.triage.rulebook import RULES_PATH
from bot.triage.values import Problem, Project

log = logging.getLogger(__name__)

_ASKS_FOR_SHADOW = re.compile(r"(?mi)^shadow: *(true|yes|on)\b")


def identify_repository(
    db: Database, client: Client, name: str, installation: int | None, github_id: int | None = None
) -> RemoteRepository:
    """Asks GitHub what the repository is now, and moves the stored copy if it was renamed."""
    known = repositories.repository_with_id(db, github_id) if github_id else None
    try:
        found = _fetch(client, name, github_id)
    except NotFoundError:
        if known is None or known.repo == name:
            raise
        found = _fetch(client, known.repo, github_id)
    namesake = repositories.find_repository(db, found.name)
    if namesake and namesake.github_id not in (None, found.id):
        # Another repository had this name. Its issues may be private, and must not be mixed in.
        _move(db, namesake.repo, f"{namesake.repo}.was-{namesake.github_id}")
        namesake = None
    stored = repositories.repository_with_id(db, found.id) or namesake
    if stored and stored.repo != found.name:
        _move(db, stored.repo, found.name)
    changes = RepositoryChanges(github_id=found.id, private=found.private)
    if installation:
        changes["installation_id"] = installation
    _save_changes(db, stored or Repository(found.name), found.name, changes)
    return found


def refresh_project(db: Database, client: Client, repo: str) -> tuple[Project, list[Problem]]:
    """Stores the repository's labels, settings and rules. Unreadable ones keep their old value."""
    stored = repositories.get_repository(db, repo) or Repository(repo)
    changes, problems = _configuration(client, stored), []
    if error := changes["config_error"]:
        problems.append(Problem("configuration", f"{error}. The last good one is in use."))
        if error != stored.config_error:
            log.warning("the configuration of %s is broken: %s", repo, error)
    try:
        changes["labels"] = remote.fetch_labels(client, repo)
    except RefusedError as refusal:
        problems.append(Problem("labels", str(refusal)))
    changes["rule_files"] = remote.fetch_yaml_files(client, repo, RULES_PATH)
    _save_changes(db, stored, repo, changes)
    return stored_project(db, repo), problems


def refresh_codeowners(db: Database, client: Client, repo: str) -> None:
    """Stores its CODEOWNERS. This is separate, as finding that there is none takes 3 requests."""
    stored = repositories.get_repository(db, repo) or Repository(repo)
    _save_changes(db, stored, repo, {"codeowners": remote.fetch_codeowners(client, repo)})


def confirm_installation(db: Database, access: Access, stored: Repository) -> int | None:
    """The installation that has an installed repository now. If none has, it is forgotten."""
    assert stored.github_id and stored.installation_id
    found = installation_holding(access, stored.repo, stored.github_id, stored.installation_id)
    if found is None:
        log.info("%s is deleted or uninstalled, so its data is dropped", stored.repo)
        forget_repository(db, stored.repo)
    return found


def _fetch(client: Client, name: str, github_id: int | None) -> RemoteRepository:
    found = remote.fetch_repository(client, name)
    if github_id not in (None, found.id):
        raise NotFoundError(f"{name} is now another repository", 404)
    return found


def _move(db: Database, old: str, new: str) -> None:
    repositories.rename_repository(db, old, new)
    jobs.move_jobs(db, old, new)


def _configuration(client: Client, stored: Repository) -> RepositoryChanges:
    text = ""
    try:
        name, text = remote.fetch_config(client, stored.repo) or ("", "")
        parse_config(text, name)
    except (ConfigError, RefusedError) as error:
        changes = RepositoryChanges(config_error=str(error))
        if not stored.config_text and _ASKS_FOR_SHADOW.search(text):
            changes["config_text"] = "shadow: true\n"  # a typo must not start the bot posting
        return changes
    return RepositoryChanges(config_text=text or None, config_error=None)


def _save_changes(db: Database, stored: Repository, repo: str, changes: RepositoryChanges) -> None:
    if any(getattr(stored, name) != value for name, value in changes.items()):
        repositories.save_repository(db, repo, **changes)

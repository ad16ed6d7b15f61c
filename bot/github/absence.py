"""Tells what is gone from GitHub from what it merely fails to show.

A 404 is also its answer to a caller without access, and a proxy's to anything. So one counts only
when a like request, for something that is there, succeeds right after it.
"""

from collections.abc import Iterable

from bot.github.access import Access
from bot.github.client import Client
from bot.github.errors import InstallationGoneError, RefusedError
from bot.github.history import count_issues
from bot.github.repositories import fetch_repository, installed_repositories


def gone_issues(
    client: Client, repo: str, numbers: Iterable[int], witness: int | None
) -> list[int]:
    """Those that were deleted or transferred. `witness` is an issue that should be there.

    A refusal proves nothing. An outage or a rate limit is raised.
    """
    answers = {number: _status(client, repo, number) for number in numbers}
    if not (gone := [number for number, status in answers.items() if status in (301, 404, 410)]):
        return []
    # With issues switched off, each answers 410; after a renaming, each seems to have moved.
    repository = fetch_repository(client, repo)
    if not repository.has_issues or repository.name.lower() != repo.lower():
        return []
    if 404 not in answers.values():
        return gone
    # 404 is what an issue answers that moved to a repository which the caller can't read.
    shown = _status(client, repo, witness) == 200 if witness else count_issues(client, repo) == 0
    return [number for number in gone if shown or answers[number] != 404]


def installation_holding(access: Access, repo: str, github_id: int, last: int) -> int | None:
    """The installation that has the repository now, or None if GitHub says that none has.

    `last` is the one that had it. If GitHub can't say, or that one is suspended, it raises.
    """
    named = access.installation_of(repo)
    if named and fetch_repository(access.client(named), repo).id == github_id:
        return named
    for installation in dict.fromkeys(filter(None, (last, named))):  # it may have another name
        access.forget_token(installation)  # so that GitHub is asked whether it still stands
        try:
            if github_id in installed_repositories(access.client(installation)).values():
                return installation
        except InstallationGoneError as error:
            if error.status != 404 or installation in _installations(access):
                raise
    return None


def _installations(access: Access) -> set[int]:
    return {each["id"] for each in access.app.items("/app/installations")}


def _status(client: Client, repo: str, number: int) -> int | None:
    """GitHub's answer for the issue; 301 if the client followed that to another place."""
    try:
        issue = client.get(f"/repos/{repo}/issues/{number}")
    except RefusedError as error:
        return error.status
    home = "/".join(issue.get("repository_url", repo).split("/")[-2:])
    return 200 if (home.lower(), issue["number"]) == (repo.lower(), number) else 301

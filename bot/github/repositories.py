"""Reads a repository: what it is called now, its labels, configuration, rules and forms."""

from base64 import b64decode
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from bot.config import CONFIG_PATH, ConfigError
from bot.github.client import Client
from bot.github.errors import NotFoundError, RefusedError
from bot.text_encoding import decode
from bot.yaml_text import MAX_YAML_BYTES
from classifiers import codeowners

FORMS_FOLDER = ".github/ISSUE_TEMPLATE"
MAX_FOLDER_FILES = 50


@dataclass(frozen=True)
class RemoteRepository:
    id: int
    name: str
    private: bool
    archived: bool
    default_branch: str
    size_kb: int = 0
    has_issues: bool = True


def fetch_repository(client: Client, repo: str) -> RemoteRepository:
    """Fetches the repository, following a rename or a transfer."""
    found = client.get(f"/repos/{repo}")
    return RemoteRepository(
        found["id"],
        found["full_name"],
        found["private"],
        bool(found.get("archived")),
        found["default_branch"],
        found.get("size") or 0,
        found.get("has_issues", True),
    )


def installed_repositories(client: Client) -> dict[str, int]:
    """The id of each repository in the installation, by name."""
    listing = client.items("/installation/repositories", under="repositories")
    return {repo["full_name"]: repo["id"] for repo in listing}


def fetch_labels(client: Client, repo: str) -> tuple[str, ...]:
    """Fetches the names of the repository's labels, except the archived ones."""
    labels = client.items(f"/repos/{repo}/labels")
    return tuple(label["name"] for label in labels if not label.get("archived_at"))


def fetch_config(client: Client, repo: str) -> tuple[str, str] | None:
    """The name and text of the repository's configuration, else of its owner's."""
    shared = _owners_repository(repo)
    places = [
        (repo, CONFIG_PATH),
        (repo, CONFIG_PATH.replace(".yml", ".yaml")),
        (shared, CONFIG_PATH),
        (shared, CONFIG_PATH.removeprefix(".github/")),
    ]
    for source, path in places:
        name = path if source == repo else f"{source}/{path}"
        found = _contents(client, source, path, optional=source != repo)
        if isinstance(found, dict):
            if found["size"] > MAX_YAML_BYTES:
                raise ConfigError(f"{name}: larger than the limit of {MAX_YAML_BYTES // 1024} KB")
            return name, _text(found)
    return None


def fetch_yaml_files(client: Client, repo: str, folder: str) -> dict[str, str]:
    return _folder(client, repo, folder, (".yml", ".yaml"))


def fetch_forms(client: Client, repo: str) -> dict[str, str]:
    kinds = (".yml", ".yaml", ".md")
    return _folder(client, repo, FORMS_FOLDER, kinds) or _folder(
        client, _owners_repository(repo), FORMS_FOLDER, kinds
    )


def fetch_codeowners(client: Client, repo: str) -> str:
    found = (_contents(client, repo, path, optional=True) for path in codeowners.PATHS)
    return next((_text(file) for file in found if isinstance(file, dict)), "")


def _owners_repository(repo: str) -> str:
    return f"{repo.partition('/')[0]}/.github"


def _contents(client: Client, repo: str, path: str, optional: bool) -> Any:
    try:
        return client.get(f"/repos/{repo}/contents/{quote(path)}")
    except RefusedError as error:
        if optional or isinstance(error, NotFoundError):
            return None
        raise


def _folder(client: Client, repo: str, path: str, endings: tuple[str, ...]) -> dict[str, str]:
    listing = _contents(client, repo, path, optional=True)
    entries = [
        entry
        for entry in (listing if isinstance(listing, list) else [])
        if entry["type"] == "file"
        and entry["name"].lower().endswith(endings)
        and entry["size"] <= MAX_YAML_BYTES
    ]
    files = {
        e["name"]: _contents(client, repo, e["path"], True) for e in entries[:MAX_FOLDER_FILES]
    }
    return {name: _text(file) for name, file in files.items() if isinstance(file, dict)}


def _text(file: dict[str, Any]) -> str:
    return decode(b64decode(file.get("content") or "")).replace("\0", "\ufffd")

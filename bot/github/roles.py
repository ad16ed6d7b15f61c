"""A person's real role in a repository. `author_association` says nothing about it."""

from collections.abc import Mapping
from typing import Literal, get_args
from urllib.parse import quote

from bot.github.client import Client
from bot.github.errors import RefusedError

Role = Literal["none", "read", "triage", "write", "admin"]

_ORDER: tuple[Role, ...] = get_args(Role)
_SYNONYMS: dict[str, Role] = {"pull": "read", "push": "write", "maintain": "write"}


def at_least(role: Role, needed: Role) -> bool:
    return _ORDER.index(role) >= _ORDER.index(needed)


def role_from_permissions(permissions: Mapping[str, bool]) -> Role:
    granted = [_role(name) for name, held in permissions.items() if held]
    return max(granted, key=_ORDER.index, default="none")


def role_of(client: Client, repo: str, login: str) -> Role:
    if not login:
        return "none"
    try:
        answer = client.get(f"/repos/{repo}/collaborators/{quote(login, safe='')}/permission")
    except RefusedError:
        return "none"
    # `permission` reports triage as read, and a custom role's name says nothing; its flags do.
    flags = (answer.get("user") or {}).get("permissions") or {}
    stated = {answer.get("permission") or "": True, answer.get("role_name") or "": True}
    return role_from_permissions({**flags, **stated})


def _role(name: str) -> Role:
    return next((role for role in _ORDER if role == name), _SYNONYMS.get(name, "none"))

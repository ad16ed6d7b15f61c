"""GitHub's issue types, suggestions, assignees and duplicates. A server may lack the first two."""

from collections.abc import Mapping, Sequence

from bot.github.client import Client
from bot.github.errors import RefusedError


def fetch_issue_types(client: Client, repo: str) -> list[str]:
    try:
        types = client.get(f"/repos/{repo}/issue-types")
    except RefusedError:
        return []
    return [each["name"] for each in types if each and each.get("is_enabled", True)]


def set_issue_type(client: Client, repo: str, number: int, name: str) -> bool:
    """Sets the issue's type. False if GitHub ignored it, as it does without push access."""
    issue = client.write("PATCH", f"/repos/{repo}/issues/{number}", {"type": name})
    return bool(issue.get("type"))


def has_event(
    client: Client, repo: str, number: int, kinds: tuple[str, ...], since: str = ""
) -> bool:
    """Whether the issue has had an event whose name starts with one of these."""
    events = client.items(f"/repos/{repo}/issues/{number}/events")
    return any(e["event"].startswith(kinds) and e["created_at"] >= since for e in events)


def has_label_suggestions(client: Client, repo: str, number: int) -> bool | None:
    """Whether the issue has label suggestions, pending or decided. None if the feature is off."""
    try:
        path = f"/repos/{repo}/issues/{number}/suggestions"
        return bool(client.get(path, state="all", action="add_label"))
    except RefusedError:
        return None


def suggest_labels(
    client: Client, repo: str, number: int, labels: Sequence[Mapping[str, str]]
) -> None:
    """Suggests labels, each with its `name`, `rationale` and `confidence`."""
    body = {"labels": [{**label, "suggest": True} for label in labels]}
    client.write("POST", f"/repos/{repo}/issues/{number}/labels", body)


def assign(client: Client, repo: str, number: int, login: str) -> bool:
    """Assigns the issue. False if GitHub ignored it, as it does for one who can't be assigned."""
    issue = client.write("POST", f"/repos/{repo}/issues/{number}/assignees", {"assignees": [login]})
    return bool(issue.get("assignees"))


def close_as_duplicate(client: Client, repo: str, number: int, original: tuple[str, int]) -> None:
    """Closes the issue as a duplicate, or as not planned on a server without that reason."""
    path = f"/repos/{repo}/issues/{number}"
    original_id = client.get("/repos/{}/issues/{}".format(*original))["id"]
    change = {"state": "closed", "state_reason": "duplicate", "duplicate_issue_id": original_id}
    try:
        client.write("PATCH", path, change)
    except RefusedError as refusal:
        if refusal.status != 422:
            raise
        client.write("PATCH", path, {"state": "closed", "state_reason": "not_planned"})


def reopen(client: Client, repo: str, number: int) -> None:
    change = {"state": "open", "state_reason": "reopened"}
    client.write("PATCH", f"/repos/{repo}/issues/{number}", change)

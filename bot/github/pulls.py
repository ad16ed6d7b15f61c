"""Pull requests, the issues that they say they fix, and the check runs that report on them."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from markdown_it import MarkdownIt

from bot.github.client import Client

MAX_ISSUES = 5
# What `verify.pull_requests` needs beyond app.yaml.
NEEDS = {
    "default_permissions": {"checks": "write", "pull_requests": "read"},
    "default_events": ["pull_request"],
}

_CLOSING = re.compile(
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+"
    r"(?:([\w.-]+/[\w.-]+)?#|https?://[^/\s]+/([\w.-]+/[\w.-]+)/issues/)([1-9]\d{0,8})\b"
)


@dataclass(frozen=True)
class Pull:
    number: int
    is_open: bool
    author: str
    head: str  # the commit
    base: str  # the branch
    from_fork: bool
    fixes: tuple[int, ...]


@dataclass(frozen=True)
class Check:
    name: str
    conclusion: Literal["success", "neutral"]  # the two that never block a merge
    title: str
    summary: str


def fetch_pull(client: Client, repo: str, number: int) -> Pull:
    found = client.get(f"/repos/{repo}/pulls/{number}")
    head, base = found["head"], found["base"]
    return Pull(
        number,
        found["state"] == "open",
        found["user"]["login"],
        head["sha"],
        base["ref"],
        from_fork=(head["repo"] or {}).get("id") != base["repo"]["id"],  # null once it is deleted
        fixes=closed_by(found["body"] or "", repo),
    )


def closed_by(description: str, repo: str) -> tuple[int, ...]:
    """This repository's issues after a closing keyword, outside code and HTML comments."""
    inline = (token for token in MarkdownIt().parse(description) if token.type == "inline")
    kinds = ("text", "softbreak")
    text = "\0".join(
        "".join((c.content or " ") if c.type in kinds else "\0" * bool(c.content) for c in children)
        for token in inline
        if (children := token.children)
    )
    numbers = (
        int(number)
        for named, linked, number in _CLOSING.findall(text)
        if (named or linked or repo).lower() == repo.lower()
    )
    return tuple(dict.fromkeys(numbers))[:MAX_ISSUES]


def fetch_check(client: Client, repo: str, commit: str, author: str, name: str) -> Check | None:
    """The bot's check run of that name on a commit."""
    own = _own_run(client, repo, commit, author, name)
    if own is None:
        return None
    output = own["output"]
    return Check(name, own["conclusion"], output["title"] or "", output["summary"] or "")


def write_check(
    client: Client, repo: str, commit: str, author: str, check: Check, again: bool = False
) -> bool:
    """Creates or updates the bot's check run. Returns False if it says that already.

    One that was asked for `again` is written anyway: GitHub shows its suite as queued until then.
    """
    own = _own_run(client, repo, commit, author, check.name)
    output = {"title": check.title, "summary": check.summary}
    body = {"status": "completed", "conclusion": check.conclusion, "output": output}
    if own is None:
        new = {"name": check.name, "head_sha": commit}
        client.write("POST", f"/repos/{repo}/check-runs", body | new)
    elif again or any(own["output"][key] != value for key, value in output.items()):
        client.write("PATCH", f"/repos/{repo}/check-runs/{own['id']}", body)
    else:
        return False
    return True


def _own_run(client: Client, repo: str, commit: str, author: str, name: str) -> Any:
    path = f"/repos/{repo}/commits/{commit}/check-runs"
    runs = client.items(path, under="check_runs", check_name=name)
    return next((run for run in runs if f"{(run['app'] or {}).get('slug')}[bot]" == author), None)

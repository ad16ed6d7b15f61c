"""Reads one issue as it is now, and changes its labels and comments."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from urllib.parse import quote

from bot.github.access import Identity
from bot.github.client import Client
from bot.github.errors import NotFoundError, RefusedError
from classifiers.issue_format import comments_from_json, shown_comments, thread_from_json
from classifiers.thread import Comment, Thread

MARKER = "<!-- reprobot -->"
MAX_COMMENT_CHARACTERS = 65_000

_NOTE = re.compile(r"<!-- reprobot note: ([\w-]+) -->\s*\Z")


class IssueGoneError(NotFoundError):
    """It was deleted, or transferred to another repository."""


@dataclass(frozen=True)
class LiveIssue:
    number: int
    node_id: str
    thread: Thread
    own_comments: tuple[Comment, ...]  # oldest first
    comments_problem: str | None = None  # they could not be read
    notes: Mapping[int, str] = field(default_factory=dict)  # its other comments' keys, by id
    assigned: bool = False


@dataclass(frozen=True)
class LabelEvent:
    added: bool
    actor: str
    at: float


def fetch_issue(client: Client, me: Identity | None, repo: str, number: int) -> LiveIssue:
    try:
        issue = client.get(f"/repos/{repo}/issues/{number}")
    except NotFoundError as error:
        if error.status == 410:
            raise IssueGoneError(f"{repo}#{number} was deleted", 410) from error
        raise
    if issue.get("pull_request"):
        raise RefusedError(f"{repo}#{number} is a pull request, not an issue")
    home = "/".join(issue.get("repository_url", repo).split("/")[-2:])
    if (home.lower(), issue["number"]) != (repo.lower(), number):
        raise IssueGoneError(f"{repo}#{number} was moved to {home}#{issue['number']}", 301)
    thread = thread_from_json(issue, repo)
    assigned = bool(issue.get("assignees"))
    try:
        comments = fetch_comments(client, repo, number)
    except RefusedError as error:
        return LiveIssue(number, issue["node_id"], thread, (), str(error), assigned=assigned)
    own = own_comments(comments, me) if me else ()
    mine = (c for c in comments if me and c.author == me.login)
    keys = {c.id: note[1] for c in mine if c.id and (note := _NOTE.search(c.body))}
    return LiveIssue(
        number, issue["node_id"], with_comments(thread, comments), own, None, keys, assigned
    )


def fetch_comments(client: Client, repo: str, number: int) -> tuple[Comment, ...]:
    return read_comments(list(client.items(f"/repos/{repo}/issues/{number}/comments")))


def read_comments(comments: Sequence[Any]) -> tuple[Comment, ...]:
    """Reads the issue's comments, hidden ones too, since the bot must still know its own."""
    return comments_from_json(comments)


def with_comments(thread: Thread, comments: Sequence[Comment]) -> Thread:
    """The thread with its comments, except those that reprobot posted with a person's token."""
    shown = shown_comments(comments, thread.author)
    said = tuple(c for c in shown if c.by_bot or not (_is_signed(c) or _NOTE.search(c.body)))
    return replace(thread, comments=said, unstated=thread.unstated - {"comments"})


def own_comments(comments: Sequence[Comment], me: Identity) -> tuple[Comment, ...]:
    """The bot's comments: by author, as anyone can copy the marker; by both on a shared login."""
    return tuple(
        comment
        for comment in comments
        if comment.author == me.login
        and (me.exclusive or _is_signed(comment))
        and not _NOTE.search(comment.body)
    )


def own_posts(client: Client, me: Identity, repo: str, number: int) -> tuple[Comment, ...]:
    """The bot's comment, and its replies and reminders."""
    comments = fetch_comments(client, repo, number)
    notes = (c for c in comments if c.author == me.login and _NOTE.search(c.body))
    return (*own_comments(comments, me), *notes)


def signed(comment: str) -> str:
    text = comment.strip().encode(errors="replace").decode()
    return f"{text[:MAX_COMMENT_CHARACTERS]}\n\n{MARKER}"


def signed_note(text: str, key: str) -> str:
    """Marks a reply or reminder as the bot's, in a way that differs from its triage comment."""
    return f"{text.strip()}\n\n<!-- reprobot note: {key} -->"


def _is_signed(comment: Comment) -> bool:
    return comment.body.rstrip().endswith(MARKER)


def fetch_label_history(client: Client, repo: str, number: int) -> dict[str, LabelEvent]:
    """The last event of each label, by its name in lower case. Empty if GitHub won't say."""
    try:
        return {
            event["label"]["name"].casefold(): LabelEvent(
                event["event"] == "labeled",
                (event.get("actor") or {}).get("login", ""),
                datetime.fromisoformat(event["created_at"]).timestamp(),
            )
            for event in client.items(f"/repos/{repo}/issues/{number}/events")
            if event["event"] in ("labeled", "unlabeled") and event.get("label")
        }
    except RefusedError:
        return {}


def add_labels(client: Client, repo: str, number: int, labels: Sequence[str]) -> None:
    client.write("POST", f"/repos/{repo}/issues/{number}/labels", {"labels": list(labels)})


def remove_label(client: Client, repo: str, number: int, label: str) -> None:
    with contextlib.suppress(NotFoundError):  # already off
        client.write("DELETE", f"/repos/{repo}/issues/{number}/labels/{quote(label, safe='')}")


def create_comment(client: Client, repo: str, number: int, body: str) -> int:
    return int(
        client.write("POST", f"/repos/{repo}/issues/{number}/comments", {"body": body})["id"]
    )


def edit_comment(client: Client, repo: str, comment_id: int | None, body: str) -> None:
    client.write("PATCH", f"/repos/{repo}/issues/comments/{comment_id}", {"body": body})


def delete_comment(client: Client, repo: str, comment_id: int | None) -> None:
    with contextlib.suppress(NotFoundError):
        client.write("DELETE", f"/repos/{repo}/issues/comments/{comment_id}")


def react(client: Client, repo: str, comment_id: int, content: str) -> None:
    path = f"/repos/{repo}/issues/comments/{comment_id}/reactions"
    client.write("POST", path, {"content": content})

"""Threads to and from JSON: the format of `reprobot export`, GitHub's API, webhooks and CLI."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from classifiers.issue_schema import (
    COMMENTS,
    ISSUE,
    REPOSITORY,
    CommentFields,
    IssueFormatError,
    validated,
)
from classifiers.thread import Comment, Thread

__all__ = [
    "IssueFormatError",
    "comments_from_json",
    "repository_of",
    "shown_comments",
    "thread_from_json",
    "thread_to_json",
    "updated_thread",
]

_ISSUE_URL = re.compile(r"/([\w.-]+/[\w.-]+)/issues/([0-9]{1,9})/?(?:[?#].*)?$")
_BLANK = Thread(repo="", number=None, title="")
_OPTIONAL = frozenset(field.name for field in fields(Thread)) - {"repo", "number", "unstated"}


def thread_from_json(issue: object, repo: str | None = None) -> Thread:
    """`repo` serves an issue that names none; with neither, the thread's `repo` is empty.

    Raises IssueFormatError.
    """
    issue = _out_of_payload(issue)
    read = validated(ISSUE, issue, "an issue")
    stated = {name: getattr(read, name) for name in read.model_fields_set - {"number", "user"}}
    if not {"title", "body"} & stated.keys():
        raise IssueFormatError("this is not an issue: it has neither title nor body")
    if "user" in read.model_fields_set:
        stated |= {"author": read.user.login, "bot_account": read.user.is_unmarked_bot}
    if "comments" in stated:
        stated["comments"] = shown_comments(map(_comment, read.comments), read.user.login)
    if "labels" in stated:
        stated["labels"] = tuple(dict.fromkeys(filter(None, map(str.strip, read.labels))))
    address = _address(issue)
    return Thread(
        repo=repository_of(issue, repo),
        number=int(address[2]) if read.number is None and address else read.number,
        unstated=_OPTIONAL.difference(stated),
        **{"title": "", **stated},
    )


def repository_of(issue: Any, repo: str | None = None) -> str:
    """The repository that an issue's JSON names, else `repo`, else the one in its address."""
    issue = _out_of_payload(issue)
    named = issue.get("repo") or _full_name(issue.get("repository")) or repo
    return validated(REPOSITORY, named or (_address(issue) or [None, None])[1], "repo")


def comments_from_json(comments: object) -> tuple[Comment, ...]:
    return tuple(map(_comment, validated(COMMENTS, comments, "comments")))


def shown_comments(comments: Iterable[Comment], reporter: str) -> tuple[Comment, ...]:
    """Without those that were hidden. A reporter's answer still counts once it is "resolved"."""
    return tuple(
        c for c in comments if not c.hidden or (c.hidden == "resolved" and c.author == reporter)
    )


def thread_to_json(thread: Thread) -> dict[str, Any]:
    """Leaves out what is unknown. `duplicate_of` is null if the issue is known to have no mark."""
    unknown = _unknown(thread)
    written = {
        "repo": thread.repo,
        "number": thread.number,
        "title": thread.title,
        "body": thread.body,
        "labels": list(thread.labels),
        "type": thread.issue_type and {"name": thread.issue_type},
        "state": thread.state,
        "state_reason": thread.state_reason,
        "locked": thread.locked or None,
        "created_at": thread.created_at,
        "updated_at": thread.updated_at,
        "closed_at": thread.closed_at,
        "user": _user_to_json(thread),
        "author_association": thread.author_association,
        "comments": [_comment_to_json(comment) for comment in thread.comments],
        "duplicate_of": thread.duplicate_of,
        "labels_as_of": thread.labels_as_of,
        "fix": thread.fix,
    }
    left_out = unknown - {"title"}
    return {
        key: value
        for key, value in written.items()
        if key not in left_out and (value is not None or key == "duplicate_of")
    }


def updated_thread(old: Thread, new: Thread) -> Thread:
    """`new`, with the values of `old` for the fields that its source left out."""
    unknown = _unknown(new)
    outdated = set() if "labels" in unknown else {"labels_as_of"}
    kept = {name: getattr(old, name) for name in unknown - outdated}
    return replace(new, unstated=unknown & _unknown(old), **kept)


def _unknown(thread: Thread) -> frozenset[str]:
    """A field that was filled in after reading is no longer unknown."""
    return frozenset(n for n in thread.unstated if getattr(thread, n) == getattr(_BLANK, n))


def _out_of_payload(payload: Any) -> Any:
    """The issue of a webhook's payload, or the issue itself, without a mere count of comments."""
    if not isinstance(payload, Mapping):
        return payload
    issue = dict(payload)
    if isinstance(payload.get("issue"), Mapping):
        issue = {"repository": payload.get("repository"), **payload["issue"]}
        # A payload's one comment is the whole discussion only if the issue counts no other.
        alone = issue.get("comments") in (None, 0, 1) and payload.get("action") != "deleted"
        if alone and isinstance(payload.get("comment"), Mapping):
            issue["comments"] = [payload["comment"]]
    for key, value in (("comments", issue.get("comments")), ("labels", issue.get("labels"))):
        counted = isinstance(value, dict) and value.keys() == {"totalCount"}
        if counted or (key == "comments" and isinstance(value, int | float)):
            del issue[key]
    return issue


def _full_name(repository: object) -> object:
    match repository:
        case {"full_name": name} | {"nameWithOwner": name}:
            return name
        case {"name": str(name), "owner": {"login": str(owner)}}:
            return f"{owner}/{name}"
    return None if isinstance(repository, Mapping) else repository


def _address(issue: Mapping[str, Any]) -> re.Match[str] | None:
    url = issue.get("html_url") or issue.get("url")
    return _ISSUE_URL.search(url[-300:]) if isinstance(url, str) else None


def _user_to_json(post: Thread | Comment) -> dict[str, str] | None:
    kind = {"type": "Bot"} if post.bot_account else {}
    return {"login": post.author, **kind} if post.author else None


def _comment(read: CommentFields) -> Comment:
    groups = (group.count for group in read.reaction_groups if group.content == "THUMBS_UP")
    thumbs_up = next(groups, read.thumbs_up)
    is_hidden = read.minimized is True or isinstance(read.minimized, Mapping)
    return Comment(
        body=read.body,
        author=read.user.login,
        id=read.id if type(read.id) is int else None,
        created_at=read.created_at,
        author_association=read.author_association,
        thumbs_up=thumbs_up or 0,
        url=read.url or None,
        reactions_stated=thumbs_up is not None,
        bot_account=read.user.is_unmarked_bot,
        hidden=(read.minimized_reason or "unstated") if is_hidden else None,
    )


def _comment_to_json(comment: Comment) -> dict[str, Any]:
    counted = comment.thumbs_up or comment.reactions_stated
    written = {
        "id": comment.id,
        "user": _user_to_json(comment),
        "author_association": comment.author_association,
        "body": comment.body,
        "created_at": comment.created_at,
        "reactions": {"+1": comment.thumbs_up} if counted else None,
        "html_url": comment.url,
        "minimized": comment.hidden and {"reason": comment.hidden},
    }
    return {key: value for key, value in written.items() if value is not None}

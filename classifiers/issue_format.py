"""Threads to and from JSON: the format of `reprobot export`, GitHub's API, webhooks and CLI."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from classifiers import issue_values as values
from classifiers.issue_values import IssueFormatError
from classifiers.thread import Comment, Thread

__all__ = [
    "IssueFormatError",
    "comments_from_json",
    "shown_comments",
    "thread_from_json",
    "thread_to_json",
    "updated_thread",
]

MAX_TITLE = 10_000
MAX_BODY = 1_000_000
MAX_COMMENTS = 10_000
MAX_LABELS = 1_000

_ISSUE_URL = re.compile(r"/([\w.-]+/[\w.-]+)/issues/([0-9]{1,9})/?$")
_BLANK = Thread(repo="", number=None, title="")
_OPTIONAL = frozenset(field.name for field in fields(Thread)) - {"repo", "number", "unstated"}


def thread_from_json(issue: object, repo: str | None = None) -> Thread:
    """`repo` serves an issue that names none; with neither, the thread's `repo` is empty.

    Raises IssueFormatError.
    """
    if not isinstance(issue, Mapping):
        raise values.wrong_type("an issue", "an object", issue)
    if isinstance(issue.get("issue"), Mapping):
        issue = _out_of_payload(issue)
    if "title" not in issue and "body" not in issue:
        raise IssueFormatError("this is not an issue: it has neither title nor body")
    stated = {
        name: read(issue[key], key)
        for key, (name, read) in _FIELDS.items()
        if key in issue and not _is_count(key, issue[key])
    }
    if "author" in stated:
        stated["bot_account"] = _is_unmarked_bot(issue.get("user") or issue.get("author"))
    if "comments" in stated:
        stated["comments"] = shown_comments(stated["comments"], stated.get("author", ""))
    address = _address(issue)
    named = issue.get("repo") or _full_name(issue.get("repository")) or repo
    number = values.whole_number(issue.get("number"), "number")
    return Thread(
        repo=values.repository_name(named or (address and address[1])),
        number=int(address[2]) if number is None and address else number,
        unstated=_OPTIONAL.difference(stated),
        **{"title": "", **stated},
    )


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


def _out_of_payload(payload: Mapping[str, Any]) -> Mapping[str, Any]:
    issue = dict(payload["issue"])
    issue.setdefault("repository", payload.get("repository"))
    # A payload's one comment is the whole discussion only if the issue counts no other.
    alone = issue.get("comments") in (None, 0, 1) and payload.get("action") != "deleted"
    if alone and isinstance(payload.get("comment"), Mapping):
        issue["comments"] = [payload["comment"]]
    return issue


def _is_count(key: str, value: object) -> bool:
    """GitHub's API gives the number of comments in place of the comments."""
    return key == "comments" and isinstance(value, int | float)


def _full_name(repository: object) -> object:
    if isinstance(repository, Mapping):
        return repository.get("full_name") or repository.get("nameWithOwner")
    return repository


def _address(issue: Mapping[str, Any]) -> re.Match[str] | None:
    url = issue.get("html_url") or issue.get("url")
    return _ISSUE_URL.search(url[-300:]) if isinstance(url, str) else None


def _login(user: object, name: str) -> str:
    login = values.named(user, name, "login")
    return f"{login[4:]}[bot]" if login.startswith("app/") else login  # the CLI's name for an App


def _is_unmarked_bot(user: object) -> bool:
    is_bot = isinstance(user, Mapping) and (user.get("type") == "Bot" or user.get("is_bot") is True)
    return is_bot and not _login(user, "user").endswith("[bot]")


def _user_to_json(post: Thread | Comment) -> dict[str, str] | None:
    kind = {"type": "Bot"} if post.bot_account else {}
    return {"login": post.author, **kind} if post.author else None


def _labels(labels: object, name: str) -> tuple[str, ...]:
    names = (
        values.named(label, "a label").strip() for label in values.listed(labels, name, MAX_LABELS)
    )
    return tuple(dict.fromkeys(filter(None, names)))


def _state(state: object, name: str) -> str:
    word = values.text(state, name).strip().lower() or "open"
    if word not in ("open", "closed"):
        raise IssueFormatError(f"{name} must be open or closed, not {word[:40]!r}")
    return word


def _flag(flag: object, name: str) -> bool:
    if not isinstance(flag, bool) and not values.is_null(flag):
        raise values.wrong_type(name, "true or false", flag)
    return flag is True


def _fix(fix: object, name: str) -> dict[str, Any] | None:
    if values.is_null(fix):
        return None
    if not isinstance(fix, dict):
        raise values.wrong_type(name, "an object", fix)
    values.check_nesting(fix, name)
    return fix


def comments_from_json(comments: object, name: str = "comments") -> tuple[Comment, ...]:
    read = []
    for place, comment in enumerate(values.listed(comments, name, MAX_COMMENTS), 1):
        try:
            read.append(_comment({"body": comment} if isinstance(comment, str) else comment))
        except IssueFormatError as error:
            raise IssueFormatError(f"comment {place}: {error}") from None
    return tuple(read)


def _comment(comment: object) -> Comment:
    if not isinstance(comment, Mapping):
        raise values.wrong_type("it", "an object", comment)
    identifier = comment.get("id")
    association = comment.get("author_association") or comment.get("authorAssociation")
    return Comment(
        body=values.text(comment.get("body"), "body", MAX_BODY),
        author=_login(comment.get("user") or comment.get("author"), "user"),
        id=identifier if type(identifier) is int else None,
        created_at=values.moment(
            comment.get("created_at") or comment.get("createdAt"), "created_at"
        ),
        author_association=_word(association, "author_association"),
        thumbs_up=values.whole_number(_thumbs_up(comment), "the count of +1 reactions") or 0,
        url=values.text(comment.get("html_url") or comment.get("url"), "url", 2_000) or None,
        reactions_stated=_thumbs_up(comment) is not None,
        bot_account=_is_unmarked_bot(comment.get("user") or comment.get("author")),
        hidden=_why_hidden(comment),
    )


def _why_hidden(comment: Mapping[str, Any]) -> str | None:
    if isinstance(minimized := comment.get("minimized"), Mapping):
        reason = minimized.get("reason")
    elif minimized is True or comment.get("isMinimized") is True:
        reason = comment.get("minimizedReason")
    else:
        return None
    return values.text(reason, "the reason for hiding it").lower() or "unstated"


def _thumbs_up(comment: Mapping[str, Any]) -> object:
    if isinstance(comment.get("reactions"), Mapping):
        return comment["reactions"].get("+1")
    for group in values.listed(comment.get("reactionGroups"), "reactionGroups", 100):
        match group:
            case {"content": "THUMBS_UP", "users": {"totalCount": count}}:
                return count
    return None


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


def _word(value: object, name: str) -> str | None:
    return values.named(value, name) or None


def _reason(value: object, name: str) -> str | None:
    return values.text(value, name).lower() or None


# JSON key: the thread's field, and how to read it. The camel-case keys are the GitHub CLI's.
_FIELDS: dict[str, tuple[str, Callable[[object, str], Any]]] = {
    "title": ("title", lambda value, name: values.text(value, name, MAX_TITLE)),
    "body": ("body", lambda value, name: values.text(value, name, MAX_BODY)),
    "author": ("author", _login),
    "user": ("author", _login),
    "comments": ("comments", comments_from_json),
    "labels": ("labels", _labels),
    "issueType": ("issue_type", _word),
    "type": ("issue_type", _word),
    "state": ("state", _state),
    "stateReason": ("state_reason", _reason),
    "state_reason": ("state_reason", _reason),
    "authorAssociation": ("author_association", _word),
    "author_association": ("author_association", _word),
    "createdAt": ("created_at", values.moment),
    "created_at": ("created_at", values.moment),
    "updatedAt": ("updated_at", values.moment),
    "updated_at": ("updated_at", values.moment),
    "closedAt": ("closed_at", values.moment),
    "closed_at": ("closed_at", values.moment),
    "duplicate_of": ("duplicate_of", values.whole_number),
    "isLocked": ("locked", _flag),
    "locked": ("locked", _flag),
    "labels_as_of": ("labels_as_of", _word),
    "fix": ("fix", _fix),
}

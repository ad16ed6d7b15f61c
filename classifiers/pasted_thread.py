"""Reads a thread from plain text: a title line, then posts, each begun by a `[login]` line."""

import re
from collections.abc import Iterator

from classifiers.issue_format import IssueFormatError, thread_from_json
from classifiers.thread import Thread

_LOGIN = re.compile(r"\[@?([A-Za-z0-9][A-Za-z0-9_-]{0,38}(?:\[bot\])?)\]:?")
_PRINTED_VALUE = re.compile(r"[\d_e-]*\d|None|True|False|nan|inf")  # as in the output "[None]"
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})(.*)")
_LONGEST_TITLE = 256  # GitHub's


def thread_from_text(text: str, repo: str | None = None) -> Thread:
    """Raises IssueFormatError."""
    lines = re.split(r"\r\n|\r|\n", text.lstrip("\ufeff").strip())
    posts = [post for post in _posts(lines) if post[1]]
    if not posts:
        raise IssueFormatError("there is no text")
    author, opening = posts.pop(0)
    title, body = _title_and_body(opening)
    if not body and not author and posts:
        author, body = posts.pop(0)
    issue = {
        "title": title,
        "body": body,
        "user": author,
        "comments": [{"user": login, "body": post} for login, post in posts],
    }
    return thread_from_json(issue, repo)


def _title_and_body(opening: str) -> tuple[str, str]:
    first, _, rest = opening.partition("\n")
    if heading := re.match(r"#{1,6}[ \t]+", first):
        return first[heading.end() :].strip(), rest.strip("\n")
    # A pasted error or script has no title of its own: its first line belongs to the body too.
    runs_on = rest[:1].islower() or rest[:1] in (" ", "\t") or _FENCE.match(first)
    if runs_on or len(first) > _LONGEST_TITLE:
        return first.strip()[:_LONGEST_TITLE], opening
    return first.strip(), rest.strip("\n")


def _posts(lines: list[str]) -> Iterator[tuple[str, str]]:
    fenced = _fenced_lines(lines)
    author, start = "", 0
    for place, line in enumerate(lines):
        login = None if place in fenced else _LOGIN.fullmatch(line.rstrip())
        if login and not _PRINTED_VALUE.fullmatch(login[1]):
            yield author, "\n".join(lines[start:place]).strip("\n").rstrip()
            author, start = login[1], place + 1
    yield author, "\n".join(lines[start:]).strip("\n").rstrip()


def _fenced_lines(lines: list[str]) -> set[int]:
    """A fence that is never closed hides nothing, or it would swallow everybody's replies."""
    fenced: set[int] = set()
    opener, start = "", 0
    for place, line in enumerate(lines):
        fence = _FENCE.match(line[:200])
        if fence and not opener:
            opener, start = fence[1], place
        elif fence and fence[1].startswith(opener) and not fence[2].strip():
            fenced.update(range(start, place))
            opener = ""
    return fenced

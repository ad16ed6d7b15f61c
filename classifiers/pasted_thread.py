"""Reads a thread from text: typed with `[login]` lines, printed by gh or copied from a browser."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt

from classifiers.issue_format import IssueFormatError, thread_from_json
from classifiers.issue_lists import require_issue
from classifiers.reading.code.lines import looks_like_code, starts_output
from classifiers.text_headers import gh_header, split_header
from classifiers.thread import Thread

_NAME = r"([A-Za-z0-9][A-Za-z0-9_-]{0,38}(?:\[bot\])?)"
_LOGIN = re.compile(rf"\[@?{_NAME}\]:?")
_BYLINE = re.compile(
    rf"(?:(?:Open|Closed) • )?@?{_NAME}(?: bot)?\s(opened|commented)(?: this issue)? "
    r"(?:on \w+ \w+(?:,? \d{4})?|(?:about )?\w+ \w+ ago|yesterday|last \w+)(?: ?[·•].*)?"
)
# Printed values, log levels, tags in titles, and the usual sections of settings files.
_NO_LOGIN = re.compile(
    r"[\d_e-]*\d|None|True|False|nan|inf|BUG|[Bb]ug|DEBUG|INFO|WARN(?:ING)?|ERROR|DEFAULT|default"
    r"|metadata|options|project|build-system|global|pytest|flake8|mypy|tox|testenv|Unit|Service"
)
_SETTING = re.compile(r"\s*(?:[\w.-]+ ?=(?! ?[\w.]+[(\[])|[a-z][\w.-]*:(?= \S+$|$))")
_FENCES = MarkdownIt("zero").enable(["fence", "code"]).disable("inline")
_PROMPTS = (">>>", "... ", "In [", "Out[", "$ ")
_NO_TITLE = (*_PROMPTS, "#!", "!", "%", "<", "pip ", "python ", "python3 ", "---")
_LONGEST_TITLE = 256  # GitHub's


def thread_from_text(text: str, repo: str | None = None) -> Thread:
    """Raises IssueFormatError."""
    return thread_from_json(issue_from_text(text), repo)


def issue_from_text(text: str) -> dict[str, Any]:
    """The issue in the format of `reprobot export`. Raises IssueFormatError."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    fields, lines = split_header(text.strip().split("\n"))
    require_issue(fields)
    page = _page_title(lines)
    fields = page[0] | fields
    posts = [post for post in _posts(lines[page[1] :]) if post[1]]
    if not posts and not fields.get("title"):
        raise IssueFormatError("there is no text")
    author, body = posts.pop(0) if posts else ("", "")
    if not fields.get("title"):
        fields["title"], rest = _title_and_body(body)
        only_a_title = not author and posts and (not rest or rest == fields["title"])
        author, body = posts.pop(0) if only_a_title else (author, rest)
    comments = [{"user": login, "body": post} for login, post in posts]
    return {"user": fields.pop("author", author), **fields, "body": body, "comments": comments}


def _page_title(lines: list[str]) -> tuple[dict[str, Any], int]:
    """The title and number on a copy of GitHub's page, and where the first post begins."""
    start = next((n for n in range(min(len(lines), 200)) if _byline(lines, n)), 0)
    for place in range(start):
        title, mark, number = lines[place].rstrip().rpartition("#")
        if mark and number.isdecimal() and len(number) < 10:
            title = title or (lines[place - 1] if place else "")
            words, _, last = title.rpartition(" ")  # gh writes "Title OWNER/NAME#12"
            named = {"title": words, "repo": last} if words and last.count("/") == 1 else {}
            opened = "opened" in " ".join(lines[start : start + 2])
            if opened or start - place < 3:
                return {"title": title.strip(), "number": number, **named}, start
    return {}, 0


def _title_and_body(opening: str) -> tuple[str, str]:
    """The first line leaves the body only if it is plainly a title."""
    first, _, rest = opening.partition("\n")
    second, _, below = rest.partition("\n")
    hashes, _, heading = first.replace("\t", " ").partition(" ")
    if set(hashes) == {"#"}:
        # One of a form's several headings, or a script's comment.
        stays = (len(hashes) > 1 and f"\n{hashes} " in rest) or looks_like_code(second)
        return heading.strip()[:_LONGEST_TITLE], opening if stays else rest.strip("\n")
    if any(token.type == "fence" for token in _FENCES.parse(first)):
        return (second.strip() or first)[:_LONGEST_TITLE], opening
    is_code = looks_like_code(first) or first.lstrip().startswith((*_NO_TITLE, '"""', "Traceback"))
    if not is_code and set(second.strip()) in ({"="}, {"-"}):
        return first.strip(), below.strip("\n")
    runs_on = second[:1].islower() or second[:1].isspace() or (second and starts_output(first))
    if is_code or runs_on or len(first) > _LONGEST_TITLE or _is_section(first, second):
        return first.strip()[:_LONGEST_TITLE], opening
    return first.removeprefix("Title:").strip(), rest.strip("\n")


def _is_section(line: str, following: str) -> bool:
    return line.startswith("[") and line.rstrip().endswith("]") and bool(following)


def _posts(lines: list[str]) -> Iterator[tuple[str, str]]:
    fenced = _fenced_lines(lines)
    author, start, seen = "", 0, set[str]()
    for place in range(len(lines)):
        if place < start or place in fenced:
            continue
        if found := _marker(lines, place, seen) or _byline(lines, place) or _gh_post(lines, place):
            post = "\n".join(lines[start:place]).strip("\n").rstrip()
            yield author, post.removesuffix("\n--")
            author, start = found
            seen.add(author)
    yield author, "\n".join(lines[start:]).strip("\n").rstrip().removesuffix("\n--")


def _marker(lines: list[str], place: int, seen: set[str]) -> tuple[str, int] | None:
    """A `[login]` line, unless it is printed output or heads a section of settings."""
    line = lines[place].rstrip()
    if not (login := _LOGIN.fullmatch(line)):
        return None
    if login[1] in seen or line.startswith("[@"):
        return login[1], place + 1
    before = lines[place - 1].rstrip() if place else ""
    after = [line for line in lines[place + 1 : place + 9] if not line.startswith(("#", ";"))]
    # After a blank line, only `name = value` and nothing more is taken for a setting.
    setting = next((s for n, s in enumerate(after[:2]) if s and (not n or len(s.split()) < 4)), "")
    quoted = before.startswith(_PROMPTS) or before.endswith(":")
    if after and after[0] and not _SETTING.match(after[0]):
        setting = ""
    if quoted or _NO_LOGIN.fullmatch(login[1]) or _SETTING.match(setting[:200]):
        return None
    return login[1], place + 1


def _byline(lines: list[str], place: int) -> tuple[str, int] | None:
    """GitHub's "maya commented on May 17", which a copy may break after the login."""
    for end in (place + 1, place + 2):
        if found := _BYLINE.fullmatch("\n".join(line[:200].strip() for line in lines[place:end])):
            return found[1], end
    return None


def _gh_post(lines: list[str], place: int) -> tuple[str, int] | None:
    fields, end = gh_header(lines[place : place + 9]) if lines[place][:7] == "author:" else ({}, 0)
    return (fields["author"], place + end) if "association" in fields else None


def _fenced_lines(lines: list[str]) -> set[int]:
    """A fence that is never closed hides nothing, or it would swallow everybody's replies."""
    tokens = _FENCES.parse("\n".join([*lines, ""]))
    fences = ((range(*t.map), t.content) for t in tokens if t.type == "fence" and t.map)
    return {place for span, code in fences if code.count("\n") == len(span) - 2 for place in span}

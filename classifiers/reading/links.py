"""Finds links to the reporter's code, and to other issues."""

import re
from collections.abc import Iterator
from typing import Literal

from classifiers.reading.blocks import split_blocks, visible_text
from classifiers.reading.findings import CodeLink
from classifiers.thread import Thread

_MAX_LINKS = 10
_MAX_CITATIONS = 50
_URL = re.compile(r"https?://[^\s<>\"'`\]\[)(]{1,1000}")
_COLAB = r"colab\.(?:research|sandbox)\.google\.com"
_REPOSITORY = r"[\w.-]+/[\w.-]+"
_CODE_FILE = r"[^?#]+\.(?:py|ipynb)"
# A template's links come with instructions to the reporter.
_INSTRUCTION = re.compile(r"\bhow to \w+ your\b")

_GIST = r"(?P<gist>(?:[\w-]+/)?[0-9a-f]{20,32})\b"
_BLOB = rf"(?P<repo>{_REPOSITORY})/(?:blob|raw)/(?P<path>{_CODE_FILE})(?:$|\?|#(?!L\d))"
_RAW = rf"(?P<repo>{_REPOSITORY})/(?:refs/heads/)?(?P<path>{_CODE_FILE})$"
_ATTACHMENT = rf"(?:user-attachments|{_REPOSITORY})/files/\d+/[^/?#]+\.(?:py|ipynb|txt|zip)$"
_AS_BLOB = r"\g<repo>/blob/\g<path>"

_Kind = Literal["gist", "github_file", "attachment", "drive"]

# kind, what follows the scheme, and the address on GitHub that it stands for
_LINKS: tuple[tuple[_Kind, str, str], ...] = (
    (
        "gist",
        rf"(?:gist\.github(?:usercontent)?\.com|{_COLAB}/gist|nbviewer\.[\w.]+/gist)/{_GIST}",
        r"https://gist.github.com/\g<gist>",
    ),
    (
        "github_file",
        rf"(?:(?:www\.)?github\.com|{_COLAB}/github|nbviewer\.[\w.]+/github)/{_BLOB}",
        rf"https://github.com/{_AS_BLOB}",
    ),
    ("github_file", rf"raw\.githubusercontent\.com/{_RAW}", rf"https://github.com/{_AS_BLOB}"),
    ("attachment", rf"github\.com/{_ATTACHMENT}", r"https://\g<0>"),
    ("drive", rf"((?:{_COLAB}/drive|drive\.google\.com)/.+)", r"https://\1"),
)
# GitHub Enterprise can have any host name, so these go by the path. Only the fetcher knows which
# host is the installation's own, and it refuses the rest.
_HOST = r"(?![\w.-]*\bgithub\.com\b)(?P<host>[\w.-]+(?::\d+)?)"
_ENTERPRISE_LINKS: tuple[tuple[_Kind, str, str], ...] = (
    ("gist", rf"gist\.{_HOST}/{_GIST}", r"\g<host>/gist/\g<gist>"),
    ("gist", rf"{_HOST}/gist/{_GIST}", r"\g<host>/gist/\g<gist>"),
    ("github_file", rf"raw\.{_HOST}/{_RAW}", rf"\g<host>/{_AS_BLOB}"),
    ("github_file", rf"{_HOST}/raw/{_RAW}", rf"\g<host>/{_AS_BLOB}"),
    ("github_file", rf"{_HOST}/{_BLOB}", rf"\g<host>/{_AS_BLOB}"),
    ("attachment", rf"{_HOST}/{_ATTACHMENT}", r"\g<0>"),
)
_PATTERNS = tuple(
    (kind, re.compile(pattern), address) for kind, pattern, address in (*_LINKS, *_ENTERPRISE_LINKS)
)
_NOT_CODE = re.compile(
    r"(?<![a-z])(?:log|env(?:ironment)?|(?:stack)?trace(?:back)?|error|output|requirement|freeze)"
    r"s?(?:log|file)?(?![a-z])[^/]*\.(?:txt|zip)$",
    re.I,
)
_EXAMPLE = re.compile(r"(?<![a-z])(?:example|demo|tutorial)s?(?![a-z])|\.ipynb$")
_NUMBER = re.compile(r"(?<![\w&/])(?:#|GH-|gh-)([1-9]\d{0,7})\b(?! +0x)")


def code_links(thread: Thread) -> tuple[CodeLink, ...]:
    """The reporter's links to code, with Colab's and nbviewer's turned into GitHub's own."""
    body, *replies = thread.reporter_posts
    text = "\n".join((visible_text(body), *(visible_text(r, quotes=False) for r in replies)))
    lines = (line for line in text.split("\n") if "://" in line and not _INSTRUCTION.search(line))
    urls = (url.rstrip(".,;:!*_") for line in lines for url in _URL.findall(line))
    links = (_code_link(url, thread.repo) for url in urls)
    return tuple(dict.fromkeys(filter(None, links)))[:_MAX_LINKS]


def _code_link(url: str, repo: str) -> CodeLink | None:
    scheme, _, rest = url.partition("://")
    for kind, pattern, address in _PATTERNS:
        if found := pattern.match(rest):
            if kind == "attachment" and _NOT_CODE.search(rest):
                return None
            if kind == "github_file" and _is_library_source(found["repo"], found["path"], repo):
                return None
            own_scheme = f"{scheme}://" if "host" in pattern.groupindex else ""
            return CodeLink(own_scheme + found.expand(address), kind)
    return None


def _is_library_source(linked_repo: str, path: str, repo: str) -> bool:
    """A link into the project's own modules points at a cause; it is no reproduction."""
    own = linked_repo.lower() == repo.lower()
    return path.endswith("/setup.py") or (own and not _EXAMPLE.search(path))


def cited_issues(thread: Thread) -> tuple[int, ...]:
    """The numbers of this repository's other issues that the reporter refers to."""
    posts = (thread.title, *thread.reporter_posts)
    numbers = dict.fromkeys(n for post in posts for n in _citations(post, thread.repo))
    return tuple(number for number in numbers if number != thread.number)[:_MAX_CITATIONS]


def _citations(post: str, repo: str) -> Iterator[int]:
    if not any(sign in post for sign in ("#", "/issues/", "/pull/", "GH-", "gh-")):
        return
    by_address = re.compile(rf"{re.escape(repo)}(?:/issues/|/pull/|#)(\d{{1,8}})\b", re.I)
    for block in split_blocks(post):
        if repo:
            yield from map(int, by_address.findall(block.text))
        if not block.fenced:
            yield from map(int, _NUMBER.findall(block.text))

"""Whose code may run unasked, where `run.who` is not everyone."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import replace

from bot.repro.request import Request
from classifiers.reading.suggestion import Suggestion
from classifiers.thread import Thread


def approvals(request: Request) -> list[str]:
    """What a maintainer's /triage lets run: this code, and not what is written afterwards."""
    return [_snippet_digest(request), *map(_suggestion_digest, request.suggestions)]


def permitted(
    request: Request, thread: Thread, trusted: Callable[[str], bool], approved: Collection[str]
) -> Request | None:
    """The request without the fixes of strangers; None if its own code is a stranger's."""
    if _snippet_digest(request) not in approved and not trusted(thread.author):
        return None
    authors = {comment.url: comment.author for comment in thread.comments if comment.url}

    def may_run(fix: Suggestion) -> bool:
        if fix.source in ("rule", "upgrade") or _suggestion_digest(fix) in approved:
            return True
        author = thread.author if fix.by_reporter else authors.get(fix.url or "")
        return fix.source == "thread" and author is not None and trusted(author)

    return replace(request, suggestions=tuple(filter(may_run, request.suggestions)))


def _snippet_digest(request: Request) -> str:
    return hashlib.sha256(ascii(request.report.snippet).encode()).hexdigest()


def _suggestion_digest(fix: Suggestion) -> str:
    return hashlib.sha256(ascii(replace(fix, support=0)).encode()).hexdigest()

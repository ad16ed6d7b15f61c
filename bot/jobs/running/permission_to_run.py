"""Whose code may run unasked, where `run.who` is not everyone."""

import hashlib
import json
from collections.abc import Callable, Collection
from dataclasses import asdict, replace

from bot.repro.request import Request
from classifiers.reading.suggestion import Suggestion
from classifiers.reading.workspace import Workspace
from classifiers.thread import Thread

# These say how a run is judged and described. Any other field, a new one too, needs approval.
_NOT_RUN = ("repairs", "states_expected", "transcript", "flaw", "guessed", "stand_in", "bold")


def approvals(request: Request) -> list[str]:
    """Digests of the code that a maintainer's /triage lets run. Later edits are not covered."""
    return [
        _code_digest(request.report.snippet),
        _posts_digest(request),
        *map(_digest, request.others),
        *map(_suggestion_digest, request.suggestions),
    ]


def permitted(
    request: Request, thread: Thread, trusted: Callable[[str], bool], approved: Collection[str]
) -> Request | None:
    """The request without the code of strangers; None if that leaves none to run.

    Once a stranger has edited the post, its approved script still runs, and nothing else in it.
    """
    snippet = request.report.snippet
    others = tuple(each for each in request.others if _digest(each) in approved or trusted(each[0]))
    may_run_script = _code_digest(snippet) in approved or trusted(thread.author)
    if not may_run_script and not others:
        return None
    reads_posts = may_run_script and (_posts_digest(request) in approved or trusted(thread.author))
    report = replace(request.report, snippet=snippet if may_run_script else None)
    request = replace(
        request, report=report, others=others, reads_posts=request.reads_posts and reads_posts
    )
    authors = {comment.url: comment.author for comment in thread.comments if comment.url}

    def may_run(fix: Suggestion) -> bool:
        if fix.source in ("rule", "upgrade") or _suggestion_digest(fix) in approved:
            return True
        author = thread.author if fix.by_reporter else authors.get(fix.url or "")
        return fix.source == "thread" and author is not None and trusted(author)

    fixes = tuple(filter(may_run, request.suggestions))
    return replace(request, suggestions=fixes)


def _code_digest(reading: Workspace | None) -> str:
    """It is stored, so neither the name of the class nor a field that is not set counts."""
    fields = asdict(reading) if reading else {}
    run = {name: value for name, value in fields.items() if value and name not in _NOT_RUN}
    return _digest(run)


def _posts_digest(request: Request) -> str:
    return _digest([request.text, request.replies, request.linked])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _suggestion_digest(fix: Suggestion) -> str:
    return hashlib.sha256(ascii(replace(fix, support=0)).encode()).hexdigest()

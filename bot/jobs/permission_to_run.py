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
_NOT_RUN = (
    *("repairs", "states_expected", "transcript", "flaw", "guessed", "stand_in"),
    "alternatives",  # each has a digest of its own
)


def approvals(request: Request) -> list[str]:
    """Digests of the code that a maintainer's /triage lets run. Later edits are not covered."""
    snippet = request.report.snippet
    readings = (snippet, *(snippet.alternatives if snippet else ()))
    return [*map(_code_digest, readings), *map(_suggestion_digest, request.suggestions)]


def permitted(
    request: Request, thread: Thread, trusted: Callable[[str], bool], approved: Collection[str]
) -> Request | None:
    """The request without the fixes of strangers; None if its own code is a stranger's."""
    snippet = request.report.snippet
    if _code_digest(snippet) not in approved and not trusted(thread.author):
        return None
    if snippet:
        others = (
            other
            for other in snippet.alternatives
            if _code_digest(other) in approved or trusted(thread.author)
        )
        snippet = replace(snippet, alternatives=tuple(others))
    authors = {comment.url: comment.author for comment in thread.comments if comment.url}

    def may_run(fix: Suggestion) -> bool:
        if fix.source in ("rule", "upgrade") or _suggestion_digest(fix) in approved:
            return True
        author = thread.author if fix.by_reporter else authors.get(fix.url or "")
        return fix.source == "thread" and author is not None and trusted(author)

    fixes = tuple(filter(may_run, request.suggestions))
    return replace(request, report=replace(request.report, snippet=snippet), suggestions=fixes)


def _code_digest(reading: Workspace | None) -> str:
    """It is stored, so neither the name of the class nor a field that is not set counts."""
    fields = asdict(reading) if reading else {}
    run = {name: value for name, value in fields.items() if value and name not in _NOT_RUN}
    return hashlib.sha256(json.dumps(run, sort_keys=True).encode()).hexdigest()


def _suggestion_digest(fix: Suggestion) -> str:
    return hashlib.sha256(ascii(replace(fix, support=0)).encode()).hexdigest()

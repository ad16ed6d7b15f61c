"""Tells when a report may be the return of a problem that was fixed."""

import re

from packaging.version import InvalidVersion, Version

from classifiers.duplicates.records import day_of
from classifiers.reading.prose import own_prose
from classifiers.reading.versions import read_versions
from classifiers.thread import Thread

_FIXED = re.compile(
    r"\b(?:fixed|resolved|released|fix is)(?: (?:in|since|as of|with|by)"
    r"(?: [a-z-]{1,20}){0,2} ?v?(\d+(?:\.\d+)+))?",
    re.I,
)
_DOUBT = re.compile(r"\?|n't|\b(?:not|if|when|whether|will|hope|still)\b", re.I)
_RELEASE_DAYS = 180  # within which a merged fix is taken to have been released


def may_be_regression(
    thread: Thread, version: str | None, package: str | None, earlier: Thread, fixed_in: str | None
) -> bool:
    """`version` is the new report's, and `fixed_in` what running the earlier one found."""
    if not version or earlier.state == "open" or earlier.duplicate_of:
        return False
    claims = [
        found
        for comment in earlier.comments[-10:]
        for sentence in re.split(r"(?<=[.!?]) |\n", own_prose(comment.body))
        if (found := _FIXED.search(sentence)) and not _DOUBT.search(sentence)
    ]
    if fixed_in := fixed_in or next((claim[1] for claim in reversed(claims) if claim[1]), None):
        return _precedes(version, fixed_in) is False
    if not claims or earlier.state_reason == "not_planned":
        return False
    then = read_versions(earlier, package).failing.get(package or "")
    waited = day_of(thread.created_at) - day_of(earlier.closed_at)
    return bool(then and _precedes(then, version)) and waited >= _RELEASE_DAYS


def _precedes(one: str, other: str) -> bool | None:
    try:
        return Version(one) < Version(other)
    except InvalidVersion:
        return None

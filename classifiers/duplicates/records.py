"""What the index keeps of an issue beside its terms. It keeps no text."""

import hashlib
import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from classifiers.duplicates.text import IssueText, read_text
from classifiers.reading.advice import find_suggestions
from classifiers.reading.code.syntax import squeezed
from classifiers.reading.findings import Failure
from classifiers.reading.package import infer_package
from classifiers.reading.suggestion import Suggestion
from classifiers.reading.tracebacks import read_failures, reported_failure
from classifiers.reading.versions import read_versions
from classifiers.signatures.headline import headline_key
from classifiers.signatures.places import call_of
from classifiers.thread import Thread

RECORD = np.dtype(
    [
        ("number", "i8"),
        ("created", "f4"),  # days since 1970; NaN if unknown
        ("closed", "f4"),
        ("resolution", "u1"),  # in RESOLUTIONS
        ("author", "u8"),  # a hash; 0 if unknown
        ("comments", "u2"),
        ("signature", "u8"),  # a hash; 0 without an error, as are the next five
        ("version", "S16"),
        ("fix_support", "u2"),
        ("headline", "u4"),  # hashes, as `ErrorKeys` has them
        ("call", "u4"),
        ("place", "u4"),
        ("original", "i8"),  # the issue that people marked it a duplicate of, or 0
    ]
)
RESOLUTIONS = ("open", "closed", "completed", "not_planned", "duplicate")


@dataclass(frozen=True)
class Entry:
    record: tuple[int, float, float, int, int, int, int, bytes, int, int, int, int, int]
    text: IssueText


class ErrorKeys(NamedTuple):
    """Each is 0 where the report does not show it."""

    headline: int = 0
    call: int = 0
    place: int = 0

    @classmethod
    def of(cls, failure: Failure | None) -> "ErrorKeys":
        if failure is None:
            return cls()
        call = call_of(failure)
        texts = (f"{call.entered} {call.raised}", str(call.raised)) if call else ()
        return cls(*(key_of(text) >> 32 for text in (headline_key(failure.signature), *texts)))


def entry_of(thread: Thread, package: str | None = None) -> Entry:
    signature, version, support, keys = 0, "", 0, ErrorKeys()
    failure = reported_failure(thread)
    # A bare class or signal name says too little to group reports by.
    if failure and failure.signature.partition(":")[2].strip():
        package = package or infer_package(thread, failure)
        signature, keys = key_of(failure.signature), ErrorKeys.of(failure)
        version = read_versions(thread, package).failing.get(package or "", "")
        support = max((fix.support for fix in confirmed_fixes(thread, package)), default=0)
    record = (
        thread.number or 0,
        day_of(thread.created_at),
        math.nan if thread.state == "open" else day_of(thread.closed_at),
        RESOLUTIONS.index(resolution_of(thread)),
        key_of(thread.author),
        min(sum(not comment.by_bot for comment in thread.comments), 1000),
        signature,
        version.encode("ascii", errors="ignore"),
        min(support, 1000),
        *keys,
        thread.duplicate_of or 0,
    )
    return Entry(record, read_text(thread.title, thread.body))


def confirmed_fixes(thread: Thread, package: str | None) -> list[Suggestion]:
    """The changes that somebody said had worked, or gave a thumbs-up."""
    found = find_suggestions(thread, None, package) if thread.comments else ()
    return [fix for fix in found if fix.support > 0 and not _is_failing_code(fix, thread)]


def _is_failing_code(fix: Suggestion, thread: Thread) -> bool:
    """Code that adds nothing to the report's own, or to what its author showed with an error."""
    if not fix.code:
        return False
    lines = [squeezed(line) for line in fix.code.splitlines()]
    lines = [line for line in lines if line and not line.startswith(("import", "from", "#"))]
    failing = [post for post in thread.reporter_posts[1:] if read_failures(post)]
    shown = squeezed("\n".join([thread.body, *failing]))
    return all(line in shown for line in lines)


def resolution_of(thread: Thread) -> str:
    if thread.state == "open":
        return "open"
    if thread.duplicate_of:
        return "duplicate"
    return thread.state_reason if thread.state_reason in RESOLUTIONS[2:] else "closed"


def key_of(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="ignore"), digest_size=8).digest()
    return int.from_bytes(digest) if text else 0


def day_of(date: str | None) -> float:
    try:
        moment = datetime.fromisoformat(date or "")
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86400
    except (ValueError, OverflowError):
        return math.nan

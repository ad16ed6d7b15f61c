"""What the index keeps of an issue beside its terms. It keeps no text."""

import hashlib
import math
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from classifiers.duplicates.text import IssueText, read_text
from classifiers.reading.advice import find_suggestions
from classifiers.reading.package import infer_package
from classifiers.reading.suggestion import Suggestion
from classifiers.reading.tracebacks import reported_failure
from classifiers.reading.versions import read_versions
from classifiers.thread import Thread

RECORD = np.dtype(
    [
        ("number", "i8"),
        ("created", "f4"),  # days since 1970; NaN if unknown
        ("closed", "f4"),
        ("resolution", "u1"),  # in RESOLUTIONS
        ("author", "u8"),  # a hash; 0 if unknown
        ("comments", "u2"),
        ("signature", "u8"),  # a hash; 0 without an error, as are the two below
        ("version", "S16"),
        ("fix_support", "u2"),
    ]
)
RESOLUTIONS = ("open", "closed", "completed", "not_planned", "duplicate")


@dataclass(frozen=True)
class Entry:
    record: tuple[int, float, float, int, int, int, int, bytes, int]
    text: IssueText


def entry_of(thread: Thread, package: str | None = None) -> Entry:
    signature, version, support = 0, "", 0
    failure = reported_failure(thread)
    # A bare class or signal name says too little to group reports by.
    if failure and failure.signature.partition(":")[2].strip():
        package = package or infer_package(thread, failure)
        signature = key_of(failure.signature)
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
    )
    return Entry(record, read_text(thread.title, thread.body))


def confirmed_fixes(thread: Thread, package: str | None) -> list[Suggestion]:
    """The changes that somebody said had worked, or gave a thumbs-up."""
    found = find_suggestions(thread, None, package) if thread.comments else ()
    return [fix for fix in found if fix.support > 0]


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

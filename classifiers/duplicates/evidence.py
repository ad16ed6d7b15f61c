"""What two issues have in common that a person could check."""

import re
from dataclasses import dataclass

import numpy as np

from classifiers.duplicates.text import IssueText
from classifiers.reading.findings import Failure
from classifiers.terms import runs

_LEAST_PHRASES = 20
_NEAR_IDENTICAL = 0.9
_FILLER = re.compile(r"<[xn]>")


@dataclass(frozen=True)
class Call:
    """Where the reporter's code entered a library, and where that library raised."""

    entered: tuple[str, str]
    raised: tuple[str, str]


def call_of(failure: Failure) -> Call | None:
    """None unless a library raised it: two people's own code is never the same call."""
    inside: list[tuple[str, str]] = []
    for frame in failure.frames:
        if frame.library is None:
            inside.clear()
        elif "traceback_utils" not in frame.path:  # Keras's wrapper around every call
            inside.append((re.split(r"[/\\]", frame.path)[-1], frame.function))
    return Call(inside[0], inside[-1]) if inside else None


def is_distinctive(signature: str) -> bool:
    """Whether the message says enough for two reports of it to be about one thing."""
    message = _FILLER.sub("", signature.partition(":")[2])
    return len(re.findall(r"[^\W\d]{2,}", message)) >= 3


def is_near_identical(one: IssueText, other: IssueText) -> bool:
    """The same title, and nearly the same own text. Issues of a series differ in their titles."""
    if not np.array_equal(one.title_letters, other.title_letters):
        return False
    ours, theirs = (np.union1d(runs(t.prose, 2), runs(t.code, 2)) for t in (one, other))
    shared = len(np.intersect1d(ours, theirs, assume_unique=True))
    return shared >= max(_LEAST_PHRASES, _NEAR_IDENTICAL * max(len(ours), len(theirs)))

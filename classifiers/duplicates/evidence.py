"""What two issues have in common that a person could check."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.duplicates.text import IssueText
from classifiers.signatures.fingerprint import MASK
from classifiers.terms import runs

_LEAST_PHRASES = 20
_NEAR_IDENTICAL = 0.9
_LEAST_TITLE_WORDS = 4
_MANY_CAUSES = 3


def is_distinctive(signature: str) -> bool:
    """Whether the message says enough for two reports of it to be about one thing."""
    return _words_in(signature) >= 3


def is_specific(signature: str) -> bool:
    """Whether it says so much that nothing else in two reports of it need agree."""
    return _words_in(signature) >= 12


def _words_in(signature: str) -> int:
    return len(re.findall(r"[^\W\d]{2,}", MASK.sub("", signature.partition(":")[2])))


def has_many_causes(reports: NDArray[Any], call: int) -> bool:
    """Whether the earlier `reports` of an error, as index records, show that it tells little.

    It does when it is reached by many calls and none of them prevails, or when people have
    resolved many of its reports as separate problems. `call` is the new report's, or 0.
    """
    separate = reports[reports["original"] == 0]
    calls = np.append(separate["call"], np.uint32(call))
    _, counts = np.unique(calls[calls > 0], return_counts=True)
    if len(counts) >= _MANY_CAUSES and 2 * counts.max() <= counts.sum():
        return True
    closed = np.count_nonzero(separate["resolution"])
    return bool(closed >= 2 * _MANY_CAUSES and 2 * len(separate) > len(reports))


def has_same_title(one: IssueText, other: IssueText) -> bool:
    """A short title, such as "Build fails again", could be anybody's."""
    return len(one.title) >= _LEAST_TITLE_WORDS and np.array_equal(one.title, other.title)


def is_near_identical(one: IssueText, other: IssueText) -> bool:
    """The same title, and nearly the same own text. Issues of a series differ in their titles."""
    if not np.array_equal(one.title_letters, other.title_letters):
        return False
    ours, theirs = (np.union1d(runs(t.prose, 2), runs(t.code, 2)) for t in (one, other))
    shared = len(np.intersect1d(ours, theirs, assume_unique=True))
    return shared >= max(_LEAST_PHRASES, _NEAR_IDENTICAL * max(len(ours), len(theirs)))

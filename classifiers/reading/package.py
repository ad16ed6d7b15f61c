"""Guesses the library under test, where the configuration doesn't name it."""

import re
from collections import Counter

from classifiers.reading.distributions import (
    WELL_KNOWN,
    distribution_called,
    distribution_of,
    imported_distributions,
)
from classifiers.reading.findings import Failure
from classifiers.thread import Thread

_MAX_TEXT = 20_000
_WORD = re.compile(r"(?<![\w-])[A-Za-z][A-Za-z-]{1,30}")
# Nearly every report passes through these on its way to the library that it is about.
_BYSTANDERS = frozenset(
    {"ipython", "ipykernel", "matplotlib", "numpy", "pytest", "setuptools", "six"}
)
_NEVER = frozenset({"python", "pip", "google", "tornado", "traitlets", "zmq", "pyzmq", "ipykernel"})


def infer_package(thread: Thread, error: Failure | None) -> str | None:
    """The repository's own name if the report uses it; else what the report is most about."""
    text = f"{thread.title}\n{thread.body[:_MAX_TEXT]}"
    imported = imported_distributions(text)
    frames = error.frames if error else ()
    traced = [distribution_of(frame.library) for frame in frames if frame.library]
    own = distribution_called(thread.repo.rpartition("/")[2])
    if own in WELL_KNOWN or own in imported or own in traced:
        return own
    votes: Counter[str] = Counter()
    for word, count in Counter(_WORD.findall(text)).items():
        if (name := distribution_called(word)) in WELL_KNOWN:
            votes[name] = min(votes[name] + count, 4)
    votes.update({name: 3 for name in imported if name in WELL_KNOWN or name in traced})
    votes.update(dict.fromkeys(traced, 3))
    if "tensorflow" in votes and "keras" in votes and "keras" not in imported:
        votes["tensorflow"] += votes.pop("keras")
    ranked = sorted(
        (name for name in votes if name not in _NEVER),
        key=lambda name: (
            -votes[name] / (3 if name in _BYSTANDERS else 1),
            name != "tensorflow",
            name,
        ),
    )
    return ranked[0] if ranked else None

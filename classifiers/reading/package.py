"""Guesses the library under test, where the configuration doesn't name it."""

import re
from collections import Counter

from classifiers.reading.distributions import (
    WELL_KNOWN,
    canonical,
    distribution_called,
    distribution_of,
    imported_distributions,
)
from classifiers.reading.findings import Failure
from classifiers.thread import Thread

_MAX_TEXT = 20_000
_WORD = re.compile(r"(?<![\w-])([A-Za-z][A-Za-z-]{1,30})( v?\d+\.\d|==\d)?")
_FRAMEWORKS = frozenset({"tensorflow", "keras", "torch", "jax"})  # naming one twice is enough
# Nearly every report passes through these on its way to the library that it is about.
_BYSTANDERS = frozenset({"matplotlib", "numpy", "setuptools"})
_TOOLS = frozenset(
    {"python", "pip", "google", "ipython", "ipykernel", "tornado", "traitlets", "pyzmq", "six"}
    | {"pytest", "pluggy", "nose", "mock", "debugpy", "ptvsd", "pydev", "absl-py"}
)


def infer_package(thread: Thread, error: Failure | None) -> str | None:
    """The repository's own name if the report uses it; else what the report is most about."""
    repository = thread.repo.rpartition("/")[2]
    own = distribution_called(repository)
    if canonical(repository) in WELL_KNOWN or own in _FRAMEWORKS:
        return own
    text = f"{thread.title}\n{thread.body[:_MAX_TEXT]}"
    imported = imported_distributions(text)
    frames = error.frames if error else ()
    traced = {distribution_of(frame.library) for frame in frames if frame.library}
    named, with_version = _named_in(text)
    if own in imported or own in traced or (own in with_version and frames):
        return own
    scores = Counter(dict.fromkeys(traced, 3))
    scores.update(dict.fromkeys(imported & (WELL_KNOWN | traced), 3))
    for name, count in named.items():
        if name in scores or (name in _FRAMEWORKS and (count > 1 or name in with_version)):
            scores[name] += min(count, 4)
    # A library that isn't well known shows itself by a version, or by being the only import.
    strangers = imported - WELL_KNOWN - _TOOLS
    if not scores.keys() - _BYSTANDERS - _TOOLS:
        alone = len(strangers) == 1 and not (with_version | traced) & scores.keys()
        likely = strangers if alone else strangers & with_version
        scores.update({name: min(named[name], 4) + 3 * (name in with_version) for name in likely})
    if not scores and re.search(r"\bpython\b|most recent call last", text, re.I):
        scores.update(with_version & WELL_KNOWN)
    if "tensorflow" in scores and "keras" not in imported:
        scores["tensorflow"] += scores.pop("keras", 0)
    return max(
        sorted(scores.keys() - _TOOLS),
        key=lambda name: (scores[name] / (3 if name in _BYSTANDERS else 1), name == "tensorflow"),
        default=None,
    )


def _named_in(text: str) -> tuple[Counter[str], set[str]]:
    """How often each word is used, as a distribution's name; and those followed by a version."""
    named: Counter[str] = Counter()
    with_version = set()
    for (word, version), count in Counter(_WORD.findall(text)).items():
        named[name := distribution_called(word)] += count
        if version:
            with_version.add(name)
    return named, with_version

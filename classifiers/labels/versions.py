"""Version labels, which come by rule: a text model has never seen the newest version."""

import re
from collections.abc import Collection, Iterable

from classifiers.labels.vocabulary import version_of
from classifiers.reading.package import infer_package
from classifiers.reading.tracebacks import reported_failure
from classifiers.reading.versions import read_versions
from classifiers.thread import Thread

JUDGED_ON = 300  # the newest issues to which people gave a version label

# Beside a bare number, these say that a label is about where a problem was seen.
_SEEN_IN = {"affects", "affected", "found", "in", "version", "versions", "ver", "v"}
_SHORT_NAMES = {"tensorflow": "tf", "torch": "pytorch", "scikit-learn": "sklearn", "python": "py"}
_RELEASE = re.compile(r"\d+(?:\.\d+)*")


def version_label(version: str, package: str | None, labels: Iterable[str]) -> str | None:
    """The most exact of `labels` for this version of the package: `TF 2.10` for 2.10.1.

    A label that is only a number is passed over: as often as not it names a milestone.
    """
    release = _RELEASE.match(version)
    if not release or not package:
        return None
    parts = release[0].split(".")
    wanted = [re.sub(r"[^\w.]", "", version), release[0], ".".join(parts[:2])]
    wanted += [f"{wanted[2]}.x", f"{parts[0]}.x"]
    found = _by_number(package, labels)
    return next((found[number] for number in wanted if number in found), None)


def agrees_with_people(
    thread: Thread, given: Collection[str], labels: Iterable[str], package: str | None
) -> bool | None:
    """Whether the reported version's label is among those `given`. None if either has none."""
    package = package or infer_package(thread, reported_failure(thread))
    if not package or not _by_number(package, given):
        return None
    version = read_versions(thread, package).failing.get(package, "")
    label = version_label(version, package, labels)
    return label in given if label else None


def _by_number(package: str, labels: Iterable[str]) -> dict[str, str]:
    own = {*package.split("-"), _SHORT_NAMES.get(package, package)}
    found: dict[str, str] = {}
    for label in labels:
        stem, number = version_of(label) or ("", "")
        words = set(stem.split())
        if words and words <= own | _SEEN_IN and (package != "python" or words & own):
            found.setdefault(number, label)
    return found

"""Version labels, which come by rule: a text model has never seen the newest version."""

import re
from collections.abc import Iterable

from classifiers.labels.vocabulary import version_of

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
    own = {*package.split("-"), _SHORT_NAMES.get(package, package)}
    found: dict[str, str] = {}
    for label in labels:
        stem, number = version_of(label) or ("", "")
        words = set(stem.split())
        if words and words <= own | _SEEN_IN and (package != "python" or words & own):
            found.setdefault(number, label)
    return next((found[number] for number in wanted if number in found), None)

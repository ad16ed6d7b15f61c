"""Versions named in running text and in install commands."""

import re
from collections.abc import Iterator

from classifiers.reading.versions.numbers import (
    INSTALLERS,
    NUMBER,
    OTHER_SOFTWARE,
    VERSION_WORD,
    Mention,
    Source,
    name_beside,
    without_decoys,
)
from classifiers.reading.versions.outcomes import Outcome, outcome_at

_MAX_NUMBERS = 12

# Numbers in these lines are requirements, warnings, measurements or a template's own.
_NOISE_OPENS = re.compile(
    r"ERROR|WARN|INFO|Collecting|Downloading|Requirement|Using cached|Uninstalling|Found existing"
    r"|Successfully uninstalled|File |[-*] \[[ xX]\]|\d{4}-\d\d-\d\d|[-\d\[\]. ,e+]{40}"
)
_NOISE_WORDS = (
    *("Error:", "Warning:", "Exception:", "python -c", "from versions", " requires ", "loss: "),
    *("compiled using", "compiled with", "as it may crash", "deprecated in", "deprecated since"),
    *("removed in", ".. version", "ETA: "),
)
_INSTALL_COMMAND = re.compile(r"\b(?:pip3?|conda|mamba|uv|poetry) (?:install|add|create)")
_LEADS_TO_RELEASE = re.compile(
    r"(?:\b(?P<lead>in|on|with|to|from|under|since|until|using|and|or|is|it's|was|than|before|but"
    r"|at|yet|that|the|only|also|have|got|run|running|installed|latest)"
    rf"|(?P<word>{VERSION_WORD}):?|^|[(,\[→]|->|BUG:|REGR:|\b[a-z]+,? [a-z]+:)[`*'\" ]*(?P<v>v?)$",
    re.I,
)
# Any other word before "version" names something else: "protocol version 1.1".
_SAYS_WHICH_VERSION = re.compile(
    r"the|a|my|our|this|that|your|in|on|with|to|from|since|until|and|or|but|of|is|at|for|la|die"
    r"|us(?:e|ed|ing)|run(?:ning)?|have|got|installed|latest|current|new(?:e[rs]t?)?|old(?:er)?"
    r"|previous|stable|dev|nightly|package|library|pip|pypi|affected|tested|tried"
)


def in_sentence(line: str, package: str | None, known: frozenset[str]) -> Iterator[Mention]:
    if _NOISE_OPENS.match(line) or any(word in line for word in _NOISE_WORDS):
        return
    line = without_decoys(line)
    subject = package  # "pandas 1.2 and 1.3": a bare number goes with the last name
    for _, number in zip(range(_MAX_NUMBERS), NUMBER.finditer(line), strict=False):
        name, is_label = name_beside(line, number)
        version = number["version"]
        if name in known:
            subject, outcome = name, outcome_at(line, number.start())
            alone = is_label and len(line) - number.end() < 100 and outcome is None
            source = Source.STATED if alone else Source.SENTENCE
            yield Mention(
                name, version, Source.COMMAND if _INSTALL_COMMAND.search(line) else source, outcome
            )
        elif OTHER_SOFTWARE.match(name) or (INSTALLERS.match(name) and "from " not in line):
            subject = None
        elif subject and (lead := _lead_in(line, number)):
            outcome = outcome_at(line, number.start())
            anothers = lead["word"] and name and not _SAYS_WHICH_VERSION.fullmatch(name)
            if not anothers and _is_release(version, lead, outcome):
                owner = package if subject == "python" and version[0] != "3" else subject
                yield Mention(owner or subject, version, Source.GUESSED, outcome, named=False)


def _lead_in(line: str, number: re.Match[str]) -> re.Match[str] | None:
    if "=" in line or line[number.end() : number.end() + 1].isalpha():
        return None
    return _LEADS_TO_RELEASE.search(line[max(number.start() - 30, 0) : number.start()])


def _is_release(version: str, lead: re.Match[str], outcome: Outcome | None) -> bool:
    """A bare 1.2 may be any quantity, unless something is said to work or fail on it."""
    if lead["word"] or lead["v"] or version.count(".") == 2:
        return True
    is_place = (lead["lead"] or "").lower() in ("in", "on", "with", "under", "since", "to", "from")
    return is_place and outcome is not None and version.count(".") == 1 and version[0] != "0"

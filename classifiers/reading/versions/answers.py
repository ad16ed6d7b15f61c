"""Versions given in a form's fields, where the label supplies the name."""

import re
from collections.abc import Iterator, Mapping, Sequence

from classifiers.reading.distributions import distribution_called
from classifiers.reading.versions.banners import with_plain_python
from classifiers.reading.versions.numbers import (
    LIKE_PYTHON,
    MAX_LINE,
    NUMBER,
    OTHER_SOFTWARE,
    VERSION_WORD,
    Mention,
    Source,
    name_beside,
    without_decoys,
)
from classifiers.reading.versions.outcomes import outcome_at

_MAX_LINES = 4
_ASKS_VERSION = re.compile(VERSION_WORD)
_ASKS_OF_PACKAGE = re.compile(r"(?:(?:package|library|affected|your) )?versions?")
_ASKS_OF_TOOLS = re.compile(r"cuda|bazel|gcc|compiler")
_LISTING_ROW = re.compile(r"[-* ]{0,9}(?![Vv]ersion)[A-Za-z][\w -]{0,30}:(?: |$)")


def in_form(
    fields: Mapping[str, str], package: str | None, known: frozenset[str]
) -> Iterator[Mention]:
    for label, answer in fields.items():
        names = _asked_about(label, package, known) if answer else []
        lines = answer.split("\n", _MAX_LINES)[:_MAX_LINES] if names else []
        if len(names) > 2:
            yield from _in_order(lines[0], names)
            continue
        for line in map(with_plain_python, lines):
            if not _LISTING_ROW.match(line):
                sole = len(names) == 1 and not _ASKS_OF_PACKAGE.fullmatch(label)
                yield from _in_answer(without_decoys(line), names, known, sole)


def _asked_about(label: str, package: str | None, known: frozenset[str]) -> list[str]:
    if package and _ASKS_OF_PACKAGE.fullmatch(label):
        return [package]
    asks = label in known or _ASKS_VERSION.search(label)
    if not asks or label.count(" ") > 8 or _ASKS_OF_TOOLS.search(label):
        return []
    called = map(distribution_called, re.findall(r"[a-z][a-z0-9_-]*", label))
    return list(dict.fromkeys(name for name in called if name in known))


def _in_order(line: str, names: Sequence[str]) -> Iterator[Mention]:
    """A label such as "SciPy/NumPy/Python version" is answered with bare numbers in that order."""
    if line[:1].isdigit():
        for name, number in zip(names, NUMBER.finditer(line[:MAX_LINE]), strict=False):
            yield Mention(name, number["version"], Source.FORM)


def _in_answer(
    line: str, names: Sequence[str], known: frozenset[str], sole: bool
) -> Iterator[Mention]:
    """`sole` says that the label names one package, so that a bare number is its.

    That holds until the line names another, as in "Python 3.9 and 3.7".
    """
    last = ""
    for number in NUMBER.finditer(line.partition("[GCC")[0].partition("[Clang")[0]):
        name, is_label = name_beside(line, number)
        if name == "not":
            continue
        name = last if last and name in ("", "and", "or") else name
        named, last = sole or name in known, name if name in known else last
        if name not in known:
            glued = name and line[number.start() - 1] == "-"  # Linux-6.5.0, Windows-10-10.0.1
            if is_label or glued or OTHER_SOFTWARE.match(name):
                continue
            like_python = bool(LIKE_PYTHON.match(number["version"]))
            name = next((n for n in names if (n == "python") == like_python), names[0])
        source = Source.FORM if name in names else Source.STATED
        yield Mention(name, number["version"], source, outcome_at(line, number.start()), named)

"""Gathers every place where a post ties a version number to a package."""

import re
from dataclasses import replace

from classifiers.reading.blocks import visible_text
from classifiers.reading.distributions import WELL_KNOWN, imported_distributions
from classifiers.reading.forms import form_fields
from classifiers.reading.log_lines import log_lines
from classifiers.reading.versions.answers import in_form
from classifiers.reading.versions.banners import with_plain_python
from classifiers.reading.versions.listings import in_paths, listing_row, printed_answer
from classifiers.reading.versions.numbers import Mention
from classifiers.reading.versions.replies import in_statement
from classifiers.reading.versions.sentences import in_sentence

_MAX_ROWS = 2000
_SENTENCES_AT_EACH_END = 60  # what lies between them, in a longer post, is a log
_LISTING_LENGTH = 4  # so many "name version" rows make a listing, whatever the names

_HAS_NUMBER = re.compile(r"\.(?<=\d\.)\d")
_PYTHON_RELEASE = re.compile(r"(?:2\.[67]|3\.[12]?\d)(?!\d)(?:\.\d+(?:(?:a|b|rc)\d)?)?")
_TENSORFLOW_RELEASE = re.compile(r"(?:[0-2]\.\d\d?|3\.[0-3])(?!\d)")


def version_mentions(post: str, package: str | None, quotes: bool = True) -> list[Mention]:
    """The post's mentions: its form's answers, then its lines in order, then its paths."""
    text = visible_text(post, quotes)
    known = WELL_KNOWN | imported_distributions(text) | {"python", package or "python"}
    lines = list(map(with_plain_python, log_lines(post, quotes)))
    numbered = [i for i, line in enumerate(lines) if _HAS_NUMBER.search(line)]
    rows = {i: row for i in numbered[-_MAX_ROWS:] if (row := listing_row(lines[i]))}
    others = [index for index in numbered if index not in rows]
    skipped = set(others[_SENTENCES_AT_EACH_END:-_SENTENCES_AT_EACH_END])
    mentions = list(in_form(form_fields(post, quotes), package, known)) if numbered else []
    for index in numbered:
        row = rows.get(index)
        if row and (row.name in known or len(rows) >= _LISTING_LENGTH or "==" in lines[index]):
            mentions.append(row)
        elif answer := printed_answer(lines, index):
            mentions.append(answer)
        elif index not in skipped:
            mentions += in_sentence(lines[index], package, known)
    mentions += in_statement(text, package) if package and numbered else ()
    return list(filter(None, map(plausible, (*mentions, *in_paths(text, known)))))


def plausible(mention: Mention) -> Mention | None:
    """Whether the number fits its package: Python's and TensorFlow's get swapped in forms."""
    if mention.name == "python":
        found = _PYTHON_RELEASE.match(mention.version)
        return replace(mention, version=found[0]) if found else None
    like_python = mention.name == "tensorflow" and not _TENSORFLOW_RELEASE.match(mention.version)
    return None if like_python else mention

"""Regular expressions that a repository may have written, and so must not be able to stall us."""

from collections.abc import Iterable
from functools import lru_cache
from math import prod

import regex
from pydantic import ValidationInfo

from classifiers.reading.suggestion import Rewrite

# As a context of validation. The tests check these patterns, and compiling all of them is slow.
SHIPPED = "shipped"
MAX_PATTERN = 1000
PATTERN_SECONDS = 0.1
_MAX_UNROLLED = 10_000
_MAX_GROWTH = 10_000
_RECURSION = regex.compile(r"\(\?(?:R|[-+]?\d|&|P[>&])")


def checked_pattern(pattern: str, info: ValidationInfo) -> str:
    """The pattern, or a ValueError that says what is wrong with it."""
    if info.context == SHIPPED:
        return pattern
    if len(pattern) > MAX_PATTERN:
        raise ValueError(f"longer than the limit of {MAX_PATTERN} characters")
    # The engine unrolls counted repeats as it compiles, which no time-out covers.
    counts = regex.findall(r"\{\s*(\d[\d\s]*)", pattern)
    if prod(max(int("".join(count.split())), 1) for count in counts) > _MAX_UNROLLED:
        raise ValueError("its counted repeats are too large")
    if _RECURSION.search(pattern):
        raise ValueError("recursive patterns are not supported")
    try:
        _compiled(pattern)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        raise ValueError(f"not a regular expression: {error}") from error
    return pattern


def search(pattern: str, text: str) -> bool:
    """Whether the pattern is found. Raises TimeoutError if it takes too long to tell."""
    return _compiled(pattern).search(text, timeout=PATTERN_SECONDS) is not None


def found_in(patterns: Iterable[str], text: str) -> bool:
    """Whether any pattern is found; one that takes too long is not."""
    try:
        return any(search(pattern, text) for pattern in patterns)
    except TimeoutError:
        return False


def captured(pattern: str, text: str) -> list[str]:
    """What the last group that took part caught, in each match; none if it takes too long."""
    try:
        matches = _compiled(pattern).finditer(text, timeout=PATTERN_SECONDS)
        return [match[match.lastindex or 0] for match in matches]
    except TimeoutError:
        return []


def rewritten(text: str, rewrites: Iterable[Rewrite]) -> str:
    """The text after each rewrite in turn; unchanged if one is too slow or is malformed."""
    result = text
    try:
        for rewrite in rewrites:
            pattern = _compiled(rewrite.pattern)
            result = pattern.sub(rewrite.replacement, result, count=200, timeout=PATTERN_SECONDS)
            if len(result) > len(text) + _MAX_GROWTH:
                return text
    except (TimeoutError, regex.error, IndexError):
        return text
    return result


@lru_cache(maxsize=2048)
def _compiled(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(pattern, regex.MULTILINE)

"""Carries out "replace A with B", where `...` stands for whatever the code has there."""

import re
from itertools import pairwise

_ELLIPSIS = re.compile(r"\.{3}|…")
_WORD = re.compile(r"\w")
_LONGEST_GAP = 2000


def replace_all(source: str, old: str, new: str) -> str:
    changed = _replace(source, old, new)
    if changed == source and old.endswith("()") and new.endswith("()"):
        return _replace(source, old[:-1], new[:-1])  # `f()` names a function, whatever it is given
    return changed


def _replace(source: str, old: str, new: str) -> str:
    olds, news = _ELLIPSIS.split(old), _ELLIPSIS.split(new)
    if len(olds) != len(news) or not all(part.strip() for part in olds):
        return source
    first, *rest = map(loosely, olds)
    result, place = [], 0
    while start := first.search(source, place):
        gaps = _gaps(source, start.end(), rest)
        if gaps is None:
            result.append(source[place : start.end()])
            place = start.end()
            continue
        filled = "".join(gap + part for gap, part in zip(gaps[0], news[1:], strict=True))
        result.append(source[place : start.start()] + news[0] + filled)
        place = gaps[1]
    return "".join([*result, source[place:]])


def loosely(text: str) -> re.Pattern[str]:
    """Matches whole names, with any spacing and either kind of quote."""
    tokens = re.findall(r"\w+|\S", text)
    body = ""
    for previous, token in pairwise(["", *tokens]):
        gap = r"\s+" if _WORD.match(previous[-1:]) and _WORD.match(token) else r"\s*"
        body += gap * bool(previous) + ("['\"]" if token in "'\"" else re.escape(token))
    # A number is whole only with its decimals: 5 is not found in 0.5 or 5.5.
    opens = r"(?<![\w.])" if text[0].isdigit() else r"(?<!\w)" * bool(_WORD.match(text[0]))
    closes = r"(?!\w|\.\d)" * bool(_WORD.match(text[-1]))
    return re.compile(opens + body + closes)


def _gaps(source: str, place: int, parts: list[re.Pattern[str]]) -> tuple[list[str], int] | None:
    """The balanced text before each of the remaining parts, and where the last one ends."""
    gaps = []
    for part in parts:
        depth = 0
        for end in range(place, min(len(source), place + _LONGEST_GAP)):
            if depth == 0 and (found := part.match(source, end)):
                gaps.append(source[place:end])
                place = found.end()
                break
            depth += (source[end] in "([{") - (source[end] in ")]}")
            if depth < 0:
                return None
        else:
            return None
    return gaps, place

"""Compares what a run printed with what a report shows."""

import math
import re
from difflib import SequenceMatcher

_TOKEN = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?(?!\w)|\w+|[^\s,'\"]")
# How values are shown changes between releases, and is not what a report is about.
_PRESENTATION = re.compile(r" at 0x[0-9a-fA-F]+|\bid=\d+,?")
_NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)|\bnp\.(True|False)_")
_DECORATION = {"array", "tensor", "tf", "numpy", "dtype", "shape", "name", *"[](){}<>=:."}
_MOST_TOKENS = 2000


def shows(printed: str, wanted: str) -> bool:
    """Whether every wanted line was printed, in order, give or take spacing and rounding."""
    lines = iter(map(_tokens, printed.split("\n")))
    needed = [tokens for tokens in map(_tokens, wanted.split("\n")) if tokens]
    in_order = all(any(_equal(tokens, line) for line in lines) for tokens in needed)
    return bool(needed) and (in_order or _equal(_tokens(printed), _tokens(wanted)))


def same_values(printed: str, wanted: str) -> bool:
    """Whether the two differ in presentation alone."""
    ours, theirs = _values(printed), _values(wanted)
    starts = range(len(ours) - len(theirs) + 1)
    return any(_equal(ours[start : start + len(theirs)], theirs, 1e-3) for start in starts)


def comparable(one: str, other: str) -> bool:
    """Whether both could be the same statement's output, with other values."""
    first, second = _form(one), _form(other)
    if not first or not second:
        return False
    return max(len(first), len(second)) <= 3 or SequenceMatcher(None, first, second).ratio() >= 0.4


def _form(text: str) -> list[str]:
    return ["0" if _number(token) is not None else token for token in _tokens(text)][:300]


def _tokens(text: str) -> list[str]:
    plain = _NUMPY_SCALAR.sub(lambda m: m[1] or m[2] or "", _PRESENTATION.sub("", text))
    return _TOKEN.findall(plain)[:_MOST_TOKENS]


def _values(text: str) -> list[str]:
    return [token for token in _tokens(text) if token.lower() not in _DECORATION]


def _equal(ours: list[str], theirs: list[str], tolerance: float = 1e-6) -> bool:
    return len(ours) == len(theirs) and all(
        _same_token(a, b, tolerance) for a, b in zip(ours, theirs, strict=True)
    )


def _same_token(a: str, b: str, tolerance: float) -> bool:
    if a == b:
        return True
    x, y = _number(a), _number(b)
    # A float of full precision is compared in full: its last digit may be the bug.
    rounded = all("." in token and len(token) < 14 for token in (a, b))
    return x is not None and y is not None and rounded and math.isclose(x, y, rel_tol=tolerance)


def _number(token: str) -> float | None:
    try:
        return float(token) if token[-1].isdigit() or token[-1] == "." else None
    except ValueError:
        return None

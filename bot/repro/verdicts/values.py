"""Compares printed values by what they are, and not by how a release spells them."""

import ast
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from classifiers.profile import Profile, Substitution
from classifiers.signatures.patterns import found_in

Line = tuple[str, ...]  # of tokens

# Quotation marks are dropped, as `print` drops them, except around a number in a container.
# So are commas, except the one that makes a tuple of one.
_QUOTED_NUMBER = r"(?:(?<=[\[({,:])|(?<=[,:] ))['\"]-?\d[\d.eE+-]{0,30}['\"](?=[\])},:])"
_TOKEN = re.compile(
    _QUOTED_NUMBER + r"|,(?=\))|''|\"\"|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?!\w)|\w+|[^\s,'\"]"
)
_TOKEN_OR_SPACE = re.compile(rf"{_TOKEN.pattern}| +(?=\S)")
_PLACES = re.compile(
    r" at 0x[0-9a-fA-F]+|(?<![\w.)])(?:[A-Z]:)?(?:[/\\][\w.-]+){2,}[/\\](?=\w+\.py)"
)
_CLASS = re.compile(r"<class '([\w.]+)'>")  # IPython shows only the name
_CONSTANTS = {"true", "false", "none", "nan", "inf", "null", "nat"}
_WRAPPED = re.compile(r"(?is)[\w.]*(?:tensor|array)\((.*?)(?:,\s*(?:shape|dtype)=.*)?\)")
_LABEL = re.compile(r"[^:=\n]{1,60}(?::|=(?!=)) *(?=\S)")
# A reporter's file has another name and other lines than the excerpt that they post.
_OF_ANY_TOOL = (
    Substitution(pattern=r"^(?!\.\./)\S+\.\w{1,5}:\d+(?::\d+)?:? (?=\S)"),
    Substitution(
        pattern=r"(?<![^\s'\"(\[])(?:[A-Z]:|~|\.)?[/\\]?(?:\w[\w.-]*[/\\])+(?=[\w-]+\.\w)"
    ),
    Substitution(pattern=r"(\.\w{1,5}):\d+(?::\d+)?\b|\b(line) \d+\b", replacement=r"\1\2"),
)
_MOST_LINES = 300
_MOST_TOKENS = 600


@dataclass(frozen=True)
class Reader:
    """Turns text into lines of tokens."""

    spellings: tuple[Substitution, ...] = ()
    noise: tuple[str, ...] = ()
    layout: bool = False  # spacing counts

    @classmethod
    def of(cls, profiles: Iterable[Profile], package: str, code: str) -> "Reader":
        """One library's values turn up in any report; a tool's output only where it is run."""
        used = [p for p in profiles if not p.is_tool or p.package == package or p.package in code]
        spellings = tuple(spelling for profile in used for spelling in profile.spellings)
        spellings = (*_OF_ANY_TOOL, *spellings) if "run_command(" in code else spellings
        return cls(spellings, tuple(pattern for profile in used for pattern in profile.noise))

    def lines(self, text: str) -> tuple[Line, ...]:
        return _lines(self, text)

    def tokens(self, text: str) -> Line:
        return joined(self.lines(text))

    def bare(self, text: str) -> set[Line]:
        """The value as it stands, and without a label before it or an array's wrapper around it."""
        text = _respelt(self, text).strip()
        label = _LABEL.match(text)
        forms = [text, text[label.end() :]] if label else [text]
        forms += [found[1] for form in forms if (found := _WRAPPED.fullmatch(form))]
        return set(map(self.tokens, forms)) - {()}


def _respelt(reader: Reader, text: str) -> str:
    text = _CLASS.sub(r"\1", _PLACES.sub("", text))
    for spelling in reader.spellings:
        text = spelling.apply(text)
    return text


@lru_cache(maxsize=4096)
def _lines(reader: Reader, text: str) -> tuple[Line, ...]:
    lines = [line for line in _respelt(reader, text).split("\n") if line.strip()]
    del lines[_MOST_LINES // 2 : -_MOST_LINES // 2]
    pattern = _TOKEN_OR_SPACE if reader.layout else _TOKEN
    tokens = (pattern.findall(line) for line in lines if not found_in(reader.noise, line.strip()))
    return tuple(tuple(map(_by_value, line[:_MOST_TOKENS])) for line in tokens if line)


def _by_value(token: str) -> str:
    """1.50 is 1.5, though 1.0 is not 1: the type may be the bug, as may the last digit."""
    if not token.isdigit() and len(token) < 20 and (number := _number(token)) is not None:
        return repr(number)
    return token.lower() if token.lower() in ("nan", "inf") else token.replace('"', "'")


def _number(token: str) -> float | None:
    try:
        number = float(token)
    except ValueError:
        return None
    return number if math.isfinite(number) else None  # 7e901 may be a hash, and is not inf


def joined(lines: Iterable[Line]) -> Line:
    return tuple(token for line in lines for token in line)


def within(part: Line, whole: Line) -> bool:
    return bool(part) and f"\0{chr(0).join(part)}\0" in f"\0{chr(0).join(whole)}\0"


def in_order(part: Iterable[Line], whole: Iterable[Line]) -> bool:
    remaining = iter(whole)
    return all(line in remaining for line in part)


def same(one: Line, other: Line, unordered: bool = False) -> bool:
    is_set = one[:1] == ("{",) and ":" not in one
    return one == other or ((unordered or is_set) and bag(one) == bag(other))


def bag(value: Line) -> Line:
    """Its tokens in no order. The first term of a sum is written without its plus."""
    return tuple(sorted(token for token in value if token != "+"))


def nearly_same(one: Line, other: Line) -> bool:
    """Whether they are equal but for the last digits, which vary by processor and build."""
    return len(one) == len(other) and all(map(_nearly_same_token, one, other))


def _nearly_same_token(a: str, b: str) -> bool:
    x, y = (None if token.isdigit() else _number(token) for token in (a, b))
    return a == b or (x is not None and y is not None and math.isclose(x, y, rel_tol=1e-6))


def differs_in_kind(one: Line, other: Line) -> bool:
    """Alike, but for a constant such as nan or True. Other digits may be the same bug's."""
    pairs = [(a, b) for a, b in zip(one, other, strict=False) if a.lower() != b.lower()]
    constant = all(a.lower() in _CONSTANTS or b.lower() in _CONSTANTS for a, b in pairs)
    return len(one) == len(other) and bool(pairs) and constant


def is_distinctive(value: Line) -> bool:
    """Whether a value is too particular to turn up in a post by chance."""
    is_words = all(token.isalpha() for token in value)
    return len("".join(value)) >= (12 if is_words else 7)


def is_literal(value: Line) -> bool:
    return any(_number(token) is not None or token.lower() in _CONSTANTS for token in value)


def spells_literal(text: str) -> bool:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        ast.literal_eval(text.strip())
        return True
    return False


def likeness(one: Line, other: Line) -> float:
    """Near 1 where both could be the same statement's result, with other values."""
    return SequenceMatcher(None, _form(one), _form(other), autojunk=False).ratio()


def _form(value: Line) -> list[str]:
    return ["0" if is_literal((token,)) else token for token in value[:120] if token != "-"]

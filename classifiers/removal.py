"""What left a text, kept as digests, and where other texts still quote it.

Texts are compared word by word, without case, so that a quote is found after it was reformatted,
escaped for Markdown or cut short.
"""

import builtins
import hashlib
import keyword
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, is_dataclass

REMOVED = "[removed]"

_WORD = re.compile(r"\d+(?:\.\d+)+|[^\W_]+")
_VERSION = re.compile(r"\d{1,4}(?:\.\d{1,3}){1,2}")
_SHORTEST = 3  # a shorter word is known only by its neighbours
_END = 8  # characters by which a long word is known when the rest is cut off
# The bot writes these in code of its own, so they are masked only inside a longer quote.
_COMMON = frozenset(
    word.casefold()
    for word in (
        *keyword.kwlist,
        *dir(builtins),
        *("dependencies", "install", "pip", "python", "pytest", "removed", "repro", "requires"),
        *("run", "script", "show", "test", "version"),
    )
)
_FENCE = re.compile(r" {0,3}(`{3,})[^`]*")
_SPAN = re.compile(r"(?<![\\`])(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_MARKUP = re.compile(r"(<!-- reprobot[^>]*-->|</?(?:details|summary)>|(?<=\])\([^\s()]*\)|#\d+)")
_NAME_BEFORE = re.compile(r"(?:\w\\?[_/.:=@]\u200b?/*|['\"])\Z")
_NAME_AFTER = re.compile(r"\\?[_/.:=@]\u200b?/*\w")


@dataclass(frozen=True)
class Removal:
    """It holds no text, so it can be stored until the last quote is gone."""

    digests: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.digests)

    def __or__(self, other: "Removal") -> "Removal":
        return Removal(self.digests | other.digests)

    def without(self, texts: Iterable[str]) -> "Removal":
        """Leaves out what these texts say."""
        return Removal(self.digests - _digests(_all_keys(texts))) if self else self

    def only(self, texts: Iterable[str]) -> "Removal":
        """Keeps only what these texts say."""
        return Removal(self.digests & _digests(_all_keys(texts)))

    def quoted_in(self, value: object) -> bool:
        """Whether any string in a text, dataclass or JSON document may quote what left."""
        return bool(self) and not self.digests.isdisjoint(_digests(_all_keys(strings_in(value))))

    def mask_code(self, text: str) -> str:
        """Puts REMOVED in place of each quote, in a text that is all code or output."""
        return self._mask(text, code=True)

    def mask(self, markdown: str) -> str:
        """Puts REMOVED in place of each quote in one of the bot's posts. Nothing else changes."""
        return "".join(
            piece if kind == "markup" else self._mask(piece, code=kind == "code")
            for kind, piece in _pieces(markdown)
        )

    def _mask(self, text: str, *, code: bool) -> str:
        found = list(_WORD.finditer(text))
        words = ["", *(match[0].casefold() for match in found), ""]
        parts, end, joins = [], 0, False
        for place, match in enumerate(found):
            if not self._is_quote(match, *words[place : place + 3], code=code):
                joins = False
                continue
            gap = text[end : match.start()]
            if not joins or "\n" in gap or (not code and re.search(r"[|*]", gap)):
                parts += [gap, REMOVED]
            end, joins = match.end(), True
        return "".join([*parts, text[end:]])

    def _is_quote(
        self, match: re.Match[str], before: str, word: str, after: str, *, code: bool
    ) -> bool:
        """Outside code most words are the bot's own, so there a word's being gone is not enough."""
        text, start, end = match.string, *match.span()
        if text[max(start - 1, 0) : end + 1] == REMOVED:
            return False
        gone = not self.digests.isdisjoint(_digests(_word_keys(word)))
        sides = len(self.digests & _digests(_side_keys(before, word, after)))
        if word in _COMMON or _VERSION.fullmatch(word):
            return code and sides == 2
        if code:
            return gone or sides > 0
        in_name = _NAME_BEFORE.search(text[max(start - 8, 0) : start]) or _NAME_AFTER.match(
            text, end
        )
        return gone and bool(sides == 2 or in_name or _is_unusual(match[0]))


def removal(before: Iterable[str], after: Iterable[str]) -> Removal:
    """What the texts `before` say and those `after` no longer do. Adding text removes nothing."""
    remaining = list(after)
    kept = {triple for text in remaining for triple in _triples(text)}
    keys: set[str] = set()
    for text in set(before).difference(remaining):
        triples = _triples(text)
        for place in range(1, len(triples) - 1):
            if kept.isdisjoint(triples[place - 1 : place + 2]):  # it is in no phrase that stays
                keys.update(_word_keys(triples[place][1]), _side_keys(*triples[place]))
    return Removal(_digests(keys - _all_keys(remaining)) if keys else frozenset())


def strings_in(value: object) -> Iterator[str]:
    """Every string in a dataclass or JSON document, but for the names of fields."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping) or is_dataclass(value):
        yield from strings_in(list((value if isinstance(value, Mapping) else vars(value)).values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from strings_in(item)


def _triples(text: str) -> list[tuple[str, str, str]]:
    words = ["", "", *(word.casefold() for word in _WORD.findall(text)), "", ""]
    return list(zip(words, words[1:], words[2:], strict=False))


def _all_keys(texts: Iterable[str]) -> set[str]:
    triples = {triple for text in set(texts) for triple in _triples(text) if triple[1]}
    return {key for triple in triples for key in (*_word_keys(triple[1]), *_side_keys(*triple))}


def _word_keys(word: str) -> list[str]:
    ends = [f"{word[:_END]}*", f"*{word[-_END:]}"] if len(word) >= _END else []
    return [word, *(ends if _is_unusual(word) else ())] if len(word) >= _SHORTEST else []


def _side_keys(before: str, word: str, after: str) -> list[str]:
    return [f"{before} <{word}>"] * bool(before) + [f"<{word}> {after}"] * bool(after)


def _is_unusual(word: str) -> bool:
    """Whether it can't be a word of an English sentence."""
    mixed_case = word[1:] != word[1:].lower() and len(word) > 5
    return len(word) > 13 or not (word.isascii() and word.isalpha()) or mixed_case


def _digests(keys: Iterable[str]) -> frozenset[str]:
    encoded = (key.encode(errors="replace") for key in keys)
    return frozenset(hashlib.blake2b(key, digest_size=6).hexdigest() for key in encoded)


def _pieces(markdown: str) -> Iterator[tuple[str, str]]:
    """Splits a post into `code`, `prose` and `markup`, which join up to the post again."""
    fence, block = "", ""
    for line in markdown.splitlines(keepends=True):
        marks = _FENCE.fullmatch(line)
        if fence and not (marks and line.strip().startswith(fence)):
            block += line
        elif marks:
            yield from (("code", block), ("markup", line))
            fence, block = "" if fence else marks[1], ""
        else:
            yield from _inline_pieces(line)
    yield "code", block


def _inline_pieces(line: str) -> Iterator[tuple[str, str]]:
    for place, piece in enumerate(parts := _SPAN.split(line)):
        if place % 3 == 0:
            for inner, part in enumerate(_MARKUP.split(piece)):
                yield "markup" if inner % 2 else "prose", part
        elif place % 3 == 2:
            ticks = parts[place - 1]
            yield from (("markup", ticks), ("code", piece), ("markup", ticks))

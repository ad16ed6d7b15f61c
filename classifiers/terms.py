"""Turns an issue's text into hashed terms, so that no model needs a vocabulary.

Stored models hold these hashes: a change to what they mean needs a new format in each model.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
Floats = NDArray[np.float32]

_HEAD, _TAIL = 12_000, 4_000  # characters read from a long body
_MULTIPLIER = np.uint32(0x9E3779B1)
_WORD_BYTES = bytes(b if chr(b).isalnum() or b == 95 or b > 127 else 32 for b in range(256))
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff])|[^\\w\x00-\x7f]")
_HEADING = re.compile(r"#{1,6} |\*\*[^*]+\*\*:?$")
_MACHINE = re.compile(
    r"File \"|Traceback|at [\w.$]+\(|>>>|import |from \S+ import|\d{4}-\d\d-\d\d|[\[{}$/]|#\d"
    r"|[\w.\[\], ]{1,60} [-+]?= |[\w.]{1,80}\("
)


@dataclass(frozen=True)
class Words:
    title: list[bytes]
    prose: list[bytes]
    headings: list[bytes]
    code: list[bytes]  # and logs


def words_of(text: str) -> list[bytes]:
    if not text.isascii():
        text = _UNSPACED.sub(r" \1 ", unicodedata.normalize("NFC", text))
    return text.lower().encode(errors="ignore").translate(_WORD_BYTES).split()


@lru_cache(maxsize=16)
def read_words(title: str, body: str) -> Words:
    if len(body) > _HEAD + _TAIL:
        body = f"{body[:_HEAD]}\n{body[-_TAIL:]}"
    prose, headings, code = [], [], []
    fenced = False
    for line in _without_comments(body).splitlines():
        bare = line.strip()
        if not bare:
            continue
        if "```" in bare:
            code.append(bare)
            fenced ^= bare.count("```") % 2 == 1
        elif fenced or line.startswith(("    ", "\t")) or _MACHINE.match(bare):
            code.append(bare)
        elif _HEADING.match(bare):
            headings.append(bare)
        else:
            prose.append(bare)
    return Words(words_of(title[:300]), *(words_of(" ".join(p)) for p in (prose, headings, code)))


def _without_comments(body: str) -> str:
    first, *rest = body.split("<!--")
    return " ".join(
        [first, *(part.partition("-->")[2] if "-->" in part else part for part in rest)]
    )


def hashed(words: Sequence[bytes]) -> Hashes:
    return np.fromiter(map(crc32, words), np.uint32, len(words))


def hashed_names(names: Iterable[str]) -> Hashes:
    return hashed([name.encode(errors="ignore") for name in names])


def stems(words: Sequence[bytes]) -> Hashes:
    """Words cut to a length at which most English endings are gone, and identifiers whole."""
    return np.fromiter(map(_stem_hash, words), np.uint32, len(words))


@lru_cache(maxsize=20_000)
def _stem_hash(word: bytes) -> int:
    return crc32(word[:6].rstrip(b"s") if word.isalpha() else word)


def runs(hashes: Hashes, length: int) -> Hashes:
    """One hash for each run of `length` neighbours."""
    count = max(len(hashes) - length + 1, 0)
    mixed = hashes[:count]
    for offset in range(1, length):
        mixed = (mixed ^ (mixed >> 15)) * _MULTIPLIER + hashes[offset : offset + count]
    return mixed


def letter_runs(words: Sequence[bytes], *lengths: int) -> Hashes:
    letters = np.frombuffer(b" ".join([b"", *words, b""]), np.uint8).astype(np.uint32) * _MULTIPLIER
    return np.concatenate([runs(letters, length) for length in lengths])


def look_up(keys: Hashes, wanted: Hashes) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each of `wanted` is in the sorted `keys`, and whether it is there at all."""
    if not len(keys):
        return np.zeros(len(wanted), np.intp), np.zeros(len(wanted), bool)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return places, keys[places] == wanted


def weighted_sum(weights: Floats, rows: NDArray[Any]) -> Floats:
    """`weights @ rows`, for which OpenBLAS now and then warns of invalid values where none are."""
    total: Floats = np.einsum("i,ij->j", weights, rows)
    return total

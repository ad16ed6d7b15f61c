"""The views of an issue that label models learn from."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from classifiers.labels.cues import count_cues, opening_cue
from classifiers.terms import (
    Hashes,
    Words,
    hashed,
    hashed_names,
    letter_runs,
    read_words,
    runs,
    stems,
)
from classifiers.weighting import Bag, bag_of

WORD_VIEW, TITLE_VIEW, PROSE_VIEW = 0, 2, 3
# All words, title letters, title words, prose, headings, code and logs, shape, cues.
VIEW_SHARES = (1.2, 0.8, 0.6, 1.0, 0.4, 0.3, 0.2, 0.1)

_SHAPES = {
    "traceback": re.compile(r"Traceback \(most|\n\s{0,8}File \""),
    "exception": re.compile(r"(?:Error|Exception|rror): "),
    "crash": re.compile(r"egmentation fault|core dumped|egfault"),
    "fence": re.compile("```"),
    "import": re.compile(r"\nimport \w|\nfrom [\w.]{1,60} import"),
    "link": re.compile(r"https?://"),
    "image": re.compile(r"!\[|<img"),
    "ticks": re.compile(r"- \[[ xX]\]"),
}
_FORM_ANSWER = re.compile(
    r"(?:### |\n|^)[ *]{0,3}((?:Issue )?[Tt]ype)(?::\W{0,5}(?:b>)?|\s{2,8})(\w{1,30})"
)


@lru_cache(maxsize=16)
def label_bag(title: str, body: str) -> Bag:
    words = read_words(title, body)
    return bag_of(
        [
            stems(plain_words(words)),
            letter_runs(words.title, 3, 4, 5),
            _with_pairs(stems([b"^", *words.title])),
            _with_pairs(stems(words.prose)),
            _with_pairs(hashed(words.headings)),
            _with_pairs(hashed(words.code[:600])),
            hashed_names(_shape(title, body[:20_000], words)),
            hashed_names(_cues(words)),
        ]
    )


def plain_words(words: Words) -> list[bytes]:
    """Every word, with identifiers in pieces, and those of the title three times."""
    return b" ".join(words.title * 3 + words.prose + words.code).replace(b"_", b" ").split()


def _with_pairs(hashes: Hashes) -> Hashes:
    return np.concatenate([hashes, runs(hashes, 2)])


def _shape(title: str, body: str, words: Words) -> Iterator[str]:
    yield from (name for name, pattern in _SHAPES.items() if pattern.search(body))
    yield f"prose {len(words.prose).bit_length()}"
    yield f"code {len(words.code).bit_length() // 2}"
    yield f"questions {min(body.count('?'), 3)}"
    if "?" in title or "？" in title:
        yield "asks"
    if title.rstrip().endswith(("Error", "error")) or "Error:" in title:
        yield "error in title"
    if answer := _FORM_ANSWER.search(body[:1000]):
        yield from 3 * [f"type {answer[2].lower()}"]


def _cues(words: Words) -> Iterator[str]:
    yield f"opens {opening_cue(words.title)}"
    yield from (f"title {cue}" for cue in count_cues(words.title).elements())
    yield from count_cues(words.prose).elements()

"""The part of an issue that is its author's own, as terms to search by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray

from classifiers.terms import Hashes, letter_runs, look_up, read_words, runs, stems
from classifiers.weighting import Bag, bag_of, count_documents

EVERYTHING, PROSE, TITLE, TITLE_LETTERS = VIEWS = range(4)

_PHRASE = 4  # words
_TEMPLATE_SHARE = 0.01
_TEMPLATE_LEAST = 8  # fewer issues with the same words may be a burst of duplicates
_TEMPLATE_SAMPLE = 6000
_OPENING = 120  # words


@dataclass(frozen=True)
class IssueText:
    title: Hashes
    title_letters: Hashes
    prose: Hashes
    code: Hashes

    def without(self, template: Hashes) -> "IssueText":
        prose, code = (words[_unshared(words, template)] for words in (self.prose, self.code))
        return IssueText(self.title, self.title_letters, prose, code)

    def phrases(self) -> Hashes:
        return np.unique(np.concatenate([runs(self.prose, _PHRASE), runs(self.code, _PHRASE)]))

    def bag(self) -> Bag:
        said = np.concatenate([self.title, self.title, self.title, self.prose])
        return bag_of([np.concatenate([said, self.code]), said, self.title, self.title_letters])


def read_text(title: str, body: str) -> IssueText:
    words = read_words(title, body)
    pieces = b" ".join(words.title).replace(b"_", b" ").split()
    return IssueText(
        stems(pieces), letter_runs(words.title, 4), stems(words.prose), stems(words.code)
    )


def opening_words(title: str, body: str, template: Hashes) -> str:
    """The title and the start of the author's own prose, for a model that reads text."""
    words = read_words(title, body)
    own = compress(words.prose, _unshared(stems(words.prose), template))
    return b" ".join([*words.title, b".", *islice(own, _OPENING)]).decode(errors="ignore")


def find_template(texts: Sequence[IssueText], forms: Iterable[str] = ()) -> Hashes:
    """The phrases of the repository's forms, and those that too many issues share to be theirs."""
    sample = texts[:: len(texts) // _TEMPLATE_SAMPLE + 1]
    phrases, issues = count_documents([text.phrases() for text in sample])
    common = phrases[issues >= max(_TEMPLATE_LEAST, _TEMPLATE_SHARE * len(sample))]
    return np.unique(np.concatenate([common, *(read_text("", form).phrases() for form in forms)]))


def _unshared(words: Hashes, template: Hashes) -> NDArray[np.bool_]:
    if len(words) < _PHRASE:
        return np.ones(len(words), bool)
    _, shared = look_up(template, runs(words, _PHRASE))
    return np.asarray(np.convolve(shared, np.ones(_PHRASE, bool)) == 0)

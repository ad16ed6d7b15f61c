"""What the optional sentence model adds to a label model: how near in meaning each example is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.duplicates.meaning import Embed
from classifiers.duplicates.text import find_template, opening_words, read_text
from classifiers.packing import Arrays
from classifiers.terms import Floats, Hashes, weighted_sum
from classifiers.thread import Thread

_SHARE = 0.3  # beside the similarity of words, which is 1 for equal texts


@dataclass(frozen=True)
class Meanings:
    template: Hashes
    centre: Floats  # taken off every vector, so that having none is like being average
    vectors: Floats  # a row for each example

    @classmethod
    def of(cls, threads: Sequence[Thread], embed: Embed) -> "Meanings":
        template = find_template([read_text(thread.title, thread.body) for thread in threads])
        vectors = np.array([embed(opening_words(t.title, t.body, template)) for t in threads])
        return cls(template, vectors.mean(axis=0), vectors - vectors.mean(axis=0))

    def kernel(self) -> Floats:
        return np.asarray(_SHARE * self.vectors @ self.vectors.T)

    def nearness(self, thread: Thread, embed: Embed) -> Floats:
        vector = embed(opening_words(thread.title, thread.body, self.template)) - self.centre
        return weighted_sum(_SHARE * vector, self.vectors.T)

    def to_arrays(self) -> Arrays:
        return {f"meaning_{name}": array for name, array in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Meanings | None":
        if "meaning_vectors" not in arrays:
            return None
        return cls(*(arrays[f"meaning_{name}"] for name in ("template", "centre", "vectors")))

"""TF-IDF over several views of one text, each normalised by itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # it loads `sparse`, which is slow, on first use
from numpy.typing import NDArray

from classifiers.terms import Floats, Hashes, look_up

VIEW_SHIFT = 29  # a term's top three bits name its view


@dataclass(frozen=True)
class Bag:
    terms: Hashes  # sorted
    counts: NDArray[np.uint8]


def in_view(hashes: Hashes, view: int) -> Hashes:
    low_bits = (hashes ^ (hashes >> 16)) & np.uint32((1 << VIEW_SHIFT) - 1)
    return np.asarray(low_bits | np.uint32(view << VIEW_SHIFT), np.uint32)


def bag_of(views: Sequence[Hashes]) -> Bag:
    terms, counts = np.unique(
        np.concatenate([in_view(hashes, view) for view, hashes in enumerate(views)]),
        return_counts=True,
    )
    return Bag(terms, np.minimum(counts, 255).astype(np.uint8))


def count_documents(term_sets: Sequence[Hashes]) -> tuple[Hashes, NDArray[np.intp]]:
    """Every term, sorted, and how many of the sets hold it."""
    return np.unique(np.concatenate([np.empty(0, np.uint32), *term_sets]), return_counts=True)


def unit_views(terms: Hashes, values: Floats, lengths: Floats) -> Floats:
    """`values`, scaled so that each view has its length in `lengths`."""
    views = (terms >> VIEW_SHIFT).astype(np.intp)
    norms = np.sqrt(np.bincount(views, values * values, len(lengths)))
    scaled: Floats = (values * (lengths / np.maximum(norms, 1e-9))[views]).astype(np.float32)
    return scaled


def damped(counts: NDArray[np.uint8]) -> Floats:
    return 1 + np.log(counts.astype(np.float32))


@dataclass(frozen=True)
class Weighting:
    terms: Hashes
    idf: Floats
    view_lengths: Floats

    def vector(self, bag: Bag) -> tuple[NDArray[np.intp], Floats]:
        """The columns of the bag's known terms, and their weights."""
        places, known = look_up(self.terms, bag.terms)
        columns = places[known]
        values = self.idf[columns] * damped(bag.counts[known])
        return columns, unit_views(bag.terms[known], values, self.view_lengths)

    def matrix(self, bags: Sequence[Bag]) -> "scipy.sparse.csr_array":
        columns, values = zip(*map(self.vector, bags), strict=True)
        starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        return scipy.sparse.csr_array(
            (np.concatenate(values), np.concatenate(columns, dtype=np.int32), starts),
            shape=(len(bags), len(self.terms)),
        )


def fit_weighting(bags: Sequence[Bag], shares: Sequence[float], min_issues: int = 2) -> Weighting:
    """`shares` says how much of the similarity of two texts each view makes."""
    terms, issues = count_documents([bag.terms for bag in bags])
    kept = issues >= min_issues
    idf = 1 + np.log((len(bags) + 1) / (issues[kept] + 1))
    lengths = np.sqrt(np.array(shares) / sum(shares))
    return Weighting(terms[kept], idf.astype(np.float32), lengths.astype(np.float32))

"""An inverted index of a fixed set of issues."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # it loads `sparse`, which is slow, on first use
from numpy.typing import NDArray

from classifiers.terms import Floats, Hashes, look_up

_MOST_POSTINGS = 400_000  # read for one query; the commonest terms, which weigh least, are left


@dataclass(frozen=True)
class Segment:
    terms: Hashes  # sorted
    postings: "scipy.sparse.csc_array"  # issues by terms

    @classmethod
    def of(cls, terms: Sequence[Hashes], weights: Sequence[Floats]) -> "Segment":
        """From each issue's terms and their weights."""
        flat = np.concatenate([np.empty(0, np.uint32), *terms])
        distinct, columns = np.unique(flat, return_inverse=True)
        values = np.concatenate([np.empty(0, np.float32), *weights])
        starts = np.cumsum([0, *map(len, terms)], dtype=np.int32)
        rows = scipy.sparse.csr_array(
            (values, columns.astype(np.int32), starts), shape=(len(terms), len(distinct))
        )
        return cls(distinct, rows.tocsc())

    def __len__(self) -> int:
        return int(self.postings.shape[0])

    def followed_by(self, other: "Segment") -> "Segment":
        terms = np.union1d(self.terms, other.terms)
        return Segment(
            terms, scipy.sparse.vstack([s._widened(terms) for s in (self, other)], "csc")
        )

    def dot(self, terms: Hashes, queries: Floats) -> Floats:
        """Issues by queries. `queries` has a row for each of `terms`."""
        places, known = look_up(self.terms, terms)
        columns, starts = places[known], self.postings.indptr
        lengths = starts[columns + 1] - starts[columns]
        rarest = np.argsort(lengths)
        read = rarest[np.cumsum(lengths[rarest]) <= _MOST_POSTINGS]
        columns, queries = columns[read], queries[known][read]
        # A term belongs to one query, so one product for all would mostly multiply by zero.
        return np.stack([self.postings[:, columns[q != 0]] @ q[q != 0] for q in queries.T]).T

    def _widened(self, terms: Hashes) -> "scipy.sparse.csc_array":
        starts: NDArray[Any] = self.postings.indptr[
            np.append(np.searchsorted(self.terms, terms), len(self.terms))
        ]
        parts = (self.postings.data, self.postings.indices, starts)
        return scipy.sparse.csc_array(parts, shape=(len(self), len(terms)))

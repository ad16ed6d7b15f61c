"""A repository's issues, searchable by text and by error.

An index never changes: adding issues makes a new one that shares the old one's segments. So it
is searched without a lock, and a new issue costs only its own small segment.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # it loads `sparse`, which is slow, on first use
from numpy.typing import NDArray

from classifiers.duplicates.lexicon import Background, Lexicon, fit_lexicon
from classifiers.duplicates.records import RECORD, RESOLUTIONS, Entry
from classifiers.duplicates.segment import Segment
from classifiers.duplicates.text import EVERYTHING, TITLE, VIEWS, IssueText
from classifiers.packing import Arrays
from classifiers.terms import Floats
from classifiers.weighting import VIEW_SHIFT, Bag

_LEAST_MARKS = 20


@dataclass(frozen=True)
class Index:
    lexicon: Lexicon
    segments: tuple[Segment, ...]  # the first is the one that the lexicon was learned from
    records: NDArray[Any]  # a row for each row of the segments
    alive: NDArray[np.bool_]  # false for a deleted issue, and for the old text of an edited one

    @classmethod
    def build(
        cls, entries: Sequence[Entry], forms: Iterable[str], background: Background
    ) -> "Index":
        lexicon, bags = fit_lexicon([entry.text for entry in entries], forms, background)
        return cls(lexicon, (_segment(lexicon, bags),), _records(entries), np.ones(len(bags), bool))

    def updated(self, entries: Sequence[Entry], removed: Iterable[int]) -> "Index":
        added = _records(entries)
        alive = self.alive & ~np.isin(self.numbers, [*added["number"], *removed])
        if not entries:
            return replace(self, alive=alive)
        bags = [entry.text.without(self.lexicon.template).bag() for entry in entries]
        segments = [*self.segments, _segment(self.lexicon, bags)]
        while len(segments) > 2 and len(segments[-2]) <= 4 * len(segments[-1]):
            segments[-2:] = [segments[-2].followed_by(segments[-1])]
        return Index(
            self.lexicon,
            tuple(segments),
            np.concatenate([self.records, added]),
            np.concatenate([alive, np.ones(len(added), bool)]),
        )

    # Columns that every search scans, apart from the rest of their records.
    @cached_property
    def numbers(self) -> NDArray[np.int64]:
        return np.ascontiguousarray(self.records["number"])

    @cached_property
    def signatures(self) -> NDArray[np.uint64]:
        return np.ascontiguousarray(self.records["signature"])

    @cached_property
    def authors(self) -> NDArray[np.uint64]:
        return np.ascontiguousarray(self.records["author"])

    @cached_property
    def marks(self) -> NDArray[Any]:
        """The records of the issues that people marked as duplicates."""
        marked: NDArray[Any] = self.records[(self.records["original"] > 0) & self.alive]
        return marked

    @cached_property
    def has_marks(self) -> bool:
        """Whether this repository's people mark duplicates, more than now and then."""
        marked = self.records["resolution"][self.alive] == RESOLUTIONS.index("duplicate")
        return bool(np.count_nonzero(marked) >= _LEAST_MARKS)

    @cached_property
    def sorted_numbers(self) -> NDArray[np.int64]:
        return np.sort(self.numbers[self.alive], kind="stable")

    def similarities(self, own_text: IssueText) -> Floats:
        """Rows by five cosines: one for each view, then the whole query against a row's title."""
        bag = own_text.bag()
        weights, views = self.lexicon.weigh(bag), bag.terms >> VIEW_SHIFT
        whole = views == EVERYTHING
        terms = np.concatenate([bag.terms, bag.terms[whole] | np.uint32(TITLE << VIEW_SHIFT)])
        queries = np.zeros((len(terms), len(VIEWS) + 1), np.float32)
        queries[np.arange(len(weights)), views] = weights
        queries[len(weights) :, -1] = weights[whole]
        parts = [segment.dot(terms, queries) for segment in self.segments]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    def to_arrays(self) -> Arrays:
        """Of an index as built."""
        (segment,) = self.segments
        return {
            **vars(self.lexicon),
            "records": self.records,
            "indexed": segment.terms,
            "values": segment.postings.data.astype(np.float16),
            "rows": segment.postings.indices.astype(np.min_scalar_type(len(segment))),
            "starts": segment.postings.indptr,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Index":
        records = np.zeros(len(arrays["records"]), RECORD)
        for name in arrays["records"].dtype.names or ():  # an earlier release stored fewer
            records[name] = arrays["records"][name]
        postings = scipy.sparse.csc_array(
            (
                arrays["values"].astype(np.float32),
                arrays["rows"].astype(np.int32),
                arrays["starts"],
            ),
            shape=(len(records), len(arrays["indexed"])),
        )
        lexicon = Lexicon(arrays["template"], arrays["terms"], arrays["idf"])
        return cls(
            lexicon, (Segment(arrays["indexed"], postings),), records, np.ones(len(records), bool)
        )


def _segment(lexicon: Lexicon, bags: Sequence[Bag]) -> Segment:
    return Segment.of([bag.terms for bag in bags], [lexicon.weigh(bag) for bag in bags])


def _records(entries: Sequence[Entry]) -> NDArray[Any]:
    return np.array([entry.record for entry in entries], RECORD)

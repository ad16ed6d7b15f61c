"""Finds the earlier issues most like a new one, and describes each pair in numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.duplicates.index import Index
from classifiers.duplicates.records import day_of, key_of
from classifiers.duplicates.text import EVERYTHING, PROSE, TITLE_LETTERS, IssueText, read_text
from classifiers.terms import Floats, weighted_sum
from classifiers.thread import Thread

_CANDIDATES = 100
_SAME_ERROR = 30
_FIRST_PASS = np.array([1, 1, 0, 0.4, 0.4], np.float32)


@dataclass(frozen=True)
class Query:
    thread: Thread
    signature: str | None
    cited: Sequence[int]
    bug_chance: float
    abroad: bool = False  # the index is an upstream's, whose numbers are not this issue's


@dataclass(frozen=True)
class Candidates:
    records: NDArray[Any]
    similarity: Floats  # of all words
    prose: Floats  # the same, of the title and prose alone
    title: Floats  # and of the titles' letters
    same_error: NDArray[np.bool_]
    cited: NDArray[np.bool_]
    pair_signals: NDArray[np.float64]
    issue_signals: NDArray[np.float64]
    own_text: IssueText

    def only(self, rows: NDArray[np.intp]) -> "Candidates":
        columns = ("records", "similarity", "prose", "title", "same_error", "cited", "pair_signals")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})


def earlier_than(index: Index, query: Query) -> NDArray[np.bool_]:
    if query.abroad:
        return index.alive & ~(index.records["created"] > day_of(query.thread.created_at))
    number = query.thread.number
    return index.alive if number is None else index.alive & (index.numbers < number)


def find_candidates(index: Index, query: Query) -> Candidates:
    thread = query.thread
    own_text = read_text(thread.title, thread.body).without(index.lexicon.template)
    cosines = index.similarities(own_text)
    earlier = earlier_than(index, query)
    rough = weighted_sum(_FIRST_PASS, cosines.T) * earlier
    signature, author = np.uint64(key_of(query.signature or "")), np.uint64(key_of(thread.author))
    rows = _best(np.flatnonzero(rough > rough.max(initial=0) / 20), rough, _CANDIDATES)
    if signature:
        same = np.flatnonzero((index.signatures == signature) & earlier)
        rows = np.union1d(rows, _best(same, rough, _SAME_ERROR))
    records, roots = index.records[rows], np.sqrt(cosines[rows])
    between = np.count_nonzero(earlier) - np.searchsorted(index.sorted_numbers, records["number"])
    today = day_of(thread.created_at)
    if math.isnan(today):
        today = float(np.nanmax(records["created"], initial=0))
    cited = np.isin(records["number"], query.cited)
    pair = [  # stored weights go by this order
        *(roots[:, view] for view in (EVERYTHING, PROSE, TITLE_LETTERS, -1)),
        np.log1p(np.maximum(between, 0)) / 5,
        np.log1p(np.maximum(np.nan_to_num(today - records["closed"]), 0)) / 5,
        (records["author"] == author) & bool(author),
        cited,
        np.log1p(records["comments"]) / 3,
        np.log1p(_times_repeated(index, query, records["number"])),
        (records["original"] > 0) & (records["original"] < records["number"]),
    ]
    filed = np.count_nonzero((index.authors == author) & earlier) if author else 0
    length = len(np.unique(np.concatenate([own_text.title, own_text.prose, own_text.code])))
    return Candidates(
        records,
        cosines[rows, EVERYTHING],
        cosines[rows, PROSE],
        cosines[rows, TITLE_LETTERS],
        (records["signature"] == signature) & bool(signature),
        cited,
        np.stack(pair, axis=1, dtype=np.float64),
        np.array([math.log1p(filed) / 3, query.bug_chance, math.log1p(length) / 5]),
        own_text,
    )


def _times_repeated(index: Index, query: Query, numbers: NDArray[Any]) -> NDArray[np.intp]:
    """How many earlier issues people marked as duplicates of each."""
    marks, own = index.marks, query.thread.number
    if own is not None and not query.abroad:
        marks = marks[marks["number"] < own]
    originals = np.sort(marks["original"])
    return np.searchsorted(originals, numbers, "right") - np.searchsorted(originals, numbers)


def _best(rows: NDArray[np.intp], scores: Floats, count: int) -> NDArray[np.intp]:
    return rows if len(rows) <= count else rows[np.argpartition(-scores[rows], count)[:count]]

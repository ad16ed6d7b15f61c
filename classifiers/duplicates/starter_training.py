"""Fits the duplicate finder's starting point to issues of several trackers."""

from collections.abc import Mapping, Sequence

import numpy as np

from classifiers.duplicates.index import Index
from classifiers.duplicates.lexicon import Background
from classifiers.duplicates.ranker_training import Replay, fit_ranker, replay_history
from classifiers.duplicates.records import entry_of
from classifiers.duplicates.starter import LinkStarter
from classifiers.duplicates.text import read_text
from classifiers.labels.starter import Starter
from classifiers.thread import Thread
from classifiers.weighting import count_documents

_SAMPLE = 500  # of each tracker
_LEAST_ISSUES = 5
_LEAST_TRACKERS = 4
_LEAST_MARKS = 20


def fit_link_starter(trackers: Mapping[str, Sequence[Thread]], kinds: Starter) -> LinkStarter:
    background = _background([threads for threads in trackers.values() if len(threads) >= 200])
    replays = [r for threads in trackers.values() for r in _replay(threads, background, kinds)]
    return LinkStarter(background, fit_ranker(replays))


def _background(trackers: Sequence[Sequence[Thread]]) -> Background:
    """The terms that several trackers use. Template text counts: a new tracker may copy it."""
    samples = [threads[:: len(threads) // _SAMPLE + 1] for threads in trackers]
    bags = [[read_text(t.title, t.body).bag().terms for t in sample] for sample in samples]
    terms, issues = count_documents([terms for tracker in bags for terms in tracker])
    _, spread = count_documents([count_documents(tracker)[0] for tracker in bags])
    kept = (issues >= _LEAST_ISSUES) & (spread >= _LEAST_TRACKERS)
    return Background(terms[kept], (issues[kept] / sum(map(len, bags))).astype(np.float32))


def _replay(threads: Sequence[Thread], background: Background, kinds: Starter) -> list[Replay]:
    by_number = {thread.number: thread for thread in threads if thread.number is not None}
    marks = [(n, thread.duplicate_of) for n, thread in by_number.items() if thread.duplicate_of]
    if len(marks) < _LEAST_MARKS:
        return []
    index = Index.build([entry_of(thread) for thread in by_number.values()], (), background)
    return replay_history(
        index, marks, lambda numbers: [by_number[n] for n in numbers], kinds, 1500
    )

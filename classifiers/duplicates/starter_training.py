"""Fits the duplicate finder's starting point to issues of several trackers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.duplicates.index import Index
from classifiers.duplicates.lexicon import Background
from classifiers.duplicates.meaning import Embed, Meaning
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
_NEWEST = 1500


def fit_link_starter(
    trackers: Mapping[str, Sequence[Thread]], kinds: Starter, embed: Embed
) -> LinkStarter:
    background = _background([threads for threads in trackers.values() if len(threads) >= 200])
    histories = [h for threads in trackers.values() if (h := _History.of(threads, background))]
    ranker = fit_ranker([replay for h in histories for replay in h.replay(kinds)])
    replays = [
        replay
        for h in histories
        for replay in h.replay(kinds, Meaning(embed, h.index.lexicon.template, ranker, h.load))
    ]
    return LinkStarter(background, ranker, fit_ranker(replays))


def _background(trackers: Sequence[Sequence[Thread]]) -> Background:
    """The terms that several trackers use. Template text counts: a new tracker may copy it."""
    samples = [threads[:: len(threads) // _SAMPLE + 1] for threads in trackers]
    bags = [[read_text(t.title, t.body).bag().terms for t in sample] for sample in samples]
    terms, issues = count_documents([terms for tracker in bags for terms in tracker])
    _, spread = count_documents([count_documents(tracker)[0] for tracker in bags])
    kept = (issues >= _LEAST_ISSUES) & (spread >= _LEAST_TRACKERS)
    return Background(terms[kept], (issues[kept] / sum(map(len, bags))).astype(np.float32))


@dataclass(frozen=True)
class _History:
    threads: Mapping[int, Thread]
    marks: Sequence[tuple[int, int]]
    index: Index

    @classmethod
    def of(cls, threads: Sequence[Thread], background: Background) -> "_History | None":
        by_number = {thread.number: thread for thread in threads if thread.number is not None}
        marks = [(n, thread.duplicate_of) for n, thread in by_number.items() if thread.duplicate_of]
        if len(marks) < _LEAST_MARKS:
            return None
        entries = [entry_of(thread) for thread in by_number.values()]
        return cls(by_number, marks, Index.build(entries, (), background))

    def load(self, numbers: list[int]) -> list[Thread]:
        return [self.threads[number] for number in numbers]

    def replay(self, kinds: Starter, meaning: Meaning | None = None) -> list[Replay]:
        return replay_history(self.index, self.marks, self.load, kinds, _NEWEST, meaning)

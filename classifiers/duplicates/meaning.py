"""An optional last step: how near the best candidates are in meaning, whatever their words."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from classifiers.duplicates.ranker import Ranker
from classifiers.duplicates.search import Candidates
from classifiers.duplicates.text import opening_words
from classifiers.terms import Floats, Hashes
from classifiers.thread import Thread

Embed = Callable[[str], Floats]  # to a vector of length one

_COMPARED = 30  # only these are embedded, so the history needs no index of vectors


@dataclass(frozen=True)
class Meaning:
    embed: Embed
    template: Hashes
    ranker: Ranker  # that goes by words alone
    load: Callable[[list[int]], Iterable[Thread]]

    def added_to(self, found: Candidates, thread: Thread) -> Candidates:
        """The best candidates, with one more signal each."""
        best = found.only(self.ranker.order(found)[:_COMPARED])
        numbers, ours = best.records["number"].tolist(), self._vector(thread)
        cosines = {other.number: (self._vector(other) * ours).sum() for other in self.load(numbers)}
        signal = np.array([cosines.get(number, 0) for number in numbers])
        return replace(best, pair_signals=np.column_stack([best.pair_signals, signal]))

    def _vector(self, thread: Thread) -> Floats:
        return self.embed(opening_words(thread.title, thread.body, self.template))

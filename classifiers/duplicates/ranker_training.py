"""Learns from the duplicates that people marked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet
from scipy.optimize import minimize

from classifiers.duplicates.index import Index
from classifiers.duplicates.meaning import Meaning
from classifiers.duplicates.ranker import Ranker
from classifiers.duplicates.search import Candidates, Query, find_candidates
from classifiers.labels.starter import Starter
from classifiers.logistic import fit_logistic, softmax
from classifiers.reading.links import cited_issues
from classifiers.thread import Thread

LINKED_SHARE = 0.17  # of issues may get a link from their text alone
_MOST_MARKED = 400
_NEWEST = 400
_LEAST_TO_CALIBRATE = 100
_SHOWN = 3


@dataclass(frozen=True)
class Replay:
    """A past issue's candidates, and which of them people marked as the same issue."""

    candidates: Candidates
    same: NDArray[np.bool_]
    stands_for: float  # issues of the history, as only a sample of the unmarked is replayed
    recent: bool


def earlier_duplicates(marks: Iterable[tuple[int, int]]) -> dict[int, set[int]]:
    """For each issue, the earlier ones that any chain of marks joins it to."""
    groups = DisjointSet()
    for pair in marks:
        for number in pair:
            groups.add(number)
        groups.merge(*pair)
    return {
        number: {other for other in group if other < number}
        for group in groups.subsets()
        for number in sorted(group)[1:]
    }


def replay_history(
    index: Index,
    marks: Iterable[tuple[int, int]],
    load: Callable[[list[int]], Iterable[Thread]],
    starter: Starter,
    newest: int = _NEWEST,
    meaning: Meaning | None = None,
) -> list[Replay]:
    numbers = index.sorted_numbers.tolist()
    stored = set(numbers)
    originals = {n: found for n, found in earlier_duplicates(marks).items() if found & stored}
    marked = sorted(stored.intersection(originals))[-_MOST_MARKED:]
    recent = set(numbers[-newest:])
    span = sum(number >= marked[0] for number in numbers) if marked else 0
    replays = []
    for thread in load(sorted({*marked, *recent})):
        query = Query(thread, None, cited_issues(thread), starter.chances(thread)["bug"])
        found = find_candidates(index, query)
        found = meaning.added_to(found, thread) if meaning else found
        same = np.isin(found.records["number"], [*originals.get(thread.number or 0, ())])
        weight = 1 if thread.number in originals else max(span / len(recent), 1)
        if len(same):
            replays.append(Replay(found, same, weight, thread.number in recent))
    return replays


def fit_ranker(replays: Sequence[Replay]) -> Ranker:
    """From nothing, on trackers with many marks."""
    nothing = np.zeros(replays[0].candidates.pair_signals.shape[1])
    ranker = Ranker(_fit_pairs(replays, nothing, pull=0.05), 0, (), 0)
    rest = [np.sort(ranker.scores(replay.candidates))[:-1] for replay in replays]
    crowd = np.median([np.logaddexp.reduce(scores) for scores in rest if len(scores)])
    ranker = replace(ranker, crowd=float(crowd))
    signals, truth, weights = [], [], []
    for replay in replays:
        best = np.argsort(-ranker.scores(replay.candidates))[:_SHOWN]
        signals.append(ranker.chance_signals(replay.candidates)[best])
        truth.append(replay.same[best])
        weights.append(np.full(len(best), replay.stands_for))
    prior = np.zeros(signals[0].shape[1])
    fitted = fit_logistic(
        np.concatenate(signals), np.concatenate(truth), prior, 0.1, np.concatenate(weights)
    )
    ranker = replace(ranker, chance_weights=tuple(fitted.tolist()))
    return replace(ranker, threshold=_threshold(ranker, replays))


def adapt_ranker(starter: Ranker, replays: Sequence[Replay]) -> Ranker:
    """To one repository: its marks move the weights, and its newest issues set the threshold."""
    if sum(replay.recent for replay in replays) < _LEAST_TO_CALIBRATE:
        return starter
    ranker = replace(starter, pair_weights=_fit_pairs(replays, np.array(starter.pair_weights), 2))
    return replace(ranker, threshold=max(_threshold(ranker, replays), starter.threshold / 2))


def _threshold(ranker: Ranker, replays: Sequence[Replay]) -> float:
    best = [ranker.best_new_chance(replay.candidates) for replay in replays if replay.recent]
    return float(np.quantile(best, 1 - LINKED_SHARE))


def _fit_pairs(
    replays: Sequence[Replay], prior: NDArray[np.float64], pull: float
) -> tuple[float, ...]:
    """The weights under which a marked original is likeliest to be picked from its candidates."""
    marked = [(r.candidates.pair_signals, r.same) for r in replays if r.same.any()]

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        away = weights - prior
        value, slope = pull / 2 * away @ away, pull * away
        for signals, same in marked:
            picks = softmax(signals @ weights)
            right = picks[same].sum()
            value -= np.log(right)
            slope += (picks - picks * same / right) @ signals
        return float(value), slope

    return tuple(minimize(loss, prior, jac=True, method="L-BFGS-B").x.tolist())

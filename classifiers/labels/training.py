"""Fits a repository's label model, and measures it on history that it had not seen."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifiers.duplicates.meaning import Embed
from classifiers.labels.calibration import TrackRecord
from classifiers.labels.features import VIEW_SHARES, label_bag
from classifiers.labels.meanings import Meanings
from classifiers.labels.model import KIND, UNPREFIXED, Family, LabelModel
from classifiers.labels.ridge import fit_ridge, similarities
from classifiers.labels.signals import PRIOR, SignalReader, family_signals, neighbours_vote
from classifiers.labels.starter import Starter
from classifiers.labels.vocabulary import family_of, is_learnable, kind_of
from classifiers.logistic import fit_logistic, sigmoid
from classifiers.terms import Floats
from classifiers.thread import Thread
from classifiers.weighting import fit_weighting

MOST_EXAMPLES = 6000  # the newest; memory grows with its square
LEAST_EXAMPLES = 40
_MOST_LABELS = 300
_LEAST_USES = 2
_LEAST_IN_FAMILY = 10
_CALIBRATED_ON = 1500
_RECENT = 800
_PULL = 2.0
_LABEL_PULL = 5.0


@dataclass(frozen=True)
class Example:
    thread: Thread
    labels: frozenset[str]  # given or accepted by people
    unconfirmed: frozenset[str] = frozenset()  # set by the bot: evidence neither for nor against


@dataclass(frozen=True)
class Fit:
    model: LabelModel
    # For each family, the best guess at each issue's label, made from earlier issues alone.
    foresight: dict[str, dict[int, str]]


@dataclass(frozen=True)
class _History:
    """Issues by labels, oldest issue first. Each score and vote rests on earlier issues alone."""

    truth: NDArray[np.bool_]
    known: NDArray[np.bool_]
    scores: Floats
    votes: Floats
    hints: Floats


def fit_label_model(
    examples: Sequence[Example], starter: Starter, embed: Embed | None = None
) -> Fit | None:
    """Fits a model to `examples`, oldest first. None when there is too little to learn from."""
    examples = [e for e in examples if any(map(is_learnable, e.labels))][-MOST_EXAMPLES:]
    groups = _find_families(examples)
    if len(examples) < LEAST_EXAMPLES or not groups:
        return None
    labels = [label for group in groups.values() for label in group]
    truth = np.array([[label in e.labels for label in labels] for e in examples])
    known = np.array([[label not in e.unconfirmed for label in labels] for e in examples])
    hinter = SignalReader.for_labels(labels)
    bags, hints = zip(
        *(
            (label_bag(e.thread.title, e.thread.body), hinter.hints(e.thread, starter))
            for e in examples
        ),
        strict=True,
    )
    weighting = fit_weighting(bags, VIEW_SHARES)
    vectors = weighting.matrix(bags).tocsc()
    kernel = similarities(vectors)
    votes = np.array([neighbours_vote(kernel[at, :at], truth) for at in range(len(examples))])
    meanings = Meanings.of([example.thread for example in examples], embed) if embed else None
    if meanings:
        kernel += meanings.kernel()
    influence, scores = fit_ridge(kernel, truth, known)
    history = _History(truth, known, scores, votes, np.array(hints))

    families, records, foresight = [], [], {}
    for name, group in groups.items():
        columns = np.array([labels.index(label) for label in group])
        family, record, best = _fit_family(name, group, columns, history)
        families.append(family)
        records.append(record)
        foresight[name] = {examples[row].thread.number or 0: label for row, label in best.items()}
    record = TrackRecord(
        *map(np.concatenate, zip(*(vars(r).values() for r in records), strict=True))
    )
    last = max(example.thread.number or 0 for example in examples)
    parts = (weighting, vectors, truth, influence, record, last, meanings)
    return Fit(LabelModel(tuple(families), *parts), foresight)


def _find_families(examples: Sequence[Example]) -> dict[str, tuple[str, ...]]:
    uses = Counter(label for e in examples for label in sorted(e.labels) if is_learnable(label))
    groups = defaultdict(list)
    for label, count in uses.most_common(_MOST_LABELS):
        if count >= _LEAST_USES:
            groups[family_of(label) or UNPREFIXED].append(label)
    # Where most issues get a topic too, one that has only `bug` says nothing about its topic.
    kinds = [label for label in groups[UNPREFIXED] if kind_of(label) not in (None, "docs")]
    topics = [label for label in groups[UNPREFIXED] if label not in kinds]
    if sum(not e.labels.isdisjoint(topics) for e in examples) >= len(examples) / 2:
        groups[KIND], groups[UNPREFIXED] = kinds, topics
    return {
        name: tuple(group)
        for name, group in groups.items()
        if sum(uses[label] for label in group) >= _LEAST_IN_FAMILY
    }


def _fit_family(
    name: str, labels: tuple[str, ...], columns: NDArray[np.intp], history: _History
) -> tuple[Family, TrackRecord, dict[int, str]]:
    truth = history.truth[:, columns]
    given = truth.sum(axis=1)
    customary = bool(np.mean(given > 0) >= 0.5)
    exclusive = bool(np.mean(given[given > 0] > 1) < 0.15)
    rows = np.flatnonzero(given) if customary else np.arange(len(truth))
    rows = rows[len(rows) // 8 :]  # the first had next to nothing to learn from
    uses = np.cumsum(truth, axis=0, dtype=np.intp) - truth
    cells = np.ix_(rows, columns)
    signals = family_signals(
        history.scores[cells], history.votes[cells], history.hints[cells], uses[rows]
    )
    truth, known = truth[rows], history.known[rows][:, columns]
    weights = fit_logistic(signals[known], truth[known], np.array(list(PRIOR.values())), _PULL)
    odds = signals @ weights
    slopes, shifts = _calibrate_labels(odds[-_RECENT:], truth[-_RECENT:], known[-_RECENT:])
    chances = sigmoid(odds * slopes + shifts)
    best = chances.argmax(axis=1)

    newest = np.arange(len(rows))[-min(_CALIBRATED_ON, max(len(rows) // 2, 100)) :]
    guessed = np.zeros_like(known)
    guessed[newest] = known[newest] & (chances[newest] >= 0.3)
    if exclusive:
        guessed &= best[:, None] == np.arange(len(labels))
    record = TrackRecord(
        columns[np.nonzero(guessed)[1]].astype(np.int32),
        chances[guessed].astype(np.float32),
        truth[guessed],
    )
    judged = newest[truth[newest].any(axis=1) & known[newest, best[newest]]]
    accuracy = float(truth[judged, best[judged]].mean()) if len(judged) else None
    issues = int(np.count_nonzero(given))
    fitted = (tuple(values.tolist()) for values in (weights, slopes, shifts))
    family = Family(name, labels, exclusive, customary, issues, accuracy, *fitted)
    return family, record, {int(row): labels[at] for row, at in zip(rows, best, strict=True)}


def _calibrate_labels(
    odds: NDArray[np.float64], truth: NDArray[np.bool_], known: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """A slope and a shift for each label, which follow changes in how people use it."""
    fitted = np.tile([1.0, 0.0], (odds.shape[1], 1))
    if len(odds) < _RECENT / 2:
        return fitted.T
    unit = np.array([3.0, 1.0])  # odds span about three times what a shift does
    for label in np.flatnonzero((truth | (odds > 0)).sum(axis=0) >= 10):
        rows = known[:, label]
        signals = np.column_stack([odds[rows, label], np.ones(rows.sum())]) / unit
        found = fit_logistic(signals, truth[rows, label], fitted[label] * unit, _LABEL_PULL)
        fitted[label] = found / unit
    return fitted.T

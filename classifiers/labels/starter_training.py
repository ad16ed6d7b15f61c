"""Fits the starter model to issues of several trackers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from sklearn.model_selection import GroupKFold, KFold
from sklearn.svm import LinearSVC

from classifiers.labels.calibration import TrackRecord
from classifiers.labels.features import label_bag
from classifiers.labels.starter import KINDS, Starter, text_key
from classifiers.labels.vocabulary import kind_of, split_label
from classifiers.logistic import softmax
from classifiers.reading.blocks import split_blocks
from classifiers.reading.findings import Kind
from classifiers.reading.prose import own_prose
from classifiers.thread import Thread
from classifiers.weighting import fit_weighting

# Prose and cues count for more than in a repository's own model: they carry over best.
_VIEW_SHARES = (0.4, 0.6, 0.6, 1.5, 0.1, 0.05, 0.4, 0.8)
_FOLDS = 5
_MIN_OF_A_KIND = 15


@dataclass(frozen=True)
class _Rows:
    """Each issue twice: as filed, and without its tracker's template."""

    filed: sparse.csr_array
    bare: sparse.csr_array
    kinds: NDArray[np.intp]
    weights: NDArray[np.float64]

    def fit(self, rows: NDArray[np.intp]) -> Any:
        return LinearSVC(C=0.25, tol=0.01, dual=True, random_state=0).fit(
            sparse.vstack([self.filed[rows], self.bare[rows]]),
            np.tile(self.kinds[rows], 2),
            np.tile(self.weights[rows], 2),
        )

    def held_out(self, folds: Iterable[tuple[Any, Any]]) -> NDArray[np.float64]:
        scores = np.zeros((len(self.kinds), len(KINDS)))
        for seen, unseen in folds:
            scores[unseen] = self.fit(seen).decision_function(self.filed[unseen])
        return scores


def given_kinds(thread: Thread) -> set[Kind]:
    """The kinds that people gave, by issue type or by a label of any family."""
    names = [*thread.labels, thread.issue_type or ""]
    return {kind for name in names if (kind := kind_of(name) or kind_of(split_label(name)[1]))}


def labelled_kind(thread: Thread) -> Kind | None:
    kinds = given_kinds(thread)
    for overriding in ("docs", "question"):  # both are added to what a template labelled
        if overriding in kinds:
            return overriding
    return kinds.pop() if len(kinds) == 1 else None


def fit_starter(threads: Iterable[Thread]) -> Starter:
    labelled = {(t.repo, t.title): (t, kind) for t in threads if (kind := labelled_kind(t))}
    sizes = Counter((thread.repo, kind) for thread, kind in labelled.values())
    # A tracker that labels no bugs would teach that its way of writing means "feature".
    examples = [
        (thread, kind)
        for thread, kind in labelled.values()
        if sizes[thread.repo, "bug"] >= _MIN_OF_A_KIND
    ]
    bags = [label_bag(thread.title, thread.body) for thread, _ in examples]
    weighting = fit_weighting(bags, _VIEW_SHARES, min_issues=3)
    weights = np.array([max(sizes[thread.repo, kind], 60) ** -0.6 for thread, kind in examples])
    rows = _Rows(
        weighting.matrix(bags),
        weighting.matrix([label_bag(t.title, _without_template(t.body)) for t, _ in examples]),
        np.array([KINDS.index(kind) for _, kind in examples]),
        weights / weights.mean(),
    )
    trackers = [thread.repo for thread, _ in examples]
    abroad = rows.held_out(GroupKFold(_FOLDS).split(trackers, groups=trackers))
    at_home = rows.held_out(KFold(_FOLDS, shuffle=True, random_state=0).split(trackers))
    scale, shifts = _calibrate(abroad, rows.kinds)
    chances = softmax(scale * abroad + shifts)
    best = chances.argmax(axis=1)
    right = [KINDS[at] in given_kinds(t) for at, (t, _) in zip(best, examples, strict=True)]
    model = rows.fit(np.arange(len(examples)))
    keys, firsts = np.unique(
        np.array([text_key(t.title, t.body) for t, _ in examples], np.uint32), return_index=True
    )
    return Starter(
        weighting,
        (scale * model.coef_.T).astype(np.float32),
        (scale * model.intercept_ + shifts).astype(np.float32),
        TrackRecord(best.astype(np.int32), chances.max(1).astype(np.float32), np.array(right)),
        keys,
        (scale * at_home[firsts] + shifts).astype(np.float32),
    )


def _without_template(body: str) -> str:
    code = (f"```\n{block.text}\n```" for block in split_blocks(body) if block.fenced)
    return "\n".join([own_prose(body), *code])


def _calibrate(
    scores: NDArray[np.float64], kinds: NDArray[np.intp]
) -> tuple[float, NDArray[np.float64]]:
    """The temperature and the shift of each kind that make the scores likeliest."""

    def loss(values: NDArray[np.float64]) -> float:
        chances = softmax(values[0] * scores + values[1:])
        return float(-np.log(chances[np.arange(len(kinds)), kinds]).mean())

    found = minimize(loss, np.array([2.0] + [0.0] * len(KINDS))).x
    return float(found[0]), found[1:]

"""Finds the score above which a label was right often enough."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifiers.terms import Floats

NEVER = 2.0
_LEEWAY = 0.05  # sure guesses may not carry doubtful ones, however good their average
_MIN_GUESSES = 10
_MIN_RIGHT = 2  # of the label itself
_FAMILY_WEIGHT = 10  # a rare label borrows this many guesses from its family's record


@dataclass(frozen=True)
class TrackRecord:
    """Guesses about issues that the model had not seen, and whether people agreed."""

    labels: NDArray[np.int32]
    scores: Floats
    right: NDArray[np.bool_]

    def thresholds(self, families: NDArray[np.intp], precision: float) -> list[float]:
        """The lowest score at which each label, and its family as a whole, reached `precision`."""
        order = np.argsort(-self.scores, kind="stable")
        order = order[self.scores[order] >= precision - _LEEWAY]
        found = [NEVER] * len(families)
        for family in np.unique(families):
            guesses = order[families[self.labels[order]] == family]
            right, made = self.right[guesses], np.arange(1, len(guesses) + 1)
            rate = np.cumsum(right) / made
            reached = (_cautious(rate, made) >= precision) & (made >= _MIN_GUESSES)
            for label in np.flatnonzero(families == family):
                own = self.labels[guesses] == label
                own_rate = (np.cumsum(own & right) + _FAMILY_WEIGHT * rate) / (
                    np.cumsum(own) + _FAMILY_WEIGHT
                )
                proven = reached & (own_rate >= precision) & (np.cumsum(own & right) >= _MIN_RIGHT)
                if len(good := np.flatnonzero(proven)):
                    found[label] = float(self.scores[guesses[good[-1]]])
        return found


def falls_short(right: Sequence[bool], precision: float) -> bool:
    """Whether a rule has a record, and it does not show this precision."""
    if len(right) < _MIN_GUESSES:
        return False
    return bool(_cautious(np.mean([right], axis=1), np.array([len(right)]))[0] < precision)


def _cautious(rate: NDArray[np.float64], made: NDArray[np.intp]) -> NDArray[np.float64]:
    """Wilson's bound, a standard error lower, or the threshold would sit on a lucky stretch."""
    return (rate * made + 0.5 - np.sqrt(rate * (1 - rate) * made + 0.25)) / (made + 1)

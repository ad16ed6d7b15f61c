"""Orders candidates, and gives each its chance of being the one that people would mark."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.duplicates.search import Candidates
from classifiers.logistic import sigmoid

_SAME_ERROR_BONUS = 3.0  # on the scale of the scores
_SERIES_LENGTH, _SERIES_SIMILARITY = 5, 0.4


@dataclass(frozen=True)
class Ranker:
    pair_weights: tuple[float, ...]
    # What the other candidates of a large tracker score together. It stands in for them in a
    # small one, where the only candidate would otherwise always stand out.
    crowd: float
    chance_weights: tuple[float, ...]
    threshold: float  # the least chance at which a link is shown

    def scores(self, candidates: Candidates) -> NDArray[np.float64]:
        return np.asarray(candidates.pair_signals @ np.array(self.pair_weights))

    def order(self, candidates: Candidates) -> NDArray[np.intp]:
        """Their rows, best first."""
        return np.argsort(-(self.scores(candidates) + _SAME_ERROR_BONUS * candidates.same_error))

    def chance_signals(self, candidates: Candidates) -> NDArray[np.float64]:
        scores = self.scores(candidates)
        share = scores - np.logaddexp.reduce(np.append(scores, self.crowd))
        per_pair = [np.ones_like(scores), scores / 5, share, candidates.similarity**2]
        return np.column_stack([*per_pair, np.tile(candidates.issue_signals, (len(scores), 1))])

    def chances(self, candidates: Candidates) -> NDArray[np.float64]:
        return sigmoid(self.chance_signals(candidates) @ np.array(self.chance_weights))

    def best_new_chance(self, candidates: Candidates) -> float:
        """Of the issues that the author does not cite, as a link to one of those tells nothing.

        Nor does likeness to a series: several close issues that people have kept apart.
        """
        apart = candidates.similarity[candidates.records["original"] == 0]
        if np.count_nonzero(apart > _SERIES_SIMILARITY) >= _SERIES_LENGTH:
            return 0
        return float(self.chances(candidates)[~candidates.cited].max(initial=0))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, facts: dict[str, Any]) -> "Ranker":
        pair, chance = tuple(facts["pair_weights"]), tuple(facts["chance_weights"])
        return cls(pair, facts["crowd"], chance, facts["threshold"])

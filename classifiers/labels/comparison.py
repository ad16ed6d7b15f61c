"""Tells whether a newly trained label model is worse than the one in use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from classifiers.duplicates.meaning import Embed
from classifiers.labels.model import LabelModel
from classifiers.labels.starter import Starter
from classifiers.labels.training import Example, Fit

_MOST_ISSUES = 300
_LEAST_GUESSES = 20


@dataclass(frozen=True)
class Comparison:
    """How often each model's best guess in a family was right."""

    old: float
    new: float
    guesses: int
    margin: float  # a difference below this may be chance

    @property
    def new_is_worse(self) -> bool:
        return self.new < self.old - self.margin


def compare_models(
    old: LabelModel,
    fit: Fit,
    examples: Sequence[Example],
    starter: Starter,
    embed: Embed | None = None,
) -> Comparison | None:
    """On issues that neither had seen. Where there are too few, by each one's own measurement."""
    unseen = [e for e in examples if (e.thread.number or 0) > old.last_number][-_MOST_ISSUES:]
    pairs = []
    for example in unseen:
        guesses = sorted(
            old.guess(example.thread, starter, 1, embed), key=lambda guess: -guess.score
        )
        for family in fit.model.families:
            ours = fit.foresight[family.name].get(example.thread.number or 0)
            if ours and example.labels.intersection(family.labels):
                theirs = next((guess.name for guess in guesses if guess.name in family.labels), "")
                pairs.append((theirs in example.labels, ours in example.labels))
    if len(pairs) < _LEAST_GUESSES:
        return _by_their_records(old, fit.model)
    count, disagreements = len(pairs), sum(was != now for was, now in pairs)
    was, now = (sum(side) / count for side in zip(*pairs, strict=True))
    return Comparison(was, now, count, math.sqrt(disagreements) / count)


def _by_their_records(old: LabelModel, new: LabelModel) -> Comparison | None:
    before = {family.name: family.accuracy for family in old.families}
    shared = [
        (was, family.accuracy, family.issues // 2)
        for family in new.families
        if (was := before.get(family.name)) is not None and family.accuracy is not None
    ]
    if not (count := sum(issues for _, _, issues in shared)):
        return None
    was = sum(accuracy * issues for accuracy, _, issues in shared) / count
    now = sum(accuracy * issues for _, accuracy, issues in shared) / count
    return Comparison(was, now, count, max(0.02, math.sqrt(2 * now * (1 - now) / count)))

"""What speaks for each label, in the form that a repository's model weighs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.labels.starter import Starter
from classifiers.labels.vocabulary import kind_of, split_label
from classifiers.reading.forms import stated_kind
from classifiers.terms import Floats, look_up, read_words, stems, words_of
from classifiers.thread import Thread

# Each signal's weight before a repository's own history has any say.
PRIOR = {
    "constant": -3.0,
    "text score": 2.0,
    "root of text score": 3.0,
    "lead over its family": 1.0,
    "share of its family": 1.0,
    "neighbours' vote": 1.0,
    "name in title": 1.0,
    "name in body": 0.4,
    "rarity": 0.0,
    "is a kind": 0.0,
    "starter's odds": 0.3,
    "form's answer": 0.5,
}
NAME_IN_TITLE, FORM_ANSWER = 0, 4  # among the hints
_NEIGHBOURS = 20


@dataclass(frozen=True)
class Hinter:
    """Reads the signals that need no history: label names in the text, the starter, the form."""

    labels: Sequence[str]
    name_stems: NDArray[np.uint32]
    stem_labels: NDArray[np.intp]

    @classmethod
    def for_labels(cls, labels: Sequence[str]) -> "Hinter":
        names = [words_of(split_label(label)[1]) for label in labels]
        owners = np.repeat(np.arange(len(labels)), [len(name) for name in names])
        return cls(labels, stems([word for name in names for word in name]), owners)

    def hints(self, thread: Thread, starter: Starter) -> Floats:
        words = read_words(thread.title, thread.body)
        hints = np.zeros((len(self.labels), 5), np.float32)
        hints[:, NAME_IN_TITLE] = self._named_in(words.title)
        hints[:, 1] = self._named_in(words.prose)
        chances, stated = starter.chances(thread), stated_kind(thread)
        for row, label in enumerate(self.labels):
            if kind := kind_of(label):
                odds = np.log((chances[kind] + 0.01) / (1.01 - chances[kind]))
                hints[row, 2:] = 1, odds, 0 if stated is None else 1 if stated == kind else -1
        return hints

    def _named_in(self, words: list[bytes]) -> NDArray[np.float64]:
        present = np.unique(stems(list(set(b" ".join(words).replace(b"_", b" ").split()))))
        found = np.bincount(
            self.stem_labels, look_up(present, self.name_stems)[1], len(self.labels)
        )
        return found / np.maximum(np.bincount(self.stem_labels, minlength=len(self.labels)), 1)


def neighbours_vote(similarities: Floats, truth: NDArray[np.bool_]) -> Floats:
    """Each label's share among the most similar issues."""
    nearest = np.arange(len(similarities))
    if len(nearest) > _NEIGHBOURS:
        nearest = np.argpartition(-similarities, _NEIGHBOURS)[:_NEIGHBOURS]
    weights = similarities[nearest] ** 4
    votes: Floats = weights @ truth[nearest] / (weights.sum() + 1e-6)
    return votes


def family_signals(scores: Floats, votes: Floats, hints: Floats, uses: NDArray[Any]) -> Floats:
    """Issues by one family's labels by the signals of PRIOR. `uses` counts earlier examples."""
    positive = np.clip(scores, 0, 1.2)
    ranked = np.sort(np.pad(positive, ((0, 0), (1, 0))), axis=1)
    rival = np.where(positive >= ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
    columns = [
        np.ones_like(scores),
        scores,
        np.sqrt(positive),
        positive - rival,
        positive / (positive.sum(axis=1, keepdims=True) + 0.05),
        np.sqrt(votes),
        hints[..., 0],
        hints[..., 1],
        1 / np.sqrt(1 + uses),
        *np.moveaxis(hints[..., 2:], -1, 0),
    ]
    return np.stack(columns, axis=-1, dtype=np.float32)

"""What speaks for each label, in the form that a repository's model weighs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifiers.labels.starter import Starter
from classifiers.labels.vocabulary import (
    family_of,
    kind_of,
    label_for_kind,
    name_words,
    split_label,
)
from classifiers.reading.forms import form_fields
from classifiers.terms import Floats, look_up, read_words, stems, weighted_sum, words_of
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
    "form's answer": 2.5,
}
NAME_IN_TITLE, FORM_ANSWER = 0, 4  # among the hints
_NEIGHBOURS = 20
_CHOICE = re.compile(
    r"(?:issue )?(?:type|kind|category)(?: of issue)?"
    r"|(?:affected |which )?(?P<part>component|area|module|subsystem)s?(?: name)?"
)


@dataclass(frozen=True)
class SignalReader:
    """Reads the signals that need no history: label names in the text, the starter, the form."""

    labels: Sequence[str]
    name_stems: NDArray[np.uint32]
    stem_labels: NDArray[np.intp]

    @classmethod
    def for_labels(cls, labels: Sequence[str]) -> "SignalReader":
        names = [words_of(split_label(label)[1]) for label in labels]
        owners = np.repeat(np.arange(len(labels)), [len(name) for name in names])
        return cls(labels, stems([word for name in names for word in name]), owners)

    def hints(self, thread: Thread, starter: Starter) -> Floats:
        words = read_words(thread.title, thread.body)
        hints = np.zeros((len(self.labels), 5), np.float32)
        hints[:, NAME_IN_TITLE] = self._named_in(words.title)
        hints[:, 1] = self._named_in(words.prose)
        chances = starter.chances(thread)
        for row, label in enumerate(self.labels):
            if kind := kind_of(label):
                odds = np.log((chances[kind] + 0.01) / (1.01 - chances[kind]))
                hints[row, 2:FORM_ANSWER] = 1, odds
        for chosen in self._chosen_in_form(thread):
            family = family_of(chosen)
            for row, label in enumerate(self.labels):
                if family_of(label) == family and (family or kind_of(label)):
                    hints[row, FORM_ANSWER] = -1
            hints[self.labels.index(chosen), FORM_ANSWER] = 1
        return hints

    def _chosen_in_form(self, thread: Thread) -> Iterator[str]:
        """The labels that answer questions such as "Issue type" and "Component"."""
        for question, answer in form_fields(thread.body).items():
            if len(answer) < 40 and (asked := _CHOICE.fullmatch(question)):
                words = name_words(answer)
                short = words.replace("documentation", "docs").removesuffix(" request")
                named = (x for x in self.labels if split_label(x)[1] in (words, short))
                kind = None if asked["part"] else kind_of(words) or kind_of(short)
                if label := next(named, None) or (kind and label_for_kind(kind, self.labels)):
                    yield label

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
    votes: Floats = weighted_sum(weights, truth[nearest]) / (weights.sum() + 1e-6)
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

"""A repository's own label model."""

from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import scipy  # it loads `sparse`, which is slow, on first use
from numpy.typing import NDArray
from pydantic import TypeAdapter

from classifiers.duplicates.meaning import Embed
from classifiers.labels.calibration import TrackRecord
from classifiers.labels.explanation import because_of, telling_words
from classifiers.labels.features import label_bag
from classifiers.labels.guess import LabelGuess
from classifiers.labels.meanings import Meanings
from classifiers.labels.signals import (
    FORM_ANSWER,
    NAME_IN_TITLE,
    SignalReader,
    family_signals,
    neighbours_vote,
)
from classifiers.labels.starter import Starter
from classifiers.logistic import sigmoid
from classifiers.packing import pack, unpack
from classifiers.terms import Floats, weighted_sum
from classifiers.thread import Thread
from classifiers.weighting import Weighting

FORMAT = 1
BASELINE = 0.1  # added to every similarity, which gives each label an intercept
UNPREFIXED, KIND = "(no prefix)", "(kind)"
_SHOWN, _SHOWN_OF_MANY = 3, 6
_MOST_APPLIED = 3  # in one family
_LEAST_PRESENCE = 0.4


@dataclass(frozen=True)
class Family:
    name: str  # the prefix, else UNPREFIXED or KIND
    labels: tuple[str, ...]
    exclusive: bool
    customary: bool  # most labelled issues get one, so an issue without one proves nothing
    issues: int
    accuracy: float | None  # of the best guess, on the newest history
    weights: tuple[float, ...]  # of the signals
    slopes: tuple[float, ...]  # with `shifts`, each label's own calibration
    shifts: tuple[float, ...]


@dataclass(frozen=True)
class LabelModel:
    """Kernel ridge regression over the labelled issues, then a logistic layer for each family."""

    families: tuple[Family, ...]
    weighting: Weighting
    examples: "scipy.sparse.csc_array"  # issues by terms
    truth: NDArray[np.bool_]  # issues by labels
    influence: Floats  # issues by labels
    record: TrackRecord
    last_number: int
    meanings: Meanings | None = None  # if it was trained with the sentence model on

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for family in self.families for label in family.labels)

    @cached_property
    def _family_numbers(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.families)), [len(f.labels) for f in self.families])

    @cached_property
    def _hinter(self) -> SignalReader:
        return SignalReader.for_labels(self.labels)

    @cached_property
    def _uses(self) -> NDArray[np.intp]:
        return np.asarray(self.truth.sum(axis=0))

    @cached_property
    def _thresholds(self) -> dict[float, list[float]]:
        return {}

    def thresholds(self, precision: float) -> list[float]:
        if precision not in self._thresholds:
            self._thresholds[precision] = self.record.thresholds(self._family_numbers, precision)
        return self._thresholds[precision]

    def guess(
        self, thread: Thread, starter: Starter, precision: float, embed: Embed | None = None
    ) -> list[LabelGuess]:
        """The best guesses of every family, best first within each.

        A model that was trained with `embed` and is now without it applies no label.
        """
        columns, values = self.weighting.vector(label_bag(thread.title, thread.body))
        shared = self.examples[:, columns]
        similarities = shared @ values
        nearness = self.meanings.nearness(thread, embed) if self.meanings and embed else 0
        scores = weighted_sum(similarities + nearness + BASELINE, self.influence)
        votes = neighbours_vote(similarities, self.truth)
        hints = self._hinter.hints(thread, starter)
        thresholds = self.thresholds(precision)
        picked: list[tuple[int, float, bool]] = []
        for number, family in enumerate(self.families):
            own = np.flatnonzero(self._family_numbers == number)
            signals = family_signals(
                scores[None, own], votes[None, own], hints[None, own], self._uses[None, own]
            )
            chances = sigmoid(signals[0] @ np.array(family.weights) * family.slopes + family.shifts)
            room = 0 if self.meanings and not embed else _room(family, float(scores[own].sum()))
            best = np.argsort(-chances)[: _SHOWN if family.exclusive else _SHOWN_OF_MANY]
            picked += [
                (own[at], float(chances[at]), rank < room and chances[at] >= thresholds[own[at]])
                for rank, at in enumerate(best)
                if rank == 0 or chances[at] >= 0.02
            ]
        influence, terms = self.influence[:, [p[0] for p in picked]], self.weighting.terms[columns]
        words = telling_words(
            thread, terms, lambda at: (shared[:, at].T @ influence) * values[at, None]
        )
        return [
            LabelGuess(self.labels[label], round(chance, 4), bool(sure), _why(said, hints[label]))
            for (label, chance, sure), said in zip(picked, words, strict=True)
        ]

    def to_bytes(self) -> bytes:
        facts = {"families": [asdict(f) for f in self.families], "last_number": self.last_number}
        arrays = {
            **vars(self.weighting),
            **vars(self.record),
            "values": self.examples.data.astype(np.float16),
            "rows": self.examples.indices.astype(np.uint16),
            "starts": self.examples.indptr,
            "truth": self.truth,
            "influence": self.influence,
            **(self.meanings.to_arrays() if self.meanings else {}),
        }
        return pack(FORMAT, facts, arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "LabelModel":
        facts, arrays = unpack(data, FORMAT)
        families = TypeAdapter(tuple[Family, ...]).validate_python(facts["families"])
        examples = scipy.sparse.csc_array(
            (
                arrays["values"].astype(np.float32),
                arrays["rows"].astype(np.int32),
                arrays["starts"],
            ),
            shape=(len(arrays["truth"]), len(arrays["terms"])),
        )
        return cls(
            families,
            Weighting(arrays["terms"], arrays["idf"], arrays["view_lengths"]),
            examples,
            arrays["truth"],
            arrays["influence"],
            TrackRecord(arrays["labels"], arrays["scores"], arrays["right"]),
            facts["last_number"],
            Meanings.from_arrays(arrays),
        )


def _room(family: Family, presence: float) -> int:
    """How many of a family's labels may be applied."""
    if family.customary and presence < _LEAST_PRESENCE:
        return 0  # issues like this one get none, as a build failure gets no component
    return 1 if family.exclusive else _MOST_APPLIED


def _why(words: tuple[str, ...], hints: Floats) -> str:
    reasons = [because_of(words)]
    if hints[NAME_IN_TITLE] == 1:
        reasons.insert(0, "its name is in the title")
    if hints[FORM_ANSWER] > 0:
        reasons.insert(0, "the form's answer")
    return "; ".join(reasons)

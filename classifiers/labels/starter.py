"""The shipped model that tells bugs, features, questions and docs apart in any repository."""

from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np

from classifiers.labels.calibration import TrackRecord
from classifiers.labels.explanation import telling_words
from classifiers.labels.features import label_bag
from classifiers.logistic import softmax
from classifiers.packing import pack, unpack
from classifiers.reading.findings import Kind
from classifiers.terms import Floats, Hashes, look_up, weighted_sum
from classifiers.thread import Thread
from classifiers.weighting import Weighting

FORMAT = 1
KINDS: tuple[Kind, ...] = ("bug", "feature", "question", "docs")


def text_key(title: str, body: str) -> int:
    return crc32(f"{title}\n{body[:200]}".encode(errors="ignore"))


@dataclass(frozen=True, eq=False)
class Starter:
    weighting: Weighting
    weights: Floats  # terms by kinds, already calibrated
    biases: Floats
    record: TrackRecord  # on trackers left out of training
    # The issues it was trained on get the answer of a model that had not seen them. Otherwise a
    # tracker in the training data would calibrate, and backtest, on remembered answers.
    trained_on: Hashes
    held_out: Floats

    def chances(self, thread: Thread) -> dict[Kind, float]:
        return dict(zip(KINDS, _chances(self, thread.title, thread.body), strict=True))

    def threshold(self, kind: Kind, precision: float) -> float:
        return _thresholds(self, precision)[KINDS.index(kind)]

    def words_for(self, thread: Thread, kind: Kind) -> tuple[str, ...]:
        columns, values = self.weighting.vector(label_bag(thread.title, thread.body))
        pushes = values * self.weights[columns, KINDS.index(kind)]
        return telling_words(thread, self.weighting.terms[columns], lambda at: pushes[at, None])[0]

    def to_bytes(self, credit: str) -> bytes:
        arrays = {
            "terms": self.weighting.terms,
            "idf": self.weighting.idf.astype(np.float16),
            "view_lengths": self.weighting.view_lengths,
            "weights": self.weights.astype(np.float16),
            "biases": self.biases,
            "trained_on": self.trained_on,
            "held_out": self.held_out.astype(np.float16),
            **vars(self.record),
        }
        return pack(FORMAT, {"kinds": KINDS, "credit": credit}, arrays, compress=True)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Starter":
        _, arrays = unpack(data, FORMAT)
        return cls(
            Weighting(arrays["terms"], arrays["idf"].astype(np.float32), arrays["view_lengths"]),
            arrays["weights"].astype(np.float32),
            arrays["biases"],
            TrackRecord(arrays["labels"], arrays["scores"], arrays["right"]),
            arrays["trained_on"],
            arrays["held_out"].astype(np.float32),
        )


@lru_cache(maxsize=16)  # the kind, the labels and the links each ask
def _chances(starter: Starter, title: str, body: str) -> tuple[float, ...]:
    (place,), (seen,) = look_up(starter.trained_on, np.array([text_key(title, body)], np.uint32))
    if seen:
        return tuple(softmax(starter.held_out[place]).tolist())
    columns, values = starter.weighting.vector(label_bag(title, body))
    return tuple(softmax(weighted_sum(values, starter.weights[columns]) + starter.biases).tolist())


@lru_cache(maxsize=16)
def _thresholds(starter: Starter, precision: float) -> list[float]:
    return starter.record.thresholds(np.arange(len(KINDS)), precision)

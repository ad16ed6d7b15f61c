"""The shipped model that tells bugs, features, questions and docs apart in any repository."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from classifiers.labels.calibration import TrackRecord
from classifiers.labels.explanation import telling_words
from classifiers.labels.features import label_bag
from classifiers.logistic import softmax
from classifiers.packing import pack, unpack
from classifiers.reading.findings import Kind
from classifiers.terms import Floats, Hashes, look_up
from classifiers.thread import Thread
from classifiers.weighting import Weighting

FORMAT = 1
KINDS: tuple[Kind, ...] = ("bug", "feature", "question", "docs")


def text_key(thread: Thread) -> int:
    return crc32(f"{thread.title}\n{thread.body[:200]}".encode(errors="ignore"))


@dataclass(frozen=True)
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
        (place,), (seen,) = look_up(self.trained_on, np.array([text_key(thread)], np.uint32))
        if seen:
            scores = self.held_out[place]
        else:
            columns, values = self.weighting.vector(label_bag(thread.title, thread.body))
            scores = values @ self.weights[columns] + self.biases
        return dict(zip(KINDS, softmax(scores).tolist(), strict=True))

    def threshold(self, kind: Kind, precision: float) -> float:
        return self.record.thresholds(np.arange(len(KINDS)), precision)[KINDS.index(kind)]

    def words_for(self, thread: Thread, kind: Kind) -> tuple[str, ...]:
        columns, values = self.weighting.vector(label_bag(thread.title, thread.body))
        pushes = values * self.weights[columns, KINDS.index(kind)]
        return telling_words(thread, self.weighting.terms[columns], pushes[:, None])[0]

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

"""What ships for finding duplicates in a repository that has taught nothing yet."""

from dataclasses import dataclass

from classifiers.duplicates.lexicon import Background
from classifiers.duplicates.ranker import Ranker
from classifiers.packing import pack, unpack

FORMAT = 1


@dataclass(frozen=True)
class LinkStarter:
    background: Background
    ranker: Ranker

    def to_bytes(self, credit: str) -> bytes:
        facts = {"ranker": self.ranker.to_json(), "credit": credit}
        return pack(FORMAT, facts, vars(self.background), compress=True)

    @classmethod
    def from_bytes(cls, data: bytes) -> "LinkStarter":
        facts, arrays = unpack(data, FORMAT)
        return cls(Background(arrays["terms"], arrays["shares"]), Ranker.from_json(facts["ranker"]))

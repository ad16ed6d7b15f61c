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
    meaning_ranker: Ranker  # for candidates that a sentence model has compared too

    def to_bytes(self, credit: str) -> bytes:
        rankers = {"ranker": self.ranker.to_json(), "meaning": self.meaning_ranker.to_json()}
        facts = {**rankers, "credit": credit}
        return pack(FORMAT, facts, vars(self.background), compress=True)

    @classmethod
    def from_bytes(cls, data: bytes) -> "LinkStarter":
        facts, arrays = unpack(data, FORMAT)
        rankers = (Ranker.from_json(facts[name]) for name in ("ranker", "meaning"))
        return cls(Background(arrays["terms"], arrays["shares"]), *rankers)

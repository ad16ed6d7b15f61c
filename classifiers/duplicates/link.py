"""A link to an earlier issue."""

from dataclasses import dataclass
from typing import Literal

Relation = Literal["duplicate", "related", "candidate"]


@dataclass(frozen=True)
class Link:
    repo: str
    number: int
    score: float
    relation: Relation
    why: str  # the bot's own words, fit to stand before "#12": "Same error and call as"
    title: str = ""
    state: str = "open"
    possible_regression: bool = False  # it was fixed before the reporter's version came out

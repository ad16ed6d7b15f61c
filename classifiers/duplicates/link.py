"""A link to an earlier issue."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Relation = Literal["duplicate", "related", "candidate"]
Basis = Literal[
    "",  # stored by a release that did not say
    "words",
    "title",
    "copy",
    "error",
    "call",
    "place",
    "rule",
    "release",  # this and the next three rest on runs
    "commit",
    "patch",
    "refuted",
    "marked",
]

KEPT, SHOWN = 10, 3
SIMILAR, SAME_WORDS, MARKED = "Similar to", "Same error message as", "Marked as the same as"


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
    basis: Basis = ""

    @property
    def by_maintainer(self) -> bool:
        return self.why == MARKED

    @property
    def rests_on_evidence(self) -> bool:
        """As opposed to likeness of text."""
        return self.relation != "candidate" and not self.why.startswith((SIMILAR, SAME_WORDS))


def best_links(links: Iterable[Link]) -> tuple[Link, ...]:
    """Each issue once, best first, and no more shown than a reader will follow."""
    best: dict[tuple[str, int], Link] = {}
    shown = 0
    for link in sorted(links, key=lambda link: (link.relation == "candidate", -link.score)):
        if (link.repo, link.number) not in best:
            shown += link.relation != "candidate"
            relation = link.relation if shown <= SHOWN else "candidate"
            best[link.repo, link.number] = replace(
                link, relation=relation, score=round(link.score, 4)
            )
    return tuple(sorted(best.values(), key=lambda link: -link.score)[:KEPT])

"""Fair queueing for the sandbox: repositories take turns, and within each its authors.

DBOS starts the job of the lowest priority number first, so fairness is a matter of numbering.
"""

from collections.abc import Sequence
from typing import NamedTuple


class QueuedTurn(NamedTuple):
    repo: str | None
    author: str | None
    turn: int


def next_turn(unfinished: Sequence[QueuedTurn], repo: str | None, author: str | None) -> int:
    """A repository gets one job a turn, so with three authors each gets every third."""
    current = min((place.turn for place in unfinished), default=0)
    ours = [place for place in unfinished if place.repo == repo]
    others = len({place.author for place in ours} - {author})
    own = [place.turn for place in ours if place.author == author]
    return max(own) + others + 1 if own else current + others

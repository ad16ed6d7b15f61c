"""Finds where a sequence changes, when some places can't be tested and some are likelier."""

from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

MOST_SKIPS = 24
_TRIES_AMONG_SKIPPED = 3


def bisect(
    last: int,
    changed: Callable[[int], bool | None],
    likely: Sequence[Collection[int]] = (),
    untestable: Collection[int] = (),
) -> tuple[int, int]:
    """The nearest places found unchanged and changed, given that 0 is the one and `last` the other.

    `changed` gives None for a place that can't be tested. `likely` holds sets of places where the
    change may come, the likeliest set first. They save tests, and are never taken on trust.
    """
    low, high, skipped, tries = 0, last, list[int](), 0
    while len(skipped) < MOST_SKIPS:
        walls = [low, *sorted(place for place in skipped if low < place < high), high]
        gaps = [
            [place for place in range(start + 1, end) if place not in untestable]
            for start, end in pairwise(walls)
        ]
        # Broken commits come in runs, so look beside a run before looking inside it.
        gap = max(gaps[0], gaps[-1], key=len)
        if not gap:
            gap, tries = max(gaps, key=len), tries + 1
        if not gap or tries > _TRIES_AMONG_SKIPPED:
            break
        place = _next_place(gap, likely if len(walls) == 2 else ())
        result = changed(place)
        if result is None:
            skipped.append(place)
        else:
            low, high = (low, place) if result else (place, high)
    return low, high


def _next_place(gap: list[int], likely: Sequence[Collection[int]]) -> int:
    for places in likely:
        inside = [place for place in gap if place in places]
        if inside:
            return inside[(len(inside) - 1) // 2]
        if gap[-1] + 1 in places:
            return gap[-1]  # its parent
    return gap[len(gap) // 2]

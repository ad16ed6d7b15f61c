"""The one search over ordered builds, whether they are releases, nightlies or commits."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise

from bot.repro.reasons import Status

_MOST_SKIPS = 24
_TRIES_AMONG_SKIPPED = 3


def boundary(
    last: int,
    status_at: Callable[[int], Status],
    beyond: tuple[Status, ...],
    *,
    steps: Iterable[int] = (),
    likely: Sequence[Collection[int]] = (),
    skip: Collection[int] = (),
    open_ended: bool = False,
) -> tuple[int, int]:
    """The nearest two places where the status goes from any other to one of `beyond`.

    Place 0 is taken to be before the boundary and `last` beyond it. `unknown` places are skipped,
    as are those in `skip`, so the two that come back need not be neighbours. No place is asked
    about twice.

    `steps` are tried first, in order, which finds the boundary nearest to the start. `likely` has
    sets of places where it may be, the likeliest first. Both save runs, and neither is trusted.

    With `open_ended`, nothing is known of `last`. The search then also ends where the builds stop
    giving an answer, and the second place may be such a build, or `last` itself.
    """
    low, high, skipped, tries = 0, last, list[int](), 0
    pending = [step for step in steps if 0 < step < last]
    while len(skipped) < _MOST_SKIPS:
        pending = [step for step in pending if low < step < high]
        inside = sorted(place for place in skipped if low < place < high)
        # One build may be broken. Two in a row mean that the script has run out of builds.
        if open_ended and inside and (len(inside) > 1 or not pending):
            high, inside, pending = inside[0], [], []
        gaps = [
            [place for place in range(start + 1, end) if place not in skip]
            for start, end in pairwise([low, *inside, high])
        ]
        # Broken commits come in runs, so look beside a run before looking inside it.
        gap = max(gaps[0], gaps[-1], key=len)
        if not gap:
            gap, tries = max(gaps, key=len), tries + 1
        if not gap or tries > _TRIES_AMONG_SKIPPED:
            break
        place = pending.pop(0) if pending else _next_place(gap, () if inside else likely)
        status = status_at(place)
        if status == "unknown":
            skipped.append(place)
        elif status in beyond:
            high, open_ended = place, False
        else:
            low = place
    return low, high


def _next_place(gap: list[int], likely: Sequence[Collection[int]]) -> int:
    for places in likely:
        inside = [place for place in gap if place in places]
        if inside:
            return inside[(len(inside) - 1) // 2]
        if gap[-1] + 1 in places:
            return gap[-1]  # its parent
    return gap[len(gap) // 2]

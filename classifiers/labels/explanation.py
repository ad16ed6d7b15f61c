"""Names the words of an issue that pushed a model towards a label."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from classifiers.labels.features import PROSE_VIEW, TITLE_VIEW, WORD_VIEW, plain_words
from classifiers.terms import Floats, Hashes, look_up, read_words, stems
from classifiers.thread import Thread
from classifiers.weighting import in_view

_SHOWN = 3
_FILLERS = frozenset(
    b"the and for that this with from are was were have has had its but you your our any all also"
    b" than then there them they into been being some such only very just get got one out".split()
)


def telling_words(
    thread: Thread, terms: Hashes, pushes_at: Callable[[NDArray[np.intp]], Floats]
) -> list[tuple[str, ...]]:
    """The best words for each label. `pushes_at` gives places in the sorted `terms` by labels."""
    distinct = dict.fromkeys(plain_words(read_words(thread.title, thread.body)))
    words = [w for w in distinct if 2 < len(w) < 25 and w not in _FILLERS and not w[:1].isdigit()]
    hashes, firsts = np.unique(stems(words), return_index=True)
    views = [in_view(hashes, view) for view in (WORD_VIEW, TITLE_VIEW, PROSE_VIEW)]
    places, known = look_up(terms, np.concatenate(views))
    pushes = pushes_at(places[known])
    totals = np.zeros((len(hashes), pushes.shape[1]), np.float32)
    np.add.at(totals, np.tile(np.arange(len(hashes)), len(views))[known], pushes)
    return [
        tuple(
            words[firsts[place]].decode(errors="ignore")
            for place in np.argsort(-column)[:_SHOWN]
            if column[place] > 0
        )
        for column in totals.T
    ]


def because_of(words: tuple[str, ...]) -> str:
    return "the words " + ", ".join(f'"{word}"' for word in words) if words else "its overall shape"

"""How much each term says about an issue of one repository."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from classifiers.duplicates.text import VIEWS, IssueText, find_template
from classifiers.terms import Floats, Hashes, look_up
from classifiers.weighting import Bag, count_documents, damped, unit_views

_BORROWED = 200  # issues' worth of background, so that three stored issues know "the" is common
_UNIT = np.ones(len(VIEWS), np.float32)


@dataclass(frozen=True)
class Background:
    """The terms that are common in any tracker, and the share of issues that hold each."""

    terms: Hashes
    shares: Floats


@dataclass(frozen=True)
class Lexicon:
    template: Hashes
    terms: Hashes
    idf: Floats  # one longer than `terms`: the last is for every term not among them

    def weigh(self, bag: Bag) -> Floats:
        places, known = look_up(self.terms, bag.terms)
        return unit_views(
            bag.terms, self.idf[np.where(known, places, -1)] * damped(bag.counts), _UNIT
        )


def fit_lexicon(
    texts: Sequence[IssueText], forms: Iterable[str], background: Background
) -> tuple[Lexicon, list[Bag]]:
    template = find_template(texts, forms)
    bags = [text.without(template).bag() for text in texts]
    own, counts = count_documents([bag.terms for bag in bags])
    own, counts = own[counts > 1], counts[counts > 1]
    terms = np.union1d(own, background.terms)
    issues = np.ones(len(terms) + 1)
    issues[np.searchsorted(terms, own)] = counts
    issues[np.searchsorted(terms, background.terms)] += _BORROWED * background.shares
    idf = 1 + np.log((len(texts) + _BORROWED + 1) / (issues + 1))
    return Lexicon(template, terms, idf.astype(np.float32)), bags

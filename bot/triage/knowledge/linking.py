"""Turns a search of one repository's index into links, each with its relation and reason."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bot.store.database import Database
from bot.store.issues import get_thread, get_threads
from bot.triage.knowledge.catalogue import Catalogue
from bot.triage.records import load_triage
from bot.triage.rulebook import Rulebook
from classifiers.duplicates.evidence import call_of, is_distinctive, is_near_identical
from classifiers.duplicates.link import Link, Relation
from classifiers.duplicates.regression import may_be_regression
from classifiers.duplicates.search import Candidates, Query, find_candidates
from classifiers.duplicates.text import read_text
from classifiers.reading.report import Report
from classifiers.reading.tracebacks import reported_failure
from classifiers.signatures.known_error import KnownError
from classifiers.thread import Thread

KEPT = 10
SHOWN = 3
_LONGEST_CHAIN = 10
_LEAST_SIMILARITY = 0.1
_COMPANION = 0.3  # of the threshold, for the second and third link once the first has passed it
_SAME_ERROR_BONUS = 3.0  # on the ranker's scale
# Evidence outranks any likeness of text, whose calibrated chance seldom passes a third.
_DUPLICATE, _SAME_ERROR = 0.9, 0.6


@dataclass(frozen=True)
class Linker:
    db: Database
    repo: str  # whose issues are searched
    catalogue: Catalogue
    query: Query
    report: Report
    known_error: KnownError | None
    rulebook: Rulebook

    def links(self, rejected: set[int]) -> list[Link]:
        found = find_candidates(self.catalogue.index, self.query)
        ranker, numbers = self.catalogue.ranker, found.records["number"].tolist()
        if not numbers:
            return []
        chances = ranker.chances(found)
        ranked = np.argsort(-(ranker.scores(found) + _SAME_ERROR_BONUS * found.same_error))
        rows = [row for row in ranked[: KEPT + len(rejected)] if numbers[row] not in rejected][
            :KEPT
        ]
        threads = get_threads(self.db, self.repo, [numbers[row] for row in rows])
        passed = chances[rows[:SHOWN]].max(initial=0) >= ranker.threshold
        least = ranker.threshold * _COMPANION if passed else 1
        links, ceiling = [], 1.0
        for rank, row in enumerate(row for row in rows if numbers[row] in threads):
            other = threads[numbers[row]]
            ceiling = min(ceiling, float(chances[row]))
            link = Link(
                self.repo,
                numbers[row],
                ceiling,
                "candidate",
                "Similar to",
                other.title,
                other.state,
            )
            if rank < SHOWN and (evidence := self._evidence(other, found, row)):
                score, relation, why = evidence
                link = replace(link, score=score + ceiling / 10, relation=relation, why=why)
            elif found.same_error[row]:
                link = replace(link, why="Same error message as")
            if (
                link.relation == "candidate"
                and rank < SHOWN
                and chances[row] >= least
                and found.similarity[row] >= _LEAST_SIMILARITY
            ):
                link = replace(link, relation="related")
            links += self._finished(link, other, rejected)
        return links

    def _evidence(
        self, other: Thread, found: Candidates, row: int
    ) -> tuple[float, Relation, str] | None:
        error = self.report.error
        ambiguous = error is not None and self._several_causes
        if found.similarity[row] > 0.8 and is_near_identical(
            found.own_text,
            read_text(other.title, other.body).without(self.catalogue.index.lexicon.template),
        ):
            return _DUPLICATE, "duplicate", "Nearly the same text as"
        if error is None or not found.records["signature"][row]:
            return None
        if found.same_error[row] and not ambiguous:
            theirs, call = reported_failure(other), call_of(error)
            same_call = bool(call and theirs and call == call_of(theirs))
            if same_call and is_distinctive(error.signature):
                return _DUPLICATE, "duplicate", "Same error and call as"
            if same_call or is_distinctive(error.signature):
                return _SAME_ERROR, "related", "Same error as"
        elif self.known_error and _rule_of(other, self.rulebook) == self.known_error.id:
            return _SAME_ERROR, "related", "Same error and cause as"
        return None

    @cached_property
    def _several_causes(self) -> bool:
        return bool(self.report.error and self.rulebook.has_several_causes(self.report.error))

    def _finished(self, link: Link, other: Thread, rejected: set[int]) -> Iterator[Link]:
        """A shown link goes to the original of what matched, which stays as a candidate."""
        if link.relation == "candidate":
            yield link
            return
        original = self._original(other)
        if original.number in rejected or self._is_cited(other) or self._is_cited(original):
            yield replace(link, relation="candidate")
            return
        if original is not other:
            yield replace(link, relation="candidate", score=link.score * 0.999)
            link = replace(
                link,
                number=original.number or 0,
                why=f"{link.why} a duplicate of",
                title=original.title,
                state=original.state,
            )
        yield replace(link, possible_regression=self._came_back(original))

    def _original(self, thread: Thread) -> Thread:
        """The end of the chain of marks, short of a circle and of issues newer than this one."""
        seen, limit = {thread.number}, None if self.query.abroad else self.query.thread.number
        while (target := thread.duplicate_of) and target not in seen and len(seen) < _LONGEST_CHAIN:
            following = get_thread(self.db, self.repo, target)
            if following is None or (limit is not None and target >= limit):
                break
            seen.add(target)
            thread = following
        return thread

    def _is_cited(self, other: Thread) -> bool:
        return other.number in self.query.cited

    def _came_back(self, earlier: Thread) -> bool:
        package = self.report.package
        version = self.report.versions.get(package or "")
        if not version or earlier.state == "open":
            return False
        triage = load_triage(self.db, self.repo, earlier.number or 0)
        fixed_in = triage.evidence.fixed_in if triage and triage.evidence else None
        return may_be_regression(self.query.thread, version, package, earlier, fixed_in)


def _rule_of(thread: Thread, rulebook: Rulebook) -> str | None:
    """By its error and text alone, which spares reading the whole report."""
    known = rulebook.match(thread, Report(error=reported_failure(thread)))
    return known.id if known else None


def best_links(links: list[Link]) -> tuple[Link, ...]:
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

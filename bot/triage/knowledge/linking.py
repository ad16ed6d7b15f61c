"""Turns a search of one repository's index into links, each with its relation and reason."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bot.store.database import Database
from bot.store.issues import get_thread
from bot.store.models import headlines
from bot.triage.knowledge.catalogue import Catalogue
from bot.triage.records import load_triage
from bot.triage.rulebook import Rulebook
from classifiers.duplicates.evidence import call_of, is_distinctive, is_near_identical
from classifiers.duplicates.link import SAME_WORDS, SIMILAR, Link, Relation
from classifiers.duplicates.ranker import Ranker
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
_LEAST_SIMILARITY = (10, 300), (0.25, 0.1)  # for so many stored issues
_COPY = 0.8  # the similarity from which two texts are compared word by word
_COMPANION = 0.3  # of the threshold, for the second and third link once the first has passed it
# Evidence outranks any likeness of text, whose calibrated chance seldom passes a third.
_EVIDENCE = {"duplicate": 0.9, "related": 0.6}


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
        found, ranker = self._candidates()
        numbers = found.records["number"].tolist()
        rows = [row for row in ranker.order(found) if numbers[row] not in rejected][:KEPT]
        stored = headlines(self.db, self.repo, [numbers[row] for row in rows])
        chances = ranker.chances(found)
        passed = ranker.best_new_chance(found) >= ranker.threshold
        alike = passed & (chances >= ranker.threshold * _COMPANION)
        # Chances were calibrated on large trackers, where few issues stand out.
        least = np.interp(len(self.catalogue.index.records), *_LEAST_SIMILARITY)
        alike &= found.similarity >= least
        links: list[Link] = []
        score = 1.0
        for rank, row in enumerate(row for row in rows if numbers[row] in stored):
            number, score = numbers[row], min(score, float(chances[row]))
            why = SAME_WORDS if found.same_error[row] else SIMILAR
            link = Link(self.repo, number, score, "candidate", why, *stored[number])
            worth_reading = rank < SHOWN and (alike[row] or self._may_have_evidence(found, row))
            other = get_thread(self.db, self.repo, number) if worth_reading else None
            if other and (evidence := self._evidence(other, found, row)):
                relation, why = evidence
                link = replace(
                    link, score=_EVIDENCE[relation] + score / 10, relation=relation, why=why
                )
            elif other and alike[row] and not self._is_another_error(other):
                link = replace(link, relation="related")
            shown = link.relation != "candidate"
            links += self._finished(link, other, rejected) if other and shown else [link]
        return links

    def _candidates(self) -> tuple[Candidates, Ranker]:
        found = find_candidates(self.catalogue.index, self.query)
        if meaning := self.catalogue.meaning(self.db, self.repo):
            return meaning.added_to(found, self.query.thread), self.catalogue.meaning_ranker
        return found, self.catalogue.ranker

    def _may_have_evidence(self, found: Candidates, row: int) -> bool:
        same_rule_maybe = self.known_error and found.records["signature"][row]
        return bool(found.same_error[row] or same_rule_maybe or found.similarity[row] > _COPY)

    def _evidence(self, other: Thread, found: Candidates, row: int) -> tuple[Relation, str] | None:
        error, template = self.report.error, self.catalogue.index.lexicon.template
        # An author knows their own issue, as one that they cite, and may be replacing it.
        own = other.author == self.query.thread.author != ""
        strongest: Relation = "related" if own else "duplicate"
        if found.similarity[row] > _COPY:
            text = read_text(other.title, other.body).without(template)
            if is_near_identical(found.own_text, text):
                return strongest, "Nearly the same text as"
        if error is None or not found.records["signature"][row]:
            return None
        if found.same_error[row] and not self._several_causes:
            theirs, call = reported_failure(other), call_of(error)
            same_call = bool(call and theirs and call == call_of(theirs))
            if same_call and is_distinctive(error.signature):
                return strongest, "Same error and call as"
            if same_call or is_distinctive(error.signature):
                return "related", "Same error as"
        elif self.known_error and _rule_of(other, self.rulebook) == self.known_error.id:
            return "related", "Same error and cause as"
        return None

    def _is_another_error(self, other: Thread) -> bool:
        """Whether rules tell the two apart, however alike they read."""
        ours = self.known_error
        return ours is not None and _rule_of(other, self.rulebook) not in (None, ours.id)

    @cached_property
    def _several_causes(self) -> bool:
        return bool(self.report.error and self.rulebook.has_several_causes(self.report.error))

    def _finished(self, link: Link, other: Thread, rejected: set[int]) -> Iterator[Link]:
        """A shown link goes to the original of what matched, which stays as a candidate."""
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

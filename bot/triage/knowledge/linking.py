"""Turns a search of one repository's index into links, each with its relation and reason."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.store.core import Database
from bot.store.results.models import headlines
from bot.store.tracker.issues import get_thread
from bot.triage.knowledge.catalogue import Catalogue
from bot.triage.records import load_triage
from bot.triage.rulebook import Rulebook
from classifiers.duplicates.evidence import (
    has_many_causes,
    has_same_title,
    is_distinctive,
    is_near_identical,
    is_specific,
)
from classifiers.duplicates.link import KEPT, SAME_WORDS, SHOWN, SIMILAR, Basis, Link, Relation
from classifiers.duplicates.ranker import Ranker
from classifiers.duplicates.records import ErrorKeys, day_of
from classifiers.duplicates.regression import may_be_regression
from classifiers.duplicates.search import Candidates, Query, earlier_than, find_candidates
from classifiers.duplicates.text import read_text
from classifiers.purpose import purpose_of
from classifiers.reading.report import Report
from classifiers.reading.tracebacks import read_failures, reported_failure
from classifiers.signatures.known_error import KnownError
from classifiers.signatures.places import call_of
from classifiers.terms import words_of
from classifiers.thread import Thread

_LONGEST_CHAIN = 10
_LEAST_SIMILARITY = (10, 300), (0.25, 0.1)  # for so many stored issues
_COPY = 0.8  # the similarity from which two texts are compared word by word
_COMPANION = 0.3  # of the threshold, for the second and third link once the first has passed it
_NEAR_TEXT, _NEAR_PROSE, _CLOSE_PROSE, _CLOSE_TITLE = 0.18, 0.3, 0.42, 0.35
_UNMARKED_CHANCE = 0.05  # below it, close texts mostly share a function's name and no problem
_OUTBREAK_DAYS = 45
# Evidence outranks any likeness of text, whose calibrated chance seldom passes a third.
EVIDENCE = {"duplicate": 0.9, "related": 0.6}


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
        alike = self._alike(found, ranker, chances)
        links: list[Link] = []
        score = 1.0
        for rank, row in enumerate(row for row in rows if numbers[row] in stored):
            number, score = numbers[row], min(score, float(chances[row]))
            why = SAME_WORDS if found.same_error[row] else SIMILAR
            link = Link(self.repo, number, score, "candidate", why, *stored[number], basis="words")
            worth_reading = rank < SHOWN and (
                alike[row] or self._may_have_evidence(found, row, link.title)
            )
            other = get_thread(self.db, self.repo, number) if worth_reading else None
            if other is None or self._is_spent_ci_report(other):
                links.append(link)
                continue
            if evidence := self._evidence(other, found, row):
                relation, basis, why = evidence
                strength = EVIDENCE[relation] + score / 10
                link = replace(link, score=strength, relation=relation, why=why, basis=basis)
            elif alike[row] and not self._is_another_error(other):
                link = replace(link, relation="related", why=SIMILAR)
            shown = link.relation != "candidate"
            links += self._finished(link, other, rejected) if shown else [link]
        return links

    def _alike(
        self, found: Candidates, ranker: Ranker, chances: NDArray[np.float64]
    ) -> NDArray[np.bool_]:
        """The candidates whose text alone is reason enough for a link."""
        index = self.catalogue.index
        passed = ranker.best_new_chance(found) >= ranker.threshold
        # Chances were calibrated on large trackers, where few issues stand out.
        least = np.interp(len(index.records), *_LEAST_SIMILARITY)
        alike = passed & (chances >= ranker.threshold * _COMPANION) & (found.similarity >= least)
        if not index.has_marks:  # nothing shows what its people would link
            alike &= (found.prose >= _CLOSE_PROSE) & (found.title >= _CLOSE_TITLE)
            alike &= chances >= _UNMARKED_CHANCE
            alike &= found.similarity <= _COPY  # but for a true copy, these are issues of a series
        return np.asarray(alike)

    def _candidates(self) -> tuple[Candidates, Ranker]:
        found = find_candidates(self.catalogue.index, self.query)
        if meaning := self.catalogue.meaning(self.db, self.repo):
            return meaning.added_to(found, self.query.thread), self.catalogue.meaning_ranker
        return found, self.catalogue.ranker

    def _may_have_evidence(self, found: Candidates, row: int, title: str) -> bool:
        record = found.records[row]
        return bool(
            found.same_error[row]
            or (self.known_error and record["signature"])
            or found.similarity[row] > _COPY
            or words_of(title) == words_of(self.query.thread.title)
            or self._is_same_outbreak(record)
        )

    def _evidence(
        self, other: Thread, found: Candidates, row: int
    ) -> tuple[Relation, Basis, str] | None:
        # An author knows their own issue, as one that they cite, and may be replacing it.
        own = other.author == self.query.thread.author != ""
        strongest: Relation = "related" if own else "duplicate"
        text = read_text(other.title, other.body).without(self.catalogue.index.lexicon.template)
        if found.similarity[row] > _COPY and is_near_identical(found.own_text, text):
            return strongest, "copy", "Nearly the same text as"
        error, record = self.report.error, found.records[row]
        if error and found.same_error[row] and not (self._several_causes or _is_scattered(found)):
            theirs, call = reported_failure(other), call_of(error)
            same_call = bool(call and theirs and call == call_of(theirs))
            if same_call and is_distinctive(error.signature):
                return strongest, "call", "Same error and call as"
            plausible = same_call or is_distinctive(error.signature)
            specific = is_specific(error.signature) and found.similarity[row] >= _NEAR_TEXT
            if plausible and (specific or found.prose[row] >= _NEAR_PROSE):
                return "related", "error", "Same error as"
        known = self.known_error
        if known and record["signature"] and _rule_of(other, self.rulebook) == known.id:
            return "related", "rule", "Same error and cause as"
        if self._is_another_error(other):
            return None
        if has_same_title(found.own_text, text) and not self._title_is_error:
            return "related", "title", "Same title as"
        if self._is_same_outbreak(record):
            return "related", "place", "Raised at the same place, on the same release, as"
        return None

    def _is_same_outbreak(self, record: Any) -> bool:
        """A place that seldom raises has done so for both, on one release, within weeks."""
        version = self.report.versions.get(self.report.package or "", "")
        if not self._keys.place or record["place"] != self._keys.place:
            return False
        days = day_of(self.query.thread.created_at) - record["created"]
        if not version or record["version"] != version.encode() or not days <= _OUTBREAK_DAYS:
            return False
        there = self._earlier("place", self._keys.place)
        return bool(2 * np.count_nonzero(there["version"] == record["version"]) > len(there))

    def _is_spent_ci_report(self, other: Thread) -> bool:
        """A failure in CI, once closed, says nothing of the next; nor does a closed issue of it."""
        if other.state == "open":
            return False
        return "automated" in (self._purpose, purpose_of(other, Report()))

    def _is_another_error(self, other: Thread) -> bool:
        """Whether rules tell the two apart, however alike they read."""
        ours = self.known_error
        return ours is not None and _rule_of(other, self.rulebook) not in (None, ours.id)

    @cached_property
    def _several_causes(self) -> bool:
        """By the rules, or by the repository's own history."""
        error, keys = self.report.error, self._keys
        if error is None:
            return False
        reports = self._earlier("headline", keys.headline)
        return has_many_causes(reports, keys.call) or self.rulebook.has_several_causes(error)

    @cached_property
    def _title_is_error(self) -> bool:
        """A title that is only a message tells no more than the message."""
        title = self.query.thread.title
        return self._several_causes and bool(read_failures(title))

    @cached_property
    def _purpose(self) -> str:
        return purpose_of(self.query.thread, self.report)

    @cached_property
    def _keys(self) -> ErrorKeys:
        return ErrorKeys.of(self.report.error)

    def _earlier(self, key: str, value: int) -> NDArray[Any]:
        index = self.catalogue.index
        rows = (index.records[key] == value) & earlier_than(index, self.query)
        records: NDArray[Any] = index.records[np.flatnonzero(rows)]
        return records

    def _finished(self, link: Link, other: Thread, rejected: set[int]) -> Iterator[Link]:
        """A shown link goes to the original of what matched, which stays as a candidate."""
        original = self._original(other)
        known = original.number in rejected or self._is_cited(other) or self._is_cited(original)
        if known or self._is_spent_ci_report(original):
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


def _is_scattered(found: Candidates) -> bool:
    """Whether people kept this error's reports apart, and most are about other things."""
    separate = found.prose[found.same_error & (found.records["original"] == 0)]
    return len(separate) > 1 and bool(np.median(separate) < _NEAR_PROSE)


def _rule_of(thread: Thread, rulebook: Rulebook) -> str | None:
    """By its error and text alone, which spares reading the whole report."""
    known = rulebook.match(thread, Report(error=reported_failure(thread)))
    return known.id if known else None

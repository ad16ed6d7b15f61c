"""The one object that triage asks for kinds, labels, links and past fixes."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

import numpy as np

from bot.config import Config
from bot.repro.evidence import Evidence
from bot.store.core import Database
from bot.store.decisions.corrections import get_duplicate_corrections
from bot.store.decisions.holds import held_numbers
from bot.store.tracker.issues import get_thread
from bot.triage.causes import cause_of
from bot.triage.knowledge import by_cause, model_cache
from bot.triage.knowledge.embedding import VARIABLE, embedder, embedding_problem
from bot.triage.knowledge.labelling import Labeller
from bot.triage.knowledge.linking import Linker
from bot.triage.knowledge.starters import kind_starter
from bot.triage.knowledge.upstreams import cited_in, usable_upstreams
from bot.triage.owners import with_owner
from bot.triage.records import stored_project
from bot.triage.rulebook import Rulebook
from bot.triage.values import Assessment, Problem, Project
from classifiers.duplicates.evidence import is_distinctive
from classifiers.duplicates.link import MARKED, Link, best_links
from classifiers.duplicates.records import confirmed_fixes, day_of, key_of
from classifiers.duplicates.search import Query
from classifiers.labels.guess import LabelGuess
from classifiers.labels.kind import decide_kind
from classifiers.labels.starter import KINDS
from classifiers.labels.vocabulary import kind_of
from classifiers.reading.advice import find_suggestions
from classifiers.reading.findings import Kind
from classifiers.reading.report import Report
from classifiers.reading.suggestion import Suggestion
from classifiers.signatures.known_error import KnownError
from classifiers.thread import Thread

_MOST_PAST_FIXES = 6
_MOST_FROM_THE_GROUP = 3  # threads


class Knowledge:
    """Answers from the stored models and issues, as they change. Safe to share between threads.

    With a `last_day`, it knows no later issue or comment, and no other issue's runs, which may
    have had later releases.
    """

    def __init__(self, db: Database, last_day: date | None = None) -> None:
        self._db, self._last_day = db, last_day

    def kind(self, thread: Thread, report: Report) -> Kind:
        return decide_kind(thread, report, kind_starter().chances(thread))

    def labels(
        self,
        thread: Thread,
        report: Report,
        kind: Kind,
        known_error: KnownError | None,
        project: Project,
    ) -> tuple[LabelGuess, ...]:
        labeller = Labeller(
            project.config.labels,
            self.repository_labels(thread.repo, project),
            project.labels is not None,
            model_cache.label_model(self._db, thread.repo),
            model_cache.habits(self._db, thread.repo),
        )
        return labeller.guess(thread, report, kind, known_error)

    def is_sure_of(
        self, kind: Kind, thread: Thread, guesses: tuple[LabelGuess, ...], config: Config
    ) -> bool:
        """By the repository's model, or by the starter where it has no label for the kind."""
        if own := [guess for guess in guesses if kind_of(guess.name) == kind]:
            return any(guess.apply for guess in own)
        starter, precision = kind_starter(), config.labels.precision
        return kind in KINDS and starter.chances(thread)[kind] >= starter.threshold(kind, precision)

    def leaves_alone(self, thread: Thread, guesses: tuple[LabelGuess, ...]) -> bool:
        """Whether the repository's people would not ask for details on an issue like this."""
        chances = {guess.name: guess.score for guess in guesses} | dict.fromkeys(thread.labels, 1.0)
        return model_cache.habits(self._db, thread.repo).leaves_alone(chances)

    def repository_labels(self, repo: str, project: Project) -> tuple[str, ...]:
        return model_cache.used_labels(self._db, repo) if project.labels is None else project.labels

    def related(
        self,
        thread: Thread,
        report: Report,
        known_error: KnownError | None,
        rulebook: Rulebook,
        project: Project,
    ) -> tuple[Link, ...]:
        """Those that a comment may name, so none that is held."""
        db, links, query = self._db, [], _query(thread, report)
        for repo in (thread.repo, *usable_upstreams(db, thread.repo, project)[0]):
            if repo != thread.repo:
                query = replace(query, cited=cited_in(thread, repo), abroad=True)
            links += self._links(repo, query, report, known_error, rulebook, held_numbers(db, repo))
        return tuple(map(self._as_it_was, best_links(links)))

    def held_links(
        self, thread: Thread, report: Report, known_error: KnownError | None, rulebook: Rulebook
    ) -> tuple[Link, ...]:
        """From one possible vulnerability to others, since these are often reported twice."""
        held = held_numbers(self._db, thread.repo)
        if not held or not (thread.number in held or "vulnerability" in report.topics):
            return ()
        links = self._links(thread.repo, _query(thread, report), report, known_error, rulebook, ())
        return tuple(self._as_it_was(link) for link in best_links(links) if link.number in held)

    def _links(
        self,
        repo: str,
        query: Query,
        report: Report,
        known_error: KnownError | None,
        rulebook: Rulebook,
        left_out: Collection[int],
    ) -> list[Link]:
        db, thread = self._db, query.thread
        if (catalogue := model_cache.current_catalogue(db, repo)) is None:
            return []
        said = get_duplicate_corrections(db, thread.repo, thread.number or 0)
        verdicts = {c.other_number: c.accepted for c in said if c.other_repo == repo}
        rejected = {*left_out, *(n for n, accepted in verdicts.items() if not accepted)}
        if self._last_day:
            records = catalogue.index.records
            later = records["created"] >= day_of(str(self._last_day)) + 1
            rejected |= set(records["number"][later].tolist())
        linker = Linker(db, repo, catalogue, query, report, known_error, rulebook)
        return linker.links(rejected) + [
            Link(repo, number, 1, "duplicate", MARKED, other.title, other.state, basis="marked")
            for number, accepted in verdicts.items()
            if accepted and (other := self._thread(repo, number))
        ]

    def worth_trying(
        self, thread: Thread, report: Report, related: tuple[Link, ...]
    ) -> by_cause.WorthTrying:
        if self._last_day:
            return by_cause.WorthTrying((), ())
        return by_cause.worth_trying(self._db, thread, report, related)

    def after_run(
        self, assessment: Assessment, evidence: Evidence | None, project: Project
    ) -> Assessment:
        """With the owner that the runs reached, and the links that they make or break."""
        if (cause := cause_of(evidence)) is None:
            return assessment
        assessment = with_owner(assessment, evidence, project.codeowners)
        if self._last_day:
            return assessment
        repo, number = assessment.repo, assessment.number
        said = get_duplicate_corrections(self._db, repo, number or 0)
        rejected = {(c.other_repo, c.other_number) for c in said if not c.accepted}
        links = by_cause.linked_by_cause(
            self._db, (repo, number), cause, assessment.related, rejected
        )
        return replace(assessment, related=links)

    def past_fixes(
        self, thread: Thread, report: Report, related: tuple[Link, ...]
    ) -> tuple[Suggestion, ...]:
        """What threads with the same cause propose, and what was confirmed for the same error."""
        linked = [(link.repo, link.number) for link in related if link.rests_on_evidence]
        grouped = [(thread.repo, number) for number in self._mended_before(thread, report)]
        fixes: dict[Suggestion, Suggestion] = {}
        for repo, number in dict.fromkeys(linked + grouped):
            other = self._thread(repo, number)
            if other is None:
                continue
            if (repo, number) in linked:
                found = list(find_suggestions(other, None, report.package))
            else:
                found = confirmed_fixes(other, report.package)
            for fix in found:
                change = replace(fix, support=0, url=None, by_reporter=False)
                theirs = other.author == thread.author != "" and fix.by_reporter
                fixes.setdefault(
                    change,
                    replace(fix, source="related", repo=repo, number=number, by_reporter=theirs),
                )
        return tuple(sorted(fixes.values(), key=lambda fix: -fix.support)[:_MOST_PAST_FIXES])

    def notes(self, repo: str, project: Project | None = None) -> tuple[Problem, ...]:
        """What a maintainer should know of why labels or links may be poor."""
        model = model_cache.label_model(self._db, repo)
        faults = model_cache.faults(self._db, repo)
        problems = [
            Problem(
                "labels" if name == model_cache.LABEL_MODEL else "related",
                f"the stored {name} model is not used, as {fault}; run `reprobot train {repo}`",
            )
            for name, fault in faults.items()
        ]
        if (
            not model
            and model_cache.LABEL_MODEL not in faults
            and model_cache.used_labels(self._db, repo)
        ):
            reason = f"only kinds are labelled until `reprobot train {repo}` has enough history"
            problems.append(Problem("labels", reason))
        if model and model.meanings and not embedder():
            reason = f"the label model needs {VARIABLE}, and sets no label without it"
            problems.append(
                Problem("labels", f"{reason}; set that, or run `reprobot train {repo}`")
            )
        if unusable := embedding_problem():
            problems.append(Problem("related", unusable))
        project = project or stored_project(self._db, repo)
        return (*problems, *usable_upstreams(self._db, repo, project)[1])

    def _thread(self, repo: str, number: int) -> Thread | None:
        thread, day = get_thread(self._db, repo, number), self._last_day
        if thread is None or day is None:
            return thread
        return thread.as_on(day) if (thread.created_at or "")[:10] <= str(day) else None

    def _as_it_was(self, link: Link) -> Link:
        then = self._thread(link.repo, link.number) if self._last_day else None
        is_open = then and then.state == "open"
        return replace(link, state="open", possible_regression=False) if is_open else link

    def _mended_before(self, thread: Thread, report: Report) -> list[int]:
        """Earlier reports of this error whose threads hold the best confirmed fixes."""
        if report.error is None or not is_distinctive(report.error.signature):
            return []
        if (catalogue := model_cache.current_catalogue(self._db, thread.repo)) is None:
            return []
        index = catalogue.index
        same = index.records[
            (index.signatures == np.uint64(key_of(report.error.signature))) & index.alive
        ]
        same = same[(same["fix_support"] > 0) & (same["number"] < (thread.number or np.inf))]
        best = np.argsort(same["fix_support"])[::-1][:_MOST_FROM_THE_GROUP]
        return [int(number) for number in same["number"][best]]


def _query(thread: Thread, report: Report) -> Query:
    signature = report.error.signature if report.error else None
    return Query(thread, signature, report.cited_issues, kind_starter().chances(thread)["bug"])

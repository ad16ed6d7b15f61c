"""The one object that triage asks for kinds, labels, links and past fixes."""

from typing import Any

from bot.triage.values import Problem, Project
from classifiers.duplicates.link import Link
from classifiers.labels.guess import LabelGuess
from classifiers.labels.vocabulary import label_for_kind
from classifiers.reading.findings import Kind
from classifiers.reading.report import Report
from classifiers.reading.suggestion import Suggestion
from classifiers.signatures.known_error import KnownError
from classifiers.thread import Thread


class Knowledge:
    def __init__(self, db: Any) -> None:
        self._db = db

    def kind(self, thread: Thread, report: Report) -> Kind:
        if report.error:
            return "bug"
        return report.stated_kind or ("question" if thread.title.endswith("?") else "bug")

    def labels(
        self,
        thread: Thread,
        report: Report,
        kind: Kind,
        known_error: KnownError | None,
        project: Project,
    ) -> tuple[LabelGuess, ...]:
        name = label_for_kind(kind, self.repository_labels(thread.repo, project))
        return (LabelGuess(name, 0.9, bool(report.error), "it shows an error"),) if name else ()

    def repository_labels(self, repo: str, project: Project) -> tuple[str, ...]:
        return project.labels or ()

    def related(
        self,
        thread: Thread,
        report: Report,
        known_error: KnownError | None,
        rulebook: Any,
        project: Project,
    ) -> tuple[Link, ...]:
        return ()

    def past_fixes(
        self, thread: Thread, report: Report, related: tuple[Link, ...]
    ) -> tuple[Suggestion, ...]:
        return ()

    def notes(self, repo: str) -> tuple[Problem, ...]:
        return ()

"""The values that pass between assess, reproduce and compose."""

from dataclasses import dataclass, field
from typing import Literal

from bot.config import Config
from bot.repro.evidence import Evidence
from bot.repro.request import Request
from classifiers.duplicates.link import Link, best_links
from classifiers.labels.guess import LabelGuess
from classifiers.reading.findings import Detail, Kind
from classifiers.reading.report import Report
from classifiers.signatures.known_error import KnownError

Unasked = Literal["proposal", "task", "automated", "native", "insider", "habit"]


@dataclass(frozen=True)
class Project:
    """What is known of the repository that an issue is in."""

    config: Config = field(default_factory=Config)
    labels: tuple[str, ...] | None = None  # those it has; None to go by its stored issues
    rule_files: dict[str, str] = field(default_factory=dict)  # its own rules: YAML by file name
    codeowners: str = ""  # that file's text
    private: bool | None = None  # None until GitHub has said


@dataclass(frozen=True)
class Problem:
    """A stage that could not do its work. Shown to maintainers, never posted."""

    stage: str
    reason: str


@dataclass(frozen=True)
class UnknownVersion:
    """The reporter named a version of the library that was never released."""

    given: str
    newest: str


@dataclass(frozen=True)
class Ownership:
    file: str  # of the library, as installed
    owners: tuple[str, ...]  # as CODEOWNERS writes them. Shown to maintainers, never posted
    label: str | None  # the repository's, for that part of the library


@dataclass(frozen=True)
class Assessment:
    repo: str
    number: int | None
    title: str
    thread_digest: str
    config: Config
    kind: Kind
    report: Report
    labels: tuple[LabelGuess, ...] = ()
    repository_labels: tuple[str, ...] = ()
    waiting_label: str | None = None  # the repository's; wanted while the comment asks
    related: tuple[Link, ...] = ()
    missing: tuple[Detail, ...] = ()
    known_error: KnownError | None = None
    request: Request | None = None  # None when there is nothing to run
    problems: tuple[Problem, ...] = ()
    unknown_version: UnknownVersion | None = None
    unasked: Unasked | None = None  # why nothing is asked of this report, whatever it lacks
    needless: tuple[Detail, ...] = ()  # lacking, but made up for in another way
    ownership: Ownership | None = None
    sure_of_kind: bool = False  # as sure as `labels.precision` asks
    held_links: tuple[Link, ...] = ()  # to held issues. Shown to maintainers, never posted

    def links(self, *, held: bool) -> tuple[Link, ...]:
        """What a maintainer sees. Those to held issues count only while this one is held too."""
        return best_links((*self.related, *self.held_links)) if held else self.related


@dataclass(frozen=True)
class Triage:
    assessment: Assessment
    evidence: Evidence | None  # None until, or unless, the run stage has been through
    labels: tuple[LabelGuess, ...]  # the assessment's, with the waiting and verdict labels
    comment: str | None
    held: bool = False  # a suspected vulnerability: nothing about the run is made public
    asked: tuple[Detail, ...] = ()  # what the comment asks for: part of `missing`
    withheld: str | None = None  # the comment that `comment.when` keeps until a maintainer asks

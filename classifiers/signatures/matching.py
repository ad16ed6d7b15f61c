"""Decides whether one rule explains one report, and points at the reporter's line."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from classifiers.reading.findings import Failure, Frame
from classifiers.reading.frames import read_frames
from classifiers.reading.log_lines import log_lines
from classifiers.reading.report import Report
from classifiers.signatures.known_error import Example, KnownError
from classifiers.signatures.patterns import found_in, rewritten, search
from classifiers.signatures.rule import Rule, Wording
from classifiers.thread import Thread

_MAX_TEXT = 60_000


class Strength(IntEnum):
    """What a match rests on, weakest first."""

    OUTPUT = 1
    WORDING = 2
    BYSTANDERS = 3  # evidence in other people's comments
    TEXT = 4  # evidence in what the reporter wrote or pasted
    FRAME = 5  # evidence on one of the reporter's own lines in the traceback


def text_to_match(failure: Failure) -> str:
    return f"{failure.type}: {failure.message}"


@dataclass(frozen=True)
class Subject:
    """A report, with the texts that rules search prepared once."""

    thread: Thread
    report: Report

    @cached_property
    def error(self) -> str:
        error = self.report.error
        return text_to_match(error) if error else self.report.error_output or ""

    @cached_property
    def text(self) -> str:
        snippet = self.report.snippet.code if self.report.snippet else ""
        return _clipped("\n".join((self.thread.title, *self._lines, snippet)))

    @cached_property
    def own_frames(self) -> tuple[Frame, ...]:
        """Innermost first: the error's own stack, else any that was pasted with it."""
        frames = self.report.error.frames if self.report.error else ()
        own = (f for f in frames or read_frames(self._lines) if f.library is None and f.code)
        return tuple(own)[::-1][:50]

    @cached_property
    def bystanders(self) -> str:
        others = (c for c in self.thread.comments if not c.by_bot)
        return _clipped("\n".join(comment.body for comment in others))

    @cached_property
    def _lines(self) -> list[str]:
        return [line for post in self.thread.reporter_posts for line in log_lines(post)]


def strength_of(rule: Rule, subject: Subject) -> Strength | None:
    """None if the rule doesn't match. Raises TimeoutError if one of its patterns is too slow."""
    if not _applies(rule, subject.report):
        return None
    if subject.error and rule.wordings_in(subject.error):
        strength = Strength.WORDING
    elif not subject.report.error and any(search(pattern, subject.text) for pattern in rule.output):
        strength = Strength.OUTPUT
    else:
        return None
    if any(search(p, subject.text) for p in rule.unless):
        return None
    return _strength_of_evidence(rule, subject) if rule.evidence else strength


def _strength_of_evidence(rule: Rule, subject: Subject) -> Strength | None:
    in_text = all(search(pattern, subject.text) for pattern in rule.evidence)
    if rule.only_in_traceback:
        pointed = any(search(rule.evidence[0], frame.code) for frame in subject.own_frames[:1])
        return Strength.FRAME if in_text and pointed else None
    if in_text:
        pointed = any(search(rule.evidence[0], frame.code) for frame in subject.own_frames)
        return Strength.FRAME if pointed else Strength.TEXT
    # With no stack of the reporter's to go by, what others found for the same error counts.
    if not subject.own_frames and all(search(p, subject.bystanders) for p in rule.evidence):
        return Strength.BYSTANDERS
    return None


def known_error_from(rule: Rule, subject: Subject) -> KnownError:
    clues = [*(rewrite.pattern for rewrite in rule.rewrites), *rule.evidence[:1]]
    pointed = (f for clue in clues for f in subject.own_frames if found_in([clue], f.code))
    frame = next(pointed, None)
    line = rewritten(frame.code, rule.rewrites) if frame else None
    return KnownError(
        id=rule.id,
        title=rule.title,
        explanation=rule.explanation,
        advice=rule.advice,
        cause=rule.cause,
        labels=rule.labels,
        example=example_of(rule, [w for w in rule.errors if found_in([w.pattern], subject.error)]),
        rewrites=rule.rewrites,
        frame=frame,
        rewritten_line=line if frame and line != frame.code else None,
        needs_hardware=rule.needs_hardware,
    )


def example_of(rule: Rule, reported: Sequence[Wording] = ()) -> Example | None:
    """The rule's example; its versions newest first, those that use a reported wording ahead."""
    if rule.example is None:
        return None
    versions = sorted(
        rule.example.versions,
        key=lambda version: (any(w.is_used_by(version) for w in reported), Version(version)),
        reverse=True,
    )
    return Example(
        package=rule.example.package,
        code=rule.example.code,
        versions=tuple(versions),
        error_patterns=tuple(wording.pattern for wording in rule.errors),
        requirements=rule.example.requirements,
        fixed_code=rule.fixed_code,
        fixed_requirements=rule.fix.requirements,
        fixed_variables=tuple(rule.fix.variables.items()),
    )


def _applies(rule: Rule, report: Report) -> bool:
    """It has one of the rule's topics and packages, and no version that rules the rule out."""
    if rule.topics and set(rule.topics).isdisjoint(report.topics):
        return False
    if not rule.applies_to:
        return True
    involved = {report.package, *report.versions, *(frame.library for frame in report.frames)}
    return not involved.isdisjoint(rule.applies_to) and all(
        _within(report.versions[package], releases)
        for package, releases in rule.applies_to.items()
        if package in report.versions
    )


def _within(reported: str, releases: str) -> bool:
    try:
        return SpecifierSet(releases).contains(Version(reported).base_version)
    except InvalidVersion:
        return True


def _clipped(text: str) -> str:
    half = _MAX_TEXT // 2
    return text if len(text) <= _MAX_TEXT else f"{text[:half]}\n{text[-half:]}"

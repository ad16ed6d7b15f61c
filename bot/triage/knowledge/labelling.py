"""Joins the labels that models and rules suggest, in the repository's own names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.config import Labels
from bot.triage.knowledge.embedding import embedder
from bot.triage.knowledge.starters import kind_starter
from classifiers.habits import Habits
from classifiers.labels.calibration import falls_short
from classifiers.labels.explanation import because_of
from classifiers.labels.guess import LabelGuess
from classifiers.labels.model import LabelModel
from classifiers.labels.starter import KINDS
from classifiers.labels.versions import version_label
from classifiers.labels.vocabulary import (
    is_learnable,
    kind_of,
    label_for_kind,
    name_words,
    split_label,
)
from classifiers.reading.findings import Kind
from classifiers.reading.report import Report
from classifiers.signatures.known_error import KnownError
from classifiers.thread import Thread

# GitHub gives these to every new repository, so they stand in where none are known.
_DEFAULT_LABELS = ("bug", "enhancement", "question", "documentation")
_RULE_SCORE = 0.5  # a rule's labels have no record to be calibrated on


@dataclass(frozen=True)
class Labeller:
    settings: Labels
    labels: Sequence[str]  # the repository's
    listed: bool  # by GitHub; else they are those seen on stored issues
    model: LabelModel | None
    habits: Habits

    def guess(
        self, thread: Thread, report: Report, kind: Kind, known_error: KnownError | None
    ) -> tuple[LabelGuess, ...]:
        learned = list(self._learned(thread))
        if not self.model or not any(map(kind_of, self.model.labels)):
            learned += self._kinds(thread, report, kind)
        merged = {guess.name: guess for guess in learned}
        for guess in (*self._from_rule(known_error), *self._versions(report, kind)):
            if other := merged.get(guess.name):
                why = f"{guess.why}; {other.why}"
                guess = LabelGuess(
                    guess.name, max(guess.score, other.score), guess.apply or other.apply, why
                )
            merged[guess.name] = guess
        guesses = (self._deferring(guess, thread) for guess in merged.values())
        return tuple(sorted(guesses, key=lambda guess: (not guess.apply, -guess.score)))

    def _learned(self, thread: Thread) -> Iterator[LabelGuess]:
        if self.model:
            precision = self.settings.precision
            for guess in self.model.guess(thread, kind_starter(), precision, embedder()):
                if name := self._mapped(guess.name) or self._existing(guess.name):
                    yield replace(guess, name=name)

    def _kinds(self, thread: Thread, report: Report, kind: Kind) -> Iterator[LabelGuess]:
        starter = kind_starter()
        chances = starter.chances(thread)
        labels = self.labels if self.labels or self.listed else _DEFAULT_LABELS
        for each in KINDS:
            name = self._mapped(each) or label_for_kind(each, labels)
            if name is None and self.settings.create:
                name = label_for_kind(each, _DEFAULT_LABELS)
            if name is None or (each != kind and chances[each] < 0.1):
                continue
            why = because_of(starter.words_for(thread, each))
            if each == report.stated_kind:
                why = f"the form's issue type; {why}"
            elif each == "bug" and report.error:
                why = f"it shows {report.error.type}; {why}"
            sure = each == kind and chances[each] >= starter.threshold(
                each, self.settings.precision
            )
            yield LabelGuess(name, round(chances[each], 4), sure, why)

    def _from_rule(self, known_error: KnownError | None) -> Iterator[LabelGuess]:
        """Applied where the rule, or `labels.map`, gives the label's exact name."""
        if known_error is None:
            return
        for subject in known_error.labels:
            why, words = f"the rule {known_error.id}", name_words(subject)
            if name := self._mapped(subject) or self._existing(subject, strictly=True):
                yield LabelGuess(name, 1.0, True, why)
            elif name := next(
                (x for x in self.labels if split_label(x)[1] == words and is_learnable(x)), None
            ):
                yield LabelGuess(name, _RULE_SCORE, False, why)

    def _versions(self, report: Report, kind: Kind) -> Iterator[LabelGuess]:
        version = report.versions.get(report.package or "")
        if version and (name := version_label(version, report.package, self.labels)):
            why = f"reported on {report.package} {version}"
            is_wanted = kind == "bug" and self.settings.version == "reported"
            record = self.habits.label_reported_version
            if is_wanted and falls_short(record, self.settings.precision):
                share = sum(record) / len(record)
                why += f", but people label the reported version on only {share:.0%} of issues"
                yield LabelGuess(name, round(share, 4), False, why)
            else:
                yield LabelGuess(name, 1.0, is_wanted, why)

    def _deferring(self, guess: LabelGuess, thread: Thread) -> LabelGuess:
        """Not applied beside a rival that the issue already has."""
        families = self.model.families if self.model else ()
        rivals = next((f.labels for f in families if f.exclusive and guess.name in f.labels), ())
        if not rivals and kind_of(guess.name):
            rivals = tuple(filter(kind_of, thread.labels))
        taken = guess.name not in thread.labels and not set(rivals).isdisjoint(thread.labels)
        return replace(guess, apply=False) if taken else guess

    def _mapped(self, name: str) -> str | None:
        wanted = self.settings.map.get(name)
        return wanted and (self._existing(wanted) or wanted)

    def _existing(self, name: str, strictly: bool = False) -> str | None:
        """As the repository spells it; None for one that it has dropped."""
        if name in self.labels:
            return name
        folded = name.casefold()
        found = next((label for label in self.labels if label.casefold() == folded), None)
        return found or (None if self.listed or strictly else name)

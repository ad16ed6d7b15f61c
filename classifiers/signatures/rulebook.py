"""A set of rules, and the choice among those that match."""

import time
from collections.abc import Sequence

from classifiers.reading.findings import Failure
from classifiers.reading.report import Report
from classifiers.signatures.known_error import KnownError
from classifiers.signatures.matching import (
    Strength,
    Subject,
    known_error_from,
    strength_of,
    text_to_match,
)
from classifiers.signatures.rule import Rule
from classifiers.thread import Thread

_SECONDS_FOR_OWN_RULES = 0.25


class Rulebook:
    """A repository's own rules come first, and replace a shipped rule of the same id."""

    def __init__(
        self, shipped: Sequence[Rule], own: Sequence[Rule] = (), errors: Sequence[str] = ()
    ) -> None:
        replaced = {rule.id for rule in own}
        self.own = tuple(own)
        self.shipped = tuple(rule for rule in shipped if rule.id not in replaced)
        self._errors = tuple(errors)
        self._too_slow: frozenset[str] = frozenset()

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (*self.own, *self.shipped)

    @property
    def errors(self) -> tuple[str, ...]:
        """Mistakes in the repository's rule files, and its rules that have run out of time."""
        slow = (
            f"rule {name}: a pattern took too long, so the rule is off" for name in self._too_slow
        )
        return (*self._errors, *sorted(slow))

    def match(self, thread: Thread, report: Report) -> KnownError | None:
        subject = Subject(thread, report)
        rule = self._best(self.own, subject) or self._best(self.shipped, subject)
        return known_error_from(rule, subject) if rule else None

    def covers(self, failure: Failure) -> bool:
        """Whether some rule knows this wording."""
        return bool(self._worded_as(failure))

    def has_several_causes(self, failure: Failure) -> bool:
        """Whether two reports with this wording may well have nothing else in common."""
        rules = self._worded_as(failure)
        return len(rules) > 1 or any(rule.evidence for rule in rules)

    def _best(self, rules: Sequence[Rule], subject: Subject) -> Rule | None:
        """The best supported rule; none, if the evidence speaks equally for two causes."""
        strengths: list[tuple[Strength, Rule]] = []
        deadline = time.thread_time() + _SECONDS_FOR_OWN_RULES
        for rule in rules:
            if rule.id in self._too_slow or (rules is self.own and time.thread_time() > deadline):
                continue
            try:
                if strength := strength_of(rule, subject):
                    strengths.append((strength, rule))
            except TimeoutError:
                self._ran_out_of_time(rule)
        top = max((strength for strength, _ in strengths), default=None)
        best = [rule for strength, rule in strengths if strength == top]
        return None if not best or (len(best) > 1 and best[0].evidence) else best[0]

    def _worded_as(self, failure: Failure) -> list[Rule]:
        line, rules = text_to_match(failure), []
        for rule in self.rules:
            try:
                if rule.id not in self._too_slow and rule.wordings_in(line):
                    rules.append(rule)
            except TimeoutError:
                self._ran_out_of_time(rule)
        return rules

    def _ran_out_of_time(self, rule: Rule) -> None:
        # A shipped rule can only have been held up by a busy machine, so it stays on.
        if rule in self.own:
            self._too_slow |= {rule.id}

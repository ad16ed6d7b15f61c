"""Proposes a starting reprobot.yml from what a backtest saw."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from bot.config import Config
from bot.history.backtest_result import Backtest
from bot.triage.values import Assessment
from classifiers.labels.vocabulary import is_waiting, name_words

_NEEDS_TRIAGE = re.compile(r"(?:\w+ )?(?:(?:needs?|awaiting|pending|to) triage|untriaged)")
_LEAST_ALIKE = 5  # reports from CI whose titles open alike, to be worth a pattern
_TOO_OFTEN = 3  # times as many questions as people asked
_LEAST_QUESTIONS = 10

Setting = tuple[str, Any, str]  # its key, its value, and why


@dataclass
class Proposer:
    packages: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    openings: Counter[str] = field(default_factory=Counter)
    automated: Counter[str] = field(default_factory=Counter)

    def add(self, assessment: Assessment, given: set[str]) -> None:
        self.labels.update(given)
        self.packages.update(filter(None, [assessment.report.package]))
        opening = " ".join(assessment.title.lower().split()[:3])
        self.openings[opening] += 1
        self.automated[opening] += assessment.unasked == "automated"

    def propose(self, tried: Config, result: Backtest) -> str:
        """The settings that were tried, and those that the history suggests where none was set."""
        document = tried.model_dump(mode="json", exclude_unset=True)
        reasons: dict[str, list[str]] = {}
        for key, value, why in self._settings(tried, result):
            section, _, name = key.rpartition(".")
            holder = document.setdefault(section, {}) if section else document
            if name not in holder:
                holder[name] = value
                reasons.setdefault(section or name, []).append(f"# {why}\n")
        return "".join(
            "".join(reasons.get(key, ()))
            + yaml.safe_dump({key: value}, sort_keys=False, allow_unicode=True)
            for key, value in document.items()
        )

    def _settings(self, tried: Config, result: Backtest) -> Iterator[Setting]:
        yield "shadow", True, "Nothing is posted until you take this out."
        for package, count in self.packages.most_common(1):
            if count > self.packages.total() / 2:
                yield "package", package, f"{count:,} of the replayed issues are about it."
        used = [label for label, _ in self.labels.most_common()]
        if waiting := next(filter(is_waiting, used), None):
            yield "labels.waiting", waiting, "waiting: the label that your people use for it."
        if clear := next((x for x in used if _NEEDS_TRIAGE.fullmatch(name_words(x))), None):
            yield "labels.clear", clear, "clear: comes off once the bot is sure of a label."
        if result.precision is not None and result.precision < tried.labels.precision < 0.95:
            why = f"precision: only {result.precision:.0%} of the applied labels were right."
            yield "labels.precision", 0.95, why
        if patterns := [
            "^" + r"\s+".join(map(re.escape, opening.split()))
            for opening, count in self.automated.most_common(5)
            if _LEAST_ALIKE <= count == self.openings[opening] and len(opening) < 60
        ]:
            yield "skip.titles", patterns, "Titles that open like this were all reports from CI."
        bot, people = result.by_bot, result.by_people
        asked = max(people.questions or 0, people.waiting_labels or 0)
        if asked and (bot.questions or 0) > max(_TOO_OFTEN * asked, _LEAST_QUESTIONS):
            why = (
                f"Without `questions`: the bot would have asked on {bot.questions:,} issues, "
                f"and the stored history shows that people did on {asked:,}."
            )
            yield "comment.when", [o for o in tried.comment.when if o != "questions"], why

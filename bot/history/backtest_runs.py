"""Runs past bugs as on the day of each, to show what the bot would have posted."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path

from bot.history.backtest_result import Backtest, FirstDays, SampleComment
from bot.masking import masked
from bot.repro.evidence import Evidence
from bot.repro.lab import Lab
from bot.triage.compose import compose
from bot.triage.owners import with_owner
from bot.triage.running import run_through
from bot.triage.values import Assessment
from classifiers.thread import Thread


class PastRuns:
    """Keeps the newest `count` bugs that have code and a date."""

    def __init__(self, count: int, lab: Lab, checkout: Path | None = None) -> None:
        self._bugs: deque[tuple[date, Assessment]] = deque(maxlen=count)
        self._lab, self._checkout = lab, checkout

    def offer(self, thread: Thread, assessment: Assessment) -> None:
        request = assessment.request
        if thread.created_at and assessment.kind == "bug" and request and request.has_code:
            self._bugs.append((date.fromisoformat(thread.created_at[:10]), assessment))

    def added_to(self, result: Backtest, say: Callable[[str], None]) -> Backtest:
        """Runs them. Their comments take the place of the samples."""
        found, samples = list[Evidence](), list[SampleComment]()
        for place, (day, bug) in enumerate(self._bugs, 1):
            say(f"Running #{bug.number} as on {day}, {place} of {len(self._bugs)}")
            found.append(run_through(bug, self._lab.as_of(day), self._checkout))
            if comment := compose(with_owner(bug, found[-1], ""), found[-1]).comment:
                samples.append(SampleComment(bug.number or 0, masked(bug.title), comment))
        seen = [each for each in found if each.verdict == "reproduced"]
        diagnoses = [each.diagnosis for each in seen if each.diagnosis]
        counts = FirstDays(
            len(found),
            len(seen),
            sum(each.has_own_fix for each in seen),
            sum(bool(each.conditions) for each in diagnoses),
            sum(bool(each.suspects) for each in diagnoses),
        )
        return replace(result, first_days=counts, samples=tuple(samples) or result.samples)

"""How a group's reports are spread over time and over releases."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from packaging.version import Version

from bot.history.error_reports import History
from bot.store.core import now
from classifiers.duplicates.records import day_of

PERIODS = 12
_PERIOD_DAYS = 30
_LEAST_RISE = 3
_SERIES = re.compile(r"[0-9]{1,4}\.[0-9]{1,4}")


@dataclass(frozen=True)
class Trends:
    periods: dict[int, int]  # by issue: 30-day periods, or twelfths of an undated history
    traffic: Counter[int]  # issues in each period
    releases: tuple[str, ...]  # the series that errors were most reported on, oldest first

    def over_time(self, numbers: Iterable[int]) -> list[int]:
        counts = Counter(self.periods.get(number) for number in numbers)
        return [counts[period] for period in range(PERIODS)]

    def by_release(self, versions: Iterable[tuple[str, int]]) -> list[int]:
        counts = by_series(versions)
        return [counts.get(series, 0) for series in self.releases]

    def is_rising(self, numbers: Sequence[int]) -> bool:
        """Three or more in the last period, and well above its usual share of the issues."""
        if len(numbers) < _LEAST_RISE:
            return False
        *before, last = self.over_time(numbers)
        latest = self.traffic[PERIODS - 1]
        expected = sum(before) / max(self.traffic.total() - latest, 1) * latest
        return last >= max(_LEAST_RISE, expected + 3 * math.sqrt(expected))


def by_series(versions: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Counts of versions, summed by their first two numbers, oldest first."""
    counts: Counter[str] = Counter()
    for version, count in versions:
        if series := _SERIES.match(version):
            counts[series[0]] += count
    return dict(sorted(counts.items(), key=lambda item: Version(item[0])))


def trends_of(history: History) -> Trends:
    reported = by_series(Counter(report.version for report in history.reports.values()).items())
    commonest = dict(Counter(reported).most_common(PERIODS))
    periods = _periods(history.days)
    return Trends(periods, Counter(periods.values()), tuple(s for s in reported if s in commonest))


def _periods(days: dict[int, float | None]) -> dict[int, int]:
    """They end now, or where a closed archive ends. Older issues are left out."""
    dated = {number: day for number, day in days.items() if day is not None}
    if 2 * len(dated) <= len(days):
        return {number: at * PERIODS // len(days) for at, number in enumerate(sorted(days))}
    newest, today, span = max(dated.values()), day_of(now()), PERIODS * _PERIOD_DAYS
    end = today if today - newest < span else newest
    return {
        number: PERIODS - 1 - int(max(end - day, 0) // _PERIOD_DAYS)
        for number, day in dated.items()
        if end - day < span
    }

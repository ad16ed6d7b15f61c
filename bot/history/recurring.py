"""The errors that a repository's issues report again and again."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.store import issues
from bot.store.database import Database, now
from bot.triage.knowledge import shelf
from bot.triage.records import stored_project
from bot.triage.rulebook import Rulebook, load_rulebook
from classifiers.duplicates.records import RESOLUTIONS, confirmed_fixes, day_of
from classifiers.reading.findings import Failure
from classifiers.reading.package import infer_package
from classifiers.reading.report import Report
from classifiers.reading.suggestion import Suggestion
from classifiers.reading.tracebacks import reported_failure
from classifiers.signatures.known_error import KnownError
from classifiers.thread import Thread

PERIODS = 12
_PERIOD_DAYS = 30
_MOST_FIXES = 3


@dataclass(frozen=True)
class KnownFix:
    number: int
    summary: str  # a stranger's text, and untested
    support: int
    url: str | None


@dataclass(frozen=True)
class RecurringError:
    signature: str
    type: str
    message: str  # of the newest report
    count: int
    open_count: int
    numbers: tuple[int, ...]  # newest first
    trend: tuple[int, ...]  # oldest first: 30-day periods, or twelfths of an undated history
    rising: bool
    versions: tuple[tuple[str, int], ...]  # commonest first
    rule: str | None
    rule_title: str | None
    fixes: tuple[KnownFix, ...]
    resolutions: tuple[tuple[str, int], ...]
    covered: bool = False  # some rule knows the wording, though it may not match these reports


def recurring_errors(db: Database, repo: str, limit: int = 100) -> tuple[RecurringError, ...]:
    """Sudden rises first, then the commonest. As current as the store, without training."""
    index = shelf.current_catalogue(db, repo).index
    rulebook = load_rulebook(stored_project(db, repo).rule_files)
    records = index.records[index.alive]
    records = records[np.argsort(records["number"])]
    periods = _periods(records)
    traffic = np.bincount(periods[periods >= 0], minlength=PERIODS)
    failing = np.flatnonzero(records["signature"])
    failing = failing[np.argsort(records["signature"][failing], kind="stable")]
    _, starts, sizes = np.unique(
        records["signature"][failing], return_index=True, return_counts=True
    )
    groups = []
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        rows = failing[start : start + size][::-1]
        trend = np.bincount(periods[rows] + 1, minlength=PERIODS + 1)[1:]
        groups.append((_is_rising(trend, traffic), records[rows], trend))
    groups.sort(key=lambda group: (not group[0], -len(group[1]), -group[1]["number"][0]))
    groups = groups[:limit]
    wanted = {n for _, group, _ in groups for n in (int(group["number"][0]), *_mended(group))}
    threads = issues.get_threads(db, repo, sorted(wanted))
    described = (
        _describe(group, trend, rising, threads, rulebook) for rising, group, trend in groups
    )
    return tuple(error for error in described if error)


def _periods(records: NDArray[Any]) -> NDArray[np.intp]:
    """Each issue's place in the trend, or -1. It ends now, or where a closed archive ends."""
    dated = ~np.isnan(records["created"])
    if 2 * dated.sum() <= len(records):
        return np.arange(len(records)) * PERIODS // max(len(records), 1)
    newest, today = records["created"][dated].max(), day_of(now())
    end = today if today - newest < PERIODS * _PERIOD_DAYS else newest
    ago = np.maximum(np.nan_to_num(end - records["created"], nan=1e9), 0) // _PERIOD_DAYS
    places: NDArray[np.intp] = np.maximum(PERIODS - 1 - ago, -1).astype(np.intp)
    return places


def _is_rising(trend: NDArray[np.intp], traffic: NDArray[np.intp]) -> bool:
    """Three or more in the last period, and well above its usual share of the issues."""
    expected = trend[:-1].sum() / max(traffic[:-1].sum(), 1) * traffic[-1]
    return bool(trend[-1] >= max(3, expected + 3 * np.sqrt(expected)))


def _mended(group: NDArray[Any]) -> list[int]:
    best = group[np.argsort(group["fix_support"])[::-1][:_MOST_FIXES]]
    return [int(number) for number in best["number"][best["fix_support"] > 0]]


def _describe(
    group: NDArray[Any],
    trend: NDArray[np.intp],
    rising: bool,
    threads: dict[int, Thread],
    rulebook: Rulebook,
) -> RecurringError | None:
    newest = threads.get(int(group["number"][0]))
    failure, rule, covered = _read(newest, rulebook) if newest else (None, None, False)
    if failure is None:
        return None
    resolutions = Counter(RESOLUTIONS[code] for code in group["resolution"].tolist())
    open_count = resolutions.pop("open", 0)
    versions = Counter(version.decode() for version in group["version"].tolist() if version)
    fixes = (_best_fix(threads[number]) for number in _mended(group) if number in threads)
    return RecurringError(
        signature=failure.signature,
        type=failure.type,
        message=failure.message,
        count=len(group),
        open_count=open_count,
        numbers=tuple(group["number"].tolist()),
        trend=tuple(trend.tolist()),
        rising=rising,
        versions=tuple(versions.most_common()),
        rule=rule.id if rule else None,
        rule_title=rule.title if rule else None,
        fixes=tuple(fix for fix in fixes if fix),
        resolutions=tuple(resolutions.most_common()),
        covered=covered,
    )


@lru_cache(maxsize=512)
def _read(thread: Thread, rulebook: Rulebook) -> tuple[Failure | None, KnownError | None, bool]:
    failure = reported_failure(thread)
    if failure is None or not rulebook.covers(failure):
        return failure, None, False
    return failure, rulebook.match(thread, Report(error=failure)), True


@lru_cache(maxsize=512)
def _best_fix(thread: Thread) -> KnownFix | None:
    fixes = confirmed_fixes(thread, infer_package(thread, reported_failure(thread)))
    if not fixes:
        return None
    return KnownFix(thread.number or 0, _summary(fixes[0])[:500], fixes[0].support, fixes[0].url)


def _summary(fix: Suggestion) -> str:
    if fix.replace:
        return f"Replace {fix.replace[0]} with {fix.replace[1]}"
    if fix.requirements:
        return f"Install {' '.join(fix.requirements)}"
    if fix.variables:
        return "Set " + " ".join(f"{name}={value}" for name, value in fix.variables)
    return fix.diff or fix.code or ""

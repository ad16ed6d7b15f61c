"""Bisects nightly builds, for a library whose commits can't be run without compiling."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache

from packaging.version import Version

from bot.repro.commits.git import Entry
from bot.repro.commits.reached import suspects
from bot.repro.commits.search import BEYOND, Search
from bot.repro.commits.snapshots import is_compiled
from bot.repro.confirming import confirmed
from bot.repro.findings import Commit, Kind, Range
from bot.repro.probe import on_build
from bot.repro.reasons import Status
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.search import boundary

_DAY_IN_VERSION = re.compile(r"(?:dev|git)(20\d{6})")


def search_nightlies(
    runner: Runner, start: Attempt, of: Kind, old: str, new: str | None
) -> Commit | Range | None:
    """Between two releases, or after the newest. None unless two nightlies are seen to differ."""
    distribution = runner.request.nightly
    builds = [
        version
        for version in (runner.lab.nightlies(distribution) if distribution else ())
        if Version(old) < Version(version) and (new is None or Version(version) < Version(new))
    ]

    @cache
    def run(place: int) -> Attempt | None:
        spec = replace(start.spec, version=builds[place - 1], pins=(), commit=None)
        try:
            return on_build(runner, "search", start, replace(spec, distribution=distribution))
        except NO_RUN:
            return None

    def status_at(place: int) -> Status:
        return attempt.status if (attempt := run(place)) else "unknown"

    # The two ends stand for the releases.
    low, high = boundary(len(builds) + 1, status_at, BEYOND[of])
    before, after = (run(place) if 0 < place <= len(builds) else None for place in (low, high))
    if before is None or after is None:
        return None
    if any(confirmed(runner, each)[0].status != each.status for each in (before, after)):
        return None
    why = "no build lies in between" if high - low == 1 else "the builds in between can't be run"
    found = Range(of, builds[low - 1], builds[high - 1], "nightlies", why)
    with suppress(*NO_RUN):
        if runner.library and not runner.library.problem:
            return _with_commits(Search(runner, start, of), found)
    return found


def _with_commits(search: Search, found: Range) -> Commit | Range:
    """A build does not say which commit it is of, so this takes all those of the days around."""
    first, last = (_day_of(search.runner, version) for version in (found.after, found.until))
    if first is None or last is None:
        return found
    days = first - timedelta(days=1), last + timedelta(days=1)
    window = search.clone.first_parents_of_days(*days)
    if not window or not window[0].parents:
        return found
    paths = search.clone.changed_files(window)
    touched = {path for changed in paths.values() for path in changed}
    if not any(map(is_compiled, touched)):
        line: list[Entry] = [search.clone.entry(window[0].parents[0]), *window]
        search.library.add_nightly(found.after, line[0].hash, touched)
        search.releases = [found.after]
        with suppress(*NO_RUN):
            return search.along(line)
    return replace(found, suspects=suspects(window, paths, search.reached, search.library.package))


def _day_of(runner: Runner, version: str) -> date | None:
    with suppress(ValueError):
        if stamp := _DAY_IN_VERSION.search(version):
            return datetime.strptime(stamp[1], "%Y%m%d").date()
    return runner.lab.nightly_date(runner.request.nightly or "", version)

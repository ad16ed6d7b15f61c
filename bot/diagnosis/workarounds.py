"""Tests the changes that keep the program's meaning, and offers those that give the right value."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from packaging.version import Version

from bot.diagnosis.bench import Bench, Variant
from bot.diagnosis.right_value import agrees, value_to_show
from bot.repro.environments.spec import EnvironmentUnavailable
from bot.repro.evidence import Fix
from bot.repro.fixes.changes import Change
from bot.repro.reasons import Status
from bot.repro.runner import Attempt
from bot.repro.search import boundary
from classifiers.reading.distributions import distribution_of
from classifiers.reading.suggestion import Source, Suggestion

_MOST_DEPENDENCIES = 4


def verified(
    bench: Bench, change: Change, source: Source, passing: Attempt | None
) -> tuple[Fix, Attempt] | None:
    """The change as a fix, if it passes all that a stranger's must and gives the right value."""
    with suppress(EnvironmentUnavailable):
        attempt = bench.attempt(change)
        if attempt and attempt.status == "fixed" and agrees(bench, attempt, passing):
            asked = Suggestion(source, requirements=change.requirements, variables=change.variables)
            fix = bench.tester.trial(asked, change)
            like = passing.environment.version if passing else None
            fix = replace(fix, gave=value_to_show(bench, attempt), agrees_with=like)
            return (fix, attempt) if fix.verified else None
    return None


def workarounds(
    bench: Bench, variants: Iterable[Variant], passing: Attempt | None
) -> Iterator[tuple[Variant, Fix, Attempt]]:
    for variant in variants:
        if found := verified(bench, variant.change, "search", passing):
            yield variant, *found


def last_working_release(bench: Bench, passing: Attempt | None, may_guess: bool) -> Fix | None:
    """The release before the one that broke it, unless an upgrade will do.

    Where no search was made, it `may_guess` at one.
    """
    found, version = bench.evidence, bench.evidence.last_working
    if found.status == "fixed":
        return None
    if may_guess and not version and not bench.runner.request.bisect:
        version = _likely_to_work(bench)
    change = Change(requirements=(f"{found.package}=={version}",))
    result = verified(bench, change, "downgrade", passing) if version else None
    return replace(result[0], agrees_with=None) if result else None


def _likely_to_work(bench: Bench) -> str | None:
    """The one that the reporter says worked, or else the last of the series before."""
    spec, lab = bench.start.spec, bench.runner.lab
    named, series = bench.runner.request.report.working_version, Version(spec.version).release[:2]
    earlier = (v for v in lab.releases(spec.package)[::-1] if Version(v).release[:2] < series)
    said = lab.resolve(spec.package, named) if named else None
    return said if said and Version(said) < Version(spec.version) else next(earlier, None)


def last_working_dependency(bench: Bench, passing: Attempt | None) -> Fix | None:
    """Where an older version of one dependency alone makes it pass, the last that does."""
    if passing is None:
        return None
    ours, theirs = bench.start.environment.installed, passing.environment.installed
    error = bench.symptom.error
    traced = [distribution_of(f.library) for f in error.frames[::-1] if f.library] if error else []
    older = [n for n in ours if n in theirs and Version(theirs[n]) < Version(ours[n])]
    older.sort(key=lambda name: traced.index(name) if name in traced else len(traced))
    # Once a commit of the library is known to have broken it, no dependency did.
    names = [
        name for name in older if name != bench.start.spec.package and not bench.evidence.broke_by
    ]
    for name in names[:_MOST_DEPENDENCIES]:
        if _status_with(bench, name, theirs[name]) == "fixed":
            version = _last_working(bench, name, theirs[name], ours[name])
            result = verified(
                bench, Change(requirements=(f"{name}=={version}",)), "downgrade", passing
            )
            return result[0] if result else None
    return None


def _last_working(bench: Bench, name: str, good: str, bad: str) -> str:
    releases = bench.runner.lab.releases(name)
    line = [good, *(v for v in releases if Version(good) < Version(v) < Version(bad)), bad]
    beyond: tuple[Status, ...] = ("present", "changed")
    return line[boundary(len(line) - 1, lambda n: _status_with(bench, name, line[n]), beyond)[0]]


def _status_with(bench: Bench, name: str, version: str) -> Status:
    with suppress(EnvironmentUnavailable):
        if attempt := bench.attempt(Change(requirements=(f"{name}=={version}",))):
            return attempt.status
    return "unknown"

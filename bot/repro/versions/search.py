"""Searches the releases for those where a report's behaviour changed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from packaging.version import Version

from bot.repro.confirming import confirmed
from bot.repro.evidence import Evidence
from bot.repro.reasons import Reason
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.verdicts.claim import Verdict
from bot.repro.versions.other_release import on_release

# Dense near the reported release: bugs come and go, and the nearest change is the one that matters.
_STEPS = (1, 2, 3, 5, 9, 17, 33, 65, 129)
_SERIES_BACK = (1, 2, 4)  # where to look for a regression that nobody claims


def search_later(runner: Runner, first: Attempt, evidence: Evidence) -> Evidence:
    """Searches for the release that fixed it, or the last one that has the API that it uses."""
    versions = _from_reported(runner, first)
    known: dict[str, Verdict | None] = {versions[0]: "reproduced", versions[-1]: evidence.latest}
    verdict_on = verdicts_by_release(runner, first, known)
    if evidence.latest == "not_reproduced":
        before, after = boundary(versions, lambda v: verdict_on(v) == "not_reproduced")
        if verdict_on(before) == "reproduced":
            changes = tuple(replace(change, version=after) for change in evidence.changes)
            return replace(evidence, last_reproducing=before, fixed_in=after, changes=changes)
    elif evidence.api_removed:
        before, after = boundary(versions, lambda v: verdict_on(v) != "reproduced")
        if verdict_on(after) in ("different_error", "not_reproduced"):
            return replace(evidence, last_reproducing=before)
    return evidence


def search_change(runner: Runner, start: Attempt, evidence: Evidence, place: int) -> Evidence:
    """Searches for the release where the first change came. `start` has its old result."""
    versions = _from_reported(runner, start)

    @cache
    def is_unchanged(version: str) -> bool | None:
        if version in (versions[0], versions[-1]):
            return version == versions[0]
        try:
            attempt = on_release(runner, "search", start, version)
        except NO_RUN:
            return None
        if attempt.record and attempt.judgement.why.code == "result":  # which nobody reported
            why = Reason("as_before")
            runner.runs[-1] = replace(attempt.record, code=why.code, reason=str(why))
        return is_as_before(start, attempt)

    # Statements mostly change together.
    known = ((each.last_version, each.version) for each in evidence.changes[:place])
    before, after = next(
        (
            (old, new)
            for old, new in known
            if old and new and is_unchanged(old) and is_unchanged(new) is False
        ),
        None,
    ) or boundary(versions, lambda version: is_unchanged(version) is False)
    if not is_unchanged(before):
        return evidence
    return evidence.with_change(place, version=after, last_version=before)


def is_as_before(start: Attempt, attempt: Attempt) -> bool | None:
    symptom, code = start.judgement.symptoms[0], attempt.judgement.why.code
    if attempt.verdict == "different_error" and code != "api_missing":
        return code == "reworded"
    is_quiet = symptom.kind == "result" and not symptom.shown and attempt.run.outcome == "passed"
    return is_quiet or {"reproduced": True, "not_reproduced": False}.get(attempt.verdict)


def search_earlier(runner: Runner, first: Attempt, evidence: Evidence) -> Evidence:
    """Searches for the release that broke it, from one said to work or else from a few earlier."""
    named, reported = runner.request.report.working_version, first.environment.version
    working = runner.lab.resolve(first.spec.package, named) if named else None
    releases = reversed(runner.lab.releases(first.spec.package))
    earlier = [version for version in releases if Version(version) < Version(reported)]
    verdict_on = verdicts_by_release(runner, first, {reported: "reproduced"})
    is_claimed = working is not None and Version(working) < Version(reported)
    failing = reported
    if working is None or not is_claimed or verdict_on(working) != "not_reproduced":
        if evidence.api_added:
            return evidence
        is_claimed = False
        failing, working = _look_back(reported, earlier, verdict_on)
        if working is None or not _works(runner, verdict_on, working):
            return evidence
    between = [v for v in earlier if Version(working) < Version(v) < Version(failing)]
    broken, good = boundary(
        [failing, *between, working], lambda v: verdict_on(v) == "not_reproduced"
    )
    if verdict_on(broken) != "reproduced":
        return evidence
    if not is_claimed and not (
        _works(runner, verdict_on, good) and _fails_unpinned(runner, first, broken)
    ):
        return evidence
    return replace(evidence, broke_in=broken, last_working=good)


def _look_back(
    failing: str, earlier: list[str], verdict_on: Callable[[str], Verdict | None]
) -> tuple[str, str | None]:
    """The oldest of a few releases that fails, and the one before it that may pass."""
    for version in _worth_trying(failing, earlier):
        if verdict_on(version) == "not_reproduced":
            return failing, version
        if verdict_on(version) != "reproduced":
            # It may lack the API, which worked when it was new.
            later = earlier[: earlier.index(version)]
            return failing, next((v for v in later[::-1] if Version(v) < Version(failing)), None)
        failing = version
    return failing, None


def _worth_trying(reported: str, earlier: list[str]) -> list[str]:
    """The last release of some earlier series. `earlier` has the newest first."""
    series: dict[tuple[int, ...], str] = {}
    for version in earlier:
        series.setdefault(Version(version).release[:2], version)
    own = series.pop(Version(reported).release[:2], None)
    lasts = list(series.values())
    if not lasts:
        return earlier[-1:] if own else []
    return list(dict.fromkeys(lasts[min(back, len(lasts)) - 1] for back in _SERIES_BACK))


def _works(runner: Runner, verdict_on: Callable[[str], Verdict | None], version: str) -> bool:
    """Where nobody says that it worked, a result that is merely different does not show it."""
    if verdict_on(version) != "not_reproduced":
        return False
    return not any(run.version == version and run.code == "other_result" for run in runner.runs)


def _fails_unpinned(runner: Runner, first: Attempt, version: str) -> bool:
    """Earlier releases ran without the reporter's pins, which may be all that differs."""
    pinned = any(first.environment.installed.get(name) == v for name, v in first.spec.pins)
    if version != first.environment.version or not pinned:
        return True
    if run := next((run for run in runner.runs if run.purpose == "unpinned"), None):
        return run.verdict == "reproduced"
    try:
        return on_release(runner, "unpinned", first, version).verdict == "reproduced"
    except NO_RUN:
        return False


def _from_reported(runner: Runner, first: Attempt) -> list[str]:
    reported, releases = first.environment.version, runner.lab.releases(first.spec.package)
    return [reported, *(version for version in releases if Version(version) > Version(reported))]


def verdicts_by_release(
    runner: Runner, first: Attempt, known: dict[str, Verdict | None]
) -> Callable[[str], Verdict | None]:
    """Runs each release once. None where it can't be run."""

    @cache
    def verdict_on(version: str) -> Verdict | None:
        if version in known:
            return known[version]
        try:
            attempt = on_release(runner, "search", first, version)
            passed = attempt.verdict == "not_reproduced"
            return (confirmed(runner, attempt)[0] if passed else attempt).verdict
        except NO_RUN:
            return None

    return verdict_on


def boundary(versions: Sequence[str], changed: Callable[[str], bool]) -> tuple[str, str]:
    """Two neighbours, unchanged and changed, near the start. The last version is changed."""
    low, high = 0, len(versions) - 1
    for step in (step for step in _STEPS if step < len(versions) - 1):
        if changed(versions[step]):
            high = step
            break
        low = step
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if changed(versions[middle]) else (middle, high)
    return versions[low], versions[high]

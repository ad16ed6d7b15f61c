"""Searches the releases for those where a report's behaviour changed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from packaging.version import Version

from bot.repro.bench import NO_RUN, Attempt, Bench
from bot.repro.confirming import confirmed
from bot.repro.evidence import Evidence
from bot.repro.reasons import Reason
from bot.repro.verdicts.claim import Verdict
from bot.repro.versions.moving import on_release

# Dense near the reported release: bugs come and go, and the nearest change is the one that matters.
_STEPS = (1, 2, 3, 5, 9, 17, 33, 65, 129)


def search_later(bench: Bench, first: Attempt, evidence: Evidence) -> Evidence:
    """For the release that fixed it, or the last one that has the API that it uses."""
    versions = _from_reported(bench, first)
    known: dict[str, Verdict | None] = {versions[0]: "reproduced", versions[-1]: evidence.latest}
    verdict_on = verdicts_by_release(bench, first, known)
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


def search_change(bench: Bench, start: Attempt, evidence: Evidence) -> Evidence:
    """For the release where the first of the changes came. `start` has its old result."""
    versions, symptom = _from_reported(bench, start), start.judgement.symptoms[0]

    @cache
    def is_as_before(version: str) -> bool | None:
        if version in (versions[0], versions[-1]):
            return version == versions[0]
        try:
            attempt = on_release(bench, "search", start, version)
        except NO_RUN:
            return None
        if attempt.record and attempt.judgement.why.code == "result":  # which nobody reported
            why = Reason("as_before")
            bench.runs[-1] = replace(attempt.record, code=why.code, reason=str(why))
        if attempt.verdict == "different_error" and attempt.judgement.why.code != "api_missing":
            return attempt.judgement.why.code == "reworded"
        is_quiet = (
            symptom.kind == "result" and not symptom.shown and attempt.run.outcome == "passed"
        )
        return is_quiet or {"reproduced": True, "not_reproduced": False}.get(attempt.verdict)

    before, after = boundary(versions, lambda version: is_as_before(version) is False)
    if not is_as_before(before):
        return evidence
    first, *others = evidence.changes
    return replace(evidence, changes=(replace(first, version=after, last_version=before), *others))


def search_earlier(bench: Bench, first: Attempt, evidence: Evidence) -> Evidence:
    """For the release that broke it, where the reporter names one that worked."""
    named, reported = bench.request.report.working_version, first.environment.version
    working = bench.lab.resolve(first.spec.package, named) if named else None
    if working is None or Version(working) >= Version(reported):
        return evidence
    verdict_on = verdicts_by_release(bench, first, {reported: "reproduced"})
    if verdict_on(working) != "not_reproduced":
        return evidence
    releases = reversed(bench.lab.releases(first.spec.package))
    between = [v for v in releases if Version(working) < Version(v) < Version(reported)]
    broken, good = boundary(
        [reported, *between, working], lambda v: verdict_on(v) == "not_reproduced"
    )
    if verdict_on(broken) != "reproduced":
        return evidence
    return replace(evidence, broke_in=broken, last_working=good)


def _from_reported(bench: Bench, first: Attempt) -> list[str]:
    reported, releases = first.environment.version, bench.lab.releases(first.spec.package)
    return [reported, *(version for version in releases if Version(version) > Version(reported))]


def verdicts_by_release(
    bench: Bench, first: Attempt, known: dict[str, Verdict | None]
) -> Callable[[str], Verdict | None]:
    """Runs each release once. None where it can't be run."""

    @cache
    def verdict_on(version: str) -> Verdict | None:
        if version in known:
            return known[version]
        try:
            attempt = on_release(bench, "search", first, version)
            passed = attempt.verdict == "not_reproduced"
            return (confirmed(bench, attempt)[0] if passed else attempt).verdict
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

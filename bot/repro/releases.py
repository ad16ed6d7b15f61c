"""Runs a report on other releases: the newest, and those where its behaviour changed."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from packaging.version import Version

from bot.repro.bench import Attempt, Bench
from bot.repro.environments.spec import EnvironmentUnavailable
from bot.repro.evidence import Evidence, Purpose, Verdict
from bot.repro.repeating import steady

# Dense near the reported release: bugs come and go, and the nearest change is the one that matters.
_STEPS = (1, 2, 3, 5, 9, 17, 33, 65, 129)
_API_GONE = re.compile(
    r"^module '|cannot import name|No module named|unexpected keyword|was removed|no longer"
    r"|(?i:unrecognized keyword|not recognized|(not available|not supported) (with|in) Keras 3)"
)
_FIRST_WITH_KERAS_3 = Version("2.16")


def across_releases(bench: Bench, first: Attempt, evidence: Evidence) -> Evidence:
    releases = bench.lab.releases(first.spec.package)
    if not releases:
        return evidence
    evidence = _on_newest(bench, first, releases[-1], evidence)
    for asked in bench.request.also_on:
        _attempt(bench, "requested", first, bench.lab.resolve(first.spec.package, asked))
    if first.verdict != "reproduced" or evidence.flaky:
        return evidence
    if evidence.latest == "not_reproduced" and evidence.pins:
        unpinned = _attempt(bench, "unpinned", first, first.spec.version)
        if unpinned is None or unpinned.verdict != "reproduced":
            passed = unpinned is not None and unpinned.verdict == "not_reproduced"
            return replace(evidence, pins_at_fault=passed)
    if evidence.latest == "different_error":
        _with_legacy_keras(bench, first, releases[-1])
    if evidence.latest != "not_reproduced":
        _on_nightly(bench, first)
    if bench.request.bisect:
        evidence = _search_later(bench, first, releases, evidence)
        evidence = _search_earlier(bench, first, releases, evidence)
    return evidence


def _attempt(bench: Bench, purpose: Purpose, first: Attempt, version: str | None) -> Attempt | None:
    with suppress(EnvironmentUnavailable):
        return bench.on_release(purpose, first, version) if version else None
    return None


def _on_newest(bench: Bench, first: Attempt, newest: str, evidence: Evidence) -> Evidence:
    if first.environment.version == newest:
        return replace(evidence, latest=evidence.verdict, latest_version=newest)
    attempt = _attempt(bench, "latest", first, newest)
    if attempt is None:
        return replace(evidence, latest="not_runnable", latest_version=newest)
    attempt, _ = steady(bench, attempt)
    # One that fails only sometimes is not cleared by a few passes.
    unsure = evidence.flaky and attempt.verdict == "not_reproduced"
    error = attempt.judgement.error
    gone = attempt.verdict == "different_error" and error and _API_GONE.search(error.message)
    return replace(
        evidence,
        latest="not_runnable" if unsure else attempt.verdict,
        latest_version=newest,
        api_removed=first.verdict == "reproduced" and bool(gone),
    )


def _with_legacy_keras(bench: Bench, first: Attempt, newest: str) -> None:
    spec, program = first.spec, first.program
    uses_keras = spec.package == "tensorflow" and "keras" in program.script
    if uses_keras and Version(spec.version) < _FIRST_WITH_KERAS_3 <= Version(newest):
        spec = replace(spec, version=newest, pins=(), companions=(*spec.companions, "tf-keras"))
        program = replace(program, variables=(*program.variables, ("TF_USE_LEGACY_KERAS", "1")))
        with suppress(EnvironmentUnavailable):
            steady(bench, bench.attempt("legacy", spec, program, first.onward_claim))


def _on_nightly(bench: Bench, first: Attempt) -> None:
    if nightly := bench.request.nightly:
        with suppress(EnvironmentUnavailable):
            if version := bench.lab.nightly(nightly):
                spec = replace(first.spec, version=version, pins=(), distribution=nightly)
                steady(bench, bench.attempt("nightly", spec, first.program, first.onward_claim))


def _search_later(
    bench: Bench, first: Attempt, releases: list[str], evidence: Evidence
) -> Evidence:
    reported = first.environment.version
    versions = [reported, *(v for v in releases if Version(v) > Version(reported))]
    verdict_on = _verdicts(bench, first, {reported: "reproduced", releases[-1]: evidence.latest})
    if evidence.latest == "not_reproduced":
        before, after = boundary(versions, lambda v: verdict_on(v) == "not_reproduced")
        if verdict_on(before) == "reproduced":
            return replace(evidence, last_reproducing=before, fixed_in=after)
    elif evidence.api_removed:
        before, after = boundary(versions, lambda v: verdict_on(v) != "reproduced")
        if verdict_on(after) in ("different_error", "not_reproduced"):
            return replace(evidence, last_reproducing=before)
    return evidence


def _search_earlier(
    bench: Bench, first: Attempt, releases: list[str], evidence: Evidence
) -> Evidence:
    named, reported = bench.request.report.working_version, first.environment.version
    working = bench.lab.resolve(first.spec.package, named) if named else None
    if working is None or Version(working) >= Version(reported):
        return evidence
    verdict_on = _verdicts(bench, first, {reported: "reproduced"})
    if verdict_on(working) != "not_reproduced":
        return evidence
    between = [v for v in reversed(releases) if Version(working) < Version(v) < Version(reported)]
    broken, good = boundary(
        [reported, *between, working], lambda v: verdict_on(v) == "not_reproduced"
    )
    if verdict_on(broken) != "reproduced":
        return evidence
    return replace(evidence, broke_in=broken, last_working=good)


def _verdicts(
    bench: Bench, first: Attempt, known: dict[str, Verdict | None]
) -> Callable[[str], Verdict | None]:
    @cache
    def verdict_on(version: str) -> Verdict | None:
        if version in known:
            return known[version]
        attempt = _attempt(bench, "search", first, version)
        if attempt and attempt.verdict == "not_reproduced":
            attempt, _ = steady(bench, attempt)
        return attempt.verdict if attempt else None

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

"""Runs a report on the newest release, and on the others that are always worth a run."""

from contextlib import suppress
from dataclasses import replace

from packaging.specifiers import SpecifierSet

from bot.repro.confirming import confirmed
from bot.repro.evidence import Evidence
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.verdicts.claim import no_verdict
from bot.repro.verdicts.errors import is_missing_api
from bot.repro.versions.changes import change_in_symptom, observed_changes
from bot.repro.versions.other_release import in_environment, on_release
from classifiers.signatures.patterns import found_in

# The run went through, so that its trace can be compared with another release's.
_COMPARABLE = ("unquoted", "mismatch", "other_error", "no_error", "expected")


def on_newest(
    runner: Runner, first: Attempt, watched: Attempt, evidence: Evidence
) -> tuple[Evidence, list[Attempt]]:
    """Also gives the attempt to search from, or one for each change where none was reported.

    `watched` is `first` before it was confirmed.
    """
    releases = runner.lab.releases(first.spec.package)
    can_compare = watched.judgement.why.code in _COMPARABLE and not first.claim.workspace.stand_in
    if not releases or (first.verdict == "not_runnable" and not can_compare):
        return evidence, [first]
    if first.environment.version == releases[-1]:
        latest = None if first.verdict == "not_runnable" else first.verdict
        return replace(evidence, latest=latest, latest_version=latest and releases[-1]), [first]
    shown = first.verdict == "reproduced"
    try:
        newest = on_release(runner, "latest", first if shown else watched, releases[-1])
        settled, flaky = confirmed(runner, newest)
    except NO_RUN:
        unknown = replace(evidence, latest="not_runnable", latest_version=releases[-1])
        return evidence if first.verdict == "not_runnable" else unknown, [first]
    if flaky and settled.judgement.why.code == "result":  # it may be the same only by chance
        settled = replace(settled, judgement=no_verdict("unsteady"))
    if shown:
        return _after_reproducing(first, newest, settled, evidence), [first]
    changes = observed_changes(runner, watched, newest) if can_compare else []
    evidence = replace(evidence, changes=tuple(change for change, _ in changes))
    if first.verdict != "not_runnable" or changes or settled.verdict == "reproduced":
        evidence = replace(evidence, latest=settled.verdict, latest_version=releases[-1])
    return evidence, [start for _, start in changes] or [first]


def _after_reproducing(
    first: Attempt, newest: Attempt, settled: Attempt, evidence: Evidence
) -> Evidence:
    # Neither a failure that comes only sometimes, nor made-up data, is cleared by a few passes.
    unsure = (evidence.flaky or evidence.stand_in) and settled.verdict == "not_reproduced"
    change = (
        None if unsure or settled.verdict != newest.verdict else change_in_symptom(first, newest)
    )
    symptom = first.judgement.symptoms[0]
    return replace(
        evidence,
        latest="not_runnable" if unsure else settled.verdict,
        latest_version=newest.environment.version,
        latest_code=("passed_stand_in" if evidence.stand_in else "unsteady")
        if unsure
        else settled.judgement.why.code,
        api_removed=settled.judgement.why.code == "api_missing",
        api_added=bool(symptom.error and is_missing_api(symptom.error, symptom.statement)),
        renamed=_renames(first.program.script, newest.program.script),
        changes=(change,) if change else (),
    )


def _renames(old: str, new: str) -> tuple[tuple[str, str], ...]:
    pairs = zip(old.split("\n"), new.split("\n"), strict=False)
    return tuple(dict.fromkeys((a.strip(), b.strip()) for a, b in pairs if a != b))


def on_other_builds(runner: Runner, first: Attempt, evidence: Evidence) -> Evidence:
    """Without the reporter's pins, with a library's legacy mode, and on the nightly."""
    if evidence.latest == "not_reproduced" and evidence.pins:
        verdict = None
        with suppress(*NO_RUN):
            verdict = on_release(runner, "unpinned", first, first.spec.version).verdict
        if verdict != "reproduced":
            return replace(evidence, pins_at_fault=verdict == "not_reproduced", pins_cleared=False)
    if evidence.latest == "different_error" and evidence.latest_version:
        evidence = _in_legacy_mode(runner, first, evidence, evidence.latest_version)
    if evidence.latest != "not_reproduced" and (nightly := runner.request.nightly):
        with suppress(*NO_RUN):
            if version := runner.lab.nightly(nightly):
                spec = replace(first.spec, version=version, pins=(), distribution=nightly)
                confirmed(runner, in_environment(runner, "nightly", first, spec))
    return evidence


def _in_legacy_mode(runner: Runner, first: Attempt, evidence: Evidence, newest: str) -> Evidence:
    legacy = runner.profiles.of(first.spec.package).legacy
    if legacy is None or not found_in([legacy.when], first.program.script):
        return evidence
    versions = SpecifierSet(legacy.versions, prereleases=True)
    if (
        first.spec.version in versions
        or newest not in versions
        or evidence.latest_code == "reworded"
    ):
        return evidence
    companions = (*first.spec.companions, *legacy.install)
    spec = replace(first.spec, version=newest, pins=(), companions=companions)
    variables = (*first.program.variables, *legacy.variables.items())
    start = replace(first, program=replace(first.program, variables=variables))
    with suppress(*NO_RUN):
        attempt = in_environment(runner, "legacy", start, spec)
        unsure = attempt.verdict == "not_reproduced" and evidence.stand_in
        if unsure or confirmed(runner, attempt)[0].verdict != attempt.verdict:
            runner.runs = [
                replace(r, purpose="reading") if r is attempt.record else r for r in runner.runs
            ]
    settings = [f"`{name}`" for name in legacy.install]
    settings += [f"`{name}={value}`" for name, value in legacy.variables.items()]
    return replace(evidence, legacy=f"{legacy.name} ({' and '.join(settings)})")


def on_requested(runner: Runner, first: Attempt) -> None:
    for asked in runner.request.also_on:
        with suppress(*NO_RUN):
            if version := runner.lab.resolve(first.spec.package, asked):
                confirmed(runner, on_release(runner, "requested", first, version))

"""The second step: runs a request, and returns what was seen."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.repro.commits.opening import open_library
from bot.repro.commits.stage import (
    on_default_branch,
    with_breaking_commit,
    with_changing_commit,
    with_fixing_commit,
)
from bot.repro.confirming import confirmed
from bot.repro.environments.spec import EnvironmentUnavailable, IndexUnavailable
from bot.repro.evidence import Evidence, Reproduction
from bot.repro.examples import with_example
from bot.repro.fixes.testing import fixes_for_report, with_upgrade
from bot.repro.lab import BadProgram, Lab, SandboxUnavailable
from bot.repro.reasons import Reason
from bot.repro.related import with_files, with_related_commits
from bot.repro.request import Request, asks_for_commits
from bot.repro.runner import NO_RUN, Attempt, Cancelled, Runner
from bot.repro.runs import Progress
from bot.repro.versions.likely_releases import Choice, likely_releases
from bot.repro.versions.newest import on_newest, on_other_builds, on_requested
from bot.repro.versions.search import search_change, search_earlier, search_later
from bot.repro.workspace.first_attempt import first_attempt
from bot.repro.workspace.replay import replayable
from bot.repro.workspace.target_library import choose_library
from classifiers.reading.workspace import Workspace

__all__ = ["Cancelled", "reproduce"]


def reproduce(
    request: Request,
    lab: Lab,
    checkout: Path | None = None,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Evidence:
    """Runs a request. Sandbox or environment failures are a `not_runnable` verdict, not errors.

    `cancelled` is asked during runs. Once it says so, this raises Cancelled.
    """
    with Runner(lab, request, progress, cancelled) as runner:
        try:
            evidence = _run_report(runner, checkout)
        except SandboxUnavailable as trouble:
            return _unrunnable("no_sandbox", trouble)
        except IndexUnavailable as trouble:
            return _unrunnable("no_index", trouble)
        except EnvironmentUnavailable as trouble:
            evidence = _unrunnable("no_environment", trouble)
        except BadProgram as trouble:
            evidence = _unrunnable("bad_program", trouble)
        is_gone = (evidence.verdict, evidence.latest) == ("reproduced", "not_reproduced")
        if request.only_if_gone and not is_gone:
            evidence = Evidence("no_code", str(Reason("no_bug")), code="no_bug")
        with suppress(SandboxUnavailable, *NO_RUN):
            evidence = with_example(runner, evidence)
    if runner.outage:  # half a result would be taken for the whole, and never tried again
        return _unrunnable("no_index", runner.outage)
    return replace(
        evidence,
        runs=tuple(run for run in runner.runs if not run.commit),
        commit_runs=tuple(run for run in runner.runs if run.commit),
        out_of_time=runner.ran_out_of_time,
    )


def _unrunnable(code: str, detail: object) -> Evidence:
    why = Reason(code, str(detail))
    return Evidence("not_runnable", str(why), why.obstacle, code=code)


def _run_report(runner: Runner, checkout: Path | None) -> Evidence:
    """The runs come in the order of what they tell, since the deadline may end them."""
    pasted = runner.request.report.snippet
    if pasted is None:
        return Evidence("no_code", str(Reason("no_code")), code="no_code")
    readings = [each for each in (pasted, *pasted.alternatives) if not each.flaw]
    if not readings:
        return _unrunnable("invalid", pasted.flaw)
    runner.lab.check()
    watched, chosen_by = on_reported_release(runner, open_library(runner, checkout), readings)
    first, flaky = confirmed(runner, watched)
    if pasted.flaw and first.verdict != "reproduced":
        return _unrunnable("invalid", pasted.flaw)
    evidence = replace(_evidence_of(first), flaky=flaky, chosen_by=chosen_by)
    if runner.request.only_if_gone and first.verdict != "reproduced":
        return evidence
    evidence, (start, *other_starts) = on_newest(runner, first, watched, evidence)
    if runner.request.only_if_gone and evidence.latest != "not_reproduced":
        return evidence
    if first.verdict != "not_runnable":
        on_requested(runner, first if first.verdict == "reproduced" else watched)
    if first.verdict == "reproduced" and not flaky:
        evidence = _follow_up(runner, first, evidence)
    elif evidence.changes and runner.request.bisect:
        evidence = _trace_change(runner, start, evidence, 0)
    if first.verdict == "reproduced" and flaky:
        evidence = on_default_branch(runner, first, evidence)[0]
    elif first.verdict != "reproduced" and (evidence.latest or asks_for_commits(runner.request)):
        evidence, on_main = on_default_branch(runner, watched, evidence)
        start = on_main if on_main.verdict == "reproduced" else start
    for place, other in enumerate(other_starts if runner.request.bisect else (), 1):
        evidence = _trace_change(runner, other, evidence, place)
    return replace(evidence, reproduction=_reproduction(start))


def _trace_change(runner: Runner, start: Attempt, evidence: Evidence, place: int) -> Evidence:
    return with_changing_commit(runner, start, search_change(runner, start, evidence, place), place)


def on_reported_release(
    runner: Runner, checkout: Path | None, readings: list[Workspace]
) -> tuple[Attempt, Choice | None]:
    """Where the report names none: the newest, and then those that it was likely seen on."""
    spec, checkout = choose_library(runner.request, runner.lab, checkout)
    attempt = first_attempt(runner, spec, checkout, readings)
    hopeless = attempt.judgement.obstacle in ("network", "files", "accelerator", "limit")
    if (
        attempt.verdict == "reproduced"
        or hopeless
        or spec.package in runner.request.report.versions
    ):
        return attempt, None
    for version, choice in likely_releases(runner, spec.package).items():
        with suppress(*NO_RUN):
            if version != spec.version:
                other = first_attempt(runner, replace(spec, version=version), checkout, readings)
                kept = other if other.verdict == "reproduced" else attempt
                runner.set_aside(but=kept)
                if kept is other:
                    return other, choice
    return attempt, None


def _follow_up(runner: Runner, first: Attempt, evidence: Evidence) -> Evidence:
    request = runner.request
    if request.try_fixes:
        evidence = replace(evidence, fixes=fixes_for_report(runner, first, evidence))
    evidence = on_other_builds(runner, first, evidence)
    searching = request.bisect and evidence.pins_cleared and not evidence.stand_in
    evidence = with_files(runner, first, evidence)
    if searching:
        evidence = search_later(runner, first, evidence)
    if request.try_fixes and evidence.pins_cleared and not evidence.stand_in:
        evidence = with_related_commits(runner, first, evidence)
    if searching:
        evidence = with_fixing_commit(runner, first, evidence)
    evidence = on_default_branch(runner, first, evidence)[0]
    if searching:
        evidence = with_breaking_commit(runner, first, search_earlier(runner, first, evidence))
    return with_upgrade(evidence) if request.try_fixes else evidence


def _evidence_of(attempt: Attempt) -> Evidence:
    environment, judgement, workspace = (
        attempt.environment,
        attempt.judgement,
        attempt.claim.workspace,
    )
    program = attempt.program
    pins = [(name, v) for name, v in attempt.spec.pins if environment.installed.get(name) == v]
    return Evidence(
        verdict=judgement.verdict,
        reason=judgement.reason,
        obstacle=judgement.obstacle,
        code=judgement.why.code,
        package=environment.package,
        version=environment.version,
        python=environment.python,
        error=judgement.error,
        printed=attempt.run.stdout[-2000:].strip(),
        script=replayable(program.script, environment, program.helpers),
        arguments=program.arguments,
        variables=tuple((dict(environment.variables) | dict(program.variables)).items()),
        used_checkout=program.checkout is not None,
        repairs=workspace.repairs,
        notes=environment.notes,
        guessed=workspace.guessed,
        stand_in=workspace.stand_in,
        pins=tuple(f"{name}=={version}" for name, version in pins),
    )


def _reproduction(attempt: Attempt) -> Reproduction | None:
    baseline = attempt.claim.baseline
    if baseline is None or attempt.verdict != "reproduced":
        return None
    return Reproduction(attempt.spec, replace(attempt.program, checkout=None), baseline)

"""Runs a report on the release that it is about, and opens the inquiry with what that showed."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.repro.confirming import Flakiness, confirmed
from bot.repro.evidence import Evidence, Reproduction
from bot.repro.inquiry import Inquiry
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.verdicts.clearing import unlike_their_run
from bot.repro.versions.changes import result_of
from bot.repro.versions.likely_releases import Choice, likely_releases
from bot.repro.versions.newest import with_working_result
from bot.repro.workspace.replay import replayable
from bot.repro.workspace.search import search
from bot.repro.workspace.target_library import choose_library


def first_judgement(runner: Runner, checkout: Path | None) -> Inquiry | None:
    """Judges and confirms the report. If it reproduced, `start` is the plain script's attempt.

    None if the reporter gave no script that parses, and no guess at one reproduced it.
    """
    found = _on_reported_release(runner, checkout)
    if found is None:
        return None
    watched, chosen_by = found
    first, flaky = confirmed(runner, watched)
    judged = replace(_evidence_of(runner, first, flaky), chosen_by=chosen_by)
    if first.verdict != "reproduced" or first.claim.baseline is None:
        pasted = runner.request.report.snippet
        return Inquiry(runner, watched, judged) if pasted and not pasted.flaw else None
    baseline = replace(first.claim.baseline, doubt=judged.doubt_about_a_pass)
    start = with_working_result(
        runner, replace(first, claim=replace(first.claim, baseline=baseline))
    )
    reproduction = reproduction_of(start)
    symptom = reproduction.baseline.symptoms[0]
    return Inquiry(runner, start, replace(judged, reproduction=reproduction, symptom=symptom))


def reproduction_of(attempt: Attempt) -> Reproduction:
    assert attempt.claim.baseline
    program = replace(attempt.program, checkout=None)
    return Reproduction(attempt.spec, program, replace(attempt.claim.baseline, doubt=None))


def _on_reported_release(
    runner: Runner, checkout: Path | None
) -> tuple[Attempt, Choice | None] | None:
    """Where the report names none: the newest, and then those that it was likely seen on."""
    spec = choose_library(runner.request, runner.lab, checkout)
    found = search(runner, spec, checkout)
    if found is None:
        return None
    chosen, others = found
    hopeless = chosen.judgement.obstacle in ("network", "files", "accelerator", "limit")
    is_settled = chosen.verdict == "reproduced" or spec.package in runner.request.report.versions
    likely = {} if hopeless or is_settled else likely_releases(runner, spec.package)
    chosen_by = None
    for version in (version for version in likely if version != spec.version):
        with suppress(*NO_RUN):
            best, rest = search(runner, replace(spec, version=version), checkout) or found
            if best.verdict == "reproduced":
                chosen, chosen_by, others = best, likely[version], [chosen, *others, *rest]
                break
            others += [best, *rest]
    chosen = runner.note("reported", chosen)
    for other in others:
        runner.note("reading", other)
    return chosen, chosen_by


def _evidence_of(runner: Runner, attempt: Attempt, flaky: Flakiness | None) -> Evidence:
    environment, judgement, program = attempt.environment, attempt.judgement, attempt.program
    workspace = attempt.claim.workspace
    pins = [(name, v) for name, v in attempt.spec.pins if environment.installed.get(name) == v]
    return Evidence(
        judgement.verdict,
        judgement.reason,
        judgement.obstacle,
        environment.package,
        environment.version,
        code=judgement.why.code,
        doubt=_doubt(runner, attempt) if judgement.verdict == "different_error" else "",
        flaky=flaky,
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
        code_by=workspace.author,
        gave=_results_of(attempt) if judgement.verdict != "reproduced" else (),
        pins=tuple(f"{name}=={version}" for name, version in pins),
    )


def _results_of(attempt: Attempt) -> tuple[tuple[str, str], ...]:
    results = ((seen.source, result_of(seen, attempt.claim.reader)) for seen in attempt.run.trace)
    return tuple((source[:500], result[:1000]) for source, result in results if result)[-8:]


def _doubt(runner: Runner, attempt: Attempt) -> str:
    """Why a failure that the report does not show may not be what its author would see."""
    if unlike := unlike_their_run(attempt.claim, attempt.environment):
        return str(unlike).partition(", but ")[2]
    package, version = attempt.spec.package, attempt.environment.version
    filed, released = runner.request.created_at, runner.lab.release_date(package, version)
    if filed and released and str(released) > filed[:10]:
        return f"{version} came out after the report"
    return ""

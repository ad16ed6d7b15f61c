"""Asks the one question: does this program, on this build, show the reported problem?"""

import ast
from contextlib import suppress
from dataclasses import replace

from packaging.specifiers import SpecifierSet

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.findings import Purpose
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.runs import Program, Watch
from bot.repro.verdicts.answer import answer
from bot.repro.verdicts.claim import Claim
from bot.repro.verdicts.judge import judge
from bot.repro.workspace.optional_packages import with_optional_packages
from classifiers.reading.code.syntax import nodes, statements

_ROUNDS_OF_PACKAGES = 3
_BRANCHES = (ast.For, ast.While, ast.If, ast.FunctionDef)


def probe(
    runner: Runner,
    purpose: Purpose,
    program: Program,
    build: EnvironmentSpec,
    claim: Claim,
    change: str = "",
    fresh: bool = True,
) -> Attempt:
    """Runs a program on a build, judges it and logs it. `status` is the answer.

    It is judged against the claim's symptom, or against the post while there is none.
    Raises one of NO_RUN if the build can't be had or the time is up.
    """
    return runner.note(purpose, look(runner, program, build, claim, fresh), change)


def look(
    runner: Runner,
    program: Program,
    build: EnvironmentSpec,
    claim: Claim,
    fresh: bool = True,
    seconds: float | None = None,
) -> Attempt:
    """Like `probe`, but leaves the logging to the caller, who may have other readings to try."""
    claim = replace(claim, workspace=replace(claim.workspace, code=program.script))
    watch = program.watch or Watch()
    if claim.baseline:
        symptom = claim.baseline.symptoms[0]
        is_caught = symptom.kind == "printed_error" and not symptom.status
        stop_at = (symptom.error.type,) if symptom.error and not claim.baseline.transcript else ()
        lines = watch.lines or symptom.kind == "hang" or bool(symptom.path) or is_caught
        watch = replace(watch, lines=lines, stop_at=stop_at)
    attempt = _judged(runner, replace(program, watch=watch), build, claim, fresh, seconds)
    with suppress(*NO_RUN):
        for _ in range(_ROUNDS_OF_PACKAGES):
            fuller = with_optional_packages(attempt.spec, attempt.environment, attempt.run)
            if fuller == attempt.spec or attempt.status == "present":
                break
            attempt = _judged(runner, attempt.program, fuller, claim, fresh)
    with runner.whatever_the_time():
        return attempt if claim.baseline else _looked_closer(runner, attempt, fresh)


def on_build(runner: Runner, purpose: Purpose, start: Attempt, build: EnvironmentSpec) -> Attempt:
    """Probes another build with an attempt's program, carried over any renamed APIs."""
    runner.check_time()
    script = with_renamed_apis(runner, start, runner.environment(build).installed)
    claim = replace(start.claim, report=replace(start.claim.report, versions={}))
    return probe(runner, purpose, replace(start.program, script=script), build, claim)


def on_release(runner: Runner, purpose: Purpose, start: Attempt, version: str) -> Attempt:
    """Probes another release, with the dependencies of its own time."""
    return on_build(runner, purpose, start, replace(start.spec, version=version, pins=()))


def with_renamed_apis(runner: Runner, start: Attempt, installed: dict[str, str]) -> str:
    """The script, with the new name of each API that was renamed between two environments."""
    script = start.program.script
    for profile in runner.profiles.for_code(start.spec.package, script):
        old, new = start.environment.installed.get(profile.package), installed.get(profile.package)
        for rename in profile.renamed if new else ():
            versions = SpecifierSet(rename.versions, prereleases=True)
            if new and new in versions and not (old and old in versions):
                script = rename.apply(script)
    is_whole = len(statements(script)) == len(statements(start.program.script))
    return script if is_whole else start.program.script


def _judged(
    runner: Runner,
    program: Program,
    build: EnvironmentSpec,
    claim: Claim,
    fresh: bool,
    seconds: float | None = None,
) -> Attempt:
    environment, run = runner.run(build, program, fresh, seconds)
    if claim.baseline:
        judgement = answer(run, program, claim.baseline, claim.reader, environment.installed)
    else:
        judgement = judge(run, claim, environment)
    return Attempt(build, environment, program, claim, run, judgement)


def _looked_closer(runner: Runner, attempt: Attempt, fresh: bool) -> Attempt:
    """Settles a first judgement that needs the lines and files that ran, or a second trace."""
    program, claim, spec = attempt.program, attempt.claim, attempt.spec
    has_branches = any(isinstance(node, _BRANCHES) for node in nodes(program.script))
    may_clear = attempt.verdict == "not_reproduced" and has_branches
    if (may_clear or attempt.judgement.why.code == "elsewhere") and program.watch:
        traced = replace(program, watch=replace(program.watch, lines=True))
        attempt = replace(_judged(runner, traced, spec, claim, fresh), program=program)
    if attempt.judgement.why.code == "mismatch":
        again = runner.run(spec, program)[1].trace
        return replace(attempt, judgement=judge(attempt.run, claim, attempt.environment, again))
    return attempt

"""Runs a report's program on another release, carrying it over renamed APIs."""

from dataclasses import replace

from packaging.specifiers import SpecifierSet

from bot.repro.confirming import rejudged
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.evidence import Purpose
from bot.repro.runner import Attempt, Runner
from bot.repro.runs import Program, Watch
from bot.repro.verdicts.claim import Claim
from classifiers.reading.code.syntax import statements


def on_release(runner: Runner, purpose: Purpose, first: Attempt, version: str) -> Attempt:
    """Runs the attempt's program on another release, with that release's own dependencies."""
    return in_environment(runner, purpose, first, replace(first.spec, version=version, pins=()))


def in_environment(
    runner: Runner, purpose: Purpose, first: Attempt, spec: EnvironmentSpec
) -> Attempt:
    runner.check_time()
    script = with_renamed_apis(runner, first, runner.environment(spec).installed)
    claim = replace(first.claim, report=replace(first.claim.report, versions={}))
    return run_again(runner, purpose, spec, replace(first.program, script=script), claim)


def run_again(
    runner: Runner,
    purpose: Purpose,
    spec: EnvironmentSpec,
    program: Program,
    claim: Claim,
    change: str = "",
    fresh: bool = True,
) -> Attempt:
    """Runs a program, and judges it against the claim's baseline, or else against the post.

    The plain script shows an error by itself. Anything else needs watching.
    """
    kind = claim.baseline.symptoms[0].kind if claim.baseline else None
    if kind == "error":
        attempt = runner.attempt(purpose, spec, replace(program, watch=None), claim, change, fresh)
        if attempt.judgement.why.code != "unreached" or purpose == "fix":
            return attempt
        runner.runs.pop()  # a statement that was only context stopped it
    watch = replace(program.watch or Watch(), lines=kind == "hang")
    program = replace(program, watch=watch)
    return rejudged(runner, runner.attempt(purpose, spec, program, claim, change, fresh))


def with_renamed_apis(runner: Runner, first: Attempt, installed: dict[str, str]) -> str:
    """The script, with the new name of each API that was renamed between two environments."""
    script = first.program.script
    for profile in runner.profiles.for_code(first.spec.package, script):
        old, new = first.environment.installed.get(profile.package), installed.get(profile.package)
        for rename in profile.renamed if new else ():
            versions = SpecifierSet(rename.versions, prereleases=True)
            if new and new in versions and not (old and old in versions):
                script = rename.apply(script)
    is_whole = len(statements(script)) == len(statements(first.program.script))
    return script if is_whole else first.program.script

"""Runs a report's program on another release, carrying it over renamed APIs."""

from dataclasses import replace

from packaging.specifiers import SpecifierSet

from bot.repro.bench import Attempt, Bench
from bot.repro.confirming import rejudged
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.evidence import Purpose
from bot.repro.runs import Program, Watch
from bot.repro.verdicts.claim import Claim
from classifiers.reading.code.syntax import statements


def on_release(bench: Bench, purpose: Purpose, first: Attempt, version: str) -> Attempt:
    """With that release's own dependencies."""
    return in_environment(bench, purpose, first, replace(first.spec, version=version, pins=()))


def in_environment(
    bench: Bench, purpose: Purpose, first: Attempt, spec: EnvironmentSpec
) -> Attempt:
    bench.check_time()
    script = carried_over(bench, first, bench.environment(spec).installed)
    claim = replace(first.claim, report=replace(first.claim.report, versions={}))
    return run_again(bench, purpose, spec, replace(first.program, script=script), claim)


def run_again(
    bench: Bench,
    purpose: Purpose,
    spec: EnvironmentSpec,
    program: Program,
    claim: Claim,
    change: str = "",
    fresh: bool = True,
) -> Attempt:
    """Judged against the claim's baseline if it has one, and else against the post.

    The plain script shows an error by itself. Anything else needs watching.
    """
    kind = claim.baseline.symptoms[0].kind if claim.baseline else None
    if kind == "error":
        attempt = bench.attempt(purpose, spec, replace(program, watch=None), claim, change, fresh)
        if attempt.judgement.why.code != "unreached" or purpose == "fix":
            return attempt
        bench.runs.pop()  # a statement that was only context stopped it
    watch = replace(program.watch or Watch(), lines=kind == "hang")
    program = replace(program, watch=watch)
    return rejudged(bench, bench.attempt(purpose, spec, program, claim, change, fresh))


def carried_over(bench: Bench, first: Attempt, installed: dict[str, str]) -> str:
    """The script, with the new name of each API that was renamed between two environments."""
    script = first.program.script
    for profile in bench.profiles.for_code(first.spec.package, script):
        old, new = first.environment.installed.get(profile.package), installed.get(profile.package)
        for rename in profile.renamed if new else ():
            versions = SpecifierSet(rename.versions, prereleases=True)
            if new and new in versions and not (old and old in versions):
                script = rename.apply(script)
    is_whole = len(statements(script)) == len(statements(first.program.script))
    return script if is_whole else first.program.script

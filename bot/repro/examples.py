"""Runs a known error's own example, where the reporter's code cannot show the error."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from packaging.version import Version

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.evidence import Evidence, Fix
from bot.repro.fixes.testing import try_fixes
from bot.repro.reasons import Reason
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.runs import Program
from bot.repro.verdicts.claim import Baseline, Claim, because, reproduced
from bot.repro.verdicts.errors import same_message
from bot.repro.verdicts.failures import failures_in
from bot.repro.workspace.preparing import companions_of
from bot.repro.workspace.replay import replayable
from classifiers.reading.report import Report
from classifiers.reading.suggestion import Suggestion
from classifiers.reading.workspace import Workspace
from classifiers.signatures.known_error import Example
from classifiers.signatures.matching import text_to_match
from classifiers.signatures.patterns import found_in


def with_example(runner: Runner, evidence: Evidence) -> Evidence:
    known = runner.request.known_error
    settled = evidence.verdict == "not_reproduced" or any(fix.verified for fix in evidence.fixes)
    if known is None or known.example is None or settled:
        return evidence
    runner.lab.check()
    if (shown := _shown_example(runner, known.example)) is None:
        return evidence
    fixes = evidence.fixes
    if runner.request.try_fixes:
        untried = () if evidence.verdict == "reproduced" else runner.request.suggestions
        fixes += _fixes_for(runner, known.example, shown, untried)
    script = replayable(known.example.code, shown.environment)
    return replace(evidence, example=shown.record, example_script=script, fixes=fixes)


def example_build(
    example: Example, version: str, allow: Sequence[str], python: str | None = None
) -> EnvironmentSpec:
    spec = EnvironmentSpec(
        example.package, version, python, requirements=example.requirements, allow=tuple(allow)
    )
    return replace(spec, companions=companions_of(example.code, spec))


def run_example(
    runner: Runner, code: str, spec: EnvironmentSpec, wordings: Sequence[str], fresh: bool
) -> Attempt:
    """An example's first judgement, in which the rule's wordings stand for the post."""
    program = Program(code)
    environment, run = runner.run(spec, program, fresh)
    claim, failed = Claim(Report(spec.package), "", Workspace(code)), next(failures_in(run), None)
    judgement = because("other_error", error=failed.error) if failed else because("example_passed")
    whole = f"{run.raised.type}: {run.raised.message}" if run.raised else ""
    if failed and found_in(wordings, f"{text_to_match(failed.error)}\n{whole}"):
        # The corrected example may be laid out anew, so no nested line of this one is required.
        symptom = replace(failed.as_symptom(code), path=())
        judgement = replace(reproduced(symptom), why=Reason("example_failed"))
        claim = replace(claim, baseline=Baseline((symptom,), tuple(s.source for s in run.trace)))
    return runner.note("example", Attempt(spec, environment, program, claim, run, judgement))


def _shown_example(runner: Runner, example: Example) -> Attempt | None:
    """On the reporter's release, or else on one that words the error as the report does."""
    report = runner.request.report
    named = report.versions.get(example.package)
    theirs = runner.lab.resolve(example.package, named) if named else None
    shown: Attempt | None = None
    later = (v for v in example.versions if theirs and Version(v) > Version(theirs))
    nearest = min(later, key=Version, default=None)
    for version in dict.fromkeys(filter(None, (theirs, nearest, *example.versions[:1]))):
        spec = example_build(example, version, runner.request.allow, report.versions.get("python"))
        with suppress(*NO_RUN):
            fresh = not runner.is_slow(spec)
            attempt = run_example(runner, example.code, spec, example.error_patterns, fresh)
            seen = attempt.judgement.error
            if attempt.status == "present" and seen:
                shown = shown or attempt
                if report.error is None or same_message(report.error.message, seen.message):
                    return attempt
    return shown


def _fixes_for(
    runner: Runner, example: Example, shown: Attempt, advice: tuple[Suggestion, ...]
) -> tuple[Fix, ...]:
    """The rule's own fix, and whatever advice does not depend on the reporter's code."""
    general = [s for s in advice if s.source == "thread" and (s.before or not (s.code or s.diff))]
    own = Suggestion(
        source="rule",
        code=example.fixed_code,
        requirements=example.fixed_requirements,
        variables=example.fixed_variables,
    )
    fixes = try_fixes(runner, shown, (*general, own), "example")
    return tuple(fix for fix in fixes if fix.tested_on)

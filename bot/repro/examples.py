"""Runs a known error's own example, where the reporter's code cannot show the error."""

from contextlib import suppress
from dataclasses import replace

from packaging.version import Version

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.evidence import Evidence, Fix
from bot.repro.fixes.testing import try_fixes
from bot.repro.reasons import Reason
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.runs import Program
from bot.repro.verdicts.claim import Baseline, Claim, Judgement, Symptom, Verdict
from bot.repro.verdicts.errors import failure_of, same_message
from bot.repro.workspace.preparing import companions_of
from bot.repro.workspace.replay import replayable
from classifiers.reading.report import Report
from classifiers.reading.suggestion import Suggestion
from classifiers.reading.workspace import Workspace
from classifiers.signatures.known_error import Example
from classifiers.signatures.patterns import found_in


def with_example(runner: Runner, evidence: Evidence) -> Evidence:
    known = runner.request.known_error
    settled = evidence.verdict == "not_reproduced" or any(fix.verified for fix in evidence.fixes)
    if known is None or known.example is None or settled:
        return evidence
    runner.lab.check()
    if (shown := _run_example(runner, known.example)) is None:
        return evidence
    fixes = evidence.fixes
    if runner.request.try_fixes:
        untried = () if evidence.verdict == "reproduced" else runner.request.suggestions
        fixes += _fixes_for(runner, known.example, shown, untried)
    script = replayable(known.example.code, shown.environment)
    return replace(evidence, example=shown.record, example_script=script, fixes=fixes)


def _run_example(runner: Runner, example: Example) -> Attempt | None:
    """On the reporter's release, or else on one that words the error as the report does."""
    report = runner.request.report
    named = report.versions.get(example.package)
    theirs = runner.lab.resolve(example.package, named) if named else None
    shown: Attempt | None = None
    later = (v for v in example.versions if theirs and Version(v) > Version(theirs))
    nearest = min(later, key=Version, default=None)
    for version in dict.fromkeys(filter(None, (theirs, nearest, *example.versions[:1]))):
        with suppress(*NO_RUN):
            attempt = _attempt(runner, example, version)
            seen = attempt.judgement.error
            if attempt.verdict == "reproduced" and seen:
                shown = shown or attempt
                if report.error is None or same_message(report.error.message, seen.message):
                    return attempt
    return shown


def _attempt(runner: Runner, example: Example, version: str) -> Attempt:
    spec = EnvironmentSpec(
        example.package,
        version,
        python=runner.request.report.versions.get("python"),
        requirements=example.requirements,
        allow=runner.request.allow,
    )
    spec = replace(spec, companions=companions_of(example.code, spec))
    program = Program(example.code)
    environment, run = runner.run(spec, program, fresh=False)
    seen = failure_of(run)
    whole = f"{run.raised.type}: {run.raised.message}" if run.raised else ""
    text = f"{seen.type}: {seen.message}\n{whole}" if seen else ""
    claim = Claim(Report(package=example.package), "", Workspace(example.code))
    if seen and found_in(example.error_patterns, text):
        at = next((s for s in run.trace if s.raised or not s.finished), run.trace[-1])
        symptoms = (Symptom("error", at.index, at.source, seen),)
        judgement = Judgement("reproduced", Reason("example_failed"), seen, symptoms, (at.index,))
        claim = replace(claim, baseline=Baseline(symptoms, tuple(s.source for s in run.trace)))
    else:
        verdict: Verdict = "different_error" if seen else "not_reproduced"
        judgement = Judgement(verdict, Reason("example_passed"), seen)
    return runner.note("example", Attempt(spec, environment, program, claim, run, judgement))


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

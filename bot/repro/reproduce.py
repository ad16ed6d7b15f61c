"""The second step: runs a request, and returns what was seen."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.repro.bench import Attempt, Bench, Progress
from bot.repro.environments.spec import EnvironmentUnavailable
from bot.repro.evidence import Evidence, Fix, Obstacle
from bot.repro.examples import fixes_for_example, run_example
from bot.repro.first_attempt import first_attempt
from bot.repro.fixes.trials import on_newest, try_fixes
from bot.repro.lab import Lab, SandboxUnavailable
from bot.repro.releases import across_releases
from bot.repro.repeating import steady
from bot.repro.replay import replayable
from bot.repro.request import Request
from bot.repro.subject import choose_subject
from classifiers.reading.suggestion import Suggestion


def reproduce(
    request: Request, lab: Lab, checkout: Path | None = None, progress: Progress | None = None
) -> Evidence:
    """Trouble with the sandbox or an environment is a `not_runnable` verdict, never an error."""
    bench = Bench(lab, request, progress)
    try:
        evidence = _run_report(bench, checkout)
    except SandboxUnavailable as trouble:
        return _unrunnable("sandbox", f"there is no sandbox. {trouble}")
    except EnvironmentUnavailable as trouble:
        evidence = _unrunnable("environment", f"there is no environment for it. {trouble}")
    with suppress(SandboxUnavailable, EnvironmentUnavailable):
        evidence = _with_example(bench, evidence)
    return replace(evidence, runs=tuple(bench.runs))


def _unrunnable(obstacle: Obstacle, reason: str) -> Evidence:
    return Evidence("not_runnable", reason, obstacle)


def _run_report(bench: Bench, checkout: Path | None) -> Evidence:
    report = bench.request.report
    if report.snippet is None:
        return Evidence("no_code", "the report holds no code to run")
    if "accelerator" in report.topics:
        reason = "the report is specific to a GPU or TPU, and only a CPU is available"
        return _unrunnable("accelerator", reason)
    readings = [s for s in (report.snippet, *report.snippet.alternatives) if not s.flaw]
    invalid = _unrunnable("fragment", f"it is not valid Python ({report.snippet.flaw})")
    if not readings:
        return invalid
    bench.lab.check()
    spec, checkout = choose_subject(bench.request, bench.lab, checkout)
    first, flaky = steady(bench, first_attempt(bench, spec, checkout, readings))
    if report.snippet.flaw and first.verdict != "reproduced":
        return invalid
    evidence = replace(_evidence_of(first), flaky=flaky)
    if first.verdict == "not_runnable":
        return evidence
    evidence = across_releases(bench, first, evidence)
    if first.verdict == "reproduced" and not flaky and bench.request.try_fixes:
        evidence = replace(evidence, fixes=_fixes(bench, first, evidence))
    return evidence


def _evidence_of(attempt: Attempt) -> Evidence:
    environment, judgement = attempt.environment, attempt.judgement
    pins = [(name, v) for name, v in attempt.spec.pins if environment.installed.get(name) == v]
    return Evidence(
        verdict=judgement.verdict,
        reason=judgement.reason,
        obstacle=judgement.obstacle,
        package=environment.package,
        version=environment.version,
        python=environment.python,
        error=judgement.error,
        printed=attempt.run.stdout[-2000:].strip(),
        script=replayable(attempt.program.script, environment),
        arguments=attempt.program.arguments,
        variables=attempt.program.variables,
        used_checkout=attempt.program.checkout is not None,
        repairs=attempt.claim.snippet.repairs,
        notes=environment.notes,
        guessed=attempt.claim.snippet.guessed,
        stand_in=attempt.claim.snippet.stand_in,
        pins=tuple(f"{name}=={version}" for name, version in pins),
    )


def _fixes(bench: Bench, first: Attempt, evidence: Evidence) -> tuple[Fix, ...]:
    fixes = try_fixes(bench, first, bench.request.suggestions, "report")
    newest = evidence.latest_version
    if newest and newest != evidence.version and evidence.latest == "reproduced":
        fixes = on_newest(bench, first, fixes, newest)
    if newest and evidence.latest == "not_reproduced":
        release = evidence.fixed_in or newest
        pin = f"{first.spec.package}=={release}"
        passed_on = tuple(dict.fromkeys((release, newest)))
        upgrade = Suggestion("upgrade", requirements=(pin,))
        if not any(fix.suggestion.requirements == (pin,) for fix in fixes):
            diff = f"-{first.spec.package}=={evidence.version}\n+{pin}"
            fixes += (Fix(upgrade, True, "report", diff, "library", passed_on),)
    return fixes


def _with_example(bench: Bench, evidence: Evidence) -> Evidence:
    known = bench.request.known_error
    settled = evidence.verdict == "not_reproduced" or any(fix.verified for fix in evidence.fixes)
    if known is None or known.example is None or settled:
        return evidence
    bench.lab.check()
    if (shown := run_example(bench, known.example)) is None:
        return evidence
    fixes = evidence.fixes
    if bench.request.try_fixes:
        untried = () if evidence.verdict == "reproduced" else bench.request.suggestions
        fixes += fixes_for_example(bench, known.example, shown, untried)
    script = replayable(known.example.code, shown.environment)
    return replace(evidence, example=shown.observation, example_script=script, fixes=fixes)

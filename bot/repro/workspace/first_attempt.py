"""Finds the reading of a report's code that shows its problem, on one release."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.repro.environments.source_tree import modules_in
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.evidence import Evidence, Reproduction
from bot.repro.probe import look
from bot.repro.repository_code import module_name, sources_under
from bot.repro.request import Request
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.verdicts.claim import Claim, because
from bot.repro.verdicts.faking import is_on_purpose
from bot.repro.verdicts.judge import reported_warnings
from bot.repro.verdicts.values import Reader
from bot.repro.workspace.name_search import importable, imports_from_library, nearest_attribute
from bot.repro.workspace.preparing import lacking_names, prepare, program_of, with_imports
from bot.repro.workspace.readings import ways_to_run
from classifiers.reading.quotes import read_quotes
from classifiers.reading.workspace import Workspace

_MISSPELT = re.compile(r"module '([\w.]+)' has no attribute '(\w+)'")


def first_attempt(
    runner: Runner, spec: EnvironmentSpec, checkout: Path | None, readings: list[Workspace]
) -> tuple[Attempt, list[Attempt]]:
    """The first reading that reproduces, or else the likeliest; and the others. None is logged.

    The likeliest clears a report only if the post's other blocks ran too.
    """
    ways = ways_to_run(runner, spec, readings)
    attempts = [_attempt(runner, *ways[0], checkout)]
    for way in ways[1:]:
        if attempts[-1].verdict == "reproduced" or attempts[-1].run.outcome == "timed_out":
            break
        with suppress(*NO_RUN):
            attempts.append(_attempt(runner, *way, checkout))
    chosen = attempts.pop(-1 if attempts[-1].verdict == "reproduced" else 0)
    failing = (other.run.raised and not other.claim.workspace.guessed for other in attempts)
    if chosen.verdict == "not_reproduced" and any(failing):
        chosen = replace(chosen, judgement=because("guessed"))
    return chosen, attempts


def claim_for(runner: Runner, stored: Reproduction, evidence: Evidence) -> Claim:
    """The claim of a report whose symptom is already known."""
    package, script = stored.spec.package, stored.program.script
    reader = Reader.of(runner.profiles.all(package), package, script)
    baseline = replace(stored.baseline, doubt=evidence.doubt_about_a_pass)
    return Claim(runner.request.report, "", Workspace(script), (), reader, baseline)


def modules_under_test(
    runner: Runner, spec: EnvironmentSpec, checkout: Path | None
) -> frozenset[str]:
    """The top-level modules of the library, and of the checkout that uses it."""
    own = (
        module_name(path).partition(".")[0]
        for path in (sources_under(checkout) if checkout else ())
    )
    return frozenset({*modules_in(runner.environment(spec)), *own})


def claim_of(runner: Runner, workspace: Workspace, package: str) -> Claim:
    request: Request = runner.request
    title, _, body = request.text.partition("\n")
    quotes, error = tuple(read_quotes(title, (body, *request.replies))), request.report.error
    shown = [q for q in quotes if error and q.form == "output" and error.type in q.text]
    fine = [quote.text for quote in shown if quote.role == "context"]
    # It may be another library's way of failing, or be there for what a test runner then prints.
    is_context = error and (
        len(fine) == len(shown) > 0
        or any(error.message in text for text in fine if error.message)
        or is_on_purpose(error, workspace)
    )
    return Claim(
        replace(request.report, package=package, error=None if is_context else error),
        request.text,
        workspace,
        quotes,
        Reader.of(runner.profiles.all(package), package, workspace.code),
    )


def _attempt(
    runner: Runner, spec: EnvironmentSpec, workspace: Workspace, checkout: Path | None
) -> Attempt:
    """A run may show that a name is missing or misspelt. That is mended, and it is run again."""
    spec, workspace = prepare(runner, spec, checkout, workspace)
    attempt = _run(runner, spec, workspace, checkout)
    for repair in (_with_names_found, _respelt):
        with suppress(*NO_RUN):
            if attempt.verdict != "reproduced" and (repaired := repair(runner, attempt)):
                attempt = _run(runner, attempt.spec, repaired, checkout)
    return attempt


def _run(
    runner: Runner, spec: EnvironmentSpec, workspace: Workspace, checkout: Path | None
) -> Attempt:
    program = program_of(runner, workspace, spec.package, checkout)
    modules = modules_under_test(runner, spec, checkout)
    claim = replace(claim_of(runner, workspace, spec.package), modules=modules)
    is_fresh = bool(reported_warnings(claim)) or not runner.is_slow(spec)  # its import may warn
    return look(runner, program, spec, claim, is_fresh)


def _with_names_found(runner: Runner, attempt: Attempt) -> Workspace | None:
    workspace = attempt.claim.workspace
    if not any(s.raised and "is not defined" in s.raised.message for s in attempt.run.trace):
        return None
    sought = importable(workspace.code, lacking_names(runner, workspace.code))
    found = imports_from_library(runner, attempt, sought) if sought else {}
    return with_imports(workspace, found, last=True) if found else None


def _respelt(runner: Runner, attempt: Attempt) -> Workspace | None:
    """Code that was retyped into the issue, with a slip that the real code can't have had."""
    error, workspace = attempt.judgement.error, attempt.claim.workspace
    slip = _MISSPELT.match(error.message) if error and runner.request.report.error else None
    if attempt.verdict != "different_error" or not slip or f".{slip[2]}" not in workspace.code:
        return None
    meant = nearest_attribute(runner, attempt.spec, slip[1], slip[2])
    if meant is None:
        return None
    code = re.sub(rf"\.{slip[2]}\b", f".{meant}", workspace.code)
    repairs = (*workspace.repairs, f"corrected `{slip[2]}` to `{meant}`")
    return replace(workspace, code=code, repairs=repairs, guessed=True)

"""Finds the reading of a report's code that shows its problem, on one release."""

import ast
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.repro.confirming import rejudged
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.request import Request
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.verdicts.claim import Claim, no_verdict
from bot.repro.verdicts.values import Reader
from bot.repro.workspace.name_search import importable, imports_from_library, nearest_attribute
from bot.repro.workspace.preparing import lacking_names, prepare, program_of, with_imports
from bot.repro.workspace.readings import ways_to_run
from classifiers.reading.code.syntax import nodes
from classifiers.reading.quotes import read_quotes
from classifiers.reading.workspace import Workspace

_MISSPELT = re.compile(r"module '([\w.]+)' has no attribute '(\w+)'")
_BRANCHES = (ast.For, ast.While, ast.If, ast.FunctionDef)


def first_attempt(
    runner: Runner, spec: EnvironmentSpec, checkout: Path | None, readings: list[Workspace]
) -> Attempt:
    """The first reading that reproduces. Failing that the likeliest, which alone may clear."""
    earlier = len(runner.runs)
    ways = ways_to_run(runner, spec, readings)
    attempts = [_attempt(runner, *ways[0], checkout)]
    for way in ways[1:]:
        if attempts[-1].verdict == "reproduced" or attempts[-1].run.outcome == "timed_out":
            break
        with suppress(*NO_RUN):
            attempts.append(_attempt(runner, *way, checkout))
    chosen = attempts[-1] if attempts[-1].verdict == "reproduced" else attempts[0]
    if chosen.verdict == "not_reproduced":
        chosen = _cleared(runner, chosen, attempts[1:])
    runner.runs[earlier:] = [
        run if run is chosen.record else replace(run, purpose="reading")
        for run in runner.runs[earlier:]
    ]
    return chosen


def claim_of(runner: Runner, workspace: Workspace, package: str) -> Claim:
    request: Request = runner.request
    title, _, body = request.text.partition("\n")
    quotes, error = tuple(read_quotes(title, (body, *request.replies))), request.report.error
    roles = {q.role for q in quotes if error and q.form == "output" and error.type in q.text}
    is_comparison = roles == {"context"}  # such as another library's way of failing
    return Claim(
        replace(request.report, package=package, error=None if is_comparison else error),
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
    return rejudged(runner, attempt)


def _run(
    runner: Runner, spec: EnvironmentSpec, workspace: Workspace, checkout: Path | None
) -> Attempt:
    program = program_of(runner, workspace, spec.package, checkout)
    claim = claim_of(runner, workspace, spec.package)
    return runner.attempt("reported", spec, program, claim, fresh=False)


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


def _cleared(runner: Runner, attempt: Attempt, others: list[Attempt]) -> Attempt:
    """A pass clears a report only if its other blocks ran too, and no branch was passed by."""
    if any(other.run.raised and not other.claim.workspace.guessed for other in others):
        return replace(attempt, judgement=no_verdict("guessed"))
    watch = attempt.program.watch
    if watch is None or not any(isinstance(n, _BRANCHES) for n in nodes(attempt.program.script)):
        return attempt
    runner.runs = [run for run in runner.runs if run is not attempt.record]
    program = replace(attempt.program, watch=replace(watch, lines=True))
    return runner.attempt(
        "reported", attempt.spec, program, attempt.claim, fresh=False, needed=True
    )

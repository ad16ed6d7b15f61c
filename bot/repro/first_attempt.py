"""Finds the reading of a report's code that shows its failure, on the reported release."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.repro.bench import Attempt, Bench
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.name_search import nearest_attribute
from bot.repro.preparing import prepare
from bot.repro.runs import Program
from bot.repro.subject import safe_variables
from bot.repro.verdicts.judge import Claim
from classifiers.reading.snippet import Snippet

_MISSPELT = re.compile(r"module '([\w.]+)' has no attribute '(\w+)'")


def first_attempt(
    bench: Bench, spec: EnvironmentSpec, checkout: Path | None, readings: list[Snippet]
) -> Attempt:
    """The first reading that reproduces. Failing that the likeliest, which alone may clear."""
    likeliest = last = _attempt(bench, spec, checkout, readings[0])
    for reading in (*_respelt(bench, likeliest), *readings[1:]):
        if last.verdict == "reproduced" or last.run.outcome == "timed_out":
            break
        with suppress(EnvironmentUnavailable):
            last = _attempt(bench, spec, checkout, reading)
    chosen = last if last.verdict == "reproduced" else likeliest
    bench.runs = [
        run if run is chosen.observation else replace(run, purpose="reading") for run in bench.runs
    ]
    return chosen


def _attempt(
    bench: Bench, spec: EnvironmentSpec, checkout: Path | None, snippet: Snippet
) -> Attempt:
    spec, snippet = prepare(bench, spec, checkout, snippet)
    program = Program(snippet.code, snippet.arguments, safe_variables(snippet.variables), checkout)
    claim = Claim(bench.request.report, bench.request.text, snippet)
    return bench.attempt("reported", spec, program, claim)


def _respelt(bench: Bench, attempt: Attempt) -> list[Snippet]:
    """Code that was retyped into the issue, with a slip that the real code can't have had."""
    error, snippet = attempt.judgement.error, attempt.claim.snippet
    slip = _MISSPELT.match(error.message) if error and bench.request.report.error else None
    if attempt.verdict != "different_error" or not slip or f".{slip[2]}" not in snippet.code:
        return []
    meant = nearest_attribute(bench, attempt.spec, slip[1], slip[2])
    if meant is None:
        return []
    code = re.sub(rf"\.{slip[2]}\b", f".{meant}", snippet.code)
    repairs = (*snippet.repairs, f"corrected `{slip[2]}` to `{meant}`")
    return [replace(snippet, code=code, repairs=repairs, guessed=True)]

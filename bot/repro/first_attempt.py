"""Finds the reading of a report's code that shows its failure, on the reported release."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.repro.bench import Attempt, Bench
from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.name_search import nearest_attribute
from bot.repro.preparing import prepare
from bot.repro.runs import Program
from bot.repro.subject import safe_variables
from bot.repro.verdicts.judge import Claim
from classifiers.reading.distributions import distribution_of
from classifiers.reading.snippet import Snippet

_MOST_OPTIONAL_PACKAGES = 2
_WANTED_PACKAGE = re.compile(
    r"(?:No module named|optional dependency|pip install|[Ii]nstall|requires|import) [`'\"]?(\w+)"
)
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
    return last if last.verdict == "reproduced" else likeliest


def _attempt(
    bench: Bench, spec: EnvironmentSpec, checkout: Path | None, snippet: Snippet
) -> Attempt:
    spec, snippet = prepare(bench, spec, checkout, snippet)
    program = Program(snippet.code, snippet.arguments, safe_variables(snippet.variables), checkout)
    claim = Claim(bench.request.report, bench.request.text, snippet)
    attempt = bench.attempt("reported", spec, program, claim)
    with suppress(EnvironmentUnavailable):
        for _ in range(_MOST_OPTIONAL_PACKAGES):
            if not (wanted := _optional_package(attempt)):
                break
            spec = replace(spec, companions=(*spec.companions, wanted))
            attempt = bench.attempt("reported", spec, program, claim)
    return attempt


def _optional_package(attempt: Attempt) -> str | None:
    """An allowed package that the library asked for as it ran."""
    raised, spec = attempt.run.raised, attempt.spec
    if raised is None or attempt.judgement.obstacle != "module":
        return None
    named = map(distribution_of, _WANTED_PACKAGE.findall(raised.message[:1000]))
    present = {*attempt.environment.installed, *spec.companions}
    return next(
        (name for name in named if name not in present and is_allowed(name, spec.allow)), None
    )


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

"""Cuts a reproduced script down, and turns it into a regression test."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bot.repro.bench import NO_RUN, Bench, OutOfTime, Progress
from bot.repro.commits.opening import open_library
from bot.repro.evidence import Evidence, Minimal, Minimised, Reproduction
from bot.repro.lab import Lab, SandboxUnavailable
from bot.repro.minimise.builds import Runner
from bot.repro.minimise.example import confirmed_example, own_lines
from bot.repro.minimise.pytest_file import Issue
from bot.repro.minimise.regression import regression_test
from bot.repro.minimise.search import Search
from bot.repro.minimise.source import count_lines
from bot.repro.minimise.subject import LeftAlone, Subject, study
from bot.repro.request import Request

__all__ = ["Issue", "minimise", "quicker", "why_left_alone"]

_SEARCH_SHARE = 0.75  # of the budget; the rest is for confirming, and for the test
_SLOW_SECONDS = 5
_TROUBLE = (LeftAlone, SandboxUnavailable, *NO_RUN)


def why_left_alone(evidence: Evidence) -> str | None:
    """What rules minimising out before any run."""
    if evidence.verdict != "reproduced":
        return "the report was not reproduced"
    if evidence.reproduction is None:
        return "the report must be run again first"
    if evidence.flaky:
        return "it fails only some of the time, so a smaller script's pass would prove nothing"
    if evidence.reproduction.baseline.symptoms[0].kind == "hang":
        return "it hangs, and any endless loop would look the same"
    return None


def minimise(
    request: Request,
    evidence: Evidence,
    lab: Lab,
    issue: Issue,
    seconds: float = 120,
    checkout: Path | None = None,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Minimised:
    """Trouble becomes a reason, never an error. Raises Cancelled once `cancelled` says so."""
    if reason := why_left_alone(evidence):
        return Minimised(no_example=reason, no_test=reason)
    end = time.monotonic() + seconds
    with Bench(lab, request, progress, cancelled) as bench:
        bench.deadline = end - seconds * (1 - _SEARCH_SHARE)
        try:
            importable = open_library(bench, checkout)
            runner = bench.enter_context(
                Runner(bench, importable if evidence.used_checkout else None)
            )
            subject, example = _example(runner, evidence)
        except _TROUBLE as trouble:
            return Minimised(no_example=_reason(trouble), no_test=_reason(trouble))
        bench.deadline = end
        bench.progress("Writing a regression test")
        try:
            test = regression_test(runner, subject, evidence, example.reproduction.program, issue)
        except _TROUBLE as trouble:
            return Minimised(example, no_test=_reason(trouble))
    return Minimised(example, test)


def quicker(
    bench: Bench, evidence: Evidence, probes: int, checkout: Path | None = None
) -> Reproduction | None:
    """A smaller script for a search of many runs, if the original is slow enough to repay it.

    Whatever the search finds must be confirmed on the original.
    """
    seconds, deadline = evidence.seconds_to_fail, bench.deadline
    if evidence.quick_reproduction or why_left_alone(evidence) or seconds < _SLOW_SECONDS:
        return evidence.quick_reproduction
    now, was_late, runs = time.monotonic(), bench.ran_out_of_time, list(bench.runs)
    bench.deadline = now + min(probes * seconds, deadline - now) / 3
    try:
        with Runner(bench, checkout) as runner:
            minimised = Minimised(_example(runner, evidence)[1])
    except _TROUBLE:
        return None
    finally:
        bench.deadline, bench.ran_out_of_time, bench.runs = deadline, was_late, runs
    return replace(evidence, minimised=minimised).quick_reproduction


def _example(runner: Runner, evidence: Evidence) -> tuple[Subject, Minimal]:
    assert evidence.reproduction
    runner.bench.progress("Cutting the script down")
    subject = study(runner, evidence, evidence.reproduction)
    search = Search(runner, subject)
    search.run()
    runner.close()
    posted = min(own_lines(evidence.reproduction.program), count_lines(runner.bench.request.text))
    return subject, confirmed_example(runner, subject, search, posted)


def _reason(trouble: Exception) -> str:
    if isinstance(trouble, OutOfTime):
        return "the time ran out before a smaller script was found"
    return str(trouble).rstrip(".")

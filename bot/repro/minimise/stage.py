"""Makes the example and then the test, within one time budget."""

import time
from collections.abc import Callable
from pathlib import Path

from bot.repro.bench import NO_RUN, Bench, OutOfTime
from bot.repro.commits.opening import open_library
from bot.repro.evidence import Evidence, Minimised
from bot.repro.lab import Lab, SandboxUnavailable
from bot.repro.minimise.builds import Runner
from bot.repro.minimise.example import Confirmed, confirmed_example, own_lines
from bot.repro.minimise.pytest_file import Issue
from bot.repro.minimise.regression import regression_test
from bot.repro.minimise.search import Search
from bot.repro.minimise.source import count_lines
from bot.repro.minimise.subject import LeftAlone, Subject, study
from bot.repro.request import Request
from bot.repro.runs import Progress

_SEARCH_SHARE = 0.75  # of the budget; the rest is for confirming, and for the test
TROUBLE = (LeftAlone, SandboxUnavailable, *NO_RUN)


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
            subject, confirmed = cut_down(runner, evidence)
        except TROUBLE as trouble:
            return Minimised(no_example=_reason(trouble), no_test=_reason(trouble))
        bench.deadline = end
        bench.progress("Writing a regression test")
        try:
            test = regression_test(runner, subject, evidence, confirmed, issue)
        except TROUBLE as trouble:
            return Minimised(confirmed.example, no_test=_reason(trouble))
    return Minimised(confirmed.example, test)


def cut_down(runner: Runner, evidence: Evidence) -> tuple[Subject, Confirmed]:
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

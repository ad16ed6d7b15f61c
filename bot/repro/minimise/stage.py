"""Makes the example and then the test, within one time budget."""

import time
from collections.abc import Callable
from pathlib import Path

from bot.repro.commits.opening import open_library
from bot.repro.evidence import Evidence, Minimised
from bot.repro.lab import Lab, SandboxUnavailable
from bot.repro.minimise.builds import Tester
from bot.repro.minimise.example import Confirmed, confirmed_example, own_lines
from bot.repro.minimise.limits import why_not_minimised
from bot.repro.minimise.pytest_file import Issue
from bot.repro.minimise.regression import regression_test
from bot.repro.minimise.search import Search
from bot.repro.minimise.source import count_lines
from bot.repro.minimise.subject import NotMinimised, Subject, study
from bot.repro.request import Request
from bot.repro.runner import NO_RUN, OutOfTime, Runner
from bot.repro.runs import Progress
from bot.repro.workspace.claims import claim_for

_SEARCH_SHARE = 0.75  # of the budget; the rest is for confirming, and for the test
TROUBLE = (NotMinimised, SandboxUnavailable, *NO_RUN)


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
    """Makes the example and the test. A failure becomes a reason; only Cancelled is raised."""
    if reason := why_not_minimised(evidence):
        return Minimised(no_example=reason, no_test=reason)
    end = time.monotonic() + seconds
    with Runner(lab, request, progress, cancelled) as runner:
        runner.deadline = end - seconds * (1 - _SEARCH_SHARE)
        try:
            importable = open_library(runner, checkout)
            subject, confirmed = cut_down(
                runner, evidence, importable if evidence.used_checkout else None
            )
        except TROUBLE as trouble:
            return Minimised(no_example=_reason(trouble), no_test=_reason(trouble))
        runner.deadline = end
        runner.progress("Writing a regression test")
        try:
            test = regression_test(subject, evidence, confirmed, issue)
        except TROUBLE as trouble:
            return Minimised(confirmed.example, no_test=_reason(trouble))
    return Minimised(confirmed.example, test)


def cut_down(
    runner: Runner, evidence: Evidence, checkout: Path | None
) -> tuple[Subject, Confirmed]:
    stored = evidence.reproduction
    assert stored
    runner.progress("Cutting the script down")
    tester = Tester(runner, checkout, claim_for(runner, stored, evidence).reader)
    subject = study(tester, evidence, stored)
    search = Search(subject)
    search.run()
    runner.cool()
    posted = min(own_lines(stored.program), count_lines(runner.request.text))
    return subject, confirmed_example(subject, search, posted)


def _reason(trouble: Exception) -> str:
    if isinstance(trouble, OutOfTime):
        return "the time ran out before a smaller script was found"
    return str(trouble).rstrip(".")

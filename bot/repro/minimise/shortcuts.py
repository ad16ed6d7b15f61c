"""Lets searches and sweeps run the minimal script, where the reporter's is slow."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bot.repro.evidence import Evidence, Minimised, Reproduction
from bot.repro.lab import Lab
from bot.repro.minimise.builds import Tester
from bot.repro.minimise.stage import TROUBLE, cut_down, why_not_minimised
from bot.repro.request import Request
from bot.repro.runner import Runner
from bot.repro.runs import Progress
from bot.repro.versions.other_release import run_again
from bot.repro.workspace.first_attempt import claim_of
from classifiers.reading.workspace import Workspace

_SLOW_SECONDS = 5


def quicker(
    runner: Runner, evidence: Evidence, probes: int, checkout: Path | None = None
) -> Reproduction | None:
    """A smaller script for a search of many runs, if the original is slow enough to repay it.

    Whatever the search finds must be confirmed on the original.
    """
    seconds, deadline = evidence.seconds_to_fail, runner.deadline
    if evidence.quick_reproduction or why_not_minimised(evidence) or seconds < _SLOW_SECONDS:
        return evidence.quick_reproduction
    now, was_late, runs = time.monotonic(), runner.ran_out_of_time, list(runner.runs)
    runner.deadline = now + min(probes * seconds, deadline - now) / 3
    try:
        with Tester(runner, checkout) as tester:
            minimised = Minimised(cut_down(tester, evidence)[1].example)
    except TROUBLE:
        return None
    finally:
        runner.deadline, runner.ran_out_of_time, runner.runs = deadline, was_late, runs
    return replace(evidence, minimised=minimised).quick_reproduction


def still_failing(
    request: Request,
    evidence: Evidence,
    lab: Lab,
    release: str,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Evidence | None:
    """The evidence brought up to a new release, if the minimal script fails there as before.

    None means that the original has to be run: it alone can show that the issue is fixed.
    """
    quick = evidence.quick_reproduction
    if quick is None or evidence.latest != "reproduced" or evidence.used_checkout:
        return None
    spec = replace(quick.spec, version=release, pins=())
    workspace = Workspace(quick.program.script, files=tuple(quick.program.helpers.items()))
    with Runner(lab, request, progress, cancelled) as runner:
        claim = replace(claim_of(runner, workspace, spec.package), baseline=quick.baseline)
        try:
            verdict = run_again(runner, "minimal", spec, quick.program, claim).verdict
        except TROUBLE:
            return None
    if verdict != "reproduced":
        return None
    return replace(evidence, latest_version=release, runs=(*evidence.runs, *runner.runs))

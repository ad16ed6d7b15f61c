"""Lets searches and sweeps run the minimal script, where the reporter's is slow."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.repro.evidence import Evidence, Minimised, Reproduction
from bot.repro.lab import Lab
from bot.repro.minimise.limits import why_not_minimised
from bot.repro.minimise.stage import TROUBLE, cut_down
from bot.repro.probe import probe
from bot.repro.request import Request
from bot.repro.runner import Runner
from bot.repro.runs import Progress
from bot.repro.workspace.claims import claim_for

_SLOW_SECONDS = 5


def quicker(
    runner: Runner, evidence: Evidence, probes: int, checkout: Path | None = None
) -> Reproduction | None:
    """A smaller script for a search of many runs, if the original is slow enough to repay it.

    Whatever the search finds must be confirmed on the original.
    """
    seconds, now = evidence.seconds_to_fail, time.monotonic()
    if evidence.quick_reproduction or why_not_minimised(evidence) or seconds < _SLOW_SECONDS:
        return evidence.quick_reproduction
    with runner.until(now + min(probes * seconds, runner.deadline - now) / 3), suppress(*TROUBLE):
        minimised = Minimised(cut_down(runner, evidence, checkout)[1].example)
        return replace(evidence, minimised=minimised).quick_reproduction
    return None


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
    if quick is None or evidence.status != "present" or evidence.used_checkout:
        return None
    spec = replace(quick.spec, version=release, pins=())
    with Runner(lab, request, progress, cancelled) as runner, suppress(*TROUBLE):
        found = probe(runner, "minimal", quick.program, spec, claim_for(runner, quick, evidence))
        if found.record and found.verdict == "reproduced":
            return replace(evidence, latest_version=release, runs=(*evidence.runs, found.record))
    return None

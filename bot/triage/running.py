"""Reproduces and diagnoses in one go, where no first comment waits to be posted."""

from collections.abc import Callable
from pathlib import Path

from bot.repro.evidence import Evidence
from bot.repro.lab import Lab
from bot.repro.reproduce import reproduce
from bot.repro.runs import Progress
from bot.triage.values import Assessment


def run_through(
    assessment: Assessment,
    lab: Lab,
    checkout: Path | None = None,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Evidence:
    """The assessment must have a request."""
    request, config = assessment.request, assessment.config
    assert request
    evidence = reproduce(request, lab, checkout, progress, cancelled)
    if not config.stages.diagnose:
        return evidence
    from bot.diagnosis import diagnose  # slow to import

    seconds = config.run.diagnose_seconds
    return diagnose(request, evidence, lab, seconds, checkout, progress, cancelled)

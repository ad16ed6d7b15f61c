"""Reproduces and follows up in one go, where no first comment waits to be posted."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from bot.repro.evidence import Evidence
from bot.repro.lab import Lab
from bot.repro.reproduce import reproduce
from bot.repro.runs import Progress
from bot.triage.values import Assessment

if TYPE_CHECKING:
    from bot.model.client import Model


def run_through(
    assessment: Assessment,
    lab: Lab,
    checkout: Path | None = None,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
    model: "Model | None" = None,
) -> Evidence:
    """The assessment must have a request."""
    request, config = assessment.request, assessment.config
    assert request
    evidence = reproduce(request, lab, checkout, progress, cancelled)
    if not config.stages.diagnose and model is None:
        return evidence
    from bot.triage.following_up import follow_up, wants_follow_up  # slow to import

    while wants_follow_up(request, evidence, config):
        evidence = follow_up(request, evidence, lab, config, model, checkout, progress, cancelled)
    return evidence

"""What follows the first comment: a diagnosis, a review of each patch, and a model's proposals."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.config import Config
from bot.diagnosis.stage import NotAgain, diagnose, open_bench, why_not_diagnosed
from bot.model.client import Model
from bot.model.stage import wants_fixes, wants_script, with_fixes, with_script
from bot.repro.evidence import Evidence
from bot.repro.lab import Lab, SandboxUnavailable
from bot.repro.reproduce import reproduce
from bot.repro.request import Request
from bot.repro.runner import NO_RUN, Runner
from bot.repro.runs import Progress
from bot.review.judge import Judge
from bot.review.stage import unreviewed, with_reviews
from bot.triage.memory_faults import has_memory_fault

_TROUBLE = (SandboxUnavailable, NotAgain, *NO_RUN)


def wants_follow_up(request: Request, evidence: Evidence, config: Config) -> bool:
    if evidence.verdict != "reproduced":
        return config.model.enabled and wants_script(request, evidence)
    return config.stages.diagnose and not evidence.diagnosis and not why_not_diagnosed(evidence)


def follow_up(
    request: Request,
    evidence: Evidence,
    lab: Lab,
    config: Config,
    model: Model | None = None,
    checkout: Path | None = None,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Evidence:
    """One step. A model's script is diagnosed by the next, once any hold has been decided."""
    how = checkout, progress, cancelled
    model = None if has_memory_fault(evidence) else model
    if evidence.verdict != "reproduced":
        if model is None:
            return replace(evidence, model_note="it was not asked")
        with Runner(lab, request, progress, cancelled) as runner:
            return with_script(model, runner, evidence, checkout, lambda r: reproduce(r, lab, *how))
    evidence = diagnose(request, evidence, lab, config.run.diagnose_seconds, *how)
    if not unreviewed(evidence) and not (model and wants_fixes(evidence)):
        return evidence
    with Runner(lab, request, progress, cancelled) as runner, suppress(*_TROUBLE):
        judge = Judge(open_bench(runner, evidence, checkout), config.verify.test_seconds)
        evidence = with_reviews(judge, evidence)
        if model and wants_fixes(evidence):
            evidence = with_fixes(model, judge, evidence)
    return evidence

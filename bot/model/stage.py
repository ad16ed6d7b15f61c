"""When a model is asked: only after the other proposers have failed."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bot.model.client import Model, NoAnswer
from bot.model.proposer import propose_patch, propose_script, propose_workaround
from bot.repro.commits.opening import open_library
from bot.repro.evidence import Evidence
from bot.repro.lab import SandboxUnavailable
from bot.repro.request import Request
from bot.repro.runner import NO_RUN, Runner
from bot.review.judge import Judge

_HOPELESS = ("accelerator", "platform", "limit", "environment", "index", "sandbox")


def wants_script(request: Request, evidence: Evidence) -> bool:
    """The post must quote an error in words, since nothing else could bear a script out."""
    error, is_open = request.report.error, request.reads_posts and not request.only_if_gone
    is_settled = (
        evidence.verdict in ("reproduced", "not_reproduced") or evidence.obstacle in _HOPELESS
    )
    return bool(error and error.message) and is_open and not is_settled and not evidence.model_note


def with_script(
    model: Model,
    runner: Runner,
    evidence: Evidence,
    checkout: Path | None,
    reproduce: Callable[[Request], Evidence],
) -> Evidence:
    """The evidence of the model's script if that reproduces the report, or else this one."""
    note = "it wrote no script that gives the reported error"
    try:
        with runner.whatever_the_time():
            request = propose_script(model, runner, open_library(runner, checkout))
        if request and (found := reproduce(request)).verdict == "reproduced":
            return found
    except (NoAnswer, SandboxUnavailable, *NO_RUN) as trouble:
        note = str(trouble).rstrip(".")
    return replace(evidence, model_note=note)


def wants_fixes(evidence: Evidence) -> bool:
    is_open = evidence.status != "fixed" and not evidence.deliberate and not evidence.stand_in
    return is_open and bool(evidence.diagnosis and not evidence.diagnosis.note)


def with_fixes(model: Model, judge: Judge, evidence: Evidence) -> Evidence:
    known = [fix for fix in evidence.fixes if fix.verified and fix.tested_on == "report"]
    fixes, note = list(evidence.fixes), None
    try:
        with judge.bench.runner.whatever_the_time():
            if all(fix.is_patch for fix in known):
                note = "it wrote no fix that passes"
                fixes += filter(None, [propose_workaround(model, judge.bench)])
            if not any(fix.is_patch for fix in known):
                note = "it wrote no fix that passes"
                fixes += filter(None, [propose_patch(model, judge)])
    except (NoAnswer, *NO_RUN) as trouble:
        note = str(trouble).rstrip(".")
    has_helped = any(fix.verified for fix in fixes[len(evidence.fixes) :])
    return replace(evidence, fixes=tuple(fixes), model_note=None if has_helped else note)

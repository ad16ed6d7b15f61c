"""What a triage asks of a maintainer: its group in the inbox, and one line that says why."""

from collections.abc import Iterator
from typing import Literal

from bot.repro.evidence import Evidence
from bot.triage.values import Assessment, Triage
from bot.triage.wording import TESTED_ON

NextAction = Literal[
    "held", "regression", "reproduced", "fixed", "usage", "duplicate", "waiting", "unsure"
]


def next_action(triage: Triage) -> tuple[NextAction, str]:
    return next(_actions(triage))


def _actions(triage: Triage) -> Iterator[tuple[NextAction, str]]:
    """All that apply, the most pressing first."""
    assessment, evidence = triage.assessment, triage.evidence
    if triage.held:
        yield "held", "Possible vulnerability, held for a maintainer"
    if evidence and evidence.deliberate:
        yield "usage", f"The library raises this on purpose, at {evidence.deliberate.raised_at}"
    if evidence and evidence.verdict == "reproduced":
        yield from _after_reproducing(evidence)
    if claim := _claimed_regression(assessment, evidence):
        yield "regression", claim
    if evidence:
        yield from _usage_errors(evidence)
    if evidence and evidence.status == "present":
        yield "reproduced", f"Fails on {_span(evidence)}"
    for link in assessment.related:
        if link.relation == "duplicate":
            place = "" if link.repo == assessment.repo else link.repo
            yield "duplicate", f"{link.why} {place}#{link.number}"
    if triage.asked and any(problem.stage == "comment" for problem in assessment.problems):
        yield "unsure", "GitHub refused the comment, so the reporter was not asked"
    if triage.asked:
        yield "waiting", f"Needs: {', '.join(triage.asked)}"
    yield "unsure", _doubt(assessment, evidence)


def _after_reproducing(evidence: Evidence) -> Iterator[tuple[NextAction, str]]:
    if evidence.standing == "pins":
        yield "usage", f"Passes on {evidence.version} without the reporter's other package versions"
    if evidence.standing == "fixed":
        since = f"fixed in {evidence.fixed_in}" if evidence.fixed_in else None
        yield (
            "fixed",
            f"Fails on {evidence.version}; {since or f'passes on {evidence.latest_version}'}",
        )
    if evidence.standing == "fixed_on_main" and (main := evidence.main):
        yield "fixed", f"Fails on {_span(evidence)}; passes on {main.name or 'the default branch'}"
    if evidence.broke_in:
        yield "regression", f"Broke in {evidence.broke_in}; fails on {_span(evidence)}"


def _claimed_regression(assessment: Assessment, evidence: Evidence | None) -> str | None:
    report = assessment.report
    if report.working_version:
        claim = f"Said to have worked on {report.working_version}"
    elif "regression" in report.topics and assessment.kind == "bug":
        claim = "Said to have worked before"
    elif fixed := [
        link
        for link in assessment.related
        if link.possible_regression and link.relation != "candidate"
    ]:
        claim = f"Like #{fixed[0].number}, which was fixed"
    else:
        return None
    verdict = evidence.verdict if evidence else None
    if evidence and evidence.code == "other_result":
        return f"{claim}; it gave another result here"
    outcomes = {
        "reproduced": "the failure reproduces",
        "not_reproduced": "it did not fail here",
        "different_error": "it failed another way here",
    }
    return f"{claim}; {outcomes.get(verdict or '', 'not run')}"


def _usage_errors(evidence: Evidence) -> Iterator[tuple[NextAction, str]]:
    for fix in evidence.fixes:
        if fix.verified and fix.nature == "usage":
            yield "usage", f"A correction passed on {TESTED_ON[fix.tested_on or 'example']}"


def _span(evidence: Evidence) -> str:
    if evidence.status != "present":
        return str(evidence.version)
    if evidence.version == evidence.latest_version:
        return f"{evidence.version}, the newest release"
    return f"{evidence.version} and on {evidence.latest_version}, the newest release"


def _doubt(assessment: Assessment, evidence: Evidence | None) -> str:
    if assessment.kind != "bug" and (not evidence or evidence.verdict == "no_code"):
        kinds = {"feature": "A feature request", "question": "A question", "docs": "About the docs"}
        return kinds.get(assessment.kind, "Not a bug report")
    if evidence is None:
        return "Not run"
    if evidence.changes and evidence.verdict != "reproduced":
        return f"A result differs between {evidence.version} and {evidence.latest_version}"
    if (drawn := evidence.pictures) and drawn.differ and evidence.verdict != "reproduced":
        return f"The picture differs between {evidence.version} and {drawn.newest_version}"
    if evidence.obstacle == "inconclusive":
        return f"Can't tell: {evidence.reason}"
    if evidence.status == "changed":
        return f"Fails on {evidence.version}; does something else on {evidence.latest_version}"
    if evidence.code == "other_result":
        return f"Gave another result than the reported one on {evidence.version}"
    if evidence.doubt:
        return f"Failed another way on {evidence.version}, but {evidence.doubt}"
    return {
        "reproduced": f"Fails on {evidence.version}; no clear result on the newest release",
        "not_reproduced": f"Did not fail on {evidence.version}",
        "different_error": f"Failed another way on {evidence.version}",
        "not_runnable": f"Could not run: {evidence.reason}",
        "no_code": "No code to run",
    }[evidence.verdict]

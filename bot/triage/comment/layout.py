"""Puts the comment's sections in order, and decides whether it is worth posting."""

from bot.repro.evidence import Evidence
from bot.triage.comment.evidence import what_i_ran
from bot.triage.comment.fixes import advice_that_failed, best_fix, fix_on_report
from bot.triage.comment.known_error import known_error
from bot.triage.comment.links import earlier_issues
from bot.triage.comment.questions import questions
from bot.triage.comment.verdict import verdict, why_not_run
from bot.triage.values import Assessment
from classifiers.signatures.cuda import cuda_mismatch


def write_comment(assessment: Assessment, evidence: Evidence | None) -> str | None:
    report = assessment.report
    fix = best_fix(evidence, "report")
    needs_cuda = "accelerator" in report.topics or (
        assessment.known_error is not None and assessment.known_error.needs_hardware
    )
    answer = [
        verdict(assessment, evidence),
        fix_on_report(assessment, fix) if fix else known_error(assessment, evidence),
        advice_that_failed(assessment, evidence),
        cuda_mismatch(report) if needs_cuda else None,
    ]
    rest = [earlier_issues(assessment), questions(assessment, evidence)]
    if not any(answer) and not any(rest):
        return None
    sections = [*answer, why_not_run(evidence), *rest, what_i_ran(evidence)]
    return "\n\n".join(filter(None, sections))

"""Puts the comment's sections in order, and names the outcomes that they report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.config import Outcome
from bot.masking import masked
from bot.repro.evidence import Evidence
from bot.triage.comment.changes import changes
from bot.triage.comment.commits import commit_outcomes, commits
from bot.triage.comment.diagnosis import conditions, for_maintainers, on_purpose
from bot.triage.comment.evidence import what_i_ran
from bot.triage.comment.fixes import advice_that_failed, best_fix, fix_on_report
from bot.triage.comment.known_error import known_error
from bot.triage.comment.links import earlier_issues, link_outcomes
from bot.triage.comment.minimal import minimal_example
from bot.triage.comment.questions import no_such_version, questions
from bot.triage.comment.verdict import verdict, why_not_run
from bot.triage.memory_faults import public
from bot.triage.values import Assessment
from classifiers.missing import cuda_may_matter
from classifiers.reading.findings import Detail
from classifiers.signatures.cuda import cuda_mismatch


@dataclass(frozen=True)
class Draft:
    text: str
    outcomes: frozenset[Outcome]


def write_comment(
    assessment: Assessment, evidence: Evidence | None, asked: Sequence[Detail]
) -> Draft | None:
    """Joins the comment's sections. None when no section has anything to report."""
    assessment, evidence = masked((assessment, public(evidence)))
    report, voice = assessment.report, assessment.config.comment
    fix = best_fix(evidence, "report")
    needs_cuda = cuda_may_matter(report, assessment.known_error)
    ran, linked = tuple(_run_outcomes(evidence)), _with_wanted_links(assessment)
    # Each section, with the outcomes that it reports. One that reports none is never said alone.
    sections: list[tuple[str | None, tuple[Outcome, ...]]] = [
        (voice.opening, ()),
        (verdict(assessment, evidence), ran),
        (on_purpose(evidence), ()),
        (changes(evidence), ("changes",)),
        (commits(evidence), commit_outcomes(evidence)),
        (fix_on_report(assessment, fix), ran)
        if fix
        else (known_error(assessment, evidence), ("known_error",)),
        (conditions(evidence), ()),
        (advice_that_failed(assessment, evidence), ran),
        (cuda_mismatch(report) if needs_cuda else None, ("known_error",)),
        (why_not_run(evidence) if _reporter_can_help(evidence) else None, ()),
        (earlier_issues(linked), link_outcomes(linked)),
        (no_such_version(assessment), ("questions",)),
        (questions(assessment, evidence, asked), ("questions",)),
        (for_maintainers(evidence), ()),
        (minimal_example(evidence), ()),
        (what_i_ran(evidence), ()),
        (voice.closing, ()),
    ]
    outcomes = frozenset(outcome for text, reported in sections if text for outcome in reported)
    return Draft("\n\n".join(text for text, _ in sections if text), outcomes) if outcomes else None


def _with_wanted_links(assessment: Assessment) -> Assessment:
    """Where mere likeness is not worth a comment, it is not worth a list in one either."""
    if "similar" in assessment.config.comment.when:
        return assessment
    shown = tuple(link for link in assessment.related if link.relation != "candidate")
    return replace(assessment, related=tuple(k for k in shown if k.rests_on_evidence) or shown[:1])


def _run_outcomes(evidence: Evidence | None) -> Iterator[Outcome]:
    if evidence is None or evidence.verdict in ("no_code", "not_runnable") or evidence.doubt:
        return
    yield evidence.verdict
    if evidence.status == "fixed":
        yield "fixed"
    if evidence.status == "changed":
        yield "changes"
    if evidence.broke_in:
        yield "regression"


def _reporter_can_help(evidence: Evidence | None) -> bool:
    """Their script is incomplete. What the sandbox lacks is for the dashboard to show."""
    return evidence is not None and evidence.obstacle in ("fragment", "files", "module")

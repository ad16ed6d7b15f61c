"""Picks, from what a report lacks, the details whose answer could change the next step."""

from bot.repro.evidence import Evidence
from bot.triage.values import Assessment
from classifiers.missing import python_may_matter
from classifiers.reading.findings import Detail


def worth_asking(assessment: Assessment, evidence: Evidence | None) -> tuple[Detail, ...]:
    if assessment.unasked or _is_settled(assessment, evidence):
        return ()
    report = assessment.report
    if assessment.request and report.snippet and evidence is None:
        return ()  # the run that is still to come may make every question idle
    passed = evidence is not None and evidence.verdict == "not_reproduced"
    failed_otherwise = evidence is not None and evidence.verdict == "different_error"
    needs_more = not _can_be_tried(assessment, evidence)
    valuable: dict[Detail, bool] = {
        "version": needs_more or bool(assessment.unknown_version),
        "python": python_may_matter(report, evidence.error if evidence else None, passed=passed),
        # These two are missing only from reports that point at a system or a device.
        "os": True,
        "hardware": True,
        "code": True,
        "traceback": needs_more and not failed_otherwise,
    }
    return tuple(detail for detail in assessment.missing if valuable[detail])


def _is_settled(assessment: Assessment, evidence: Evidence | None) -> bool:
    """The failure was seen, or is already tracked in another issue."""
    if evidence and "reproduced" in (evidence.verdict, evidence.latest):
        return True
    return any(link.relation == "duplicate" for link in assessment.related)


def _can_be_tried(assessment: Assessment, evidence: Evidence | None) -> bool:
    """Nobody has run the code yet, and anybody could: that is the next step, whatever is added."""
    report = assessment.report
    if report.snippet is None or report.snippet.flaw:
        return False
    if not {"install", "accelerator", "platform"}.isdisjoint(report.topics):
        return False
    return evidence is None or evidence.obstacle in ("sandbox", "environment")

"""Picks, from what a report lacks, the details whose answer could change the next step."""

from bot.repro.evidence import Evidence
from bot.triage.values import Assessment
from classifiers.missing import python_may_matter
from classifiers.reading.findings import Detail


def worth_asking(assessment: Assessment, evidence: Evidence | None) -> tuple[Detail, ...]:
    if assessment.unasked or _is_settled(assessment, evidence):
        return ()
    if assessment.request and assessment.report.snippet and evidence is None:
        return ()  # the run that is still to come may make every question idle
    report, missing = assessment.report, assessment.missing
    verdict = evidence.verdict if evidence else None
    seen = evidence.error if evidence else None
    valuable: dict[Detail, bool] = {
        "version": True,
        "python": python_may_matter(report, seen, passed=verdict == "not_reproduced"),
        # These two are missing only from reports that point at a system or a device.
        "os": True,
        "hardware": True,
        "code": True,
        # Whoever runs the code sees the error, unless it does not fail for them.
        "traceback": report.snippet is None or verdict in ("not_reproduced", "not_runnable"),
    }
    return tuple(detail for detail in missing if valuable[detail])


def _is_settled(assessment: Assessment, evidence: Evidence | None) -> bool:
    """The failure was seen, or is already tracked in another issue."""
    if evidence and "reproduced" in (evidence.verdict, evidence.latest):
        return True
    return any(link.relation == "duplicate" for link in assessment.related)

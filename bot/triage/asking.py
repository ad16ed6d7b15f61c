"""Picks, from what a report lacks, the details whose answer could change the next step."""

from bot.repro.evidence import Evidence
from bot.triage.values import Assessment, Triage, Unasked
from classifiers.missing import python_may_matter
from classifiers.reading.findings import Detail

_NEEDS_THEIR_MACHINE = frozenset({"install", "accelerator", "platform"})
_OWN_TROUBLE = ("sandbox", "environment", "index")
_UNASKED: dict[Unasked, str] = {
    "proposal": "it reads as a proposal",
    "task": "it reads as a task",
    "automated": "it is a report from CI",
    "native": "it is about a build from source or another language",
    "insider": "a maintainer opened it",
    "habit": "people here don't ask on issues of its kind",
}


def worth_asking(assessment: Assessment, evidence: Evidence | None) -> tuple[Detail, ...]:
    if assessment.unasked or _is_settled(assessment, evidence):
        return ()
    report = assessment.report
    if assessment.request and evidence is None and assessment.request.has_code:
        return ()  # the run that is still to come may make every question idle
    verdict, seen = (evidence.verdict, evidence.error) if evidence else (None, None)
    # Code that anybody can run is the next step by itself, until a run disagrees with the report.
    needs_machine = not _NEEDS_THEIR_MACHINE.isdisjoint(report.topics)
    cannot_try = report.snippet is None or needs_machine
    disagrees = verdict in ("not_reproduced", "different_error") and not (
        evidence and evidence.doubt
    )
    stuck = evidence is not None and evidence.obstacle not in (None, *_OWN_TROUBLE)
    valuable: dict[Detail, bool] = {
        "version": cannot_try or disagrees or assessment.unknown_version is not None,
        "python": python_may_matter(report, seen, passed=verdict == "not_reproduced"),
        # These two are missing only from reports that point at a system or a device.
        "os": cannot_try or stuck or disagrees,
        "hardware": True,
        # A maintainer can open any link. Only the bot needs the code, and only if it would run it.
        "code": not report.code_links or (assessment.config.stages.run and not needs_machine),
        "traceback": cannot_try or stuck or verdict == "not_reproduced",
    }
    wanted = (detail for detail in assessment.missing if detail not in assessment.needless)
    return tuple(detail for detail in wanted if valuable[detail])


def why_unasked(triage: Triage) -> str | None:
    """Why details are missing and none is asked for, in a sentence for maintainers."""
    assessment = triage.assessment
    if triage.asked or not assessment.missing:
        return None
    if assessment.unasked:
        return _UNASKED[assessment.unasked]
    if worth_asking(assessment, triage.evidence):
        return "no comment is posted"
    return "no answer would change the next step"


def _is_settled(assessment: Assessment, evidence: Evidence | None) -> bool:
    """The failure was seen, or is already tracked in another issue."""
    if evidence and (evidence.status or evidence.on_newest == "present"):
        return True
    return any(link.relation == "duplicate" for link in assessment.related)

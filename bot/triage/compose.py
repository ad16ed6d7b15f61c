"""The third step: turns an assessment and its evidence into labels and one comment."""

from bot.repro.evidence import Evidence
from bot.triage.comment import write_comment
from bot.triage.values import Assessment, Triage
from bot.triage.workflow_labels import all_labels


def compose(assessment: Assessment, evidence: Evidence | None, *, release: bool = False) -> Triage:
    """`release` is a maintainer's decision to answer a suspected vulnerability in public."""
    config = assessment.config
    if evidence is None and assessment.request is None and config.stages.run:
        reason = (
            "the report holds no code to run" if assessment.kind == "bug" else "it is no bug report"
        )
        evidence = Evidence("no_code", reason)
    held = "vulnerability" in assessment.report.topics and not release
    comment = write_comment(assessment, evidence) if config.stages.comment and not held else None
    labels = all_labels(assessment, None if held else evidence)
    return Triage(assessment, evidence, labels, comment, held)

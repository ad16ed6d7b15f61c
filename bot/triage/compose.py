"""The third step: turns an assessment and its evidence into labels and one comment."""

from dataclasses import replace

from bot.config import Outcome
from bot.repro.evidence import Evidence
from bot.repro.reasons import Reason
from bot.triage.asking import worth_asking
from bot.triage.comment import write_comment
from bot.triage.values import Assessment, Triage
from bot.triage.workflow_labels import all_labels


def compose(
    assessment: Assessment,
    evidence: Evidence | None,
    *,
    release: bool = False,
    requested: bool = False,
) -> Triage:
    """Makes the labels and the comment. `release` answers a suspected vulnerability in public.

    `requested` says that one asked for the comment, which `comment.when` then does not keep back.
    """
    config = assessment.config
    if evidence is None and assessment.request is None and config.stages.run:
        why = Reason("no_code" if assessment.kind == "bug" else "no_bug")
        evidence = Evidence("no_code", str(why), code=why.code)
    held = "vulnerability" in assessment.report.topics and not release
    asked = worth_asking(assessment, evidence)
    speaks = config.stages.comment and not held
    draft = write_comment(assessment, evidence, asked) if speaks else None
    if draft and (requested or _is_wanted(draft.outcomes, assessment)):
        labels = all_labels(assessment, evidence, asked)
        return Triage(assessment, evidence, labels, draft.text, asked=asked)
    labels = all_labels(assessment, None if held else evidence, asked=())
    if held:
        labels = tuple(replace(label, apply=False) for label in labels)
    return Triage(assessment, evidence, labels, None, held, withheld=draft.text if draft else None)


def _is_wanted(outcomes: frozenset[Outcome], assessment: Assessment) -> bool:
    """A proposal's code is a sketch, and its error an illustration; CI repeats itself."""
    if assessment.unasked in ("proposal", "task", "habit", "automated"):
        outcomes -= {"not_reproduced", "different_error", "known_error", "questions"}
    if assessment.unasked == "automated":
        outcomes -= {"same_error", "similar"}
    return not outcomes.isdisjoint(assessment.config.comment.when)

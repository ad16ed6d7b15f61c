"""The earlier issues that are sure enough to show."""

from bot.config import Outcome
from bot.triage.comment.markdown import issue, plain
from bot.triage.values import Assessment
from classifiers.duplicates.link import Link

_MOST_LINKS = 3


def earlier_issues(assessment: Assessment) -> str | None:
    links = _shown(assessment)
    if not links:
        return None
    lines = []
    for link in links:
        where = issue(link.repo, link.number, assessment.repo)
        line = f"{plain(link.why)} {where} ({plain(link.state)})."
        if link.possible_regression:
            line += (
                " That one was closed as fixed before your version, so this may be a regression."
            )
        lines.append(line)
    return lines[0] if len(lines) == 1 else "\n".join(f"- {line}" for line in lines)


def link_outcomes(assessment: Assessment) -> tuple[Outcome, ...]:
    return tuple("same_error" if k.rests_on_evidence else "similar" for k in _shown(assessment))


def _shown(assessment: Assessment) -> list[Link]:
    links = assessment.related if assessment.config.stages.related else ()
    return [link for link in links if link.relation != "candidate"][:_MOST_LINKS]

"""The earlier issues that are sure enough to show."""

from bot.triage.comment.markdown import issue, plain
from bot.triage.values import Assessment

_MOST_LINKS = 3


def earlier_issues(assessment: Assessment) -> str | None:
    links = [link for link in assessment.related if link.relation != "candidate"][:_MOST_LINKS]
    if not links or not assessment.config.stages.related:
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

"""Statements whose result differs between releases, with no verdict on which is right."""

from bot.repro.evidence import Evidence
from bot.repro.findings import Change
from bot.triage.comment.markdown import plain
from bot.triage.comment.results import commented

MOST_SHOWN = 2


def changes(evidence: Evidence | None) -> str | None:
    """For a report that did not reproduce. The opening of one that did shows its own change."""
    if evidence is None or evidence.verdict == "reproduced":
        return None
    if not evidence.changes:
        return _picture(evidence)
    first, package = evidence.changes[0], plain(evidence.package or "")
    between = (
        f"between {package} {evidence.version} and {evidence.latest_version}, the newest release"
    )
    alike = all(change.version == first.version for change in evidence.changes[:MOST_SHOWN])
    since = (
        f" {'It' if alike else 'The first'} changed in {first.version}." if first.version else ""
    )
    shown = (before_and_after(change, evidence) for change in evidence.changes[:MOST_SHOWN])
    return "\n\n".join([f"**The result of your code differs** {between}.{since}", *shown])


def _picture(evidence: Evidence) -> str | None:
    drawn, package = evidence.pictures, plain(evidence.package or "")
    if drawn is None or not drawn.differ:
        return None
    where = f" in {package} {drawn.changed_in}" if drawn.changed_in else ""
    return (
        f"**The picture changed{where}**: your code draws another on {drawn.newest_version}, the "
        f"newest release, than on {evidence.version}. I can't tell which is right."
    )


def before_and_after(change: Change, evidence: Evidence) -> str:
    later = change.branch or evidence.latest_version or ""
    return commented(change.statement, {evidence.version or "": change.before, later: change.after})

"""Statements whose result differs between releases, with no verdict on which is right."""

from bot.repro.evidence import Change, Evidence
from bot.triage.comment.markdown import block, plain

MOST_SHOWN = 2
_LINES = 12


def changes(evidence: Evidence | None) -> str | None:
    """For a report that did not reproduce. The opening of one that did shows its own change."""
    if evidence is None or evidence.verdict == "reproduced" or not evidence.changes:
        return None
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


def before_and_after(change: Change, evidence: Evidence) -> str:
    sides = {evidence.version: change.before, evidence.latest_version: change.after}
    lines = _cut(change.statement)
    for version, result in sides.items():
        first, *rest = _cut(result)
        lines += (
            [f"# {version}:", *(f"# {x}" for x in (first, *rest))]
            if rest
            else [f"# {version}: {first}"]
        )
    return block("\n".join(lines), "python", most_lines=4 * _LINES)


def _cut(text: str) -> list[str]:
    lines = text.strip("\n").split("\n")
    return lines[:_LINES] + ["…"] * (len(lines) > _LINES)

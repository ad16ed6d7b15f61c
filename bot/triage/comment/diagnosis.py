"""What trying things showed: when it does not happen, whether it is meant, and where to look."""

from urllib.parse import quote

from bot.repro.evidence import Evidence, Fix, Suspect
from bot.triage.comment.markdown import block, folded, listed, plain, span, with_spans
from bot.triage.comment.verification import findings

_MOST_SUSPECTS = 3
_PATCH_LINES = 80


def on_purpose(evidence: Evidence | None) -> str | None:
    meant = evidence.deliberate if evidence else None
    if meant is None:
        return None
    where = f"the test {span(meant.test)} expects it" if meant.test else "its docstring says so"
    return f"**The library raises this error on purpose**, at {span(meant.raised_at)}: {where}."


def conditions(evidence: Evidence | None) -> str | None:
    """These change what the code does, so they are never worded as a fix."""
    found = evidence.diagnosis.conditions if evidence and evidence.diagnosis else ()
    said = [with_spans(each.says) for each in found if not each.keeps_meaning]
    return f"It does not happen {', nor '.join(said)}." if said else None


def for_maintainers(evidence: Evidence | None) -> str | None:
    if evidence is None or evidence.diagnosis is None or evidence.deliberate:
        return None
    suspects = evidence.diagnosis.suspects[:_MOST_SUSPECTS] if evidence.status != "fixed" else ()
    patches = [fix for fix in evidence.fixes if fix.verified and is_for_maintainers(fix)][:2]
    parts = list(map(_patch, patches))
    if suspects:
        lines = "\n".join(f"- {_suspect(each)}" for each in suspects)
        parts.insert(0, f"My guess at the place, in {evidence.version}:\n\n{lines}")
    about = ["where to look"] * bool(suspects) + ["a patch that makes it pass"] * bool(patches)
    return folded(f"For maintainers: {listed(about)}", "\n\n".join(parts)) if parts else None


def is_for_maintainers(fix: Fix) -> bool:
    """A revert, or the reporter's own patch to the library."""
    suggestion = fix.suggestion
    return suggestion.source == "revert" or (fix.is_patch and suggestion.by_reporter)


def _suspect(suspect: Suspect) -> str:
    place = span(f"{suspect.file}:{suspect.line}")
    if suspect.source:  # relative to the address, so that it holds on any server
        place = f"[{place}](../blob/{quote(suspect.source)}#L{suspect.line})"
    return (
        f"{f'{span(suspect.function)} in ' * bool(suspect.function)}{place}: {plain(suspect.why)}."
    )


def tested(fix: Fix) -> str:
    return " ".join(findings(fix.review)) if fix.review else "I ran none of the library's tests."


def _patch(fix: Fix) -> str:
    what = "Taking back this much of the commit that broke it"
    what = what if fix.suggestion.source == "revert" else "The patch in the report"
    said = f"{what} makes it pass on {plain(listed(fix.passed_on))}."
    said += f" {tested(fix)}"
    if fix.diff.count("\n") > _PATCH_LINES:
        return f"{said} The dashboard has it."
    return f"{said}\n\n{block(fix.diff, 'diff')}"

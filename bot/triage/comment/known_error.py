"""A known error: its cause, the reporter's line, and what the bot's own example showed."""

from bot.repro.evidence import Evidence
from bot.triage.comment.fixes import best_fix, credit, shown
from bot.triage.comment.markdown import block, plain, span
from bot.triage.values import Assessment
from classifiers.reading.frames import path_parts
from classifiers.signatures.known_error import KnownError


def known_error(assessment: Assessment, evidence: Evidence | None) -> str | None:
    known = assessment.known_error
    if known is None or (evidence and evidence.verdict == "not_reproduced"):
        return None
    if evidence and any(
        f.verified and f.tested_on == "report" and f.suggestion.by_reporter for f in evidence.fixes
    ):
        return known.explanation.strip()
    paragraphs = [f"**This looks like a known error.** {known.explanation.strip()}"]
    fix = best_fix(evidence, "example")
    example = evidence.example if evidence else None
    rewrite_failed = evidence is not None and any(
        f.suggestion.rewrites and f.tested_on == "report" for f in evidence.fixes
    )
    your_line = _your_line(known, with_change=not rewrite_failed)
    if fix is None or example is None:
        return "\n\n".join(filter(None, [*paragraphs, _untested(known), your_line]))
    where = f"{plain(example.package)} {example.version}"
    by = f" ({by_whom})" if (by_whom := credit(fix, assessment.repo)) else ""
    ran = f"I ran my own example of this error, not your code, on {where}."
    if evidence and evidence.verdict == "reproduced":
        ran = f"I also ran my own example of this error on {where}."
    if known.rewritten_line and not rewrite_failed:
        tested = f"{ran} It failed, and passed with the same kind of change{by}."
        return "\n\n".join(filter(None, [*paragraphs, your_line, tested]))
    tested = f"{ran} It failed, and passed with this change{by}:\n{shown(fix)}"
    return "\n\n".join(filter(None, [*paragraphs, your_line, known.advice.strip(), tested]))


def _untested(known: KnownError) -> str:
    return f"Advice that I have not tested: {known.advice.strip()}"


def _your_line(known: KnownError, with_change: bool) -> str | None:
    frame = known.frame
    if frame is None or not frame.code:
        return None
    name = path_parts(frame.path)[-1]
    place = span(name) if name.endswith(".py") else "your code"
    place += f", line {frame.line}" if frame.line else ""
    if known.rewritten_line and with_change:
        diff = block(f"-{frame.code}\n+{known.rewritten_line}", "diff", 10)
        return f"The change to make in {place}:\n{diff}"
    return f"The traceback points at {place}:\n{block(frame.code, 'python', 5)}"

"""The change that was seen to work, and the advice that was seen not to."""

from typing import Literal

from bot.repro.evidence import Evidence, Fix
from bot.triage.comment.diagnosis import tested
from bot.triage.comment.markdown import block, issue, link, listed, plain, span
from bot.triage.comment.results import is_short
from bot.triage.values import Assessment

_MOST_FAILURES = 3
_DIFF_LINES = 40


def best_fix(evidence: Evidence | None, tested_on: Literal["report", "example"]) -> Fix | None:
    """The first verified fix that is news to the reporter, and theirs to apply."""
    for fix in evidence.fixes if evidence else ():
        suggestion = fix.suggestion
        is_news = not suggestion.by_reporter and suggestion.source not in ("upgrade", "revert")
        if fix.verified and fix.tested_on == tested_on and is_news:
            return fix
    return None


def credit(fix: Fix, here: str) -> str | None:
    suggestion = fix.suggestion
    if suggestion.source == "related" and suggestion.number is not None:
        return f"suggested in {issue(suggestion.repo, suggestion.number, here)}"
    if suggestion.source == "model":
        return "written by a language model"
    if suggestion.source == "search":
        return "found by trying"
    return f"suggested {link('above', suggestion.url)}" if suggestion.source == "thread" else None


def shown(fix: Fix) -> str:
    suggestion = fix.suggestion
    commands = [f'pip install "{requirement}"' for requirement in suggestion.requirements]
    commands += [f"export {name}={value}" for name, value in suggestion.variables]
    parts = [block("\n".join(commands), "shell")] if commands else []
    diff = "\n".join(fix.brief.split("\n")[len(commands) :])
    return "\n".join([*parts, block(diff, "diff", _DIFF_LINES)] if diff else parts)


def fix_on_report(assessment: Assessment, fix: Fix) -> str:
    notes = [credit(fix, assessment.repo), f"tested on {listed(fix.passed_on)}"]
    if fix.failed_on:
        notes.append(f"not enough on {listed(fix.failed_on)}")
    what = {
        "usage": "This correction",
        "workaround": "This workaround",
        "library": "This patch",
        "environment": "This change to the environment",
    }[fix.nature]
    what = "An earlier version" if fix.suggestion.source == "downgrade" else what
    lines = [f"**{what} made it pass** ({', '.join(filter(None, notes))}):", shown(fix)]
    if fix.gave:
        same = f", as your code does on {fix.agrees_with}" if fix.agrees_with else ""
        short = f"It then gives {span(fix.gave)}{same}."
        long = f"It then gives this{same}:\n{block(fix.gave, most_lines=8)}"
        lines.append(short if is_short(fix.gave) else long)
    if fix.is_patch:
        lines.append(tested(fix))
    known = assessment.known_error
    return "\n".join(lines) + (f"\n\n{known.explanation.strip()}" if known else "")


def advice_that_failed(assessment: Assessment, evidence: Evidence | None) -> str | None:
    failed = [
        fix
        for fix in (evidence.fixes if evidence else ())
        if not fix.verified
        and fix.tested_on
        and not fix.inconclusive
        and fix.suggestion.source == "thread"
        and not fix.suggestion.by_reporter
    ][:_MOST_FAILURES]
    if not failed:
        return None
    on = " on my example" if all(fix.tested_on == "example" for fix in failed) else ""
    items = [
        f"{link(in_brief(fix.brief), fix.suggestion.url)} ({plain(fix.failure or '')})"
        for fix in failed
    ]
    return f"Tried{on} without success: {'; '.join(items)}."


def in_brief(diff: str) -> str:
    lines = [line for line in diff.split("\n") if not line.startswith(("+++", "---"))]
    added = [line[1:] for line in lines if line.startswith("+")]
    if not added:
        return f"removing {span(lines[0][1:], 70)}"
    # An import is seldom the advice; it is what the advice needed.
    gist = [line for line in added if not line.startswith(("import ", "from "))] or added
    return span(gist[0], 70) + " and more" * (len(gist) > 1)

"""The fixes that a group's issues hold: first those seen to work, then those people confirmed."""

from dataclasses import dataclass

from bot.history.recurring import Part
from bot.masking import masked
from bot.store.core import Database
from bot.store.tracker.issues import get_threads
from classifiers.duplicates.records import confirmed_fixes
from classifiers.reading.package import infer_package
from classifiers.reading.suggestion import Suggestion
from classifiers.reading.tracebacks import reported_failure

_MOST_FIXES = 3
_LONGEST = 1500


@dataclass(frozen=True)
class KnownFix:
    number: int
    summary: str  # a stranger's text
    verified: bool  # by a run
    support: int


def known_fixes(db: Database, repo: str, group: Part) -> list[KnownFix]:
    fixes = [
        KnownFix(member.number, fix.summary[:_LONGEST], True, 0)
        for member in group.members
        for fix in (member.found.fixes[:1] if member.found else ())
    ]
    supported = sorted((m.report for m in group.members), key=lambda report: -report.fix_support)
    wanted = [report.number for report in supported[:_MOST_FIXES] if report.fix_support]
    for number, thread in get_threads(db, repo, wanted).items():
        for best in confirmed_fixes(thread, infer_package(thread, reported_failure(thread)))[:1]:
            fixes.append(KnownFix(number, masked(_summary(best))[:_LONGEST], False, best.support))
    distinct = {fix.summary: fix for fix in reversed(fixes)}
    return [fix for fix in fixes if distinct[fix.summary] is fix][:_MOST_FIXES]


def _summary(fix: Suggestion) -> str:
    if fix.replace:
        return f"Replace {fix.replace[0]} with {fix.replace[1]}"
    if fix.requirements:
        return f"Install {' '.join(fix.requirements)}"
    if fix.variables:
        return "Set " + " ".join(f"{name}={value}" for name, value in fix.variables)
    return fix.diff or fix.code or ""

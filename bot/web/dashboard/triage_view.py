"""Arranges a thread and its triage for the issue page and for Try it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from packaging.version import InvalidVersion, Version

from bot.diagnosis.stage import why_not_diagnosed
from bot.masking import masked
from bot.repro.evidence import Diagnosis, Evidence, Minimised
from bot.repro.findings import RunRecord
from bot.repro.minimise.limits import why_not_minimised
from bot.triage.asking import why_unasked
from bot.triage.memory_faults import public
from bot.triage.next_action import next_action
from bot.triage.values import Triage
from bot.web.dashboard import words
from bot.web.dashboard.access import viewer
from classifiers.thread import Comment, Thread

MARKDOWN_BUDGET = 40_000  # characters a page; later posts are shown as typed


@dataclass(frozen=True)
class StripEntry:
    """One release in the version strip."""

    place: int  # of its run among the logs
    run: RunRecord
    note: str
    mended: bool  # it failed, and passed with a verified fix


def triage_view(thread: Thread, triage: Triage | None, *, held: bool = False) -> dict[str, Any]:
    """`held` is the issue's stored hold, under which a maintainer sees what would be published."""
    thread, triage, digest = *masked((thread, triage)), thread.digest
    view: dict[str, Any] = {"thread": thread, "posts": _posts(thread), "triage": None}
    if triage is None:
        return view
    action, finding = next_action(triage)
    view |= {"action": "held" if held else action, "finding": finding, "held": held or triage.held}
    if held and not viewer().can_act(thread.repo):
        return view | {"action": "unsure", "finding": "Its triage is shown to maintainers only"}
    if not viewer().can_act(thread.repo):
        triage = replace(triage, evidence=public(triage.evidence))
    links = triage.assessment.links(held=held)
    related = tuple(link for link in links if viewer().can_see(link.repo))
    return view | {
        "triage": replace(triage, assessment=replace(triage.assessment, related=related)),
        "unasked": why_unasked(triage),
        "strip": version_strip(triage.evidence) if triage.evidence else [],
        "diagnosis": _diagnosis(triage.evidence),
        "minimised": _minimised(triage.evidence),
        "outdated": triage.assessment.thread_digest != digest,
    }


def _diagnosis(evidence: Evidence | None) -> Diagnosis | None:
    if evidence is None or evidence.reproduction is None or evidence.verdict != "reproduced":
        return None
    reason = why_not_diagnosed(evidence)
    return Diagnosis(note=reason) if reason else evidence.diagnosis


def _minimised(evidence: Evidence | None) -> Minimised | None:
    """Also says why a flaky failure or a hang has no example."""
    if evidence is None or evidence.reproduction is None or evidence.verdict != "reproduced":
        return None
    reason = why_not_minimised(evidence)
    return Minimised(no_example=reason) if reason else evidence.minimised


def version_strip(evidence: Evidence) -> Sequence[StripEntry]:
    """The last run on each release, oldest release first. Runs with a fix are left out."""
    stops: dict[tuple[str, str], StripEntry] = {}
    for place, run in enumerate(evidence.runs):
        if run.purpose in ("fix", "repeat", "reading"):
            continue
        apart = run.purpose if run.purpose in ("example", "legacy", "unpinned") else ""
        note = words.PURPOSES[apart] if apart else _note(evidence, run)
        stops[run.version, apart] = StripEntry(place, run, note, _is_mended(evidence, run))
    return sorted(stops.values(), key=lambda stop: _order(stop.run.version))


def _is_mended(evidence: Evidence, run: RunRecord) -> bool:
    code = {"example": "example", "legacy": None, "unpinned": None}.get(run.purpose, "report")
    return run.status == "present" and any(
        fix.verified and fix.tested_on == code and run.version in fix.passed_on
        for fix in evidence.fixes
    )


def _note(evidence: Evidence, run: RunRecord) -> str:
    marks = {
        "reported": evidence.version,
        "broke here": evidence.broke_in,
        "fixed here": evidence.fixed_in,
        "newest": evidence.latest_version,
    }
    notes = [note for note, version in marks.items() if version == run.version]
    return ", ".join(notes) or words.PURPOSES.get(run.purpose, run.purpose)


def _order(version: str) -> Version:
    try:
        return Version(version)
    except InvalidVersion:
        return Version("0")


def _posts(thread: Thread) -> list[tuple[Comment, bool]]:
    """Each post, and whether it is rendered as Markdown."""
    opening = Comment(
        thread.body, thread.author, None, thread.created_at, thread.author_association
    )
    posts, left = [], MARKDOWN_BUDGET
    for post in (opening, *thread.comments):
        rendered = len(post.body) <= left
        left -= len(post.body) + 100 if rendered else 0
        posts.append((post, rendered))
    return posts

"""Triages and projects, to and from the store."""

from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from bot import config
from bot.masking import masked
from bot.store.core import Database
from bot.store.decisions.holds import get_hold
from bot.store.results import triages
from bot.store.tracker import repositories
from bot.triage.causes import record_cause
from bot.triage.compose import compose
from bot.triage.holds import check_triage, under, unheld
from bot.triage.next_action import next_action
from bot.triage.values import Project, Triage

FORMAT = 1


@cache  # slow to build, and needless for an issue that is not stored
def _adapter() -> TypeAdapter[Triage]:
    return TypeAdapter(Triage)


def record_triage(db: Database, triage: Triage, *, swept: bool = False) -> None:
    """Replaces the issue's stored triage. One without a number has no place, and is not kept."""
    repo, number = triage.assessment.repo, triage.assessment.number
    if number is not None:
        check_triage(db, triage)  # first, so that no page shows it before its hold
        summary = replace(summarise(masked(unheld(triage))), swept=swept)
        triages.save_triage(db, repo, number, to_document(triage), summary)
        record_cause(db, repo, number, "triage", triage.evidence)


def load_triage(db: Database, repo: str, number: int) -> Triage | None:
    """The issue's stored triage, which is held exactly when the issue is."""
    triage = from_document(triages.get_triage(db, repo, number))
    return under(get_hold(db, repo, number), triage) if triage else None


def to_document(triage: Triage) -> dict[str, Any]:
    return {"format": FORMAT, "triage": _adapter().dump_python(triage, mode="json")}


def from_document(document: dict[str, Any] | None) -> Triage | None:
    """Reads a stored triage. None if this version can't: triaging again replaces it.

    One that a migration corrected, and marked `recompose`, gets its comment and labels anew.
    """
    if not document or document.get("format") != FORMAT:
        return None
    try:
        triage = _adapter().validate_python(document["triage"])
    except ValidationError:
        return None
    if mark := document.get("recompose"):
        release, requested = not triage.held, mark["requested"]
        return compose(triage.assessment, triage.evidence, release=release, requested=requested)
    return triage


def summarise(triage: Triage) -> triages.Summary:
    report, evidence = triage.assessment.report, triage.evidence
    action, finding = next_action(triage)
    error = report.error
    return triages.Summary(
        next_action=action,
        kind=triage.assessment.kind,
        finding=finding[:300],
        verdict=evidence.verdict if evidence else None,
        obstacle=evidence.obstacle if evidence else None,
        version=report.versions.get(report.package or ""),
        error=error.line[:300] if error else None,
        signature=error.signature if error else None,
        labels=tuple(label.name for label in triage.labels if label.apply),
        owners=ownership.owners if (ownership := triage.assessment.ownership) else (),
        commented=triage.comment is not None,
    )


def stored_project(db: Database, repo: str) -> Project:
    stored = repositories.get_repository(db, repo)
    if stored is None:
        return Project()
    settings = config.parse_config(stored.config_text) if stored.config_text else config.Config()
    return Project(settings, stored.labels, stored.rule_files, stored.codeowners, stored.private)

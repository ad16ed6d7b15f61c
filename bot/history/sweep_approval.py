"""What may be posted on an issue that the sweep found fixed."""

import hashlib
import json
from dataclasses import replace
from typing import Literal

from bot.errors import ReprobotError
from bot.history.sweep_outcome import outcome_of
from bot.store.core import Database
from bot.store.decisions.holds import get_hold
from bot.store.results import sweeps, triages
from bot.store.results.reproductions import get_reproduction
from bot.triage.compose import compose
from bot.triage.records import from_document, load_triage
from bot.triage.values import Triage
from classifiers.thread import Thread

Refusal = Literal["not_fixed", "held", "changed", "running", "newer"]


class NotApprovableError(ReprobotError):
    def __init__(self, code: Refusal) -> None:
        super().__init__(code)
        self.code = code


def swept_triage(db: Database, repo: str, number: int) -> Triage | None:
    return from_document(sweeps.get_document(db, repo, number))


def run_mark(db: Database, repo: str, number: int) -> str | None:
    """A digest of the evidence in the issue's own triage, to tell a newer run by."""
    document = triages.get_triage(db, repo, number) or {}
    evidence = document.get("triage", {}).get("evidence")
    return hashlib.sha256(json.dumps(evidence).encode()).hexdigest() if evidence else None


def records_mark(db: Database, repo: str, number: int) -> str:
    """A digest of the issue's stored triage and sweep, to tell any change to either by."""
    documents = [triages.get_triage(db, repo, number), sweeps.get_document(db, repo, number)]
    return hashlib.sha256(json.dumps(documents).encode()).hexdigest()


def approvable_triage(db: Database, thread: Thread) -> Triage:
    """The triage to post: the sweep's or a newer one that agrees. It asks nothing."""
    assert thread.number is not None
    issue = thread.repo, thread.number
    result, triage = sweeps.get_result(db, *issue), swept_triage(db, *issue)
    if not result or result.outcome != "fixed":
        raise NotApprovableError("not_fixed")
    if get_hold(db, *issue).held:
        raise NotApprovableError("held")
    # The sweep's triage is erased once the thread loses text that it quotes.
    if not triage or thread.state != "open" or thread.digest != triage.assessment.thread_digest:
        raise NotApprovableError("changed")
    own = load_triage(db, *issue)
    if own and own.evidence is None and get_reproduction(db, *issue):
        raise NotApprovableError("running")
    is_current = own and own.assessment.thread_digest == thread.digest
    if own and own.evidence and is_current and run_mark(db, *issue) != result.run_mark:
        if outcome_of(own.evidence)[0] != "fixed":
            raise NotApprovableError("newer")
        triage = own
    assessment = replace(triage.assessment, missing=())
    return compose(assessment, triage.evidence, release=True, requested=True)

"""What the stages after the first comment share: each adds to a stored run, when idle."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bot.jobs.context import Context, Postponed
from bot.jobs.queue.cancellation import cancellation
from bot.jobs.running.reproduction import evidence_of, request_of, save_evidence, unpacked_checkout
from bot.repro.evidence import Evidence
from bot.repro.request import Request
from bot.repro.runs import Progress
from bot.store.core import Database
from bot.store.queue.jobs import Job, set_progress
from bot.store.results.reproductions import reproduction_with


@dataclass(frozen=True)
class Means:
    request: Request
    checkout: Path | None
    progress: Progress
    cancelled: Callable[[], bool]


def stored_evidence(db: Database, job: Job) -> Evidence | None:
    """None if the thread has changed, or the run is being repeated."""
    stored = reproduction_with(db, job.arguments["ticket"])
    return evidence_of(stored) if stored and stored.evidence else None


@contextmanager
def means_of(context: Context, job: Job) -> Iterator[Means]:
    """Raises Postponed if the worker is stopping, whose signal may have ended a run too."""
    db, ticket = context.db, job.arguments["ticket"]
    stored = reproduction_with(db, ticket)
    if stored is None:
        raise Postponed(0)
    request = request_of(context, stored)
    cancelled = cancellation(context, job, lambda: reproduction_with(db, ticket) is None)
    with unpacked_checkout(context, stored.repo, request) as checkout:
        yield Means(request, checkout, partial(set_progress, db, job.id), cancelled)
    if context.stopping.is_set():
        raise Postponed(0)


def add_to_evidence(db: Database, job: Job, add: Callable[[Evidence], Evidence]) -> None:
    """Reads it anew, since another stage may have added to it meanwhile."""
    stored = reproduction_with(db, job.arguments["ticket"])
    if stored and (evidence := stored_evidence(db, job)):
        save_evidence(db, stored, add(evidence), stored.commit)

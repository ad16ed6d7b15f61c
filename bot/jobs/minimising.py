"""The stage after the first comment: a minimal example and a regression test, made when idle."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from bot.github.errors import RefusedError
from bot.github.issues import LiveIssue
from bot.jobs.cancellation import cancellation
from bot.jobs.context import Context, Postponed, RepoScope
from bot.jobs.notes import is_silenced, write_note
from bot.jobs.reproduction import evidence_of, request_of, save_evidence, unpacked_checkout
from bot.repro.minimise import Issue, minimise, why_not_minimised
from bot.store.database import Database
from bot.store.issues import get_thread
from bot.store.jobs import LOW, NORMAL, Job, add_job, set_progress
from bot.store.replies import get_reply, save_reply
from bot.store.reproductions import get_reproduction, reproduction_with
from bot.triage.comment.minimal import minimise_reply
from bot.triage.values import Triage


def ask_for_minimising(db: Database, repo: str, number: int, comment_id: int | None) -> None:
    """Records a `/triage minimise`. A result cut short by an error or the clock is redone."""
    save_reply(db, repo, number, minimise_for=comment_id)
    stored = get_reproduction(db, repo, number)
    evidence = evidence_of(stored) if stored and stored.evidence else None
    made = evidence.minimised if evidence else None
    if (
        stored
        and evidence
        and made
        and not (made.test and made.example and not made.example.out_of_time)
    ):
        save_evidence(db, stored, replace(evidence, minimised=None), stored.commit)


def want_minimising(db: Database, job: Job, triage: Triage) -> bool:
    """Queues minimising if the triage still needs it, and returns whether it does."""
    assessment, evidence = triage.assessment, triage.evidence
    assert assessment.number is not None
    issue = assessment.repo, assessment.number
    asked = get_reply(db, *issue).minimise_for is not None
    if evidence is None or evidence.minimised or why_not_minimised(evidence):
        return False
    stored = get_reproduction(db, *issue)
    if stored is None or not (asked or assessment.config.stages.minimise):
        return False
    seconds = assessment.config.run.minimise_seconds
    add_job(
        db,
        "minimise",
        "slow",
        *issue,
        {"ticket": stored.ticket, "seconds": seconds},
        key=f"minimise:{stored.ticket}:{asked}",
        priority=NORMAL if asked else LOW,
        delivery=job.delivery,
    )
    return True


def run(context: Context, job: Job) -> None:
    db, ticket = context.db, job.arguments["ticket"]
    stored = reproduction_with(db, ticket)
    evidence = evidence_of(stored) if stored and stored.evidence else None
    thread = get_thread(db, stored.repo, stored.number) if stored else None
    if not (stored and evidence and thread):  # the thread has changed, or the run is being repeated
        return
    if evidence.minimised is None:
        request = request_of(context, stored)
        issue = Issue(stored.repo, stored.number, thread.title)
        seconds = min(job.arguments["seconds"], context.settings.limits.max_budget)
        progress = partial(set_progress, db, job.id)
        cancelled = cancellation(context, job, lambda: reproduction_with(db, ticket) is None)
        with unpacked_checkout(context, stored.repo, request) as checkout:
            made = minimise(
                request, evidence, context.lab, issue, seconds, checkout, progress, cancelled
            )
        if context.stopping.is_set():
            raise Postponed(0)  # the signal that stops us may have ended a run too
        save_evidence(db, stored, replace(evidence, minimised=made), stored.commit)
    owed = get_reply(db, stored.repo, stored.number).minimise_for is not None
    add_job(db, "triage", "fast", stored.repo, stored.number, {"owed": owed}, delivery=job.delivery)


def answer_command(scope: RepoScope, issue: LiveIssue, triage: Triage, *, may_write: bool) -> None:
    """Replies to a waiting `/triage minimise`. A held issue gets no word."""
    place = scope.db, scope.repo, issue.number
    comment_id = get_reply(*place).minimise_for
    if comment_id is None:
        return
    if may_write and not triage.held and not is_silenced(*place):
        with suppress(RefusedError):
            text = minimise_reply(triage)
            write_note(scope, issue, f"minimise-{comment_id}", text, "replied to a command")
    save_reply(*place, minimise_for=None)

"""The stage after the first comment: a minimal example and a regression test, made when idle."""

from contextlib import suppress
from dataclasses import replace

from bot.github.errors import RefusedError
from bot.github.issues import LiveIssue
from bot.jobs.context import Context, RepoScope
from bot.jobs.running.later_stages import add_to_evidence, means_of, stored_evidence
from bot.jobs.running.reproduction import evidence_of, save_evidence
from bot.jobs.writing.notes import is_silenced, write_note
from bot.repro.minimise.limits import why_not_minimised
from bot.repro.minimise.pytest_file import Issue
from bot.repro.minimise.stage import minimise
from bot.store.core import Database
from bot.store.decisions.replies import get_reply, save_reply
from bot.store.queue.jobs import LOW, NORMAL, Job, add_job
from bot.store.results.reproductions import get_reproduction
from bot.store.tracker.issues import get_thread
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
    assert job.repo is not None and job.number is not None
    db, place = context.db, (job.repo, job.number)
    evidence, thread = stored_evidence(db, job), get_thread(db, *place)
    if evidence is None or thread is None:
        return
    if evidence.minimised is None:
        seconds = min(job.arguments["seconds"], context.settings.limits.max_budget)
        with means_of(context, job) as means:
            how = seconds, means.checkout, means.progress, means.cancelled
            made = minimise(means.request, evidence, context.lab, Issue(*place, thread.title), *how)
        add_to_evidence(db, job, lambda now: replace(now, minimised=made))
    owed = get_reply(db, *place).minimise_for is not None
    add_job(db, "triage", "fast", *place, {"owed": owed}, delivery=job.delivery)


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

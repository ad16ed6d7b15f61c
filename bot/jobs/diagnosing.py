"""The stage after the first comment: a workaround, the conditions and the place."""

from dataclasses import replace

from bot.diagnosis import diagnose, why_not_diagnosed
from bot.jobs.context import Context
from bot.jobs.later_stages import add_to_evidence, means_of, stored_evidence
from bot.store.database import Database
from bot.store.jobs import LOW, Job, add_job
from bot.store.reproductions import get_reproduction
from bot.triage.values import Triage


def want_diagnosis(db: Database, job: Job, triage: Triage) -> bool:
    """Queues it if the triage still needs it, and returns whether it does."""
    assessment, evidence = triage.assessment, triage.evidence
    assert assessment.number is not None
    issue, config = (assessment.repo, assessment.number), assessment.config
    if evidence is None or evidence.diagnosis or why_not_diagnosed(evidence):
        return False
    stored = get_reproduction(db, *issue)
    if stored is None or not config.stages.diagnose:
        return False
    arguments = {"ticket": stored.ticket, "seconds": config.run.diagnose_seconds}
    key = f"diagnose:{stored.ticket}"
    add_job(db, "diagnose", "slow", *issue, arguments, key=key, priority=LOW, delivery=job.delivery)
    return True


def run(context: Context, job: Job) -> None:
    db, evidence = context.db, stored_evidence(context.db, job)
    if evidence is None:
        return
    if evidence.diagnosis is None:
        with means_of(context, job) as means:
            how = means.seconds, means.checkout, means.progress, means.cancelled
            found = diagnose(means.request, evidence, context.lab, *how)
        add_to_evidence(db, job, lambda now: replace(found, minimised=now.minimised))
    add_job(db, "triage", "fast", job.repo, job.number, delivery=job.delivery)

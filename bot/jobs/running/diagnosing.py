"""The stage after the first comment: the diagnosis, the review of patches, and a model's turn."""

from dataclasses import replace

from bot.jobs.context import Context
from bot.jobs.running.later_stages import add_to_evidence, means_of, stored_evidence
from bot.store.core import Database
from bot.store.queue.jobs import LOW, Job, add_job
from bot.store.results.reproductions import get_reproduction
from bot.triage.following_up import follow_up, wants_follow_up
from bot.triage.model_access import model_for
from bot.triage.records import load_triage, stored_project
from bot.triage.values import Triage


def want_diagnosis(db: Database, job: Job, triage: Triage) -> bool:
    """Queues it if the triage still needs it, and returns whether it does."""
    assessment, evidence, request = triage.assessment, triage.evidence, triage.assessment.request
    assert assessment.number is not None
    issue, config = (assessment.repo, assessment.number), assessment.config
    if not (request and evidence and wants_follow_up(request, evidence, config)):
        return False
    if (stored := get_reproduction(db, *issue)) is None:
        return False
    arguments = {"ticket": stored.ticket}
    key = f"diagnose:{stored.ticket}:{evidence.verdict}"
    add_job(db, "diagnose", "slow", *issue, arguments, key=key, priority=LOW, delivery=job.delivery)
    return True


def run(context: Context, job: Job) -> None:
    assert job.repo and job.number
    db, settings, evidence = context.db, context.settings, stored_evidence(context.db, job)
    if evidence is None:
        return
    project, triage = stored_project(db, job.repo), load_triage(db, job.repo, job.number)
    is_reproduced = evidence.verdict == "reproduced"
    if evidence.diagnosis is None if is_reproduced else evidence.model_note is None:
        with means_of(context, job) as means:
            may_ask = triage and (is_reproduced or means.request.reads_posts)
            model = (
                model_for(settings, db, project, triage.assessment) if triage and may_ask else None
            )
            how = (
                settings.cap(project.config),
                model,
                means.checkout,
                means.progress,
                means.cancelled,
            )
            found = follow_up(means.request, evidence, context.lab, *how)
        add_to_evidence(db, job, lambda now: replace(found, minimised=now.minimised))
    add_job(db, "triage", "fast", job.repo, job.number, delivery=job.delivery)

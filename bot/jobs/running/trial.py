"""Triages an issue that was pasted into the dashboard. Nothing is posted."""

from dataclasses import replace
from functools import partial

from bot.jobs.context import Context
from bot.jobs.queue.cancellation import cancellation
from bot.store.core import Database
from bot.store.queue.jobs import Job, add_job, set_progress
from bot.store.results import trials
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.records import from_document, stored_project, to_document
from bot.triage.running import run_through
from bot.triage.values import Assessment
from classifiers.thread import Thread


def request_trial(db: Database, by: str, thread: Thread, package: str | None, run: bool) -> str:
    trial_id = trials.add_trial(db, by, thread, package, run)
    add_job(db, "trial", "fast", repo=thread.repo, arguments={"trial": trial_id})
    return trial_id


def run(context: Context, job: Job) -> None:
    """Reads on the fast queue, and then comes back on the slow one to run the code."""
    db = context.db
    trial = trials.get_trial(db, job.arguments["trial"])
    if trial is None or trial.finished:
        return
    read = from_document(trial.triage)
    if job.queue == "slow" and read and read.assessment.request:
        progress, cancelled = partial(set_progress, db, job.id), cancellation(context, job)
        evidence = run_through(read.assessment, context.lab, None, progress, cancelled)
        project = stored_project(db, trial.thread.repo)
        triage = compose(context.knowledge.after_run(read.assessment, evidence, project), evidence)
        trials.save_trial_result(db, trial.id, to_document(triage), True)
        return
    assessment = _assess(context, trial)
    to_run = trial.run and assessment.request is not None
    trials.save_trial_result(db, trial.id, to_document(compose(assessment, None)), not to_run)
    if to_run:
        add_job(db, "trial", "slow", repo=job.repo, arguments=job.arguments, key=trial.id)


def _assess(context: Context, trial: trials.Trial) -> Assessment:
    project = stored_project(context.db, trial.thread.repo)
    config = project.config.model_copy(update={"package": trial.package or project.config.package})
    project = replace(project, config=context.settings.cap(config))
    return assess(trial.thread, project, context.knowledge)

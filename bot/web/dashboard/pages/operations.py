"""Queues, jobs in trouble, rate limits, the sandbox and configuration.

A maintainer sees what concerns their own repositories; only the operator sees the machines.
"""

import time
from dataclasses import replace

from flask import Blueprint, abort, render_template
from werkzeug import Response

from bot.jobs.deciding.undo import dismiss_job
from bot.jobs.requests import retry_job
from bot.repro.lab import Health
from bot.store.decisions import audit
from bot.store.queue import jobs
from bot.store.queue.rate_limits import rate_limits
from bot.store.queue.workers import live_workers
from bot.store.results import sweeps
from bot.store.tracker import inbox
from bot.store.tracker.repositories import Repository
from bot.triage.records import stored_project
from bot.triage.rulebook import load_rulebook
from bot.web.dashboard.access import viewer, visible_repositories
from bot.web.dashboard.site import done, site, to

JOBS_SHOWN = 50
_JOB = f"/operations/jobs/<int(max={jobs.MAX_ID}):job_id>"

blueprint = Blueprint("operations", __name__)


@blueprint.get("/operations")
def show() -> str:
    db, operator = site().db, viewer().is_operator
    own = [r for r in visible_repositories() if viewer().can_act(r.repo)]
    if not own and not operator:
        abort(403, "Operations are shown to those with the triage role or higher in a repository.")
    names = None if operator else [repository.repo for repository in own]
    accounts = {r.installation_id: r.repo.partition("/")[0] for r in own if r.installation_id}
    workers = live_workers(db)
    return render_template(
        "operations.html",
        counts=jobs.queue_counts(db, names),
        running=jobs.open_jobs(db, names, states=["running"], limit=JOBS_SHOWN),
        parked=jobs.open_jobs(db, names, states=["parked"], limit=JOBS_SHOWN),
        retrying=jobs.retrying_jobs(db, names, JOBS_SHOWN),
        limits=[
            (accounts.get(limit.installation, "Token"), limit)
            for limit in rate_limits(db)
            if operator or limit.installation in accounts
        ],
        workers=workers,
        sandboxes=[worker.sandbox for worker in workers if worker.sandbox],
        health=_health(own),
        configurations=[
            (r, load_rulebook(r.rule_files).errors if r.rule_files else ()) for r in own
        ],
        is_stored=lambda job: (
            job.number is not None and any(inbox.rows(db, job.repo, [job.number]))
        ),
        now=time.time(),
        has_app=site().settings.app is not None,
    )


@blueprint.post(f"{_JOB}/retry")
def retry(job_id: int) -> Response:
    db, job = site().db, _own_job(job_id)
    if retry_job(db, job_id) and job.repo:
        audit.record(db, job.repo, job.number, viewer().login, "retried a parked job", job.kind)
    return done("retried", to("operations.show"))


@blueprint.post(f"{_JOB}/dismiss")
def dismiss(job_id: int) -> Response:
    db, job = site().db, _own_job(job_id)
    if job.state != "parked":
        abort(409, "That job is no longer parked: someone has retried it.")
    dismiss_job(db, job)
    if job.repo:
        audit.record(db, job.repo, job.number, viewer().login, "dismissed a parked job", job.kind)
    return done("job_dismissed", to("operations.show"))


def _own_job(job_id: int) -> jobs.Job:
    job = jobs.get_job(site().db, job_id)
    if job is None or not viewer().can_act(job.repo or ""):
        abort(404, "There is no such job. It may have finished, or been dismissed.")
    return job


def _health(own: list[Repository]) -> Health | None:
    health = site().background.result("health", site().lab.health)
    if health is None or viewer().is_operator:
        return health
    packages = set()
    for repository in own:
        sweep = sweeps.get_sweep(site().db, repository.repo)
        configured = stored_project(site().db, repository.repo).config.package
        packages |= {configured, sweep and sweep.package, repository.repo.rpartition("/")[2]}
    return replace(
        health, environments=tuple(e for e in health.environments if e.package in packages)
    )

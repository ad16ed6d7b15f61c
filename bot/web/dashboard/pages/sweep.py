"""The sweep's results, its button, and approval of what it found fixed."""

import hashlib
import time
from collections import Counter
from dataclasses import replace

from flask import Blueprint, abort, render_template, request
from werkzeug import Response

from bot.history.sweep import RunsOffError
from bot.jobs.requests import can_post
from bot.jobs.running.sweep import request_sweep
from bot.store.decisions import actions, audit
from bot.store.queue import jobs
from bot.store.results import sweeps
from bot.store.tracker import issues
from bot.triage.records import stored_project
from bot.triage.wording import counted
from bot.web.dashboard import words
from bot.web.dashboard.access import viewer
from bot.web.dashboard.pages import review
from bot.web.dashboard.paging import PAGE_SIZE, requested_page
from bot.web.dashboard.progress import Progress, progress_of
from bot.web.dashboard.site import REPO, chosen_numbers, done, site, to

SILENT_SECONDS = 1800  # then a sweep that has no job is taken to have died with its command
MAX_MINUTES = 24 * 60

blueprint = Blueprint("sweep", __name__)


@blueprint.get(f"{REPO}/sweep")
def show(repo: str) -> str:
    db, with_held, working = site().db, viewer().can_act(repo), progress(repo)
    counts: Counter[str] = Counter()
    causes: Counter[str] = Counter()
    for (outcome, cause), count in sweeps.count_results(db, repo, with_held).items():
        counts[outcome] += count
        causes[cause] += count if outcome == "unknown" else 0
    asked = [outcome for outcome in sweeps.OUTCOMES if outcome == request.args.get("outcome")]
    shown = (
        asked or [outcome for outcome in sweeps.OUTCOMES if counts[outcome]] or sweeps.OUTCOMES
    )[0]
    page = requested_page(counts[shown])
    parked = [job for job in jobs.open_jobs(db, [repo], states=["parked"]) if job.kind == "sweep"]
    results = sweeps.open_results(
        db, repo, shown, with_held=with_held, offset=page.start, limit=PAGE_SIZE
    )
    taken = actions.actions_on(db, repo, [r.result.number for r in results]) if with_held else []
    config = stored_project(db, repo).config
    return render_template(
        "sweep.html",
        sweep=sweeps.get_sweep(db, repo),
        backlog=issues.count_open(db, repo),
        counts=counts,
        causes=[(words.CAUSES.get(cause, cause), n) for cause, n in (+causes).most_common()],
        outcome=shown,
        results=results,
        approvals={a.number: a for a in taken if a.latest and a.kind == "approve"},
        sweeping=_sweeping(repo)["busy"],
        runs_off=not config.stages.run,
        page=page,
        settings=config.sweep,
        max_minutes=MAX_MINUTES,
        progress=working,
        parked=parked if with_held else [],
        can_post=can_post(site().settings, db, repo),
    )


@blueprint.get(f"{REPO}/sweep/progress")
def progress(repo: str) -> Progress:
    db, may_act, found = site().db, viewer().can_act(repo), _sweeping(repo)
    waiting = actions.open_actions(db, repo, "pending") if may_act else []
    posting = [(action.id, action.reason) for action in waiting if action.kind == "approve"]
    if posting and not found["busy"]:
        found = {"busy": True, "text": f"Posting on {counted(len(posting), 'issue')}"}
    if found["busy"]:
        state = found.get("stage"), sweeps.count_results(db, repo, may_act), posting
        found["stage"] = hashlib.sha256(repr(state).encode()).hexdigest()[:16]
    return found


def _sweeping(repo: str) -> Progress:
    """The sweep's own record speaks for it, whether a job or the command line is running it."""
    db, may_act = site().db, viewer().can_act(repo)
    sweep = sweeps.get_sweep(db, repo)
    own = [job for job in jobs.open_jobs(db, [repo], states=jobs.UNFINISHED) if job.kind == "sweep"]
    heard = sweep and time.time() - (sweep.progress_at or 0) < SILENT_SECONDS
    if sweep and sweep.progress and (any(j.state == "running" for j in own) or (heard and not own)):
        stopping = "" if sweep.state == "running" else "Stopping after "
        text = stopping + sweep.progress
        return {"busy": True, "text": text if may_act else "Working", "stage": sweep.state}
    return progress_of([replace(job, progress=None) for job in own], detailed=may_act)


@blueprint.post(f"{REPO}/sweep")
def start(repo: str) -> Response:
    minutes = request.form.get("minutes", 0, type=int)
    if not 1 <= minutes <= MAX_MINUTES:
        abort(400, f"The time budget must be from 1 to {MAX_MINUTES:,} minutes.")
    try:
        request_sweep(site().db, repo, viewer().login, minutes)
    except RunsOffError as error:
        abort(409, f"A sweep runs code, and {error}.")
    return done("sweeping", to("sweep.show", repo=repo))


@blueprint.post(f"{REPO}/sweep/stop")
def stop(repo: str) -> Response:
    sweep = sweeps.get_sweep(site().db, repo)
    # A second Stop clears away the progress of a command that was killed.
    forget = {} if sweep and sweep.state == "running" else {"progress": None}
    sweeps.update_sweep(site().db, repo, state="paused", **forget)
    for job in jobs.open_jobs(site().db, [repo]):
        if job.kind == "sweep" and job.state != "running":
            jobs.end_job(site().db, job)
    audit.record(site().db, repo, None, viewer().login, "stopped the sweep")
    return done("stopped", to("sweep.show", repo=repo))


@blueprint.post(f"{REPO}/sweep/approve")
def approve_results(repo: str) -> Response:
    if numbers := chosen_numbers():
        return review.post_reviewed(repo, numbers, from_sweep=True)
    return done("none_chosen", to("sweep.show", repo=repo))

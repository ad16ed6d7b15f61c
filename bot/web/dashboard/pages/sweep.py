"""The sweep's results, its button, and approval of what it found fixed."""

from collections import Counter
from contextlib import suppress

from flask import Blueprint, abort, render_template, request
from werkzeug import Response

from bot.errors import ReprobotError
from bot.history.sweep import fixed_triage, note_approval
from bot.jobs.requests import can_post, request_post
from bot.jobs.sweep import request_sweep
from bot.store import audit, issues, jobs, sweeps
from bot.triage.records import record_triage, stored_project
from bot.web.dashboard import words
from bot.web.dashboard.access import viewer
from bot.web.dashboard.paging import PAGE_SIZE, requested_page
from bot.web.dashboard.progress import Progress, progress_of
from bot.web.dashboard.site import REPO, chosen_numbers, done, site, to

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
    return render_template(
        "sweep.html",
        sweep=sweeps.get_sweep(db, repo),
        backlog=issues.count_open(db, repo),
        counts=counts,
        causes=[(words.CAUSES.get(cause, cause), n) for cause, n in (+causes).most_common()],
        outcome=shown,
        results=sweeps.open_results(
            db, repo, shown, with_held=with_held, offset=page.start, limit=PAGE_SIZE
        ),
        page=page,
        settings=stored_project(db, repo).config.sweep,
        max_minutes=MAX_MINUTES,
        progress=working,
        parked=parked if with_held else [],
        can_post=can_post(site().settings, db, repo),
    )


@blueprint.get(f"{REPO}/sweep/progress")
def progress(repo: str) -> Progress:
    unfinished = jobs.open_jobs(site().db, [repo], states=jobs.UNFINISHED)
    own = [job for job in unfinished if job.kind == "sweep"]
    return progress_of(own, detailed=viewer().can_act(repo))


@blueprint.post(f"{REPO}/sweep")
def start(repo: str) -> Response:
    minutes = request.form.get("minutes", 0, type=int)
    if not 1 <= minutes <= MAX_MINUTES:
        abort(400, f"The time budget must be from 1 to {MAX_MINUTES:,} minutes.")
    request_sweep(site().db, repo, viewer().login, minutes)
    return done("sweeping", to("sweep.show", repo=repo))


@blueprint.post(f"{REPO}/sweep/stop")
def stop(repo: str) -> Response:
    sweeps.update_sweep(site().db, repo, state="paused")
    audit.record(site().db, repo, None, viewer().login, "stopped the sweep")
    return done("stopped", to("sweep.show", repo=repo))


@blueprint.post(f"{REPO}/sweep/approve")
def approve_results(repo: str) -> Response:
    db, by, numbers = site().db, viewer().login, chosen_numbers()
    back = to("sweep.show", repo=repo)
    if not numbers:
        return done("none_chosen", back)
    if not can_post(site().settings, db, repo):
        abort(409, "reprobot has no access to this repository on GitHub.")
    posted = []
    for number in numbers:
        with suppress(ReprobotError):
            record_triage(db, fixed_triage(db, repo, number))
            note_approval(db, repo, number, by)
            request_post(db, repo, number, by)
            posted.append(number)
    notice = "posting" if posted == numbers else "posting_some" if posted else "nothing_to_post"
    return done(notice, back)

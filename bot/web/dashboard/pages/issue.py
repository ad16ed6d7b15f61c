"""One issue: the thread beside what the bot read, ran and said."""

from flask import Blueprint, abort, render_template, request

from bot.history.sweep import swept_triage
from bot.jobs.requests import can_post
from bot.store import audit, corrections, issues, jobs
from bot.store.replies import get_reply
from bot.triage.records import load_triage
from bot.web.dashboard.access import viewer
from bot.web.dashboard.progress import Progress, progress_of
from bot.web.dashboard.site import ISSUE, site
from bot.web.dashboard.triage_view import triage_view

blueprint = Blueprint("issue", __name__)


@blueprint.get(ISSUE)
def show(repo: str, number: int) -> str:
    db = site().db
    working = progress(repo, number)  # first, so that a job that ends meanwhile is not missed
    thread = issues.get_thread(db, repo, number) or abort(404)
    triage = load_triage(db, repo, number)
    swept = swept_triage(db, repo, number) if not triage or "sweep" in request.args else None
    view = triage_view(thread, swept or triage)
    hidden = bool(swept or triage) and view["triage"] is None
    labels = corrections.get_label_corrections(db, repo, number)
    duplicates = corrections.get_duplicate_corrections(db, repo, number)
    parked = jobs.open_jobs(db, [repo], number, ["parked"]) if viewer().can_act(repo) else []
    return render_template(
        "issue.html",
        **view,
        from_sweep=swept is not None,
        reply=get_reply(db, repo, number),
        label_corrections={c.label.casefold(): c for c in labels},
        duplicate_corrections={(c.other_repo, c.other_number): c for c in duplicates},
        record=[] if hidden else audit.entries(db, repo, number),
        progress=working,
        parked=parked,
        can_post=can_post(site().settings, db, repo),
    )


@blueprint.get(f"{ISSUE}/progress")
def progress(repo: str, number: int) -> Progress:
    unfinished = jobs.open_jobs(site().db, [repo], number, jobs.UNFINISHED)
    return progress_of(unfinished, detailed=viewer().can_act(repo))

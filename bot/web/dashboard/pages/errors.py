"""Errors that keep coming back, sudden rises first."""

from functools import partial

from flask import Blueprint, render_template, request

from bot.history.recurring import recurring_errors
from bot.web.dashboard.paging import requested_page
from bot.web.dashboard.progress import Progress
from bot.web.dashboard.site import REPO, site

blueprint = Blueprint("errors", __name__)


@blueprint.get(f"{REPO}/errors")
def show(repo: str) -> str:
    search = request.args.get("q", "").strip()
    wanted = search.casefold().split()[:8]
    errors = site().background.result(
        f"errors of {repo}", partial(recurring_errors, site().db, repo)
    )
    found = [
        error
        for error in errors or ()
        if all(word in f"{error.type}: {error.message}".casefold() for word in wanted)
    ]
    page = requested_page(len(found), 25)
    return render_template(
        "errors.html",
        errors=found[page.start : page.stop],
        page=page,
        search=search,
        progress={**progress(repo), "busy": errors is None},
    )


@blueprint.get(f"{REPO}/errors/progress")
def progress(repo: str) -> Progress:
    busy = site().background.is_busy(f"errors of {repo}")
    return {"busy": busy, "text": "Reading the history for the first time. It can take minutes."}

"""Errors that keep coming back, sudden rises first."""

from flask import Blueprint, render_template, request

from bot.history.recurring import recurring_errors
from bot.web.dashboard.paging import requested_page
from bot.web.dashboard.site import REPO, site

blueprint = Blueprint("errors", __name__)


@blueprint.get(f"{REPO}/errors")
def show(repo: str) -> str:
    search = request.args.get("q", "").strip()
    wanted = search.casefold().split()[:8]
    found = [
        error
        for error in recurring_errors(site().db, repo)
        if all(word in f"{error.type}: {error.message}".casefold() for word in wanted)
    ]
    page = requested_page(len(found), 25)
    return render_template(
        "errors.html", errors=found[page.start : page.stop], page=page, search=search
    )

"""Reporters who were asked for details and have written nothing since."""

from flask import Blueprint, render_template

from bot.jobs.writing.reminders import due_at
from bot.store.decisions.questions import count_silent, silent_reporters
from bot.triage.records import stored_project
from bot.web.dashboard.paging import requested_page
from bot.web.dashboard.site import REPO, site

blueprint = Blueprint("silent", __name__)


@blueprint.get(f"{REPO}/silent")
def show(repo: str) -> str:
    db = site().db
    config = stored_project(db, repo).config
    page = requested_page(count_silent(db, repo), 50)
    silent = silent_reporters(db, repo, page.start, page.stop - page.start)
    rows = [(each, due_at(each.question, config)) for each in silent]
    return render_template("silent.html", rows=rows, page=page, days=config.ask.remind_after_days)

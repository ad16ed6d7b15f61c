"""Try it: paste an issue and see its triage. Nothing is posted, and nothing joins the history."""

import json
import re
from dataclasses import replace

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from bot.jobs.running.trial import request_trial
from bot.repro.environments.allow_list import is_allowed
from bot.store.queue import jobs
from bot.store.results import trials
from bot.store.results.trials import Trial
from bot.triage.records import from_document, stored_project
from bot.web.dashboard.access import require_triage_role, viewer, visible_repositories
from bot.web.dashboard.progress import Progress, progress_of
from bot.web.dashboard.site import site, to
from bot.web.dashboard.triage_view import triage_view
from classifiers.issue_format import IssueFormatError, thread_from_json
from classifiers.issue_lists import issues_in, require_issue
from classifiers.pasted_thread import thread_from_text
from classifiers.thread import UNNAMED_REPO, Thread

TRIALS_PER_HOUR = 30

blueprint = Blueprint("trial", __name__)


@blueprint.get("/try")
def form() -> str:
    return _form()


@blueprint.post("/try")
def submit() -> ResponseReturnValue:
    db, repo = site().db, request.form.get("repo") or UNNAMED_REPO
    require_triage_role(repo)
    if repo not in (UNNAMED_REPO, *_choices()):
        abort(404)
    if (
        not viewer().is_operator
        and trials.trials_in_last_hour(db, viewer().login) >= TRIALS_PER_HOUR
    ):
        return _form(f"You can try {TRIALS_PER_HOUR} issues an hour."), 429
    package = request.form.get("package", "").strip()
    if package and not _may_install(package, repo):
        return _form("That package is not on the allow-list. Add it under run.allow."), 400
    try:
        thread = replace(_read(request.form.get("text", "")), repo=repo)
    except IssueFormatError as error:
        return _form(f"That can’t be read: {error}."), 400
    trial_id = request_trial(db, viewer().login, thread, package or None, "run" in request.form)
    return redirect(to("trial.show", trial_id=trial_id), 303)


@blueprint.get("/try/<trial_id>")
def show(trial_id: str) -> str:
    working = progress(trial_id)
    trial = _own(trial_id)
    return render_template(
        "trial.html",
        **triage_view(trial.thread, from_document(trial.triage)),
        trial=trial,
        progress=working,
        parked=[job for job in _jobs(trial) if job.state == "parked"],
    )


@blueprint.get("/try/<trial_id>/progress")
def progress(trial_id: str) -> Progress:
    trial = _own(trial_id)
    found = progress_of([job for job in _jobs(trial) if job.state != "parked"])
    found["stage"] = "read" if trial.triage else "new"
    return found


def _form(problem: str | None = None) -> str:
    return render_template("trial_form.html", choices=_choices(), problem=problem)


def _choices() -> list[str]:
    return [r.repo for r in visible_repositories() if viewer().can_act(r.repo)]


def _may_install(package: str, repo: str) -> bool:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", package):
        return False
    config = site().settings.cap(stored_project(site().db, repo).config)
    extra = (*config.run.allow, config.package or "")
    return viewer().is_operator or is_allowed(package, extra)


def _read(text: str) -> Thread:
    try:
        issue = json.loads(text)
    except (ValueError, RecursionError):
        issue = None
    if not isinstance(issue, dict | list):
        return thread_from_text(text)
    if len(found := list(issues_in(issue))) != 1:
        raise IssueFormatError(f"it holds {len(found)} issues; paste one")
    require_issue(found[0])
    return thread_from_json(found[0])


def _own(trial_id: str) -> Trial:
    trial = trials.get_trial(site().db, trial_id)
    if trial is None or trial.owner != viewer().login or not viewer().can_act(trial.thread.repo):
        abort(404)
    return trial


def _jobs(trial: Trial) -> list[jobs.Job]:
    of_repo = jobs.open_jobs(site().db, [trial.thread.repo])
    return [job for job in of_repo if job.arguments.get("trial") == trial.id]

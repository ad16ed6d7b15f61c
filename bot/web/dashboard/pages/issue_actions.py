"""What a maintainer can do from an issue's page."""

from flask import Blueprint, abort, request
from werkzeug import Response

from bot.jobs import requests as ask
from bot.store import audit, corrections, issues
from bot.triage.records import load_triage
from bot.triage.slash_commands import VERSION
from bot.triage.values import Triage
from bot.web.dashboard.access import viewer
from bot.web.dashboard.site import ISSUE, done, site, to

blueprint = Blueprint("issue_actions", __name__)


@blueprint.post(f"{ISSUE}/label")
def correct_label(repo: str, number: int) -> Response:
    db, by, accepted = site().db, viewer().login, _accepted()
    triage, label = _triage(repo, number), request.form.get("label", "")
    if label not in (
        *(guess.name for guess in triage.labels),
        *triage.assessment.repository_labels,
    ):
        abort(400, "The repository has no such label.")
    corrections.correct_label(db, repo, number, label, accepted=accepted, actor=by)
    audit.record(db, repo, number, by, f"{_verb(accepted)} the label", label)
    ask.request_label(db, repo, number, label, accepted, by)
    ask.request_training(db, repo)
    return done("corrected", to("issue.show", repo=repo, number=number, _anchor="labels"))


@blueprint.post(f"{ISSUE}/duplicate")
def correct_duplicate(repo: str, number: int) -> Response:
    db, by, accepted = site().db, viewer().login, _accepted()
    links = {f"{k.repo}#{k.number}": k for k in _triage(repo, number).assessment.related}
    name = request.form.get("link", "")
    if name not in links or not viewer().can_see(links[name].repo):
        abort(400, "That issue is not among the related ones.")
    link = links[name]
    corrections.correct_duplicate(
        db, repo, number, link.number, accepted=accepted, actor=by, other_repo=link.repo
    )
    audit.record(db, repo, number, by, f"{_verb(accepted)} the duplicate", name.removeprefix(repo))
    ask.request_training(db, repo)
    ask.request_triage(db, repo, number, by)
    return done("corrected", to("issue.show", repo=repo, number=number, _anchor="related"))


@blueprint.post(f"{ISSUE}/triage")
def triage_again(repo: str, number: int) -> Response:
    if issues.get_thread(site().db, repo, number) is None:
        abort(404)
    version = request.form.get("version", "").strip()
    if "version" in request.form and not VERSION.fullmatch(version):
        abort(400, "That is not a version. Give one such as 2.15.1.")
    asked = "asked for a run on" if version else "asked for a triage"
    audit.record(site().db, repo, number, viewer().login, asked, version)
    ask.request_triage(site().db, repo, number, viewer().login, version or None)
    return done("queued", to("issue.show", repo=repo, number=number))


@blueprint.post(f"{ISSUE}/post")
def post_comment(repo: str, number: int) -> Response:
    _triage(repo, number)
    if not ask.can_post(site().settings, site().db, repo):
        abort(409, "reprobot has no access to this repository on GitHub.")
    audit.record(site().db, repo, number, viewer().login, "asked for the comment to be posted")
    ask.request_post(site().db, repo, number, viewer().login)
    return done("posting", to("issue.show", repo=repo, number=number))


def _triage(repo: str, number: int) -> Triage:
    return load_triage(site().db, repo, number) or abort(404)


def _accepted() -> bool:
    decision = request.form.get("decision")
    if decision not in ("accept", "reject"):
        abort(400, "The decision must be accept or reject.")
    return decision == "accept"


def _verb(accepted: bool) -> str:
    return "accepted" if accepted else "rejected"

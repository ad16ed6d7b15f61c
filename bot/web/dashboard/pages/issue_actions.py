"""What a maintainer can do from an issue's page."""

from flask import Blueprint, abort, request
from werkzeug import Response

from bot.jobs.deciding import decisions
from bot.jobs.deciding.decisions import DecisionError
from bot.jobs.deciding.drafts import Draft, load_draft
from bot.jobs.deciding.label_decisions import decide_label, undo_label
from bot.jobs.requests import can_post, request_triage, request_write
from bot.jobs.writing.label_plan import folded
from bot.store.decisions import corrections
from bot.triage.slash_commands import VERSION
from bot.web.dashboard.access import viewer
from bot.web.dashboard.site import ISSUE, done, site, to

_DECISIONS = {"accept": True, "reject": False, "undo": None}

blueprint = Blueprint("issue_actions", __name__)


@blueprint.post(f"{ISSUE}/label")
def correct_label(repo: str, number: int) -> Response:
    db, by, accepted = site().db, viewer().login, _decision()
    triage, label = _draft(repo, number).triage or abort(404), request.form.get("label", "")
    decided = [c.label for c in corrections.get_label_corrections(db, repo, number)]
    guessed = (guess.name for guess in triage.labels)
    if label not in (*guessed, *triage.assessment.repository_labels, *decided):
        abort(400, "The repository has no such label.")
    if accepted is not None:
        decide_label(db, repo, number, label, accepted, by)
    elif label.casefold() in folded(decided):
        undo_label(db, repo, number, label, by)
    return _back("undone_label" if accepted is None else "corrected", repo, number, "labels")


@blueprint.post(f"{ISSUE}/duplicate")
def correct_duplicate(repo: str, number: int) -> Response:
    db, closing = site().db, request.form.get("decision") == "close"
    accepted = True if closing else _decision()
    draft = _draft(repo, number)
    links = (draft.triage or abort(404)).assessment.links(held=draft.hold.held)
    decided = corrections.get_duplicate_corrections(db, repo, number)
    others = [(link.repo, link.number) for link in links]
    others += [(c.other_repo, c.other_number) for c in decided]
    other = next((o for o in others if f"{o[0]}#{o[1]}" == request.form.get("link")), None)
    if other is None or not viewer().can_see(other[0]):
        abort(400, "That issue is not among the related ones.")
    if closing and not can_post(site().settings, db, repo):
        raise DecisionError("no_access")
    if accepted is None:
        decisions.undo_duplicate(db, repo, number, other, viewer().login)
        return _back("undone_duplicate", repo, number, "related")
    if not closing or not any(
        c.accepted for c in decided if (c.other_repo, c.other_number) == other
    ):
        decisions.decide_duplicate(db, repo, number, other, accepted, viewer().login)
    if closing:
        decisions.close_as_duplicate(db, repo, number, other, viewer().login)
        return _back("closing", repo, number, "related")
    return _back("corrected", repo, number, "related")


@blueprint.post(f"{ISSUE}/triage")
def triage_again(repo: str, number: int) -> Response:
    closed = _draft(repo, number).thread.state == "closed"
    version = request.form.get("version", "").strip()
    if "version" in request.form and not VERSION.fullmatch(version):
        abort(400, "That is not a version. Give one such as 2.15.1.")
    request_triage(site().db, repo, number, viewer().login, version or None, even_if_closed=closed)
    return _back("queued", repo, number)


@blueprint.post(f"{ISSUE}/post")
def post_comment(repo: str, number: int) -> Response:
    db, draft, seen = site().db, _draft(repo, number), request.form.get("seen", "")
    if not can_post(site().settings, db, repo):
        raise DecisionError("no_access")
    # A digest from before a hold was placed is not this draft's, so it can't release it.
    request_write(db, decisions.approve(db, draft, seen, viewer().login, release=True))
    return _back("releasing" if draft.hold.held else "posting", repo, number)


@blueprint.post(f"{ISSUE}/release")
def release(repo: str, number: int) -> Response:
    seen = request.form.get("seen", "")
    decisions.release_unposted(site().db, _draft(repo, number), seen, viewer().login)
    return _back("released", repo, number)


@blueprint.post(f"{ISSUE}/hold")
def hold(repo: str, number: int) -> Response:
    _draft(repo, number)
    decisions.hold(site().db, repo, number, viewer().login)
    return _back("held", repo, number)


@blueprint.post(f"{ISSUE}/unhold")
def retract_hold(repo: str, number: int) -> Response:
    _draft(repo, number)
    decisions.retract_hold(site().db, repo, number, viewer().login)
    return _back("undone_hold", repo, number)


@blueprint.post(f"{ISSUE}/take-down")
def take_down(repo: str, number: int) -> Response:
    _draft(repo, number)
    decisions.take_down(site().db, repo, number, viewer().login)
    return _back("taking_down", repo, number)


def _draft(repo: str, number: int) -> Draft:
    return load_draft(site().db, repo, number) or abort(404)


def _decision() -> bool | None:
    decision = request.form.get("decision", "")
    if decision not in _DECISIONS:
        abort(400, "The decision must be accept, reject or undo.")
    return _DECISIONS[decision]


def _back(notice: str, repo: str, number: int, anchor: str | None = None) -> Response:
    return done(notice, to("issue.show", repo=repo, number=number, _anchor=anchor))

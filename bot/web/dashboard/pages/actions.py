"""Every action that people took in a repository, with its outcome; Retry and Undo."""

from collections import Counter

from flask import Blueprint, abort, render_template, request
from werkzeug import Response

from bot.jobs.deciding.undo import retry, undo
from bot.store.decisions import actions
from bot.store.decisions.actions import OPEN, Action
from bot.store.tracker import inbox
from bot.triage.wording import counted
from bot.web.dashboard.access import require_triage_role, viewer
from bot.web.dashboard.paging import PAGE_SIZE
from bot.web.dashboard.progress import NO_WORKER, Progress, has_worker
from bot.web.dashboard.site import MAX_NUMBER, REPO, done, site, to

ACTION = f"{REPO}/actions/<int(max={MAX_NUMBER}):action_id>"

blueprint = Blueprint("actions", __name__)


@blueprint.get(f"{REPO}/actions")
def show(repo: str) -> str:
    require_triage_role(repo)
    db = site().db
    state = next((state for state in OPEN if state == request.args.get("state")), None)
    page = min(max(request.args.get("page", 1, type=int), 1), MAX_NUMBER // PAGE_SIZE)
    unfinished, first = actions.unfinished_actions(db, repo), (page - 1) * PAGE_SIZE
    if state:
        found = actions.open_actions(db, repo, state)[first:][: PAGE_SIZE + 1]
    else:
        found = actions.list_actions(db, repo, first, PAGE_SIZE + 1)
    counts = Counter(action.state for action in unfinished)
    counts["deferred"] = actions.count_deferred(db, repo)
    numbers = sorted({action.number for action in found})
    return render_template(
        "actions.html",
        actions=found[:PAGE_SIZE],
        titles={row.number: row.title for row in inbox.rows(db, repo, numbers)},
        counts=counts,
        state=state,
        page=page,
        more=len(found) > PAGE_SIZE,
        progress=_progress(unfinished),
    )


@blueprint.get(f"{REPO}/actions/progress")
def progress(repo: str) -> Progress:
    require_triage_role(repo)
    return _progress(actions.unfinished_actions(site().db, repo))


def _progress(found: list[Action]) -> Progress:
    counts = Counter(action.state for action in found)
    if not (pending := counts["pending"]):
        return {"busy": False, "text": ""}
    text = f"{counted(pending, 'action')} pending" if has_worker("fast") else NO_WORKER
    troubled = sum(bool(action.reason) for action in found)
    return {"busy": True, "text": text, "stage": f"{pending} {troubled} {counts['failed']}"}


@blueprint.post(f"{ACTION}/retry")
def retry_action(repo: str, action_id: int) -> Response:
    retry(site().db, _action(repo, action_id), viewer().login)
    return done("action_retried", to("actions.show", repo=repo))


@blueprint.post(f"{ACTION}/undo")
def undo_action(repo: str, action_id: int) -> Response:
    action = _action(repo, action_id)
    undo(site().db, action, viewer().login)
    return done(f"undone_{action.kind}", to("actions.show", repo=repo))


def _action(repo: str, action_id: int) -> Action:
    return actions.get_action(site().db, repo, action_id) or abort(404)

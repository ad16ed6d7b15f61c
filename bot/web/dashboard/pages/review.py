"""What stands between ticking issues and writing on them: a look at what would be written."""

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from bot.jobs.deciding.decisions import DecisionError, approve
from bot.jobs.deciding.drafts import load_draft
from bot.jobs.requests import can_post, request_write
from bot.store.tracker import inbox
from bot.web.dashboard.access import require_triage_role, viewer
from bot.web.dashboard.site import REPO, chosen_numbers, done, local_path, notify, site, to

blueprint = Blueprint("review", __name__)


@blueprint.get(f"{REPO}/review")
def show(repo: str) -> str:
    require_triage_role(repo)
    from_sweep = "sweep" in request.args
    loaded = (load_draft(site().db, repo, n, from_sweep=from_sweep) for n in chosen_numbers())
    drafts = [draft for draft in loaded if draft]
    refusals = {
        draft.thread.number: "held" if draft.hold.held else draft.obstacle for draft in drafts
    }
    return render_template(
        "review.html",
        ready=[d for d in drafts if not refusals[d.thread.number] and not d.is_empty],
        left_out=[
            (d.thread, why) for d in drafts if (why := refusals[d.thread.number]) or d.is_empty
        ],
        from_sweep=from_sweep,
        back=_back(repo),
    )


@blueprint.get(f"{REPO}/review/closed")
def closed(repo: str) -> str:
    require_triage_role(repo)
    rows = list(inbox.rows(site().db, repo, chosen_numbers()))
    return render_template("review_closed.html", rows=rows, back=_back(repo))


def post_reviewed(repo: str, numbers: list[int], *, from_sweep: bool) -> Response:
    """Approves those whose content the form names, and leads to the review of the others."""
    db, unseen = site().db, []
    if not can_post(site().settings, db, repo):
        raise DecisionError("no_access")
    for number in numbers:
        seen = request.form.get(f"seen-{number}", "")
        draft = load_draft(db, repo, number, from_sweep=from_sweep) if seen else None
        try:
            if draft is None:
                raise DecisionError("changed")
            request_write(db, approve(db, draft, seen, viewer().login))
        except DecisionError:
            unseen.append(number)
    if not unseen:
        return done("posting", _back(repo))
    sweep = 1 if from_sweep else None
    again = redirect(
        to("review.show", repo=repo, number=unseen, sweep=sweep, back=_back(repo)), 303
    )
    reviewed = any(name.startswith("seen-") for name in request.form)
    return notify(again, "look_again") if reviewed else again


def _back(repo: str) -> str:
    of_sweep = "sweep" in request.args or request.blueprint == "dashboard.sweep"
    page = to("sweep.show" if of_sweep else "inbox.show", repo=repo)
    return local_path(request.values.get("back"), page)

"""One issue: the thread beside what the bot read, ran and said."""

from dataclasses import replace
from io import BytesIO

from flask import Blueprint, Response, abort, render_template, request, send_file

from bot.history.sweep_approval import swept_triage
from bot.jobs.deciding.drafts import load_draft
from bot.jobs.requests import can_post
from bot.jobs.writing.label_plan import folded
from bot.masking import masked
from bot.store.decisions import actions, audit, corrections
from bot.store.decisions.actions import APPROVALS, COMMENT
from bot.store.queue import jobs
from bot.triage.holds import unheld
from bot.triage.memory_faults import public
from bot.triage.records import stored_project
from bot.web.dashboard.access import viewer
from bot.web.dashboard.progress import Progress, progress_of
from bot.web.dashboard.public_changes import public_changes
from bot.web.dashboard.site import ISSUE, site
from bot.web.dashboard.triage_view import triage_view

ACTIONS_SHOWN = 20

blueprint = Blueprint("issue", __name__)


@blueprint.get(ISSUE)
def show(repo: str, number: int) -> str:
    db, may_act = site().db, viewer().can_act(repo)
    working = progress(repo, number)  # first, so that a job that ends meanwhile is not missed
    draft = load_draft(db, repo, number) or abort(404)
    swept = swept_triage(db, repo, number) if not draft.triage or "sweep" in request.args else None
    hidden = draft.hold.held and not may_act
    taken = actions.actions_on(db, repo, [number]) if may_act else []
    on_comment = next((a for a in taken if a.latest and a.subject == COMMENT), None)
    parked = jobs.open_jobs(db, [repo], number, ["parked"]) if may_act else []
    own = folded(corrections.get_bot_labels(db, repo, number))
    own_labels = [name for name in draft.thread.labels if name.casefold() in own]
    labels = corrections.get_label_corrections(db, repo, number)
    duplicates = corrections.get_duplicate_corrections(db, repo, number)
    # The bot's own comment has its own card. The stored thread does not follow edits to it.
    others = (c for c in draft.thread.comments if c.id is None or c.id != draft.reply.comment_id)
    thread = replace(draft.thread, comments=tuple(others))
    return render_template(
        "issue.html",
        **triage_view(thread, unheld(swept) if swept else draft.triage, held=draft.hold.held),
        from_sweep=swept is not None,
        draft=None if hidden else draft,
        own_labels=own_labels,
        public_changes=public_changes(db, draft.thread, own_labels) if draft.hold.held else [],
        posting=on_comment and on_comment.kind in APPROVALS and on_comment.state == "pending",
        taking_down=on_comment and (on_comment.kind, on_comment.state) == ("take_down", "pending"),
        label_corrections={c.label.casefold(): c for c in labels},
        duplicate_corrections={
            (c.other_repo, c.other_number): c for c in duplicates if viewer().can_see(c.other_repo)
        },
        actions=taken[:ACTIONS_SHOWN],
        failed=[action for action in taken if action.state == "failed"],
        dismissed=actions.is_dismissed(db, repo, number),
        record=[] if hidden else audit.entries(db, repo, number),
        progress=working,
        parked=[job for job in parked if "action" not in job.arguments],
        can_post=can_post(site().settings, db, repo),
        shadow=stored_project(db, repo).config.shadow,
    )


@blueprint.get(f"{ISSUE}/minimal/<any(example, test):part>")
def download(repo: str, number: int, part: str) -> Response:
    draft = load_draft(site().db, repo, number) or abort(404)
    evidence = masked(draft.triage).evidence if draft.triage else None
    evidence = evidence if viewer().can_act(repo) else public(evidence)
    made = evidence.minimised if evidence else None
    if made is None or made.example is None or (draft.hold.held and not viewer().can_act(repo)):
        abort(404)
    name, text = "minimal.py", made.example.script
    if part == "test":
        test = made.test or abort(404)
        name, text = test.file_name, test.source
    return send_file(BytesIO(text.encode()), "text/plain", as_attachment=True, download_name=name)


@blueprint.get(f"{ISSUE}/progress")
def progress(repo: str, number: int) -> Progress:
    db, may_act = site().db, viewer().can_act(repo)
    found = progress_of(jobs.open_jobs(db, [repo], number, jobs.UNFINISHED), detailed=may_act)
    if may_act:
        taken = actions.latest_actions(db, repo, number).values()
        found["stage"] = " ".join(f"{a.id}:{a.state}:{a.reason}" for a in taken)
    return found

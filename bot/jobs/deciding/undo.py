"""Retries and undoes actions. Only the latest on its subject can be either."""

from bot.jobs.deciding import decisions
from bot.jobs.deciding.decisions import DecisionError
from bot.jobs.deciding.label_decisions import undo_label
from bot.jobs.deciding.reasons import NEED_A_LOOK
from bot.jobs.requests import request_refresh, request_write, start_action
from bot.store.core import Database
from bot.store.decisions import actions, audit
from bot.store.decisions.actions import APPROVALS, OPEN, Action
from bot.store.decisions.replies import get_reply, save_reply
from bot.store.queue.jobs import Job, end_job
from bot.store.results import sweeps


def can_retry(action: Action) -> bool:
    return action.latest and action.state == "failed" and action.reason not in NEED_A_LOOK


def can_undo(action: Action) -> bool:
    if not action.latest or action.state not in (*OPEN, "done"):
        return False
    if action.kind == "label":
        return "before" in action.content or action.state in OPEN
    if action.kind == "duplicate":
        return "before" in action.content
    if action.kind == "close" and action.state == "done":
        return action.begun and not action.content.get("reopen")  # else somebody else closed it
    # A run can't be unrun, and what was taken down comes back only by Post, with it in view.
    return action.state != "done" or action.kind not in ("triage", "take_down")


def retry(db: Database, action: Action, by: str) -> None:
    if not can_retry(action) or not actions.move_action(db, action, "pending", among=OPEN):
        raise DecisionError(action.reason if action.reason in NEED_A_LOOK else "superseded")
    audit.record(db, action.repo, action.number, by, "retried", action.kind.replace("_", " "))
    start_action(db, action)


def dismiss_job(db: Database, job: Job) -> None:
    """Drops a parked job. Its actions keep its failure, or they would be taken for lost ones."""
    for action in actions.actions_on(db, job.repo or "", [job.number or 0]):
        if action.state == "failed":
            actions.move_action(db, action, "failed", action.reason, action.detail)
    end_job(db, job)


def undo(db: Database, action: Action, by: str) -> None:
    repo, number, content = action.repo, action.number, action.content
    if not can_undo(action):
        raise DecisionError("superseded")
    if action.kind == "label":
        undo_label(db, repo, number, content["label"], by)
        return
    if action.kind == "duplicate":
        decisions.undo_duplicate(db, repo, number, tuple(content["other"]), by)
        return
    if action.kind == "hold":
        decisions.retract_hold(db, repo, number, by)
        return
    undone = actions.move_action(db, action, "undone", among=(*OPEN, "done"))
    if undone is None:
        raise DecisionError("superseded")
    audit.record(db, repo, number, by, "undid", action.kind.replace("_", " "))
    if action.kind in APPROVALS:
        _undo_approval(db, undone, by)
    elif action.kind == "close" and undone.begun and not content.get("reopen"):
        reopening = content | {"reopen": True}
        request_write(db, actions.add_action(db, repo, number, "close", "close", by, reopening))
    elif action.kind == "dismiss":
        actions.set_dismissed(db, repo, number, not content["dismissed"])
    elif action.kind == "take_down" and not content["was_withdrawn"]:
        save_reply(db, repo, number, withdrawn=False)
        request_refresh(db, repo, number)
    request_write(db, undone)  # which also clears away a job that was parked over it


def _undo_approval(db: Database, action: Action, by: str) -> None:
    repo, number = action.repo, action.number
    if action.kind == "release" and (action.begun or action.subject == "hold"):
        decisions.hold(db, repo, number, by)
    if action.kind == "approve":
        sweeps.mark_approved(db, repo, number, None)
    reply = get_reply(db, repo, number)
    if action.begun:
        decisions.take_down(db, repo, number, by, action.content["before"])
    elif reply.withdrawn and reply.posted:  # it had taken the place of a take-down
        decisions.take_down(db, repo, number, by)

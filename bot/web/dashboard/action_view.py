"""An action in words, with what can still be done about it."""

from dataclasses import dataclass

from bot.jobs.deciding.reasons import NEED_A_LOOK, reason_of
from bot.jobs.deciding.undo import can_retry, can_undo
from bot.store.decisions.actions import APPROVALS, Action

_DECISIONS = {True: "Accept", False: "Reject", None: "Leave undecided"}


@dataclass(frozen=True)
class ActionView:
    name: str
    subject: str
    reason: str
    retry: bool
    look: bool
    undo: str | None  # the button's word
    confirm: str | None


def action_view(action: Action) -> ActionView:
    name, subject = _describe(action)
    unbegun = action.state != "done" and not action.begun
    is_public = action.kind in (*APPROVALS, "close") and action.begun
    return ActionView(
        name,
        subject,
        reason_of(action) if action.state in ("pending", "failed") else "",
        retry=can_retry(action),
        look=action.state == "failed" and action.reason in NEED_A_LOOK,
        undo=("Cancel" if unbegun else "Undo") if can_undo(action) else None,
        confirm="Take back what this did on GitHub?" if is_public else None,
    )


def _describe(action: Action) -> tuple[str, str]:
    content = action.content
    match action.kind:
        case "label":
            verb = _DECISIONS[content["accepted"]] if "before" in content else "Put back"
            return f"{verb} the label", content["label"]
        case "duplicate":
            verb = _DECISIONS[content["accepted"]] if "before" in content else "Put back"
            return f"{verb} the duplicate", content["name"]
        case "close" if content.get("reopen"):
            return "Reopen", ""
        case "close":
            return "Close as a duplicate of", content["name"]
        case "triage":
            return ("Run on", content["version"]) if content["version"] else ("Triage", "")
        case "dismiss":
            return "Mark done" if content["dismissed"] else "Back to inbox", ""
        case "release":
            return "Release and post" if content else "Release", ""
        case "take_down":
            return "Put the earlier comment back" if content["comment"] else "Take down", ""
    return {"post": "Post", "approve": "Post the sweep’s result", "hold": "Hold"}[action.kind], ""

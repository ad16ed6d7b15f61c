"""People's decisions on a label, from the dashboard or from GitHub. The later one wins."""

import math
from typing import Any

from bot.github.issues import LiveIssue, fetch_label_history
from bot.jobs.context import RepoScope
from bot.jobs.requests import request_training, request_write
from bot.jobs.writing.label_plan import folded
from bot.store.core import Database
from bot.store.decisions import actions, audit, corrections
from bot.store.decisions.actions import OPEN, Action
from bot.store.tracker.issues import get_thread


def decide_label(
    db: Database, repo: str, number: int, label: str, accepted: bool, by: str
) -> Action:
    before = _standing(db, repo, number, label)
    if (before["accepted"], before["present"]) == (accepted, accepted):
        earlier = latest_label_action(db, repo, number, label)  # a second click keeps the undo
        before = earlier.content.get("before", before) if earlier else before
    audit.record(db, repo, number, by, f"{'accepted' if accepted else 'rejected'} the label", label)
    decision = {"accepted": accepted, "present": accepted, "before": before}
    return _store(db, repo, number, label, by, decision)


def undo_label(db: Database, repo: str, number: int, label: str, by: str) -> None:
    """Restores the previous decision, if there was one, and the label as it was then."""
    action = latest_label_action(db, repo, number, label)
    standing = _standing(db, repo, number, label)
    before = (action and action.content.get("before")) or standing | {"accepted": None}
    undone = action and actions.move_action(db, action, "undone", among=(*OPEN, "done"))
    audit.record(db, repo, number, by, "undid the decision on the label", label)
    # What shadow mode let through, it also lets be put back.
    _store(db, repo, number, label, by, before | {"public": bool(undone and undone.begun)})


def note_label_change(
    scope: RepoScope, issue: LiveIssue, label: str, person: str, added: bool, received: float
) -> None:
    """Stores what a person did on GitHub, if it still stands: the event may be an old one."""
    db, repo, number = scope.db, scope.repo, issue.number
    name = label.casefold()
    if added != (name in folded(issue.thread.labels)):
        return
    waiting = latest_label_action(db, repo, number, label)
    waiting = waiting if waiting and waiting.state in OPEN else None
    if waiting:
        event = fetch_label_history(scope.client, repo, number).get(name)
        # GitHub's times are whole seconds; within one, the order of arrival decides.
        if received < waiting.at or (event and event.at < math.floor(waiting.at)):
            return
    said = _standing(db, repo, number, label)["accepted"]
    ours = name in folded(corrections.get_bot_labels(db, repo, number))
    # Any other label that a person adds is training data as it is, and corrects nothing.
    if waiting or (said != added and (not added or ours or said is not None)):
        note_label_decision(db, repo, number, label, added, person)
    corrections.remove_bot_labels(db, repo, number, [label])


def note_label_decision(
    db: Database, repo: str, number: int, label: str, added: bool, person: str
) -> None:
    """Stores a decision that was made on GitHub, and so needs no writing."""
    before = {"accepted": None, "present": not added}
    content = {"label": label, "accepted": added, "present": added, "before": before}
    actions.add_action(db, repo, number, "label", _subject(label), person, content, "done")
    corrections.correct_label(db, repo, number, label, accepted=added, actor=person)
    audit.record(db, repo, number, person, f"{'added' if added else 'removed'} the label", label)


def latest_label_action(db: Database, repo: str, number: int, label: str) -> Action | None:
    return actions.latest_actions(db, repo, number).get(_subject(label))


def _store(
    db: Database, repo: str, number: int, label: str, by: str, decision: dict[str, Any]
) -> Action:
    actor = decision.get("actor") or by
    corrections.correct_label(db, repo, number, label, accepted=decision["accepted"], actor=actor)
    content = {"label": label, **decision}
    action = actions.add_action(db, repo, number, "label", _subject(label), by, content)
    request_write(db, action)
    request_training(db, repo)
    return action


def _standing(db: Database, repo: str, number: int, label: str) -> dict[str, Any]:
    """The label as it is, or as it will be once what was decided has been written."""
    name, thread = label.casefold(), get_thread(db, repo, number)
    stored = corrections.get_label_corrections(db, repo, number)
    correction = next((c for c in stored if c.label.casefold() == name), None)
    standing: dict[str, Any] = {
        "accepted": correction.accepted if correction else None,
        "actor": correction.actor if correction else None,
        "present": name in folded(thread.labels if thread else ()),
        "own": name in folded(corrections.get_bot_labels(db, repo, number)),
    }
    if (waiting := latest_label_action(db, repo, number, label)) and waiting.state in OPEN:
        standing |= {"present": waiting.content["present"], "own": waiting.content.get("own")}
    return standing


def _subject(label: str) -> str:
    return f"label {label.casefold()}"

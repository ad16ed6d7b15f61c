"""Stores what a maintainer decides about an issue, and has the writer carry it out."""

import re
from typing import Any

from bot.errors import ReprobotError
from bot.jobs.deciding.drafts import Draft
from bot.jobs.deciding.reasons import REASONS
from bot.jobs.requests import request_refresh, request_training, request_write
from bot.jobs.writing.label_plan import folded
from bot.store.core import Database
from bot.store.decisions import actions, audit, corrections, holds
from bot.store.decisions.actions import APPROVALS, COMMENT, Action, Kind, State
from bot.store.decisions.replies import get_reply, save_reply
from bot.triage.holds import covered_by_release
from bot.triage.records import load_triage


class DecisionError(ReprobotError):
    """Nothing was decided. `code` is one of those in REASONS."""

    def __init__(self, code: str) -> None:
        super().__init__(REASONS[code])
        self.code = code


def hold(db: Database, repo: str, number: int, by: str, *, by_command: bool = False) -> None:
    holds.place_hold(db, repo, number, "person", by)
    actions.supersede(db, repo, number, APPROVALS)
    audit.record(db, repo, number, by, "held it")
    request_write(
        db, actions.add_action(db, repo, number, "hold", "hold", by, {"by_command": by_command})
    )


def retract_hold(db: Database, repo: str, number: int, by: str) -> None:
    """Undoes a person's hold. One that the thread or a run caused must be released instead."""
    if not holds.get_hold(db, repo, number).held:
        return
    if not holds.retract_hold(db, repo, number, by):
        raise DecisionError("needs_review")
    if placed := actions.latest_actions(db, repo, number).get("hold"):
        actions.move_action(db, placed, "undone", among=(*actions.OPEN, "done"))
    audit.record(db, repo, number, by, "undid the hold")
    request_refresh(db, repo, number)


def approve(db: Database, draft: Draft, seen: str, by: str, *, release: bool = False) -> Action:
    """Stores that the draft with the digest `seen` is to be posted. The caller has it written."""
    repo, number = _check(draft, seen, release, ignoring=None)
    kind: Kind = "release" if draft.hold.held else "approve" if draft.from_sweep else "post"
    own = folded(corrections.get_bot_labels(db, repo, number)) & folded(draft.thread.labels)
    before = {"comment": draft.reply.comment if draft.reply.posted else None, "labels": sorted(own)}
    earlier = actions.latest_actions(db, repo, number).get(COMMENT)
    if earlier and earlier.kind in APPROVALS and earlier.begun and earlier.state != "undone":
        same = all(
            earlier.content.get(part) == draft.content[part] for part in ("comment", "labels")
        )
        before = earlier.content.get("before", before) if same else before  # two people, one step
    for waiting in actions.latest_actions(db, repo, number).values():
        if waiting.kind == "label" and waiting.state in ("pending", "deferred"):
            actions.make_public(db, waiting)
    said = {"release": "released it", "approve": "approved the sweep's result"}
    audit.record(db, repo, number, by, said.get(kind, "asked for it to be posted"))
    return actions.add_action(
        db, repo, number, kind, COMMENT, by, draft.content | {"before": before}
    )


def release_unposted(db: Database, draft: Draft, seen: str, by: str) -> None:
    """Lifts the hold and writes nothing: for shadow mode, or where the bot is switched off."""
    repo, number = _check(draft, seen, True, ignoring="muted")
    assert draft.triage is not None
    covered = covered_by_release(draft.thread, draft.triage)
    if not draft.hold.held or not holds.release_hold(
        db, repo, number, draft.hold.version, by, covered
    ):
        raise DecisionError("changed")
    actions.supersede(db, repo, number, ["hold", *APPROVALS])
    actions.add_action(db, repo, number, "release", "hold", by, state="done")
    audit.record(db, repo, number, by, "released it, without posting")


def take_down(
    db: Database, repo: str, number: int, by: str, back_to: dict[str, Any] | None = None
) -> None:
    """Takes back all that the bot said, or goes `back_to` an earlier comment and labels."""
    content = {"comment": None, "labels": [], **(back_to or {"whole": True})}
    content["was_withdrawn"] = get_reply(db, repo, number).withdrawn
    action = actions.add_action(db, repo, number, "take_down", COMMENT, by, content)
    save_reply(db, repo, number, withdrawn=True)
    audit.record(db, repo, number, by, "asked for it to be taken down")
    request_write(db, action)


def decide_duplicate(
    db: Database, repo: str, number: int, other: tuple[str, int], accepted: bool, by: str
) -> None:
    name = store_duplicate(db, repo, number, other, accepted, by, "pending").content["name"]
    verb = "accepted" if accepted else "rejected"
    audit.record(db, repo, number, by, f"{verb} the duplicate", name)
    request_training(db, repo)
    request_refresh(db, repo, number)


def undo_duplicate(db: Database, repo: str, number: int, other: tuple[str, int], by: str) -> None:
    """Restores the previous decision, as its maker's. Without one, the link is undecided."""
    name = _name(repo, other)
    action = actions.latest_actions(db, repo, number).get(f"duplicate {name}")
    content = action.content if action else {}
    if action:
        actions.move_action(db, action, "undone", among=(*actions.OPEN, "done"))
    accepted = content.get("before")
    _correct(db, repo, number, other, accepted, content.get("before_by") or by)
    restored = {"name": name, "other": other, "accepted": accepted}
    actions.add_action(db, repo, number, "duplicate", f"duplicate {name}", by, restored)
    audit.record(db, repo, number, by, "undid the decision on the duplicate", name)
    request_training(db, repo)
    request_refresh(db, repo, number)


def settle_duplicates(db: Database, repo: str, number: int) -> None:
    """A decision on a link is done once no comment on GitHub says otherwise."""
    for action in actions.latest_actions(db, repo, number).values():
        if action.kind == "duplicate" and action.state == "deferred":
            reply, triage = get_reply(db, repo, number), load_triage(db, repo, number)
            naming = re.compile(rf"(?m)^.*[#/]{action.content['other'][1]}\b.*$")
            wanted = naming.findall((triage and triage.comment) or "")
            if not reply.posted or naming.findall(reply.comment or "") == wanted:
                actions.move_action(db, action, "done")


def close_as_duplicate(
    db: Database, repo: str, number: int, original: tuple[str, int], by: str
) -> None:
    name = _name(repo, original)
    content = {"name": name, "repo": original[0], "number": original[1]}
    audit.record(db, repo, number, by, "asked for it to be closed as a duplicate of", name)
    request_write(db, actions.add_action(db, repo, number, "close", "close", by, content))


def store_duplicate(
    db: Database,
    repo: str,
    number: int,
    other: tuple[str, int],
    accepted: bool | None,
    by: str,
    state: State,
) -> Action:
    stored = corrections.get_duplicate_corrections(db, repo, number)
    before = next((c for c in stored if (c.other_repo, c.other_number) == other), None)
    _correct(db, repo, number, other, accepted, by)
    name = _name(repo, other)
    content: dict[str, Any] = {"name": name, "other": other, "accepted": accepted}
    content |= {"before": before and before.accepted, "before_by": before and before.actor}
    return actions.add_action(
        db, repo, number, "duplicate", f"duplicate {name}", by, content, state
    )


def dismiss(db: Database, repo: str, number: int, dismissed: bool, by: str) -> None:
    """Takes the issue out of the inbox until a person moves it back, or it is held."""
    actions.set_dismissed(db, repo, number, dismissed)
    actions.add_action(db, repo, number, "dismiss", "inbox", by, {"dismissed": dismissed}, "done")
    audit.record(db, repo, number, by, "marked it done" if dismissed else "moved it back")


def _correct(
    db: Database, repo: str, number: int, other: tuple[str, int], accepted: bool | None, by: str
) -> None:
    closing = actions.latest_actions(db, repo, number).get("close")
    unsent = closing and closing.state in actions.OPEN and not closing.content.get("reopen")
    if closing and unsent and not accepted and closing.content["name"] == _name(repo, other):
        actions.supersede(db, repo, number, ["close"])
    corrections.correct_duplicate(
        db, repo, number, other[1], accepted=accepted, actor=by, other_repo=other[0]
    )


def _name(repo: str, other: tuple[str, int]) -> str:
    return f"{'' if other[0] == repo else other[0]}#{other[1]}"


def _check(draft: Draft, seen: str, release: bool, ignoring: str | None) -> tuple[str, int]:
    assert draft.thread.number is not None
    if draft.hold.held and not release:
        raise DecisionError("held")
    if draft.obstacle and draft.obstacle != ignoring:
        raise DecisionError(draft.obstacle)
    if seen != draft.digest:
        raise DecisionError("changed")
    return draft.thread.repo, draft.thread.number

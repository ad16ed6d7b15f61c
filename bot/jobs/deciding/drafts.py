"""What Post would write on an issue. The page shows a draft, and an approval names its digest."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Literal

from bot.history.sweep_approval import NotApprovableError, approvable_triage
from bot.jobs.writing.label_plan import folded, plan_labels
from bot.jobs.writing.label_writer import stored_label_state
from bot.store.core import Database
from bot.store.decisions.actions import latest_actions
from bot.store.decisions.holds import Hold, get_hold
from bot.store.decisions.replies import Reply, get_reply
from bot.store.results.reproductions import get_reproduction
from bot.store.tracker.issues import get_thread
from bot.triage.compose import compose
from bot.triage.records import load_triage
from bot.triage.values import Triage
from classifiers.thread import Thread

Obstacle = Literal["untriaged", "changed", "running", "muted", "held", "newer", "not_fixed"]


@dataclass(frozen=True)
class Draft:
    thread: Thread
    hold: Hold
    reply: Reply
    triage: Triage | None = None  # as it would be published, held or not
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # those that the bot would have set, now or earlier
    obstacle: Obstacle | None = None  # why it can't be posted
    from_sweep: bool = False

    @property
    def comment(self) -> str | None:
        return self.triage.comment if self.triage else None

    @property
    def changes_comment(self) -> bool:
        if not self.triage or not self.triage.assessment.config.stages.comment:
            return False
        standing = (self.reply.comment or "…") if self.reply.posted else ""
        return (self.comment or "").strip() != standing.strip()

    @property
    def is_empty(self) -> bool:
        return not (self.changes_comment or self.add or self.remove)

    @property
    def content(self) -> dict[str, Any]:
        return {
            "thread": self.thread.digest,
            "state": self.thread.state,
            "hold": self.hold.version,
            "comment": self.comment,
            "labels": sorted(folded(self.labels)),
        }

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.content).encode()).hexdigest()[:32]


def load_draft(db: Database, repo: str, number: int, *, from_sweep: bool = False) -> Draft | None:
    """What Post would write on the issue now. None if the issue is not stored."""
    thread = get_thread(db, repo, number)
    if thread is None:
        return None
    hold, reply = get_hold(db, repo, number), get_reply(db, repo, number)
    try:
        triage = approvable_triage(db, thread) if from_sweep else load_triage(db, repo, number)
    except NotApprovableError as refusal:
        return Draft(thread, hold, reply, obstacle=refusal.code, from_sweep=True)
    if triage is None:
        return Draft(thread, hold, reply, obstacle="untriaged")
    if triage.held or triage.withheld:
        triage = compose(triage.assessment, triage.evidence, release=True, requested=True)
    state = stored_label_state(db, thread)
    plan = plan_labels(triage, state, settled=is_settled(triage))
    wanted = folded(guess.name for guess in triage.labels if guess.apply)
    labels = (*plan.add, *(name for name in thread.labels if name.casefold() in wanted))
    decided = _decided_labels(db, thread)
    add = (*plan.add, *(name for name, present in decided.items() if present))
    remove = (*plan.remove, *(name for name, present in decided.items() if not present))
    obstacle = _obstacle(db, thread, reply, triage)
    return Draft(
        thread, hold, reply, triage, _unique(add), _unique(remove), labels, obstacle, from_sweep
    )


def is_settled(triage: Triage) -> bool:
    return triage.evidence is not None or triage.assessment.request is None


def _obstacle(db: Database, thread: Thread, reply: Reply, triage: Triage) -> Obstacle | None:
    assert thread.number is not None
    issue = thread.repo, thread.number
    asked = latest_actions(db, *issue).get("triage")
    if asked and asked.state == "pending":
        return "running"
    if triage.assessment.thread_digest != thread.digest:
        return "changed"
    if not is_settled(triage) and get_reproduction(db, *issue):
        return "running"
    return "muted" if reply.muted else None


def _decided_labels(db: Database, thread: Thread) -> dict[str, bool]:
    """People's decisions that are not yet on GitHub: whether each label should be present."""
    assert thread.number is not None
    return {
        action.content["label"]: action.content["present"]
        for action in latest_actions(db, thread.repo, thread.number).values()
        if action.kind == "label"
        and action.state in ("pending", "deferred")
        and action.content["present"]
        != (action.content["label"].casefold() in folded(thread.labels))
    }


def _unique(labels: tuple[str, ...]) -> tuple[str, ...]:
    return tuple({name.casefold(): name for name in labels}.values())

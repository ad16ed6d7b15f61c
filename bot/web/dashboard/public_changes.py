"""What reprobot has changed on an issue beside its comments, for the banner of a hold.

GitHub's timeline keeps each such change, so one that was taken back has still been public.
"""

from collections.abc import Collection
from dataclasses import dataclass

from bot.store.core import Database
from bot.store.decisions import actions, audit
from bot.store.decisions.actions import Action
from classifiers.thread import Thread

_EVERY_ENTRY = 10_000
_ADDED_LABEL = "added the label"
# By the writer's entry in the record, how the banner begins the sentence.
_WRITES = {
    "set the type": "It set the type",
    "suggested the label": "It suggested the label",
    "assigned": "It assigned",
}


@dataclass(frozen=True)
class PublicChange:
    words: str
    subject: str


def public_changes(db: Database, thread: Thread, own_labels: Collection[str]) -> list[PublicChange]:
    """The changes that reached GitHub or may have, but for the `own_labels` that it has now."""
    assert thread.number is not None
    present = {name.casefold() for name in thread.labels}
    changes = []
    for entry in reversed(audit.entries(db, thread.repo, thread.number, _EVERY_ENTRY)):
        if entry.actor == audit.BOT and entry.action in _WRITES:
            changes.append(PublicChange(_WRITES[entry.action], entry.detail))
        elif (entry.actor, entry.action) == (audit.BOT, _ADDED_LABEL):
            gone = entry.detail.casefold() not in present
            words = "A label was public, and is gone now:" if gone else "It added the label"
            changes += [] if entry.detail in own_labels else [PublicChange(words, entry.detail)]
    decided = reversed(actions.actions_on(db, thread.repo, [thread.number]))
    changes += filter(None, (_carried_out(action, present) for action in decided))
    return list(dict.fromkeys(changes))


def _carried_out(action: Action, present: Collection[str]) -> PublicChange | None:
    """What a person's decision made the bot write. One that they made on GitHub never begins."""
    if action.kind not in ("label", "close") or not action.begun or action.reason == "refused":
        return None
    sure = action.state == "done"
    if action.kind == "close":
        words = "It closed the issue" if sure else "It may have closed the issue"
        return PublicChange(f"{words} as a duplicate of", action.content["name"])
    label = action.content["label"]
    there = label.casefold() in present
    if not action.content["present"]:
        words = "It removed the label" if sure or not there else "It may have removed the label"
    elif there:
        words = "A label that a maintainer accepted is public:"
    elif sure or action.state == "undone":
        words = "A label was public, and is gone now:"
    else:
        words = "A label may be public, as GitHub did not answer:"
    return PublicChange(words, label)

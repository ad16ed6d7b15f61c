"""What people decided about each issue, and what became of it.

Actions on one subject replace each other, so at most one of them is ever left to carry out.
"""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, metadata
from bot.store.queue.jobs import Job
from bot.store.tracker.listings import listings, lock_issue, update_listing

Kind = Literal[
    "post",
    "release",
    "approve",
    "take_down",
    "hold",
    "label",
    "duplicate",
    "triage",
    "dismiss",
    "close",
]
State = Literal[
    "pending",
    "deferred",  # in shadow mode or on a closed issue, until it is posted
    "failed",
    "done",
    "superseded",
    "undone",
]

OPEN: tuple[State, ...] = ("pending", "deferred", "failed")
APPROVALS: tuple[Kind, ...] = ("post", "release", "approve")
BY_TRIAGE: tuple[Kind, ...] = ("triage", "duplicate")  # a triage completes these, not the writer
COMMENT = "comment"  # the subject of approvals and take-downs

actions = sa.Table(
    "actions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("repo", SafeText, nullable=False),
    sa.Column("number", sa.BigInteger, nullable=False),
    sa.Column("kind", SafeText, nullable=False),
    sa.Column("subject", SafeText, nullable=False),
    sa.Column("content", JsonText, nullable=False),
    sa.Column("actor", SafeText, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("state", SafeText, nullable=False),
    sa.Column("latest", sa.Boolean, nullable=False),
    sa.Column("begun", sa.Boolean, nullable=False),
    sa.Column("reason", SafeText),
    sa.Column("detail", SafeText),
    sa.Index(None, "repo", "number"),
    sa.Index(None, "repo", "id"),
    sa.Index(None, "state", "repo"),
    sqlite_autoincrement=True,
)


@dataclass(frozen=True)
class Action:
    id: int
    repo: str
    number: int
    kind: Kind
    subject: str
    content: dict[str, Any]
    actor: str
    at: float
    state: State
    latest: bool  # on its subject; only that one can be undone
    begun: bool  # some of it may have reached GitHub
    reason: str | None  # a code for why it failed, or is being tried again
    detail: str | None  # what GitHub or the job said


def add_action(
    db: Database,
    repo: str,
    number: int,
    kind: Kind,
    subject: str,
    actor: str,
    content: Mapping[str, Any] | None = None,
    state: State = "pending",
) -> Action:
    row = {"repo": repo, "number": number, "kind": kind, "subject": subject, "actor": actor}
    fresh = {"content": dict(content or {}), "state": state, "latest": True, "begun": False}
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        _supersede(connection, repo, number, actions.c.subject == subject)
        added = actions.insert().values(**row, **fresh, at=time.time()).returning(actions)
        action = Action(**connection.execute(added).mappings().one())
        _summarise(connection, repo, number)
    return action


def supersede(db: Database, repo: str, number: int, kinds: Collection[Kind]) -> None:
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        _supersede(connection, repo, number, actions.c.kind.in_(kinds))
        _summarise(connection, repo, number)


def move_action(
    db: Database,
    action: Action,
    state: State,
    reason: str | None = None,
    detail: str | None = None,
    *,
    among: Collection[State] = ("pending", "deferred"),
) -> Action | None:
    """Sets an action's state. None if it is not in a state `among` these, or was replaced."""
    return _change(db, action, among, state=state, reason=reason, detail=detail)


def begin_action(db: Database, action: Action) -> bool:
    """Marks an action as begun, just before each write. False if it no longer stands."""
    return _change(db, action, ("pending", "deferred"), begun=True) is not None


def make_public(db: Database, action: Action) -> None:
    """Has a decision written even in shadow mode."""
    content = action.content | {"public": True}
    _change(db, action, ("pending", "deferred"), state="pending", content=content)


def note_failure(db: Database, job: Job, reason: str, said: str) -> None:
    """Shows a job's failure on the actions that wait for it. If "retrying", they stay pending."""
    if job.repo is None or job.number is None or job.kind == "delivery":
        return
    for action in latest_actions(db, job.repo, job.number).values():
        own = action.id == job.arguments.get("action")
        if own or (action.kind in BY_TRIAGE and job.kind != "write"):
            state: State = "pending" if reason == "retrying" else "failed"
            move_action(db, action, state, reason, said, among=["pending"])


def get_action(db: Database, repo: str, action_id: int) -> Action | None:
    return next(iter(_select(db, actions.c.repo == repo, actions.c.id == action_id)), None)


def latest_actions(db: Database, repo: str, number: int) -> dict[str, Action]:
    """The issue's latest action on each subject, oldest first."""
    found = _select(db, actions.c.repo == repo, actions.c.number == number, actions.c.latest)
    return {action.subject: action for action in reversed(found)}


def actions_on(db: Database, repo: str, numbers: Collection[int]) -> list[Action]:
    """The actions on these issues, newest first."""
    return _select(db, actions.c.repo == repo, actions.c.number.in_(list(numbers)))


def list_actions(
    db: Database, repo: str, state: State | None, offset: int, limit: int
) -> list[Action]:
    """A page of the repository's actions, newest first."""
    wanted = actions.c.state == state if state else sa.true()
    return _select(db, actions.c.repo == repo, wanted, offset=offset, limit=limit)


def count_actions(db: Database, repo: str, states: Collection[State]) -> dict[str, int]:
    query = sa.select(actions.c.state, sa.func.count()).group_by(actions.c.state)
    query = query.where(actions.c.state.in_(states), actions.c.repo == repo)
    return {row[0]: row[1] for row in db.rows(query)}


def pending_actions(db: Database) -> list[Action]:
    """The pending actions of every repository."""
    return _select(db, actions.c.state == "pending")


def is_dismissed(db: Database, repo: str, number: int) -> bool:
    return bool(db.scalar(sa.select(listings.c.dismissed).filter_by(repo=repo, number=number)))


def set_dismissed(db: Database, repo: str, number: int, dismissed: bool) -> None:
    with db.begin() as connection:
        update_listing(connection, repo, number, dismissed=dismissed)


def _select(
    db: Database, *conditions: sa.ColumnElement[bool], offset: int = 0, limit: int | None = None
) -> list[Action]:
    query = actions.select().where(*conditions).order_by(actions.c.id.desc())
    return [Action(*row) for row in db.rows(query.offset(offset).limit(limit))]


def _change(db: Database, action: Action, among: Collection[State], **values: Any) -> Action | None:
    own = actions.c.id == action.id, actions.c.latest, actions.c.state.in_(among)
    with db.begin() as connection:
        lock_issue(connection, action.repo, action.number)
        changed = actions.update().where(*own).values(values).returning(actions)
        row = connection.execute(changed).mappings().first()
        _summarise(connection, action.repo, action.number)
    return Action(**row) if row else None


def _supersede(
    connection: sa.Connection, repo: str, number: int, which: sa.ColumnElement[bool]
) -> None:
    state = sa.case((actions.c.state.in_(OPEN), "superseded"), else_=actions.c.state)
    earlier = actions.update().filter_by(repo=repo, number=number).where(which, actions.c.latest)
    connection.execute(earlier.values(latest=False, state=state))


def _summarise(connection: sa.Connection, repo: str, number: int) -> None:
    states = set(connection.scalars(sa.select(actions.c.state).filter_by(repo=repo, number=number)))
    unfinished = next((state for state in ("failed", "pending") if state in states), None)
    update_listing(connection, repo, number, unfinished=unfinished)

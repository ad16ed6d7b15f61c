"""What people decided about each issue, and what became of it.

Actions on one subject replace each other, so at most one of them is ever left to carry out.
A row holds the writer's last result. Whether the action is being tried, or its tries ran out, is
read from its job.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, metadata
from bot.store.queue.jobs import Job, open_jobs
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

_UNFINISHED: tuple[State, ...] = ("pending", "failed")  # its job turns one into the other
_TRIAGE_JOBS = ("triage", "checkout", "reproduce")
_UNTIL_RETRIED = ("refused", "gave_up")  # failures that end when the job is run again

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
        return Action(**connection.execute(added).mappings().one())


def supersede(db: Database, repo: str, number: int, kinds: Collection[Kind]) -> None:
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        _supersede(connection, repo, number, actions.c.kind.in_(kinds))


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


def refusal_of(db: Database, action_id: int) -> str | None:
    """What GitHub said, if it refused the last try."""
    query = sa.select(actions.c.detail).filter_by(id=action_id, state="failed", reason="refused")
    return db.scalar(query)


def get_action(db: Database, repo: str, action_id: int) -> Action | None:
    return next(iter(_select(db, actions.c.repo == repo, actions.c.id == action_id)), None)


def latest_actions(db: Database, repo: str, number: int) -> dict[str, Action]:
    """The issue's latest action on each subject, oldest first."""
    found = _select(db, actions.c.repo == repo, actions.c.number == number, actions.c.latest)
    return {action.subject: action for action in reversed(found)}


def actions_on(db: Database, repo: str, numbers: Collection[int]) -> list[Action]:
    """The actions on these issues, newest first."""
    return _select(db, actions.c.repo == repo, actions.c.number.in_(list(numbers)))


def list_actions(db: Database, repo: str, offset: int, limit: int) -> list[Action]:
    """A page of the repository's actions, newest first."""
    return _select(db, actions.c.repo == repo, offset=offset, limit=limit)


def open_actions(db: Database, repo: str | None, state: State) -> list[Action]:
    """Those in one of the OPEN states, newest first. None is every repository."""
    stored = _UNFINISHED if state in _UNFINISHED else (state,)
    found = _select(db, actions.c.state.in_(stored), actions.c.repo == repo if repo else sa.true())
    return [action for action in found if action.state == state]


def unfinished_actions(
    db: Database, repo: str, numbers: Collection[int] | None = None
) -> list[Action]:
    """Those that are pending or have failed, on these issues or on any."""
    chosen = sa.true() if numbers is None else actions.c.number.in_(list(numbers))
    return _select(db, actions.c.state.in_(_UNFINISHED), actions.c.repo == repo, chosen)


def count_deferred(db: Database, repo: str) -> int:
    query = sa.select(sa.func.count()).select_from(actions).filter_by(repo=repo, state="deferred")
    return db.scalar(query) or 0


def is_dismissed(db: Database, repo: str, number: int) -> bool:
    return bool(db.scalar(sa.select(listings.c.dismissed).filter_by(repo=repo, number=number)))


def set_dismissed(db: Database, repo: str, number: int, dismissed: bool) -> None:
    with db.begin() as connection:
        update_listing(connection, repo, number, dismissed=dismissed)


def _select(
    db: Database, *conditions: sa.ColumnElement[bool], offset: int = 0, limit: int | None = None
) -> list[Action]:
    query = actions.select().where(*conditions).order_by(actions.c.id.desc())
    found = [Action(*row) for row in db.rows(query.offset(offset).limit(limit))]
    waiting = {(action.repo, action.number) for action in found if _follows_its_job(action)}
    if not waiting or not db.workflows.exists:
        return found
    repos, numbers = map(set, zip(*waiting, strict=True))
    its: dict[tuple[str | None, int | None], dict[int, Job]] = defaultdict(dict)
    every = open_jobs(db, repos, numbers.pop() if len(numbers) == 1 else None, limit=None)
    for job in sorted(every, key=lambda job: job.attempt):  # two attempts overlap for a moment
        its[job.repo, job.number][job.id] = job
    return [_as_it_stands(action, [*its[action.repo, action.number].values()]) for action in found]


def _follows_its_job(action: Action) -> bool:
    is_failed = action.state == "failed"
    return action.reason in _UNTIL_RETRIED if is_failed else action.state == "pending"


def _as_it_stands(action: Action, of_issue: Sequence[Job]) -> Action:
    if not _follows_its_job(action):
        return action
    kinds = _TRIAGE_JOBS if action.kind in BY_TRIAGE else ()
    own = [job for job in of_issue if job.arguments.get("action") == action.id or job.kind in kinds]
    if going := [job for job in own if job.state != "parked"]:
        said = next((job.error for job in going if job.failures), None)
        return replace(action, state="pending", reason=said and "retrying", detail=said)
    parked = next((job for job in own if job.not_before >= action.at), None)
    if parked is None or action.state == "failed":
        return action
    reason = "refused" if parked.status and not parked.outage else "gave_up"
    return replace(action, state="failed", reason=reason, detail=parked.error)


def _change(db: Database, action: Action, among: Collection[State], **values: Any) -> Action | None:
    retried = (actions.c.state == "failed") & actions.c.reason.in_(_UNTIL_RETRIED)
    fits = actions.c.state.in_(among) | (retried if "pending" in among else sa.false())
    own = actions.c.id == action.id, actions.c.latest, fits
    with db.begin() as connection:
        lock_issue(connection, action.repo, action.number)
        changed = actions.update().where(*own).values(values).returning(actions)
        row = connection.execute(changed).mappings().first()
    return Action(**row) if row else None


def _supersede(
    connection: sa.Connection, repo: str, number: int, which: sa.ColumnElement[bool]
) -> None:
    state = sa.case((actions.c.state.in_(OPEN), "superseded"), else_=actions.c.state)
    earlier = actions.update().filter_by(repo=repo, number=number).where(which, actions.c.latest)
    connection.execute(earlier.values(latest=False, state=state))

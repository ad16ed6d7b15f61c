"""Every job, from the moment that it is asked for.

Any process may add a row; workers hand the due ones to their queue. The columns are not called
`repo` and `number`, because renaming or deleting a repository must not drop its deliveries.
"""

import sqlite3
import time
import uuid
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from bot.store.database import Database, JsonText, SafeText, insert, metadata

Queue = Literal["fast", "downloads", "slow", "history"]
State = Literal["waiting", "queued", "running", "parked", "done"]

NORMAL, LOW = 1, 2
UNFINISHED: tuple[State, ...] = ("waiting", "queued", "running")
OPEN: tuple[State, ...] = (*UNFINISHED, "parked")

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("kind", SafeText, nullable=False),
    sa.Column("queue", SafeText, nullable=False),
    sa.Column("repository", SafeText),
    sa.Column("issue", sa.BigInteger),
    sa.Column("arguments", JsonText, nullable=False),
    sa.Column("state", SafeText, nullable=False),
    sa.Column("attempt", SafeText, nullable=False),
    sa.Column("priority", sa.Integer, nullable=False),
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("not_before", sa.Double, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("delivery", SafeText),
    sa.Column("progress", SafeText),
    sa.Column("error", SafeText),
    sa.Column("key", SafeText),
    sa.Column("once", SafeText),
    sa.Index(None, "state", "queue", "priority", "not_before"),
    sa.Index(None, "once", unique=True),
    sqlite_autoincrement=True,
)


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    queue: Queue
    repo: str | None
    number: int | None
    arguments: dict[str, Any]
    state: State
    attempt: str  # new each time that it waits, so that an earlier attempt can't speak for it
    priority: int
    failures: int
    not_before: float
    created_at: float
    delivery: str | None  # the one that led to it, for the logs
    progress: str | None
    error: str | None


@dataclass(frozen=True)
class Delivery:
    guid: str
    repo: str | None
    number: int | None
    event: dict[str, Any]


_JOB = sa.select(*(column for column in jobs.columns if column.name not in ("key", "once")))
_COUNTED = {"preserve_rowcount": True}


def add_job(
    db: Database,
    kind: str,
    queue: Queue,
    repo: str | None = None,
    number: int | None = None,
    arguments: Mapping[str, Any] | None = None,
    *,
    key: str | None = None,
    once: str | None = None,
    priority: int = NORMAL,
    delivery: str | None = None,
) -> bool:
    """False if an unfinished job has this `key`, or any remembered job this `once`."""
    row = _new_row(kind, queue, repo, number, arguments or {})
    row |= {"key": key, "once": once, "priority": priority, "delivery": delivery}
    with db.begin() as connection:
        if key is not None:
            connection.execute(jobs.delete().where(jobs.c.state == "parked", jobs.c.key == key))
            if connection.scalar(_JOB.where(jobs.c.state.in_(UNFINISHED), jobs.c.key == key)):
                return False
        statement = insert(connection, jobs).on_conflict_do_nothing()
        return connection.execute(statement, row, execution_options=_COUNTED).rowcount == 1


def add_deliveries(db: Database, deliveries: Sequence[Delivery]) -> None:
    """Once this returns they can't be lost. Those that were added before are passed over."""
    rows = [
        _new_row("delivery", "fast", d.repo, d.number, d.event)
        | {"once": d.guid, "delivery": d.guid}
        for d in deliveries
    ]
    with db.begin() as connection:
        connection.execute(insert(connection, jobs).on_conflict_do_nothing(), rows)


def is_remembered(db: Database, once: str) -> bool:
    return bool(_select(db, _JOB.where(jobs.c.once == once)))


def get_job(db: Database, job_id: int) -> Job | None:
    return next(iter(_select(db, _JOB.where(jobs.c.id == job_id))), None)


def open_jobs(
    db: Database,
    repos: Collection[str] | None = None,
    number: int | None = None,
    states: Collection[State] = OPEN,
    limit: int = 1000,
) -> list[Job]:
    """Oldest first."""
    query = _JOB.where(jobs.c.state.in_(states), _within(repos)).order_by(jobs.c.id).limit(limit)
    return _select(db, query if number is None else query.where(jobs.c.issue == number))


def queue_counts(db: Database, repos: Collection[str] | None = None) -> dict[tuple[str, str], int]:
    query = sa.select(jobs.c.queue, jobs.c.state, sa.func.count())
    query = query.where(jobs.c.state.in_(OPEN), _within(repos)).group_by(jobs.c.queue, jobs.c.state)
    with db.begin() as connection:
        return {(queue, state): count for queue, state, count in connection.execute(query)}


def oldest_due(db: Database) -> dict[str, float]:
    """For each queue, since when its longest-waiting job could have started."""
    query = sa.select(jobs.c.queue, sa.func.min(jobs.c.not_before)).group_by(jobs.c.queue)
    query = query.where(jobs.c.state.in_(("waiting", "queued")), jobs.c.not_before <= time.time())
    with db.begin() as connection:
        return {row[0]: row[1] for row in connection.execute(query)}


def queues_with_due_jobs(db: Database) -> list[str]:
    due = jobs.c.state == "waiting", jobs.c.not_before <= time.time()
    with db.begin() as connection:
        return list(connection.scalars(sa.select(jobs.c.queue).where(*due).distinct()))


def count_queued(db: Database, queue: str) -> int:
    query = sa.select(sa.func.count()).where(jobs.c.state == "queued", jobs.c.queue == queue)
    with db.begin() as connection:
        return connection.execute(query).scalar_one()


def due_jobs(db: Database, queue: str, limit: int) -> list[Job]:
    due = (jobs.c.state == "waiting", jobs.c.queue == queue, jobs.c.not_before <= time.time())
    return _select(db, _JOB.where(*due).order_by(jobs.c.priority, jobs.c.not_before).limit(limit))


def mark_queued(db: Database, handed: Collection[Job]) -> None:
    same = jobs.c.id.in_([j.id for j in handed]), jobs.c.attempt.in_([j.attempt for j in handed])
    _update(db, *same, jobs.c.state == "waiting", state="queued")


def start_job(db: Database, job_id: int, attempt: str) -> Job | None:
    """None if this attempt is over. If it is already running, its worker died: a failure."""
    died = sa.case((jobs.c.state == "running", 1), else_=0)
    started = _update(
        db, *_attempt(job_id, attempt), state="running", failures=jobs.c.failures + died
    )
    return get_job(db, job_id) if started else None


def set_progress(db: Database, job_id: int, text: str) -> None:
    _update(db, jobs.c.id == job_id, progress=text[:300])


def finish_job(db: Database, job: Job) -> None:
    _update(db, *_attempt(job.id, job.attempt), state="done", arguments={}, error=None)


def postpone_job(
    db: Database, job: Job, seconds: float, *, why: str | None = None, error: str | None = None
) -> None:
    """With `error`, it counts as a failure."""
    changes = {"error": error, "failures": jobs.c.failures + 1} if error else {}
    changes |= {"progress": why} if why else {}
    _update(db, *_attempt(job.id, job.attempt), **_waiting(seconds), **changes)


def park_job(db: Database, job: Job, error: str) -> None:
    _update(db, *_attempt(job.id, job.attempt), state="parked", error=error)


def unpark_job(db: Database, job_id: int) -> bool:
    return _update(db, jobs.c.id == job_id, jobs.c.state == "parked", **_waiting(0), failures=0)


def move_jobs(db: Database, old_repo: str, new_repo: str) -> None:
    _update(db, jobs.c.state.in_(OPEN), jobs.c.repository == old_repo, repository=new_repo)


def drop_idle_jobs(db: Database, repo: str) -> None:
    """Of a repository that is gone. Deliveries stay: they may be about its namesake."""
    idle = jobs.c.state.in_(("waiting", "parked")), jobs.c.kind != "delivery"
    with db.begin() as connection:
        connection.execute(jobs.delete().where(*idle, jobs.c.repository == repo))


def forget_done_jobs(db: Database, before: float) -> None:
    with db.begin() as connection:
        connection.execute(jobs.delete().where(jobs.c.state == "done", jobs.c.not_before < before))


def queue_database_url(db: Database) -> str:
    """Where DBOS keeps its queues. On SQLite a second file, so that they hold up no delivery."""
    url = db.engine.url
    if url.get_backend_name() == "sqlite":
        url = url.set(database=f"{url.database}.queues")
        connection = sqlite3.connect(str(url.database))
        # If it is locked, another worker is starting at this moment and does the same.
        with closing(connection), suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")
    return url.render_as_string(hide_password=False)


def _new_row(
    kind: str, queue: Queue, repo: str | None, number: int | None, arguments: Mapping[str, Any]
) -> dict[str, Any]:
    subject = {"kind": kind, "queue": queue, "repository": repo, "issue": number}
    fresh = {"priority": NORMAL, "failures": 0, "created_at": time.time(), **_waiting(0)}
    return {**subject, **fresh, "arguments": dict(arguments)}


def _waiting(seconds: float) -> dict[str, Any]:
    return {"state": "waiting", "attempt": uuid.uuid4().hex, "not_before": time.time() + seconds}


def _attempt(job_id: int, attempt: str) -> tuple[sa.ColumnElement[bool], ...]:
    return jobs.c.id == job_id, jobs.c.attempt == attempt, jobs.c.state.in_(UNFINISHED)


def _within(repos: Collection[str] | None) -> sa.ColumnElement[bool]:
    return sa.true() if repos is None else jobs.c.repository.in_(list(repos))


def _select(db: Database, query: sa.Executable) -> list[Job]:
    with db.begin() as connection:
        return [Job(*row) for row in connection.execute(query)]


def _update(db: Database, *conditions: sa.ColumnElement[bool], **values: Any) -> bool:
    with db.begin() as connection:
        return connection.execute(jobs.update().where(*conditions).values(**values)).rowcount > 0

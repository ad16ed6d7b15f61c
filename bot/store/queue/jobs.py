"""Asking for jobs, and reading their state.

A job is a chain of DBOS workflows, one for each attempt, whose ids are `JOB.0`, `JOB.1` and so on.
An attempt that has to be repeated enqueues the next with a delay. A parked job is an attempt on a
queue that no worker listens to. Enqueueing an id twice adds nothing, so every change here can be
repeated after a crash. A finished attempt keeps its id, and nothing of what it was about.
"""

import hashlib
import json
import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import sqlalchemy as sa

from bot.store.core import Database, storable
from bot.store.queue.turns import QueuedTurn, next_turn
from bot.store.workflows import DELAYED, IN_FLIGHT, STOPPED, VERSION, WORKFLOW

if TYPE_CHECKING:
    from dbos import EnqueueOptions

Queue = Literal["fast", "downloads", "slow", "history"]
State = Literal["waiting", "queued", "running", "parked"]

NORMAL, LOW = 1, 2
UNFINISHED: tuple[State, ...] = ("waiting", "queued", "running")
OPEN: tuple[State, ...] = (*UNFINISHED, "parked")
MAX_ID = 2**63 - 1

# For one attempt. They are far above any honest job's time: they are for one that hangs.
TIMEOUT_SECONDS: dict[Queue, float] = {
    "fast": 1800,
    "downloads": 3600,
    "slow": 6 * 3600,
    "history": 6 * 3600,
}

_PARKED = "parked"
_ENDED = {"ended": True}  # all that a finished attempt's attributes hold
_TURNS = 2**29  # in each priority; DBOS's priorities end at 2**31


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    queue: Queue
    repo: str | None
    number: int | None
    arguments: dict[str, Any]
    created_at: float
    not_before: float
    state: State = "queued"
    attempt: int = 0
    priority: int = NORMAL
    failures: int = 0
    delivery: str | None = None  # the one that led to it, for the logs
    progress: str | None = None
    error: str | None = None
    status: int | None = None  # GitHub's answer, if that is what stopped the last attempt
    outage: bool = False  # the error is of a kind that passes
    author: str | None = None  # whose turn it takes
    key: str | None = None

    @property
    def workflow_id(self) -> str:
        return f"{self.id}.{self.attempt}"


@dataclass(frozen=True)
class Delivery:
    guid: str
    repo: str | None
    number: int | None
    event: dict[str, Any]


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
    delay: float = 0,
    author: str | None = None,
) -> bool:
    """Queues a job. False if an unfinished job has this `key`, or a remembered one this `once`."""
    if once is not None and is_remembered(db, once):
        return False
    now = time.time()
    job = Job(job_id(once), kind, queue, repo, number, dict(arguments or {}), now, now + delay)
    job = replace(job, key=key, priority=priority, delivery=delivery, author=author)
    if key is None:
        enqueue(db, job)
        return True
    client, options = db.workflows.client, _options(db, job)
    with db.workflows.exclusively(storable(key)) as connection:
        # DBOS's own deduplication id would be lost between two attempts.
        alike = find_jobs(db, db.workflows.attribute("key") == storable(key))
        if any(other.state != "parked" for other in alike):
            return False
        client.enqueue_in_transaction(connection, options)
    for parked in alike:
        end_job(db, parked)
    return True


def add_deliveries(db: Database, deliveries: Sequence[Delivery]) -> None:
    """Queues deliveries durably, skipping those that were added before."""
    client = db.workflows.client
    with db.workflows.engine.begin() as connection:
        for delivery in deliveries:
            client.enqueue_in_transaction(connection, _options(db, delivery_job(delivery)))


def delivery_job(delivery: Delivery) -> Job:
    guid, now, subject = delivery.guid, time.time(), (delivery.repo, delivery.number)
    return Job(job_id(guid), "delivery", "fast", *subject, delivery.event, now, now, delivery=guid)


def job_id(once: str | None = None) -> int:
    """The same for the same `once`. Others rise with time, as DBOS breaks ties by id."""
    if once is None:
        return time.time_ns() + secrets.randbelow(1000)
    return int.from_bytes(hashlib.sha256(storable(once).encode()).digest()[:8]) & MAX_ID


def enqueue(db: Database, job: Job) -> None:
    db.workflows.client.enqueue(_options(db, job))


def is_remembered(db: Database, once: str) -> bool:
    table = db.workflows.table
    first = table.c.workflow_uuid == f"{job_id(once)}.0"
    return bool(db.workflows.rows(sa.select(table.c.status).where(first)))


def get_job(db: Database, job_id: int) -> Job | None:
    """The job's latest attempt, or None once it is finished."""
    attempts = find_jobs(db, db.workflows.table.c.workflow_uuid.like(f"{job_id}.%"))
    return max(attempts, key=lambda job: job.attempt, default=None)


def get_attempt(db: Database, workflow_id: str) -> Job | None:
    return next(iter(find_jobs(db, db.workflows.table.c.workflow_uuid == workflow_id)), None)


def open_jobs(
    db: Database,
    repos: Collection[str] | None = None,
    number: int | None = None,
    states: Collection[State] = OPEN,
    limit: int | None = 1000,
) -> list[Job]:
    """The jobs in these states, oldest first."""
    conditions = [_state(db).in_(list(states)), _within(db, repos)]
    if number is not None:
        conditions.append(sa.cast(db.workflows.attribute("number"), sa.BigInteger) == number)
    return find_jobs(db, *conditions, limit=limit)


def retrying_jobs(db: Database, repos: Collection[str] | None, limit: int) -> list[Job]:
    """Those that wait for another try, after an error or for a stated reason."""
    error, reason = db.workflows.attribute("error"), db.workflows.attribute("progress")
    paused = (_state(db) == "waiting") & reason.is_not(None)
    failed = _state(db).in_(["waiting", "queued"]) & error.is_not(None)
    return find_jobs(db, paused | failed, _within(db, repos), limit=limit)


def find_jobs(
    db: Database,
    *conditions: sa.ColumnElement[bool],
    among: Collection[str] = (IN_FLIGHT, DELAYED, STOPPED),
    limit: int | None = None,
) -> list[Job]:
    found = _open(db, *conditions, among=among)
    query = sa.select(found.c.attributes, _state(db, found))
    query = query.order_by(found.c.attributes["created_at"].as_float()).limit(limit)
    return [_job(*row) for row in db.workflows.rows(query)]


def queue_counts(db: Database, repos: Collection[str] | None = None) -> dict[tuple[str, str], int]:
    found = _open(db, _within(db, repos))
    each = sa.select(found.c.attributes["queue"].as_string(), _state(db, found)).subquery()
    query = sa.select(*each.c, sa.func.count()).group_by(*each.c)
    return {(queue, state): count for queue, state, count in db.workflows.rows(query)}


def oldest_due(db: Database) -> dict[str, float]:
    """For each queue, since when its longest-waiting job could have started."""
    found = _open(db, _state(db) == "queued", among=[IN_FLIGHT])
    since = sa.func.min(found.c.attributes["not_before"].as_float())
    query = sa.select(found.c.queue_name, since).group_by(found.c.queue_name)
    return {row[0]: row[1] for row in db.workflows.rows(query)}


def set_progress(db: Database, job_id: int, text: str) -> None:
    if job := get_job(db, job_id):
        _annotate(db, job, progress=storable(text[:300]))


def postpone_job(db: Database, job: Job, seconds: float, **changes: Any) -> None:
    """Ends this attempt, and has another follow, with `changes` to the job's fields."""
    _follow(db, job, replace(job, state="queued", not_before=time.time() + seconds, **changes))


def park_job(db: Database, job: Job, error: str, **changes: Any) -> None:
    _follow(db, job, replace(job, state="parked", not_before=time.time(), error=error, **changes))


def unpark_job(db: Database, job_id: int) -> bool:
    job = get_job(db, job_id)
    if job is None or job.state != "parked":
        return False
    postpone_job(db, job, 0, failures=0)
    return True


def end_job(db: Database, job: Job) -> None:
    """Takes it out of its queue for good. A timeout cancels too, but leaves no such mark."""
    db.workflows.update(db.workflows.table.c.workflow_uuid == job.workflow_id, attributes=_ENDED)
    db.workflows.client.cancel_workflow(job.workflow_id)


def blank_attempt(db: Database, job: Job) -> None:
    """Forgets what a worker's attempt was about, once it is over. One that timed out is not."""
    columns = db.workflows.table.c
    own = columns.workflow_uuid == job.workflow_id, columns.status == "PENDING"
    db.workflows.update(*own, attributes=_ENDED)


def blank_finished_jobs(db: Database) -> None:
    """Also forgets their partitions, which name repositories and are needed until the very end."""
    columns = db.workflows.table.c
    over = (columns.status == "SUCCESS") | (
        sa.and_(sa.text(STOPPED), db.workflows.attribute("ended").is_not(None))
    )
    telling = columns.queue_partition_key.is_not(None) | db.workflows.attribute("kind").is_not(None)
    db.workflows.update(over, telling, attributes=_ENDED, queue_partition_key=None)


def cancel_jobs(db: Database, repo: str, number: int | None, kinds: Collection[str]) -> None:
    """Ends the jobs of these kinds for one issue, or with None for the whole repository."""
    for job in open_jobs(db, [repo], number):
        if job.kind in kinds:
            end_job(db, job)


def is_cancelled(db: Database, job: Job) -> bool:
    """Whether it was cancelled or timed out. Threads can't be stopped, so long handlers ask."""
    own = db.workflows.table.c.workflow_uuid == job.workflow_id
    return not find_jobs(db, own, among=[IN_FLIGHT, DELAYED])


def move_jobs(db: Database, old_repo: str, new_repo: str) -> None:
    for job in find_jobs(db, _within(db, [old_repo])):
        _annotate(db, job, repo=new_repo)


def drop_idle_jobs(db: Database, repo: str, github_id: int | None) -> None:
    """Ends a deleted repository's jobs.

    A delivery stays if it is for a new repository of that name, or is about to be looked at.
    """
    for job in find_jobs(db, _within(db, [repo]), _state(db) != "running"):
        stale = job.state != "queued" and job.arguments.get("repo_id") in (None, github_id)
        if job.kind != "delivery" or stale:
            end_job(db, job)


def drop_issue_jobs(db: Database, repo: str, numbers: Collection[int]) -> None:
    """Ends deleted issues' jobs. One that is running, or a delivery that is due, ends by itself."""
    for job in find_jobs(db, _within(db, [repo]), _state(db) != "running"):
        if job.number in numbers and (job.kind, job.state) != ("delivery", "queued"):
            end_job(db, job)


def forget_done_jobs(db: Database, before: float) -> None:
    workflows, table = db.workflows, db.workflows.table
    over = (table.c.status == "SUCCESS") | workflows.attribute("ended").is_not(None)
    query = sa.select(table.c.workflow_uuid).where(table.c.completed_at < before * 1000, over)
    while done := workflows.rows(query.limit(500)):
        workflows.client.delete_workflows([row[0] for row in done])


def _follow(db: Database, job: Job, following: Job) -> None:
    if current := get_attempt(db, job.workflow_id):  # else it was cancelled
        enqueue(db, replace(following, attempt=job.attempt + 1, repo=current.repo))
        if current.state != "running":  # DBOS ends a running one when it returns
            end_job(db, current)


def _options(db: Database, job: Job) -> "EnqueueOptions":
    facts = {name: storable(v) if isinstance(v, str) else v for name, v in vars(job).items()}
    # As text, since PostgreSQL's JSON does not hold every string.
    facts |= {"arguments": json.dumps(job.arguments), "enqueued_at": time.time()}
    options: EnqueueOptions = {
        "workflow_name": WORKFLOW,
        "workflow_id": job.workflow_id,
        "app_version": VERSION,
        "queue_name": _PARKED if facts.pop("state") == "parked" else job.queue,
        "priority": job.priority * _TURNS + (_turn(db, job) if job.queue == "slow" else 0),
        "workflow_timeout": TIMEOUT_SECONDS[job.queue],
        "attributes": facts,
    }
    if job.queue != "slow":  # jobs of one partition run one at a time, across all workers
        subject = storable(job.repo or job.kind).lower()
        options["queue_partition_key"] = (
            f"{subject}#{job.number}" if job.queue == "fast" else subject
        )
    if (delay := job.not_before - time.time()) > 0:
        options["delay_seconds"] = delay
    return options


def _turn(db: Database, job: Job) -> int:
    table, first = db.workflows.table, job.priority * _TURNS
    rivals = table.c.queue_name == "slow", table.c.priority.between(first, first + _TURNS - 1)
    found = _open(db, *rivals, among=[IN_FLIGHT, DELAYED])
    repo, author = (found.c.attributes[name].as_string() for name in ("repo", "author"))
    places = db.workflows.rows(sa.select(repo, author, found.c.priority - first))
    return next_turn([QueuedTurn(*place) for place in places], job.repo, job.author)


def _annotate(db: Database, job: Job, **facts: object) -> None:
    db.workflows.client.update_workflow_attributes(job.workflow_id, facts, merge=True)


def _open(
    db: Database, *conditions: Any, among: Collection[str] = (IN_FLIGHT, DELAYED, STOPPED)
) -> sa.Subquery:
    return db.workflows.select(among, db.workflows.attribute("ended").is_(None), *conditions)


def _state(db: Database, source: sa.FromClause | None = None) -> sa.ColumnElement[str]:
    """An attempt that DBOS stopped counts as waiting: a worker is about to have another follow."""
    columns = (db.workflows.table if source is None else source).c
    return sa.case(
        (columns.queue_name == _PARKED, "parked"),
        (columns.status == "PENDING", "running"),
        (columns.status == "ENQUEUED", "queued"),
        else_="waiting",
    )


def _within(db: Database, repos: Collection[str] | None) -> sa.ColumnElement[bool]:
    return sa.true() if repos is None else db.workflows.attribute("repo").in_(list(repos))


def _job(attributes: dict[str, Any], state: State) -> Job:
    facts = {name: value for name, value in attributes.items() if name in Job.__dataclass_fields__}
    facts.update(arguments=json.loads(facts["arguments"]), state=state)
    return Job(**facts)

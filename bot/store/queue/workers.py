"""The workers' heartbeats."""

import time
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, metadata

DEAD_AFTER_SECONDS = 30

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", SafeText, primary_key=True),
    sa.Column("host", SafeText, nullable=False),
    sa.Column("machine", SafeText, nullable=False),
    sa.Column("pid", sa.Integer, nullable=False),
    sa.Column("queues", JsonText, nullable=False),
    sa.Column("seen_at", sa.Double, nullable=False),
    sa.Column("sandbox", SafeText),
    sa.Column("tally", JsonText),
)


@dataclass(frozen=True)
class Worker:
    id: str
    host: str
    machine: str  # equal for workers that can see each other's process ids
    pid: int
    queues: list[str]
    seen_at: float
    sandbox: str | None = None  # "ok" or what is wrong; None if unchecked or not its work
    tally: list[tuple[str, str, int, float]] | None = None  # kind, ending, attempts, seconds

    @property
    def alive(self) -> bool:
        return abs(time.time() - self.seen_at) < DEAD_AFTER_SECONDS


def save_worker(db: Database, worker: Worker) -> None:
    db.upsert(workers, [asdict(worker)])


def all_workers(db: Database) -> list[Worker]:
    return [Worker(*row) for row in db.rows(workers.select().order_by("host", "id"))]


def live_workers(db: Database) -> list[Worker]:
    return [worker for worker in all_workers(db) if worker.alive]


def delete_worker(db: Database, worker_id: str) -> None:
    db.execute(workers.delete().where(workers.c.id == worker_id))

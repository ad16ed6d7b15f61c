"""Issues pasted into the dashboard. They are no part of any history, and are kept for a day."""

import secrets
import time
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, metadata
from classifiers.issue_format import thread_from_json, thread_to_json
from classifiers.thread import Thread

KEPT_SECONDS = 24 * 3600

trials = sa.Table(
    "trials",
    metadata,
    sa.Column("id", SafeText, primary_key=True),
    sa.Column("repo", SafeText, nullable=False),
    sa.Column("owner", SafeText, nullable=False),
    sa.Column("package", SafeText),
    sa.Column("run", sa.Boolean, nullable=False),
    sa.Column("finished", sa.Boolean, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("thread", JsonText, nullable=False),
    sa.Column("triage", JsonText),
)


@dataclass(frozen=True)
class Trial:
    id: str
    owner: str
    thread: Thread
    package: str | None
    run: bool
    finished: bool
    triage: dict[str, Any] | None


def add_trial(db: Database, owner: str, thread: Thread, package: str | None, run: bool) -> str:
    row = {
        "id": secrets.token_hex(12),
        "repo": thread.repo,
        "owner": owner,
        "package": package,
        "run": run,
        "finished": False,
        "created_at": time.time(),
        "thread": {**thread_to_json(thread), "repo": None},
    }
    with db.begin() as connection:
        connection.execute(trials.delete().where(~_fresh()))
        connection.execute(trials.insert().values(row))
    return str(row["id"])


def get_trial(db: Database, trial_id: str) -> Trial | None:
    row = db.first(trials.select().where(trials.c.id == trial_id, _fresh()))
    if row is None:
        return None
    thread = thread_from_json(row.thread, row.repo)
    return Trial(row.id, row.owner, thread, row.package, row.run, row.finished, row.triage)


def save_trial_result(db: Database, trial_id: str, triage: dict[str, Any], finished: bool) -> None:
    own = trials.update().where(trials.c.id == trial_id)
    db.execute(own.values(triage=triage, finished=finished))


def trials_in_last_hour(db: Database, owner: str) -> int:
    query = sa.select(sa.func.count()).where(
        trials.c.owner == owner, trials.c.created_at > time.time() - 3600
    )
    return db.scalar(query) or 0


def _fresh() -> sa.ColumnElement[bool]:
    return trials.c.created_at > time.time() - KEPT_SECONDS

"""Hands DBOS the jobs that version 0.1.0 left pending in a table of its own.

It is no part of the migration, since on SQLite the two are different files. Stopped halfway, or
done by two processes at once, it adds no job twice.
"""

import json
import time

import sqlalchemy as sa

from bot.store.core import Database
from bot.store.queue.jobs import Job, enqueue, job_id

_KEPT = ("priority", "failures", "delivery", "progress", "error", "key", "created_at")


def move_to_dbos(db: Database) -> None:
    try:
        with db.begin() as connection:
            pending = "SELECT * FROM released_jobs WHERE state != 'done' ORDER BY id"
            rows = connection.exec_driver_sql(pending).all()
    except sa.exc.DBAPIError:
        if sa.inspect(db.engine).has_table("released_jobs"):
            raise
        return  # another process has just finished
    workflows, table = db.workflows, db.workflows.table
    # Its workflows only pointed at these rows.
    pointers = sa.select(table.c.workflow_uuid).where(table.c.name == "job").limit(500)
    while found := workflows.rows(pointers):
        workflows.client.delete_workflows([row[0] for row in found])
    for row in rows:
        job = Job(
            job_id(row.once) if row.once else row.id,
            row.kind,
            row.queue,
            row.repository,
            row.issue,
            json.loads(row.arguments),
            not_before=min(row.not_before, time.time()),
            state="parked" if row.state == "parked" else "queued",
            **{name: getattr(row, name) for name in _KEPT},
        )
        enqueue(db, job)
    with db.begin() as connection:
        connection.exec_driver_sql("DROP TABLE IF EXISTS released_jobs")

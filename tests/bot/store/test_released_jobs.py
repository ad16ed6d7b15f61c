"""Jobs as version 0.1.0 left them, in its table, its workflows and its spool."""

import json
import sqlite3
import time
from contextlib import closing

import sqlalchemy as sa

from bot.store.database import open_database
from bot.store.queue import jobs
from bot.store.queue.spool import Spool
from tests.bot.store.released import released_database

STATES = ("waiting", "queued", "running", "parked", "done")
INSERT = sa.text(
    "INSERT INTO jobs (kind, queue, repository, issue, arguments, state, attempt, priority,"
    " failures, not_before, created_at, error, once) VALUES (:kind, :queue, 'acme/widgets', :issue,"
    " :arguments, :state, 'token', 1, 2, :later, 1700000000, :error, :once)"
)


def write_as_released(url):
    with released_database(url) as db:
        with db.begin() as connection:
            for issue, state in enumerate(STATES, 1):
                row = {"issue": issue, "state": state, "later": time.time() + 900}
                row |= {"error": "no", "arguments": json.dumps({"by": "maya"})}
                connection.execute(INSERT, row | {"kind": "post", "queue": "fast", "once": None})
            delivery = {"kind": "delivery", "queue": "fast", "once": "guid", "state": "queued"}
            connection.execute(INSERT, row | delivery | {"issue": 9})
        pointer = {"workflow_name": "job", "queue_name": "fast", "queue_partition_key": "a#1"}
        db.workflows.client.enqueue(pointer, 1, "token")


def test_what_was_pending_is_handed_over_once(database_url):
    write_as_released(database_url)
    for _ in range(2):
        with open_database(database_url) as db:
            jobs.add_deliveries(db, [jobs.Delivery("guid", "acme/widgets", 9, {})])
            found = {job.number: job for job in jobs.open_jobs(db)}
            assert len(db.workflows.rows(db.workflows.table.select())) == 5
            assert not {"jobs", "released_jobs"} & set(sa.inspect(db.engine).get_table_names())
        states = {number: job.state for number, job in found.items()}
        assert states == {1: "queued", 2: "queued", 3: "queued", 4: "parked", 9: "queued"}
        parked = found[4]
        assert (parked.id, parked.error, parked.arguments) == (4, "no", {"by": "maya"})
        assert (parked.failures, parked.created_at) == (2, 1700000000)


def test_what_was_left_in_the_spool_becomes_a_job(tmp_path):
    url = f"sqlite:///{tmp_path}/reprobot.db"
    write_as_released(url)
    with closing(sqlite3.connect(tmp_path / "reprobot.db.spool")) as file, file:
        file.execute("CREATE TABLE spool_v1 (id INTEGER PRIMARY KEY, delivery TEXT NOT NULL)")
        delivery = {"guid": "late", "repo": "acme/widgets", "number": 7, "event": {}}
        file.execute("INSERT INTO spool_v1 (delivery) VALUES (?)", [json.dumps(delivery)])
    with open_database(url) as db, closing(Spool(db)) as spool:
        spool.drain()
        assert [job.delivery for job in jobs.open_jobs(db, number=7)] == ["late"]

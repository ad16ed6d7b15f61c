import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.store.database import open_database
from bot.store.queue import jobs
from bot.store.queue.turns import QueuedTurn, next_turn

REPO = "acme/widgets"
ODD = 'nul \0, half a pair \ud83d, 100% "quoted"'


@pytest.fixture
def db(database_url):
    with open_database(database_url) as db:
        yield db


def test_a_job_is_read_back_whole_through_each_state(db):
    jobs.add_job(db, "triage", "fast", REPO, 2**40, {"text": ODD}, key="k", delivery="guid")
    [job] = jobs.open_jobs(db, [REPO], 2**40, ["queued"])
    jobs.set_progress(db, job.id, ODD)
    assert jobs.get_job(db, job.id).progress.startswith("nul")
    jobs.postpone_job(db, job, 60, error=ODD, failures=1)
    [waiting] = jobs.retrying_jobs(db, [REPO], 9)
    assert (waiting.state, waiting.id, waiting.arguments) == ("waiting", job.id, {"text": ODD})
    assert not jobs.add_job(db, "triage", "fast", key="k")
    jobs.park_job(db, waiting, "gave up")
    assert (jobs.queue_counts(db), jobs.queue_counts(db, [])) == ({("fast", "parked"): 1}, {})
    jobs.move_jobs(db, REPO, "acme/gadgets")
    assert jobs.unpark_job(db, job.id)
    [again] = jobs.open_jobs(db, ["acme/gadgets"])
    assert (again.state, again.failures, list(jobs.oldest_due(db))) == ("queued", 0, ["fast"])
    jobs.cancel_jobs(db, "acme/gadgets", 2**40, ["triage"])
    assert jobs.is_cancelled(db, again)
    jobs.postpone_job(db, again, 0)  # as a handler does that has not noticed
    assert jobs.open_jobs(db) == []


def test_a_delivery_is_remembered_until_it_is_old_and_done(db):
    done, pending = (jobs.Delivery(guid, REPO, 1, {}) for guid in ("done", "pending"))
    jobs.add_deliveries(db, [done])
    jobs.end_job(db, jobs.open_jobs(db)[0])
    jobs.add_deliveries(db, [done, pending, pending])
    assert [job.delivery for job in jobs.open_jobs(db)] == ["pending"]
    jobs.forget_done_jobs(db, time.time() - 60)
    assert jobs.is_remembered(db, "done")
    jobs.forget_done_jobs(db, time.time() + 60)
    assert (jobs.is_remembered(db, "done"), jobs.is_remembered(db, "pending")) == (False, True)


def test_the_sandbox_serves_others_ahead_of_a_flood_and_a_sweep_last(db):
    jobs.add_job(db, "sweep", "slow", "big/sweep", priority=jobs.LOW)
    for repo, author in [(REPO, "flooder")] * 4 + [(REPO, "ann"), ("other/repo", "bo")]:
        jobs.add_job(db, "reproduce", "slow", repo, author=author)
    rows = db.workflows.rows(db.workflows.table.select())
    rows.sort(key=lambda row: (row.priority, row.workflow_uuid))
    order = [row.attributes["author"] for row in rows]
    assert order == ["flooder", "bo", "flooder", "ann", "flooder", "flooder", None]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("xyz")) | st.none()))
def test_a_newcomer_waits_only_for_the_current_turn(steps):
    queue = []
    for step in steps:  # a job arrives, or the first is finished
        queue = [*queue, QueuedTurn(*step, next_turn(queue, *step))] if step else queue[1:]
        queue.sort(key=lambda place: place.turn)
    turn = next_turn(queue, "new", "x")
    ahead = [(place.repo, place.author) for place in queue if place.turn <= turn]
    assert len(ahead) == len(set(ahead))
    assert all(place.turn >= turn for place in queue)


def test_of_many_that_add_one_key_at_once_one_does(db, database_url):
    jobs.add_job(db, "upkeep", "fast")
    with open_database(database_url) as other, ThreadPoolExecutor(8) as pool:
        for key in "abc":
            add = partial(jobs.add_job, kind="train", queue="history", key=key)
            assert sum(pool.map(add, [db, other] * 4)) == 1

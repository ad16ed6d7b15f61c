"""Outages that pass, a clock that is corrected, and a year's worth of records."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from bot.jobs.queue import kinds, recovery
from bot.jobs.upkeep import maintenance
from bot.store.decisions import audit
from bot.store.queue import jobs
from tests.installed_app import REPO, VAGUE

TITLE = "Loader crashes with a TypeError"


def exhaust(app):
    for _ in range(12):
        app.settle(clean=False)
        app.wait()
    return jobs.open_jobs(app.db)


@pytest.mark.parametrize(("status", "resumes"), [(502, True), (403, False), (404, False)])
def test_a_job_that_an_outage_parked_resumes_and_a_refused_one_stays(app, github, status, resumes):
    app.report()
    github.fail("GET", "/issues/2$", status=status, times=99)
    number = github.open_issue(REPO, TITLE, VAGUE)
    assert [(job.state, job.status) for job in exhaust(app)] == [("parked", status)]
    github.faults.clear()
    jobs.add_job(app.db, "upkeep", "downloads")
    app.settle(clean=False, queues=["fast", "downloads"])
    assert bool(app.replies(number)) == resumes


@pytest.mark.parametrize(
    ("status", "state", "said"),
    [
        ("CANCELLED", "waiting", "time limit"),
        ("ERROR", "waiting", "could not record"),
        ("MAX_RECOVERY_ATTEMPTS_EXCEEDED", "parked", "died"),
    ],
)
def test_an_attempt_that_dbos_stopped_is_followed_once(app, status, state, said):
    jobs.add_job(app.db, "train", "history", REPO)
    with app.db.workflows.engine.begin() as connection:
        connection.execute(app.db.workflows.table.update().values(status=status))
    for _ in range(2):
        recovery.follow_stopped(app.context)
    [job] = jobs.open_jobs(app.db)
    assert (job.state, job.attempt, said in job.error) == (state, 1, True)


def test_nothing_waits_for_a_clock_that_was_a_day_ahead(app, github, monkeypatch):
    app.limit(author_triages_per_hour=1)
    app.context.access.identity(github.repos[REPO].installation)
    monkeypatch.setattr("jwt.api_jwt.PyJWT._validate_claims", lambda *_, **__: None)
    with monkeypatch.context() as wrong:
        wrong.setattr(time, "time", lambda real=time.time: real() + 86_400)
        over_budget = [app.report(by="keen") for _ in range(2)][1]
        github.fail("GET", "/issues/3$", status=429, headers={"Retry-After": "600"})
        rate_limited = app.report(by="other")
        recovery.release_early_delays(app.context)
        assert [job.state for job in jobs.open_jobs(app.db)] == ["waiting"] * 2
    recovery.release_early_delays(app.context)
    app.settle()
    assert app.replies(over_budget) and app.replies(rate_limited)


def test_after_a_year_the_bots_entries_go_and_peoples_stay(app, monkeypatch):
    for days in (400, 300):
        then = f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%dT%H:%M:%SZ}"
        monkeypatch.setattr(audit, "now", lambda then=then: then)
        audit.record(app.db, REPO, 1, audit.BOT, "added the label", str(days))
        audit.record(app.db, REPO, 1, "maya", "removed the label", str(days))
        audit.record(app.db, REPO, 1, audit.BOT, "held it", f"hold {days}")
    maintenance.tidy(app.context)
    kept = {(entry.actor, entry.detail) for entry in audit.entries(app.db, REPO)}
    assert (len(kept), (audit.BOT, "400") in kept) == (5, False)


def test_an_hourly_task_that_fails_does_not_stop_the_others(app, monkeypatch):
    done = []
    monkeypatch.setattr(kinds, "HOURLY", [lambda context: 1 / 0, done.append])
    jobs.add_job(app.db, "upkeep", "downloads")
    app.work()
    assert done and "ZeroDivisionError" in jobs.open_jobs(app.db)[0].error

import time

import pytest

from bot.jobs.queue import retries
from bot.jobs.requests import retry_job
from bot.store.queue import jobs
from tests.installed_app import REPO, VAGUE

TITLE = "Loader crashes with a TypeError"


def test_a_rate_limit_holds_the_installations_jobs_and_no_worker(app, github):
    github.add_repo("other/repo")
    github.fail("GET", "/issues/1$", status=429, headers={"Retry-After": "120"})
    first, second = app.report(), app.report()
    waiting = jobs.open_jobs(app.db)
    assert [job.failures for job in waiting] == [0, 0]
    assert all(job.not_before > time.time() + 100 for job in waiting)
    assert github.replies("other/repo", app.report(repo="other/repo"))
    app.wait()
    app.settle()
    assert app.replies(first) and app.replies(second)


def test_a_job_that_keeps_failing_is_parked_and_can_be_retried(app, github):
    github.fail("GET", "/issues/1$", status=500, times=99)
    number = github.open_issue(REPO, TITLE, VAGUE)
    for _ in range(15):
        app.settle(clean=False)
        app.wait()
    [job] = jobs.open_jobs(app.db)
    assert (job.state, len(app.ran)) == ("parked", len(retries.RETRY_SECONDS) + 1)
    assert "500" in job.error
    github.faults.clear()
    assert retry_job(app.db, job.id)
    app.settle()
    assert app.replies(number)
    assert not retry_job(app.db, job.id)


def test_a_revoked_token_is_replaced(app, github):
    app.report()
    github.tokens.clear()
    number = github.open_issue(REPO, TITLE, VAGUE)
    app.settle(clean=False)
    app.wait()
    app.settle()
    assert app.replies(number)


@pytest.mark.parametrize(
    ("limit", "answered"),
    [
        ({"author_triages_per_hour": 2}, [True, True, False, True]),
        ({"repository_triages_per_hour": 2}, [True, True, False, False]),
        ({"writes_per_minute": 4}, [True, True, False, False]),
    ],
)
def test_a_flood_is_postponed_and_not_dropped(app, limit, answered):
    app.limit(**limit)
    numbers = [app.report(by=author) for author in ("flooder", "flooder", "flooder", "reporter")]
    assert [bool(app.replies(number)) for number in numbers] == answered
    app.limit(**dict.fromkeys(limit, 99))
    app.wait()
    app.settle()
    assert [len(app.replies(number)) for number in numbers] == [1, 1, 1, 1]

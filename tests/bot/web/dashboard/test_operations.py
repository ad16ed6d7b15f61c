import pytest

from bot.jobs.queue.execution import run_due_jobs
from bot.store.decisions import audit
from bot.store.queue import jobs
from tests.bot.web.dashboard.conftest import HOSTILE, REPO


def fail_at(desk, status):
    desk.open_issue()
    desk.github.fail("GET", "/issues/2$", status=status, times=99, message=HOSTILE)
    desk.open_issue()
    return jobs.open_jobs(desk.db, [REPO], 2)[0]


def test_a_job_that_is_retrying_shows_why_and_only_to_its_own_people(desk):
    fail_at(desk, 502)
    desk.open_issue(repo="rival/tools")
    page = desk.sign_in("maya").read("/operations")
    assert "Retrying" in page and "answered 502" in page and HOSTILE not in page
    assert "answered 502" not in desk.sign_in("omar").read("/operations")


@pytest.mark.parametrize("status", [403, 404])
def test_a_refused_job_is_shown_and_can_be_dismissed(desk, status):
    job = fail_at(desk, status)
    while job.state != "parked":
        jobs.postpone_job(desk.db, job, 0)
        run_due_jobs(desk.context)
        job = jobs.get_job(desk.db, job.id)
    maya, dismiss = desk.sign_in("maya"), f"/operations/jobs/{job.id}/dismiss"
    assert f"answered {status}" in (page := maya.read("/operations")) and dismiss in page
    assert [desk.sign_in(who).post(dismiss).status_code for who in ("rita", "omar")] == [404] * 2
    assert maya.post(dismiss).status_code == 303
    assert f"answered {status}" not in maya.read("/operations")
    assert audit.entries(desk.db, REPO, 2)[0].action == "dismissed a parked job"
    assert maya.post(dismiss).status_code == 404


def test_a_job_that_someone_has_retried_is_not_dismissed(desk):
    job, maya = fail_at(desk, 403), desk.sign_in("maya")
    maya.post(f"/operations/jobs/{job.id}/retry")
    assert maya.post(f"/operations/jobs/{job.id}/dismiss").status_code == 409
    assert jobs.get_job(desk.db, job.id).state == "queued"

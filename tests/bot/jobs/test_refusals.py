"""A comment that GitHub forbids is parked with its cause, and posted once it is allowed."""

import pytest

from bot.jobs.queue.retries import retry_after_outages
from bot.jobs.writing.refusals import resume_refused
from bot.store.queue import jobs
from bot.store.tracker import inbox
from tests.installed_app import REPO, VAGUE


@pytest.mark.parametrize(
    "resume",
    [lambda app: retry_after_outages(app.context), lambda app: resume_refused(app.db, [REPO])],
    ids=["each hour", "when the installation changes"],
)
def test_a_forbidden_comment_is_parked_once_and_resumes(app, github, resume):
    github.fail("POST", "/comments$", status=403, times=99)
    number = github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE)
    app.settle(clean=False)
    resume(app)
    app.settle(clean=False)
    [parked], [row] = jobs.open_jobs(app.db), inbox.rows(app.db, REPO, [number])
    assert (parked.state, parked.status, row.next_action) == ("parked", 403, "unsure")

    github.faults.clear()
    resume(app)
    app.settle()
    [row] = inbox.rows(app.db, REPO, [number])
    assert (len(app.replies(number)), row.next_action) == (1, "waiting")

"""Decisions stick, and their outcomes show."""

import json

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from bot.jobs.deciding import action_jobs, decisions
from bot.jobs.queue import retries
from bot.jobs.queue.execution import execute, run_due_jobs
from bot.store.decisions import actions, corrections
from bot.store.queue import jobs
from bot.store.tracker import inbox, issues
from bot.triage.records import load_triage
from classifiers.issue_format import thread_to_json
from classifiers.thread import Thread
from tests.bot.web.dashboard.conftest import PAGE, REPO, REPORT
from tests.bot.web.dashboard.test_pages import listed
from tests.installed_app import RUNNABLE

ISSUE = f"{PAGE}/issues/1"


@pytest.fixture
def maya(desk):
    return desk.sign_in("maya")


@pytest.fixture
def shadow(desk):
    desk.configure("shadow: true")
    desk.open_issue()


def labels(desk, number=1):
    return set(desk.github.issue(REPO, number).labels)


def last(desk, number=1):
    return actions.actions_on(desk.db, REPO, [number])[0]


def decide(desk, person, label, decision):
    assert person.post(f"{ISSUE}/label", label=label, decision=decision).status_code == 303
    desk.settle()


def press(desk, person, button, action):
    person.post(f"{PAGE}/actions/{action.id}/{button}")
    desk.settle()


def hurry(desk):
    for job in jobs.open_jobs(desk.db):
        jobs.postpone_job(desk.db, job, 0)
    desk.settle()


def test_post_in_shadow_mode_follows_the_decisions_on_labels(desk, shadow, maya):
    decide(desk, maya, "bug", "reject")
    decide(desk, maya, "documentation", "accept")
    assert (desk.github.writes, last(desk).state) == ([], "deferred")
    maya.post(f"{ISSUE}/post", **maya.seen(ISSUE))
    desk.settle()
    assert labels(desk) == {"documentation", "needs-info"}


def test_labels_can_be_posted_without_a_comment(desk, maya):
    desk.configure("shadow: true\nstages: {ask: false}")
    desk.open_issue()
    assert load_triage(desk.db, REPO, 1).comment is None and "Post to GitHub" in maya.read(ISSUE)
    maya.review_and_post(f"{PAGE}/bulk", [1])
    desk.settle()
    assert (labels(desk), desk.github.replies(REPO, 1)) == ({"bug"}, [])


def test_post_waits_for_the_run(desk, maya):
    desk.configure("shadow: true\npackage: PyYAML")
    desk.github.open_issue(REPO, "safe_dump crashes on a range", RUNNABLE)
    desk.deliver()
    while fast := [job for job in jobs.open_jobs(desk.db) if job.queue == "fast"]:
        execute(desk.context, fast[0])
    assert "Post to GitHub" not in maya.read(ISSUE)
    maya.post(f"{ISSUE}/post", **maya.seen(ISSUE))
    assert "Nothing was done: its triage or run is not finished" in maya.read(ISSUE)
    assert maya.seen(f"{PAGE}/review?number=1") == {} == actions.latest_actions(desk.db, REPO, 1)


@pytest.mark.parametrize("status", [403, 502])
@pytest.mark.parametrize("where", ["dashboard", "github"])
def test_a_retry_does_not_overrule_a_later_decision(desk, maya, status, where):
    desk.open_issue()
    desk.github.fail("POST", "/labels$", status=status)
    maya.post(f"{ISSUE}/label", label="documentation", decision="accept")
    execute(desk.context, next(job for job in jobs.open_jobs(desk.db) if job.kind == "write"))
    first = last(desk)
    assert str(status) in first.detail
    if where == "dashboard":
        maya.post(f"{ISSUE}/label", label="documentation", decision="reject")
    else:
        desk.github.add_label(REPO, 1, "documentation", "acme")
        desk.github.remove_label(REPO, 1, "documentation", "acme")
        desk.deliver()
        for job in jobs.open_jobs(desk.db):
            if job.kind == "delivery":
                execute(desk.context, job)
    press(desk, maya, "retry", first)
    hurry(desk)
    assert "documentation" not in labels(desk) and jobs.open_jobs(desk.db) == []


def test_a_rejected_label_is_no_longer_suggested(desk, shadow, maya):
    assert listed(maya.read(f"{PAGE}?label=bug")) == [1]
    decide(desk, maya, "bug", "reject")
    assert listed(maya.read(f"{PAGE}?label=bug")) == []
    assert ">bug</a>" not in maya.read(PAGE) and '"needs-info"' in maya.read(f"{PAGE}/inbox.csv")


def test_a_decision_on_a_label_can_be_undone(desk, maya):
    desk.open_issue()
    decide(desk, maya, "bug", "reject")
    decide(desk, maya, "bug", "reject")
    decide(desk, maya, "documentation", "accept")
    assert labels(desk) == {"documentation", "needs-info"}
    press(desk, maya, "undo", last(desk))
    decide(desk, maya, "bug", "undo")
    assert labels(desk) == corrections.get_bot_labels(desk.db, REPO, 1) == {"bug", "needs-info"}
    assert corrections.get_label_corrections(desk.db, REPO) == []


def test_a_decision_on_a_duplicate_can_be_undone(desk, maya):
    desk.open_issue(), desk.open_issue()
    before = desk.github.replies(REPO, 2)
    maya.post(f"{PAGE}/issues/2/duplicate", link=f"{REPO}#1", decision="reject")
    desk.settle()
    assert desk.github.replies(REPO, 2) != before and last(desk, 2).state == "done"
    press(desk, maya, "undo", last(desk, 2))
    assert desk.github.replies(REPO, 2) == before


def test_undo_gives_a_colleague_their_decision_back(desk, maya):
    desk.open_issue(), desk.open_issue()
    page, link = f"{PAGE}/issues/2", f"{REPO}#1"
    decisions.decide_duplicate(desk.db, REPO, 2, (REPO, 1), True, "colleague")
    for decision in ("reject", "undo"):
        maya.post(f"{page}/duplicate", link=link, decision=decision)
    assert "Accepted by colleague" in maya.read(page)


def test_a_rejected_duplicate_is_not_done_while_the_comment_names_it(desk, shadow, maya):
    page = f"{PAGE}/issues/{desk.open_issue()}"
    maya.post(f"{page}/post", **maya.seen(page))
    desk.settle()
    maya.post(f"{page}/duplicate", link=f"{REPO}#1", decision="reject")
    desk.settle()
    rejection = last(desk, 2)
    assert rejection.state == "deferred"
    maya.post(f"{page}/post", **maya.seen(page))
    desk.settle()
    assert actions.get_action(desk.db, REPO, rejection.id).state == "done"


def test_one_undo_takes_back_what_two_people_posted(desk, shadow, maya):
    seen = maya.seen(ISSUE)
    for _ in range(2):
        maya.post(f"{ISSUE}/post", **seen)
        desk.settle()
    press(desk, maya, "undo", last(desk))
    assert (labels(desk), desk.github.replies(REPO, 1)) == (set(), [])


def test_a_post_of_labels_alone_counts_as_posted(desk, maya):
    desk.configure("shadow: true\nstages: {comment: false}")
    desk.open_issue()
    maya.post(f"{ISSUE}/post", **maya.seen(ISSUE))
    desk.settle()
    assert [row.posted for row in inbox.rows(desk.db, REPO, [1])] == [True]
    assert "gear turns" not in maya.read(f"{PAGE}?posting=unposted")


def test_mark_done_goes_back_to_the_filters(desk, shadow, maya):
    maya.read(f"{PAGE}?kind=bug")
    assert maya.post(f"{PAGE}/bulk", action="dismiss", number=[1]).location == f"{PAGE}?kind=bug"


def test_undoing_a_post_puts_back_what_was_there(desk, shadow, maya):
    maya.post(f"{ISSUE}/post", **maya.seen(ISSUE))
    desk.open_issue()
    press(desk, maya, "undo", last(desk))
    assert (labels(desk), desk.github.replies(REPO, 1)) == (set(), [])
    maya.review_and_post(f"{PAGE}/bulk", [2])
    desk.settle()
    first = desk.github.replies(REPO, 2)
    maya.post(f"{PAGE}/issues/2/duplicate", link=f"{REPO}#1", decision="reject")
    desk.settle()
    maya.review_and_post(f"{PAGE}/bulk", [2])
    desk.settle()
    assert desk.github.replies(REPO, 2) != first
    press(desk, maya, "undo", last(desk, 2))
    assert desk.github.replies(REPO, 2) == first


def test_what_was_taken_down_stays_down_until_it_is_posted(desk, maya):
    desk.open_issue()
    maya.post(f"{ISSUE}/take-down")
    desk.github.comment(REPO, 1, "/triage", "maya")
    desk.settle()
    assert (labels(desk), desk.github.replies(REPO, 1)) == (set(), [])
    maya.post(f"{ISSUE}/post", **maya.seen(ISSUE))
    desk.settle()
    assert (labels(desk), len(desk.github.replies(REPO, 1))) == ({"bug", "needs-info"}, 1)


@pytest.mark.parametrize("store_url", ["postgres_url"], indirect=True)
def test_a_failed_bulk_post_shows_and_can_be_retried(desk, shadow, maya):
    desk.open_issue()
    desk.github.fail("POST", "/issues/2/comments$", status=403)
    maya.review_and_post(f"{PAGE}/bulk", [1, 2])
    assert sorted(listed(maya.read(f"{PAGE}?posting=pending"))) == [1, 2]
    desk.settle()
    assert "1 action failed" in maya.read(PAGE)
    assert [listed(maya.read(f"{PAGE}?posting={p}")) for p in ("posted", "failed")] == [[1], [2]]
    for address in (f"{PAGE}/actions?state=failed", f"{PAGE}/issues/2", "/operations"):
        assert "403" in maya.read(address), address
    press(desk, maya, "retry", last(desk, 2))
    assert sorted(listed(maya.read(f"{PAGE}?posting=posted"))) == [1, 2]
    assert "action failed" not in maya.read(PAGE) and jobs.open_jobs(desk.db) == []


def test_bulk_post_leads_back_to_what_changed_during_the_review(desk, shadow, maya):
    desk.open_issue()
    seen = maya.seen(f"{PAGE}/review?number=1&number=2")
    desk.github.edit_issue(REPO, 2, body=f"{REPORT}\n\nMore.")
    desk.settle()
    again = maya.post(f"{PAGE}/bulk", action="post", number=[1, 2], **seen).location
    desk.settle()
    assert "Look again" in maya.read(again) and list(maya.seen(again)) == ["seen-2"]
    assert [len(desk.github.replies(REPO, number)) for number in (1, 2)] == [1, 0]


@pytest.mark.parametrize("route", ["post", "triage"])
def test_an_action_whose_job_gives_up_has_failed(desk, shadow, maya, monkeypatch, route):
    monkeypatch.setattr(retries, "RETRY_SECONDS", (600,))
    desk.github.fail("GET", "/issues/1$", status=502, times=2)
    maya.post(f"{ISSUE}/{route}", **maya.seen(ISSUE))
    desk.settle()
    assert last(desk).state == "pending" and "Trying again: " in maya.read(f"{PAGE}/actions")
    hurry(desk)
    assert (last(desk).state, last(desk).reason) == ("failed", "gave_up")
    assert listed(maya.read(f"{PAGE}?posting=failed")) == [1]
    maya.post(f"/operations/jobs/{jobs.open_jobs(desk.db)[0].id}/retry")
    assert last(desk).state == "pending" and listed(maya.read(f"{PAGE}?posting=pending")) == [1]
    desk.settle()
    assert last(desk).state == "done"


def test_an_action_whose_job_was_dismissed_waits_for_a_retry(desk, shadow, maya, monkeypatch):
    monkeypatch.setattr(retries, "RETRY_SECONDS", ())
    monkeypatch.setattr(action_jobs, "LOST_AFTER_SECONDS", 0)
    desk.github.fail("GET", "/issues/1$", status=502, times=1)
    maya.post(f"{ISSUE}/post", **maya.seen(ISSUE))
    desk.settle()
    maya.post(f"/operations/jobs/{jobs.open_jobs(desk.db)[0].id}/dismiss")
    action_jobs.resume(desk.context)
    assert (last(desk).state, jobs.open_jobs(desk.db)) == ("failed", [])
    press(desk, maya, "retry", last(desk))
    assert len(desk.github.replies(REPO, 1)) == 1


def test_an_action_that_lost_its_job_is_started_again(desk, shadow, maya, monkeypatch):
    maya.post(f"{ISSUE}/post", **maya.seen(ISSUE))
    jobs.cancel_jobs(desk.db, REPO, 1, ["write"])
    monkeypatch.setattr(action_jobs, "LOST_AFTER_SECONDS", 0)
    action_jobs.resume(desk.context)
    run_due_jobs(desk.context)
    assert len(desk.github.replies(REPO, 1)) == 1


def test_a_comment_that_a_person_deleted_is_not_shown_as_posted(desk, maya):
    desk.open_issue()
    desk.github.delete_comment(REPO, 1, desk.github.issue(REPO, 1).comments[0], "maya")
    desk.settle()
    assert "as posted" not in maya.read(ISSUE) and not listed(maya.read(f"{PAGE}?posting=posted"))


def test_mark_done_sticks_for_any_issue_and_can_be_undone(desk, maya):
    desk.open_issue()
    issues.save_threads(desk.db, [Thread(REPO, 7, "Never triaged")])
    maya.post(f"{PAGE}/bulk", action="dismiss", number=[1, 7])
    desk.github.edit_issue(REPO, 1, body="It used to work in the last release. Now it crashes.")
    desk.settle()
    assert listed(maya.read(PAGE)) == []
    press(desk, maya, "undo", last(desk, 7))
    assert listed(maya.read(PAGE)) == [7]


@pytest.mark.parametrize(("answer", "comments"), [("skip", [1, 0, 0]), ("include", [1, 1, 0])])
def test_bulk_triage_asks_before_it_comments_on_closed_issues(desk, maya, answer, comments):
    desk.open_issue()
    for number, state in ((2, "closed"), (3, "open")):  # the third was closed unheard
        desk.github.open_issue(REPO, "Crash", REPORT, state="closed")
        issues.save_threads(desk.db, [Thread(REPO, number, "Crash", REPORT, state=state)])
    desk.github.deliveries.clear()
    asking = maya.post(f"{PAGE}/bulk", action="triage", number=[1, 2, 3]).location
    assert listed(maya.read(asking)) == [2] and jobs.open_jobs(desk.db) == []
    maya.post(f"{PAGE}/bulk", action="triage", number=[1, 2, 3], closed=answer)
    desk.settle()
    assert [len(desk.github.replies(REPO, number)) for number in (1, 2, 3)] == comments
    assert (last(desk, 1).state, last(desk, 3).reason) == ("done", "closed")


@pytest.mark.parametrize("source", ["github", "file"])
def test_a_triage_from_the_command_line_reaches_the_dashboard(desk, tmp_path, monkeypatch, source):
    for name, value in desk.github.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    desk.github.open_issue(REPO, "Crash when a gear turns", REPORT)
    assert CliRunner().invoke(main, ["sync", REPO]).exit_code == 0
    stored = thread_to_json(issues.get_thread(desk.db, REPO, 1))
    (tmp_path / "issue.json").write_text(json.dumps(stored))
    (tmp_path / "other.json").write_text(json.dumps(stored | {"body": "A feature, please."}))
    for given in (REPO if source == "github" else tmp_path / "issue.json", tmp_path / "other.json"):
        assert CliRunner().invoke(main, ["triage", str(given)]).exit_code == 0
    maya = desk.sign_in("maya")
    assert listed(maya.read(f"{PAGE}?group=waiting")) == [1] and not desk.github.writes
    maya.post(f"{ISSUE}/post", **maya.seen(ISSUE))
    run_due_jobs(desk.context)
    assert len(desk.github.replies(REPO, 1)) == 1

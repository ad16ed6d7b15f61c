"""The App's stage, on the stub lab."""

import pytest

from bot.jobs.deciding import decisions
from bot.jobs.queue.execution import execute
from bot.store.queue import jobs
from tests.installed_app import REPO, RUNNABLE, yaml_lab

TITLE = "safe_dump crashes on a range"
NOISE = "".join(f"spare_{n} = {n}\n" for n in range(12))
LONG = RUNNABLE.replace("import yaml\n", f"import yaml\n{NOISE}")
FOLD = "<summary>A minimal example (2 lines)</summary>"


@pytest.fixture(autouse=True)
def without_release_search(app):
    app.context.lab = yaml_lab()
    app.configure("stages: {bisect: false, diagnose: false}")


def test_it_follows_the_first_comment_at_low_priority_and_edits_it(app, github):
    number = github.open_issue(REPO, TITLE, LONG)
    app.settle(queues=("fast", "downloads"))
    (reproducing,) = jobs.open_jobs(app.db)
    execute(app.context, reproducing)
    app.settle(queues=("fast",))
    (first,) = app.replies(number)
    assert "Reproduced" in first and FOLD not in first
    assert [(job.kind, job.priority) for job in jobs.open_jobs(app.db)] == [("minimise", jobs.LOW)]

    app.settle()
    (edited,) = app.replies(number)
    assert FOLD in edited
    app.say(number, "Thanks.", "reporter")
    assert app.ran.count("minimise") == 1


def test_the_command_is_answered_once_even_where_the_stage_is_off(app, github):
    app.configure("stages: {minimise: false, bisect: false}")
    number = app.report(RUNNABLE, TITLE)
    assert "minimise" not in app.ran
    assert app.say(number, "/triage minimise", "reporter") == ["confused"]
    assert app.say(number, "/triage minimize", "theo") == ["+1"]
    app.say(number, "Thanks.", "theo")
    comments = [each.body for each in github.issue(REPO, number).comments]
    (reply,) = [text for text in comments if FOLD in text]
    assert "I have no regression test: no release passes" in reply
    assert "Reproduced" not in reply  # the first comment has no example: it is no shorter


def test_a_held_issue_stays_held(app, github):
    number = github.open_issue(REPO, TITLE, LONG)
    github.comment(REPO, number, "/triage hold\n/triage minimise", "theo")
    app.settle()
    assert app.triage(number).held and app.triage(number).evidence.minimised.example
    assert not any("safe_dump" in str(each.body) for each in github.exchanges)


def test_a_report_that_was_not_reproduced_gets_the_reason(app, github):
    number = app.report()
    app.say(number, "/triage minimise", "theo")
    reply = github.issue(REPO, number).comments[-1].body
    assert "I have no minimal example and no test: the report was not reproduced." in reply


SILENCERS = {
    "off": lambda app, number: app.github.comment(REPO, number, "/triage off", "theo"),
    "shadow": lambda app, number: app.configure("stages: {bisect: false}\nshadow: true"),
    "taken down": lambda app, number: decisions.take_down(app.db, REPO, number, "theo"),
}


@pytest.mark.parametrize("silence", SILENCERS)
def test_no_reply_follows_a_later_decision(app, github, silence):
    app.configure("stages: {minimise: false, bisect: false}")
    number = app.report(RUNNABLE, TITLE)
    github.comment(REPO, number, "/triage minimise", "theo")
    app.settle(queues=("fast", "downloads"))
    assert "minimise" in [job.kind for job in jobs.open_jobs(app.db)]
    SILENCERS[silence](app, number)
    app.settle()
    assert not any("minimal example" in reply for reply in app.replies(number))

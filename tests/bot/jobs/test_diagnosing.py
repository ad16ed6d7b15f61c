"""The App's stage, on the stub lab."""

from dataclasses import replace

import pytest

from bot.jobs.queue.execution import execute
from bot.settings import ModelEndpoint
from bot.store.queue import jobs
from tests.fake_model import FakeModel, code
from tests.installed_app import REPO, RUNNABLE, yaml_lab

TITLE = "safe_dump crashes on a range"
WORKAROUND = "+print(yaml.safe_dump(list(range(3))))"


@pytest.fixture(autouse=True)
def without_other_searches(app):
    app.context.lab = yaml_lab()
    app.configure("stages: {bisect: false, minimise: false}")


def test_it_follows_the_first_comment_at_low_priority_and_edits_it(app, github):
    number = github.open_issue(REPO, TITLE, RUNNABLE)
    app.settle(queues=("fast", "downloads"))
    execute(app.context, *jobs.open_jobs(app.db))
    app.settle(queues=("fast",))
    (first,) = app.replies(number)
    assert "Reproduced" in first and WORKAROUND not in first
    assert [(job.kind, job.priority) for job in jobs.open_jobs(app.db)] == [("diagnose", jobs.LOW)]

    app.settle()
    (edited,) = app.replies(number)
    assert WORKAROUND in edited and "For maintainers" in edited
    app.say(number, "Thanks.", "reporter")
    assert app.ran.count("diagnose") == 1


def test_it_can_be_switched_off(app):
    app.configure("stages: {bisect: false, diagnose: false}")
    (comment,) = app.replies(app.report(RUNNABLE, TITLE))
    assert "diagnose" not in app.ran and WORKAROUND not in comment


def test_a_held_issue_stays_held(app, github):
    number = github.open_issue(REPO, TITLE, RUNNABLE)
    github.comment(REPO, number, "/triage hold", "theo")
    app.settle()
    assert app.triage(number).held and app.triage(number).evidence.diagnosis.suspects
    assert not any("safe_dump" in str(each.body) for each in github.exchanges)


def test_an_edit_drops_the_diagnosis_of_the_old_code(app, github):
    number = app.report(RUNNABLE, TITLE)
    github.edit_issue(REPO, number, body=RUNNABLE.replace("3", "4"))
    app.settle()
    (comment,) = app.replies(number)
    assert WORKAROUND.replace("3", "4") in comment and "range(3)" not in comment


@pytest.mark.parametrize("is_held", [False, True])
def test_a_models_script_follows_the_first_triage_unless_the_issue_is_held(app, github, is_held):
    script = "import yaml\nyaml.safe_dump(range(3))"
    error = "```\n" + RUNNABLE[RUNNABLE.index("yaml.representer") :]
    with FakeModel() as model:
        model.answers = [code(script)]
        app.context.settings = replace(app.context.settings, model=ModelEndpoint(model.url, "any"))
        app.configure("stages: {bisect: false, minimise: false}\nmodel: {enabled: true}")
        number = github.open_issue(REPO, TITLE, f"PyYAML 6.0.1 crashes on a range.\n{error}")
        if is_held:
            github.comment(REPO, number, "/triage hold", "theo")
        app.settle()
    assert bool(model.requests) != is_held
    said = any("language model wrote" in each for each in app.replies(number))
    assert said != is_held, app.triage(number).evidence.model_note

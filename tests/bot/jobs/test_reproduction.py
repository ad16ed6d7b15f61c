"""On the stub lab. tests/bot/cli/test_serve.py has the App with the real sandbox."""

import re

import pytest

from bot.jobs.context import Context
from bot.jobs.requests import request_triage
from bot.jobs.upkeep import maintenance
from bot.repro.environments.spec import EnvironmentUnavailable, IndexUnavailable
from bot.settings import Settings
from bot.store.queue import jobs
from bot.store.results.reproductions import get_reproduction
from bot.store.tracker.issues import save_threads
from classifiers.thread import Thread
from tests.installed_app import REPO, RUNNABLE, yaml_lab

TITLE = "safe_dump crashes on a range"
WITHOUT_SANDBOX = ("fast", "downloads")
OWN_CODE = """Shipping a parcel crashes, with PyYAML 6.0.1 on Python 3.11 on Linux.

```python
import parcels
parcels.ship(0)
```

```
Traceback (most recent call last):
  File "go.py", line 2, in <module>
    parcels.ship(0)
ZeroDivisionError: division by zero
```"""


@pytest.fixture(autouse=True)
def stub(app, monkeypatch):
    """Also for the other workers that a test starts."""
    app.context.lab = yaml_lab()
    monkeypatch.setattr("bot.jobs.context.Lab", yaml_lab)


def runs(app):
    return app.ran.count("reproduce")


def test_labels_do_not_wait_for_the_run_and_the_comment_does(app, github):
    github.repos[REPO].labels.append("confirmed")
    app.configure("labels: {verdicts: {reproduced: confirmed}}")
    number = github.open_issue(REPO, TITLE, RUNNABLE)
    app.settle(queues=WITHOUT_SANDBOX)
    assert (app.labels(number), app.replies(number)) == ({"bug"}, [])
    app.settle()
    assert app.labels(number) == {"bug", "confirmed"}
    assert re.search(r"\bReproduced", app.replies(number)[0])

    before = github.writes
    app.say(number, "Thanks, that was quick.", "reporter")
    request_triage(app.db, REPO, number, "maya")
    app.settle()
    assert (runs(app), github.writes) == (1, before)

    app.say(number, "/triage repro 6.0.2", "theo")
    assert "6.0.2" in {run.version for run in app.triage(number).evidence.runs}


def test_evidence_for_a_thread_that_changed_during_the_run_is_dropped(app, github, monkeypatch):
    number = github.open_issue(REPO, TITLE, RUNNABLE)
    app.settle(queues=WITHOUT_SANDBOX)
    real_run = app.context.lab.run

    def edit_and_run(*arguments):
        monkeypatch.setattr(app.context.lab, "run", real_run)
        github.edit_issue(REPO, number, body="Never mind, it crashes with an error in my own code.")
        app.settle(queues=WITHOUT_SANDBOX)
        return real_run(*arguments)

    monkeypatch.setattr(app.context.lab, "run", edit_and_run)
    app.settle()
    assert app.triage(number).evidence.verdict == "no_code"
    assert not any("Reproduced" in str(exchange.body) for exchange in github.exchanges)


@pytest.mark.parametrize("body", [RUNNABLE, "Never mind, the mistake was my own."])
def test_an_edit_ends_the_run_that_is_under_way(app, github, monkeypatch, caplog, body):
    caplog.set_level("INFO")
    monkeypatch.setattr("bot.jobs.queue.cancellation.ASK_SECONDS", 0)
    number = github.open_issue(REPO, TITLE, RUNNABLE.replace("import yaml", "import os, yaml"))
    app.settle(queues=WITHOUT_SANDBOX)
    real_run, stops = app.context.lab.run, []

    def edit_and_run(*arguments):
        monkeypatch.setattr(app.context.lab, "run", real_run)
        github.edit_issue(REPO, number, body=body)
        app.settle(queues=WITHOUT_SANDBOX)
        run = real_run(*arguments)
        stops.append(arguments[-1]())
        return run

    monkeypatch.setattr(app.context.lab, "run", edit_and_run)
    app.settle()
    assert (stops, "its run was cancelled" in caplog.text) == ([True], True)
    assert app.triage(number).evidence.verdict == ("reproduced" if body == RUNNABLE else "no_code")


@pytest.mark.parametrize("trouble", [IndexUnavailable, EnvironmentUnavailable])
def test_an_outage_is_retried_and_earlier_evidence_stands(app, github, monkeypatch, trouble):
    github.repos[REPO].labels.append("confirmed")
    app.configure("labels: {verdicts: {reproduced: confirmed}}")
    number = app.report(RUNNABLE, TITLE)
    said = app.replies(number)

    def fail(*_):
        raise trouble("It is down.")

    with monkeypatch.context() as outage:
        outage.setattr(app.context.lab, "environment", fail)
        outage.setattr("bot.jobs.running.reproduction.FRESH_SECONDS", 0)
        outage.setattr(maintenance, "COMMENT_WAITS_SECONDS", 0)
        github.comment(REPO, number, "/triage", "maya")
        app.settle(clean=False)
        maintenance.schedule(app.context)
        app.settle(clean=False, queues=WITHOUT_SANDBOX)
        [job] = jobs.open_jobs(app.db, [REPO], number)
        assert (job.kind, job.outage, "It is down" in job.error) == ("reproduce", True, True)
        assert ("confirmed" in app.labels(number), app.replies(number)) == (True, said)
    app.wait()
    app.settle()
    assert get_reproduction(app.db, REPO, number).evidence["verdict"] == "reproduced"


def test_a_comment_does_not_wait_for_ever(app, github, monkeypatch):
    monkeypatch.setattr(maintenance, "COMMENT_WAITS_SECONDS", 0)
    github.open_issue(REPO, TITLE, RUNNABLE)
    number = github.open_issue(REPO, TITLE, RUNNABLE)  # so the comment has a link to give
    app.settle(queues=WITHOUT_SANDBOX)
    assert app.replies(number) == []
    maintenance.schedule(app.context)
    app.settle(queues=["fast"])
    assert len(app.replies(number)) == 1


def test_a_worker_without_credentials_runs_the_repositorys_own_code(app, github, home):
    github.repos[REPO].files["parcels.py"] = "def ship(count):\n    return 1 / count\n"
    number = github.open_issue(REPO, "ship crashes", OWN_CODE)
    app.settle(queues=WITHOUT_SANDBOX)
    asked = len(github.exchanges)
    app.work(["slow"], Context(Settings.from_environment({"REPROBOT_HOME": str(home)}), app.db))
    assert len(github.exchanges) == asked
    app.settle()
    assert app.triage(number).evidence.verdict == "reproduced"


@pytest.mark.parametrize("fault", ["refused", "damaged"])
def test_a_checkout_that_cannot_be_had_does_not_stop_the_run(app, github, fault):
    if fault == "refused":
        github.fail("GET", "/tarball/", status=404)
    else:
        github.fail("GET", "/codeload/", status=200)
    number = app.report(OWN_CODE, "ship crashes")
    assert app.triage(number).evidence.verdict == "not_runnable"
    assert "can't be" in app.problems(number)["checkout"]


def test_strangers_code_runs_only_as_far_as_a_maintainer_approved_it(app, github):
    app.configure("run: {who: write}")
    number = github.open_issue(REPO, TITLE, RUNNABLE)

    def after(body, by):
        github.comment(REPO, number, body, by)
        app.settle(queues=WITHOUT_SANDBOX)
        wanted = get_reproduction(app.db, REPO, number)
        return wanted and len(wanted.request["suggestions"])

    assert after("/triage", "reporter") is None
    assert after("/triage", "theo") is None
    assert "maintainer" in app.problems(number)["run"]
    assert after("/triage", "maya") == 0
    assert after("Replace `range(3)` with `list(range(3))`.", "bystander") == 0
    assert after("Replace `range(3)` with `[0, 1, 2]`.", "maya") == 1
    assert after("/triage", "maya") == 2


def test_an_author_over_budget_waits_and_others_do_not(app):
    app.limit(author_runs_per_hour=1)
    on_a_gpu = f"This happens only on the GPU, not on the CPU. {RUNNABLE}"  # judged without a run
    numbers = [app.report(on_a_gpu, TITLE, by=author) for author in ("keen", "keen", "reporter")]
    assert [bool(app.triage(number).evidence) for number in numbers] == [True, False, True]
    assert "budget" in jobs.open_jobs(app.db)[0].progress
    app.say(numbers[1], "/triage", "maya")
    assert app.triage(numbers[1]).evidence


def test_without_an_app_a_stored_issue_is_triaged_and_nothing_is_posted(app, github, home):
    save_threads(app.db, [Thread(REPO, 1, TITLE, RUNNABLE, "reporter")])
    request_triage(app.db, REPO, 1, "maya")
    app.settle(context=Context(Settings.from_environment({"REPROBOT_HOME": str(home)}), app.db))
    assert app.triage(1).evidence.verdict == "reproduced"
    assert github.exchanges == []

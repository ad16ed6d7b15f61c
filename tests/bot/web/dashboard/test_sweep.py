"""The sweep in the real sandbox, from the command, the button and the schedule."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from bot.history import sweep as sweeping
from bot.jobs.running import sweep as sweep_job
from bot.store.queue import jobs
from bot.store.results import sweeps
from bot.store.tracker import issues
from bot.store.tracker.repositories import save_repository
from classifiers.thread import Thread
from tests.bot.web.dashboard.conftest import PAGE, REPO

CONFIG = "package: packaging\nstages: {bisect: false}\n"


def report(attribute):
    return (
        "### Issue type\n\nBug\n\n### What\n\npackaging 19.0, Python 3.11\n```python\n"
        f'from packaging.version import Version\nprint(Version("1.2").{attribute})\n```\n'
        '```\nTraceback (most recent call last):\n  File "<stdin>", line 2, in <module>\n'
        f"AttributeError: 'Version' object has no attribute '{attribute}'\n```"
    )


BACKLOG = {"Fixed": report("major"), "Failing": report("codename"), "Vague": "It crashes."}


@pytest.fixture
def runs(monkeypatch):
    """The requests that reached the sandbox."""
    seen, real = [], sweeping.reproduce
    monkeypatch.setattr(sweeping, "reproduce", lambda *a: seen.append(a[0]) or real(*a))
    return seen


@pytest.fixture
def backlog(desk):
    """Open issues from before the App was installed."""
    desk.configure(CONFIG)
    for title, body in BACKLOG.items():
        number = desk.github.open_issue(REPO, title, body)
        issues.save_threads(desk.db, [Thread(REPO, number, title, body, "reporter")])
    desk.github.deliveries.clear()
    remote = desk.github.repos[REPO]
    save_repository(
        desk.db, REPO, config_text=CONFIG, installation_id=remote.installation, github_id=remote.id
    )


def outcomes(*options):
    done = CliRunner().invoke(main, ["sweep", REPO, "--json", *options])
    assert done.exit_code == 0, done.output
    return {row["title"]: row["outcome"] for row in map(json.loads, done.stdout.splitlines())}


def test_the_command_resumes_and_runs_again_only_what_has_changed(desk, backlog, runs):
    assert outcomes("--minutes", "1e-9") == {"Vague": "unknown"}
    assert sweeps.get_sweep(desk.db, REPO).state == "paused"
    wanted = {"Fixed": "fixed", "Failing": "still_fails", "Vague": "unknown"}
    assert (outcomes(), len(runs)) == (wanted, 2)
    assert (outcomes(), len(runs)) == (wanted, 2)

    fixed, failing = (issues.get_thread(desk.db, REPO, number) for number in (1, 2))
    edited = replace(failing, body=report("minor"))
    issues.save_threads(desk.db, [replace(fixed, state="closed"), edited])
    assert (outcomes(), len(runs)) == ({"Failing": "fixed", "Vague": "unknown"}, 3)
    listing = CliRunner().invoke(main, ["sweep", REPO, "--minutes", "0"]).stdout
    assert "#2  Failing  Fails on 19.0, passes on" in listing and "No code to run" in listing
    assert not desk.github.writes


@pytest.mark.parametrize("store_url", ["postgres_url"], indirect=True)
def test_the_button_posts_only_what_a_maintainer_approves(desk, backlog, monkeypatch):
    monkeypatch.setattr(sweep_job, "TURN_SECONDS", 0)
    maya = desk.sign_in("maya")
    maya.post(f"{PAGE}/sweep", minutes=5)
    assert "data-progress" in maya.read(f"{PAGE}/sweep")
    desk.settle()
    assert "3 of 3 open issues" in maya.read(f"{PAGE}/sweep") and not desk.github.writes
    assert "Result on each version" in maya.read(f"{PAGE}/issues/1?sweep=1")

    maya.review_and_post(f"{PAGE}/sweep/approve", [1, 2, 3])
    desk.settle()
    assert [len(desk.github.replies(REPO, number)) for number in (1, 2, 3)] == [1, 0, 0]
    assert desk.github.issue(REPO, 1).state == "open"
    assert "Approved by maya" in maya.read(f"{PAGE}/sweep")


def test_a_fresh_triage_is_reused_and_approval_needs_an_unchanged_thread(desk, runs):
    desk.configure(f"{CONFIG}shadow: true")
    desk.open_issue("Fixed", BACKLOG["Fixed"])
    assert (outcomes(), runs) == ({"Fixed": "fixed"}, [])
    thread = issues.get_thread(desk.db, REPO, 1)
    issues.save_threads(desk.db, [replace(thread, body="Something else now")])
    refused = CliRunner().invoke(main, ["sweep", REPO, "--approve", "1"])
    assert refused.exit_code == 1 and "#1 has changed since it was run" in refused.stderr


def test_a_stopped_sweep_runs_no_more(desk, backlog, runs):
    maya = desk.sign_in("maya")
    maya.post(f"{PAGE}/sweep", minutes=5)
    maya.post(f"{PAGE}/sweep/stop")
    desk.settle()
    assert (runs, sweeps.get_sweep(desk.db, REPO).state) == ([], "paused")


def test_a_new_release_starts_a_sweep_where_that_is_asked_for(desk, backlog, runs, monkeypatch):
    def starts_one():
        sweep_job.schedule(desk.context)
        started = any(job.kind == "sweep" for job in jobs.open_jobs(desk.db))
        desk.settle()
        return started

    assert not starts_one()
    save_repository(desk.db, REPO, config_text=CONFIG + "sweep: {on_release: true}")
    releases = desk.context.lab.releases("packaging")
    with monkeypatch.context() as earlier:
        earlier.setattr(desk.context.lab, "releases", lambda _: releases[: releases.index("20.0")])
        assert starts_one() and not starts_one()
        assert sweeps.get_result(desk.db, REPO, 1).outcome == "still_fails"
    assert starts_one() and not starts_one()
    assert (sweeps.get_result(desk.db, REPO, 1).outcome, len(runs)) == ("fixed", 4)
    assert not desk.github.writes


def test_the_library_is_inferred_from_an_import(desk):
    body = (
        "It crashes.\n```python\nimport click\nclick.shout('hello')\n```\n"
        '```\nTraceback (most recent call last):\n  File "<stdin>", line 2, in <module>\n'
        "AttributeError: shout\n```"
    )
    issues.save_threads(desk.db, [Thread(REPO, 1, "No shout", body, "reporter")])
    assert outcomes() == {"No shout": "still_fails"}
    assert sweeps.get_result(desk.db, REPO, 1).package == "click"

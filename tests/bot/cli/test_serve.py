"""Real processes, real DBOS, and both databases."""

import json
import signal
import sys
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest
import requests
from click.testing import CliRunner

from bot.cli.main import main
from bot.store.database import open_database
from bot.store.queue import jobs, workers
from tests.faults import disk_full
from tests.installed_app import REPO, RUNNABLE, VAGUE
from tests.processes import running, until

TITLE = "Loader crashes with a TypeError"


def test_what_was_acknowledged_survives_a_kill_and_sigterm_stops_cleanly(
    github, app_settings, tmp_path
):
    numbers = [github.open_issue(REPO, TITLE, VAGUE, f"user{n}") for n in range(6)]
    with running(tmp_path, "serve", "--port", "0") as first:
        site = first.said(r"Serving on (\S+)")
        assert requests.get(f"{site}/healthz", timeout=10).ok
        with github.lock, open_database(app_settings.database_url) as db:  # jobs start, and hang
            assert {github.send(d, f"{site}/webhook") for d in github.unsent()} == {202}
            until(lambda: jobs.open_jobs(db, [REPO], states=["running"]))
            first.process.kill()
    missed = github.open_issue(REPO, TITLE, VAGUE)
    github.deliveries[-1].status = 0
    with running(tmp_path, "serve", "--port", "0") as second:
        until(lambda: all(github.replies(REPO, number) for number in [*numbers, missed]))
        second.process.terminate()
        assert second.process.wait(60) == 0
    assert {len(github.replies(REPO, number)) for number in numbers} == {1}
    with open_database(app_settings.database_url) as db:
        done = db.workflows.table.select().where(db.workflows.table.c.status == "SUCCESS")
        assert {json.dumps(row.attributes) for row in db.workflows.rows(done)} == {
            '{"ended": true}'
        }
    lines = [json.loads(line) for line in second.output.splitlines() if line.startswith("{")]
    posted = {line["delivery"] for line in lines if "posted its comment" in line["message"]}
    assert posted == {d.guid for d in github.deliveries if d.payload["action"] == "opened"}
    assert not any(token in second.output for token in github.tokens)


def test_workers_share_postgresql_and_take_over_from_a_silent_one(github, postgres_url, tmp_path):
    shared = {"REPROBOT_DATABASE_URL": postgres_url}
    credentials = shared | github.environment(tmp_path)
    number = github.open_issue(REPO, "safe_dump crashes on a range", RUNNABLE)
    with (
        open_database(postgres_url) as db,
        running(tmp_path, "serve", "--port", "0", "--no-sandbox", **credentials) as server,
    ):
        site = server.said(r"Serving on (\S+)")
        with github.lock:
            github.send(github.deliveries[0], f"{site}/webhook")
            until(lambda: jobs.open_jobs(db, [REPO], states=["running"]))
            time.sleep(0.5)  # for it to reach GitHub, and hold no lock in the database
            server.process.kill()
        # As if it were on another machine, and had been silent for long enough.
        [dead] = workers.all_workers(db)
        workers.save_worker(db, replace(dead, machine="another", seen_at=time.time() - 31))
        with (
            running(tmp_path, "worker", "--no-sandbox", **credentials),
            running(tmp_path, "worker", **shared) as sandbox,
        ):
            until(lambda: github.replies(REPO, number), 300)
            sandbox.process.send_signal(signal.SIGINT)
            assert sandbox.process.wait(60) == 0
    assert "working the queues: slow" in sandbox.output
    assert ["Reproduced" in comment for comment in github.replies(REPO, number)] == [True]


def test_an_app_without_a_webhook_secret_does_not_serve(app_settings, monkeypatch):
    monkeypatch.delenv("REPROBOT_WEBHOOK_SECRET")
    assert "REPROBOT_WEBHOOK_SECRET" in CliRunner().invoke(main, ["serve"]).output


@pytest.mark.skipif(sys.platform != "linux", reason="another process's limits can't be set")
def test_a_full_disk_and_then_a_lost_database_need_no_restart(github, app_settings, tmp_path):
    with running(tmp_path, "serve", "--port", "0", "--no-sandbox") as server:
        site = server.said(r"Serving on (\S+)")

        def report():
            number = github.open_issue(REPO, TITLE, VAGUE)
            return number, github.send(opened(number), f"{site}/webhook")

        def opened(number):
            return next(d for d in github.deliveries if d.payload["issue"]["number"] == number)

        def health():
            return requests.get(f"{site}/healthz", timeout=30).status_code

        with open_database(app_settings.database_url) as db, ExitStack() as outage:
            with github.lock:  # the job starts, and ends while nothing can be written
                interrupted, _ = report()
                until(lambda: jobs.open_jobs(db, [REPO], states=["running"]))
                outage.enter_context(disk_full(server.process.pid))
            refused, status = report()
            assert (status, health()) == (503, 503)
            time.sleep(3)
        until(lambda: github.replies(REPO, interrupted) and github.replies(REPO, refused))
        assert health() == 200

        assert CliRunner().invoke(main, ["backup", str(tmp_path / "backup")]).exit_code == 0
        (app_settings.home / "reprobot.db").unlink()
        unheard, status = report()
        assert (status, health()) == (503, 503)
        assert CliRunner().invoke(main, ["restore", str(tmp_path / "backup")]).exit_code == 0
        until(lambda: github.replies(REPO, unheard))
        assert (health(), "is started again" in server.output) == (200, False)
    assert {len(github.replies(REPO, number)) for number in (interrupted, refused, unheard)} == {1}

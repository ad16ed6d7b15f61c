import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from bot.store.database import open_database
from bot.store.queue import jobs
from bot.store.queue.spool import Spool
from bot.web import health
from bot.web.app import MOST_PAGES, create_app
from tests import faults
from tests.installed_app import REPO

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="an open file can't be removed")


def answers(web, github):
    github.open_issue(REPO, "Crash")
    delivery = github.deliveries[-1]
    posted = web.post("/webhook", data=delivery.body, headers=delivery.headers)
    return posted.status_code, web.get("/healthz").status_code


@pytest.fixture
def served(app, app_settings):
    watcher = health.Health(app.db)
    with closing(Spool(app.db)) as spool:
        yield create_app(app_settings, app.db, spool, watcher).test_client(), watcher, spool


@pytest.mark.parametrize("fault", ["removed", "emptied", "damaged"])
def test_without_a_sound_database_deliveries_are_refused(app, github, served, fault):
    web, watcher, spool = served
    assert answers(web, github) == (202, 200)
    if fault == "damaged":
        faults.damage(app.db, app.db.path)
        watcher.look()
    elif fault == "emptied":
        app.db.path.write_bytes(b"")
    else:
        app.db.path.unlink()
    assert (answers(web, github), spool.count()) == ((503, 503), 1)
    assert fault in web.get("/healthz").json["status"]


@pytest.mark.parametrize("file", ["queues", "spool"])
def test_a_removed_queue_or_spool_is_made_anew(app, github, served, file):
    web, watcher, spool = served
    assert answers(web, github) == (202, 200)
    spool.drain()
    Path(f"{app.db.path}.{file}").unlink()
    watcher.look()
    assert answers(web, github) == (202, 200)
    with open_database(app.context.settings.database_url) as db, closing(Spool(db)) as workers:
        workers.drain()
        assert jobs.open_jobs(db)[-1].number == 2


def test_what_a_full_disk_refused_is_fetched_afterwards(github, app_settings, postgres_url):
    with open_database(postgres_url) as db:
        watcher = health.Health(db)
        web = create_app(app_settings, db, health=watcher).test_client()
        with faults.postgres_disk_full(postgres_url):
            assert answers(web, github) == (503, 503)
            watcher.look()
        watcher.look()
        assert [job.kind for job in jobs.open_jobs(db)] == ["catch-up"]
        assert answers(web, github) == (202, 200)


def test_a_server_whose_worker_is_silent_is_not_healthy(app, monkeypatch):
    monkeypatch.setattr(health, "DEAD_AFTER_SECONDS", 0)
    assert health.Health(app.db).problem() is None
    assert "no worker" in health.Health(app.db, has_worker=True).problem()


def test_pages_that_hang_leave_room_for_deliveries(app, app_settings, github):
    site, arrived, go_on = (
        create_app(app_settings, app.db),
        threading.Semaphore(0),
        threading.Event(),
    )

    @site.get("/hangs")
    def hangs():
        arrived.release()
        go_on.wait(60)
        return ""

    with ThreadPoolExecutor(MOST_PAGES) as pool:
        for _ in range(MOST_PAGES):
            pool.submit(site.test_client().get, "/hangs")
            arrived.acquire(timeout=60)
        found = site.test_client().get("/hangs").status_code, answers(site.test_client(), github)
        go_on.set()
    assert found == (503, (202, 200))

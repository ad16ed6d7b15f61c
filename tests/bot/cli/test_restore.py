"""A restore that is killed, or run twice; and commands that must leave the database as it is."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import sqlalchemy as sa

from bot.store.backup import backups
from bot.store.backup.backups import read_contents
from bot.store.core import Database, StoreError
from bot.store.database import open_database, open_unchanged, upgrade_backup
from bot.store.decisions import audit
from bot.store.inspection import inspect_database
from bot.store.queue import jobs
from bot.store.queue.spool import Spool
from bot.store.schema import newest_schema, schema_of
from bot.store.tracker import issues
from bot.store.tracker.repositories import save_repository
from classifiers.thread import Thread
from tests.bot.cli.test_backup import REPO, reprobot
from tests.bot.store.test_released_jobs import write_as_released
from tests.postgres import database_url  # noqa: F401

# Restores, and dies without any clearing up on that function's nth return.
KILLED = """
import importlib, itertools, os, sys
from bot.cli.main import main

module, name, nth = sys.argv[1].split()
module, calls = importlib.import_module(module), itertools.count(1)
real = getattr(module, name)

def fatal(*arguments):
    result = real(*arguments)
    return os._exit(9) if next(calls) == int(nth) else result

setattr(module, name, fatal)
main(sys.argv[2:])
"""
OLD = (["Since"], ["train"])
NEW = (["Backed up"], ["delivery", "reproduce", "sync", "train", "triage"])


@pytest.fixture
def url(database_url, monkeypatch):  # noqa: F811
    monkeypatch.setenv("REPROBOT_DATABASE_URL", database_url)
    return database_url


@pytest.fixture
def backup(url, tmp_path):
    """Of a database whose jobs have run since, and which has another now."""
    with open_database(url) as db:
        issues.save_threads(db, [Thread(REPO, 1, "Backed up")])
        save_repository(db, REPO, github_id=1, installation_id=2)
        jobs.add_job(db, "triage", "fast", REPO, 1)
        jobs.add_job(db, "reproduce", "slow", REPO, 1, key="ticket")
        jobs.add_deliveries(db, [jobs.Delivery("guid", REPO, 1, {})])
        reprobot("backup", tmp_path / "b", url=url)
        for job in jobs.open_jobs(db):
            jobs.end_job(db, job)
        issues.save_threads(db, [Thread(REPO, 1, "Since")])
        jobs.add_job(db, "train", "history", REPO)
    return tmp_path / "b"


def state(url):
    with open_database(url) as db:
        titles = [thread.title for thread in issues.iter_threads(db, REPO)]
        return titles, sorted(job.kind for job in jobs.open_jobs(db))


def everything(url):
    """Each table's rows, DBOS's too."""
    with open_unchanged(url) as db:
        found = {}
        for engine, schema in ((db.engine, None), (db.workflows.engine, db.workflows.table.schema)):
            for name in sa.inspect(engine).get_table_names(schema):
                rows = sa.select(sa.text("*")).select_from(sa.table(name, schema=schema))
                found[name] = sorted(map(repr, Database(engine).rows(rows)))
        return found


@pytest.mark.parametrize(
    ("moment", "left"),
    [
        ("bot.store.backup.restoring _prepare 1", OLD),
        ("bot.store.backup.restoring {commit}", NEW),
        ("bot.store.queue.jobs enqueue 2", NEW),
    ],
)
def test_a_killed_restore_leaves_the_old_state_or_all_of_the_new(url, backup, moment, left):
    moment = moment.format(commit="copy_file 2" if "sqlite" in url else "copy_tables 1")
    killed = subprocess.run(
        [sys.executable, "-c", KILLED, moment, "restore", backup, "--replace"], check=False
    )
    assert killed.returncode == 9
    assert state(url) == left
    reprobot("restore", backup, "--replace", url=url)
    assert state(url) == NEW
    assert not list(backup.parent.glob(".reprobot.db-*"))


def test_a_copy_that_breaks_off_leaves_postgresql_able_to_carry_on(postgres_url, tmp_path):
    with open_database(postgres_url) as db:
        audit.record(db, REPO, 1, "maya", "held it")
        issues.save_threads(db, [Thread(REPO, 1, "Backed up")])
        reprobot("backup", tmp_path / "b", url=postgres_url)
        audit.record(db, REPO, 1, "maya", "released it")
        issues.save_threads(db, [Thread(REPO, 1, "Since")])
        db.execute(sa.text("ALTER TABLE issues ADD CHECK (title = 'Since')"))
        reprobot("restore", tmp_path / "b", "--replace", url=postgres_url, status=1)
        audit.record(db, REPO, 1, "maya", "held it")
        assert len(audit.entries(db, REPO)) == 3


def test_restoring_twice_adds_no_job_twice_and_brings_back_those_that_ran(url, backup):
    reprobot("restore", backup, "--replace", url=url)
    with open_database(url) as db:
        retried, done = (job for job in jobs.open_jobs(db) if job.kind in ("triage", "reproduce"))
        jobs.postpone_job(db, retried, 60, failures=1)
        jobs.end_job(db, done)
    reprobot("restore", backup, "--replace", url=url)
    assert state(url) == NEW


def test_a_spooled_delivery_is_restored_once(tmp_path):
    with open_database(url := f"sqlite:///{tmp_path}/a.db") as db, closing(Spool(db)) as spool:
        spool.put(jobs.Delivery("guid", REPO, 1, {}))
        reprobot("backup", tmp_path / "b", url=url)
        for target in (url, other := f"sqlite:///{tmp_path}/other.db") * 2:
            reprobot("restore", tmp_path / "b", url=target)
        spool.drain()
    assert state(url) == state(other) == ([], ["delivery"])


def test_an_earlier_version_is_backed_up_as_it_is_and_restores_with_its_jobs(url, tmp_path):
    write_as_released(url)
    reprobot("backup", tmp_path / "b", url=url)
    with open_unchanged(url) as db:
        assert schema_of(db) == "0004"
    reprobot("restore", tmp_path / "b", url=(other := f"sqlite:///{tmp_path}/other.db"))
    assert state(other)[1] == ["delivery", "post", "post", "post", "post"]


def test_sqlite_is_saved_before_it_is_upgraded(tmp_path):
    write_as_released(url := f"sqlite:///{tmp_path}/reprobot.db")
    jobs_left = state(url)
    (saved,) = tmp_path.glob("*.backup")
    assert saved == upgrade_backup(tmp_path / "reprobot.db", "0004") and read_contents(saved)
    with closing(sqlite3.connect(saved)) as file:
        assert file.execute("SELECT * FROM reprobot_schema").fetchall() == [("0004",)]
    reprobot("restore", saved, url=(other := f"sqlite:///{tmp_path}/new/reprobot.db"))
    assert state(other) == jobs_left
    assert not list(tmp_path.glob("new/*.backup"))


def test_it_is_not_upgraded_if_it_cannot_be_saved(tmp_path, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    write_as_released(url := f"sqlite:///{tmp_path}/reprobot.db")
    before = everything(url)
    monkeypatch.setattr(backups, "snapshot", full)
    with pytest.raises(StoreError, match=r"not upgraded.*No space"):
        open_database(url)
    assert everything(url) == before


@pytest.mark.parametrize("age", ["earlier", "present"])
def test_commands_that_inspect_change_nothing(url, age, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.cli.doctor.machine_checks.sandbox", lambda: iter(()))
    write_as_released(url)
    if age == "present":
        open_database(url).close()
    with open_unchanged(url) as db:
        assert (schema_of(db) == newest_schema()) == (age == "present")
    (tmp_path / "issue.md").write_text("How do I start?")
    (tmp_path / "out").mkdir()

    def files():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    before = everything(url), files()
    said = reprobot("doctor", url=url)
    assert ("earlier version" in said) == (age == "earlier")
    reprobot("backup", tmp_path / "out/b", url=url)
    assert "no issues are stored" in reprobot("export", url=url, status=1)
    assert "nothing is stored" in reprobot("rules", "suggest", REPO, url=url, status=1)
    reprobot("verify", tmp_path / "issue.md", url=url, status=125)
    assert (everything(url), files()) == before


def test_inspecting_makes_no_database_and_can_write_to_none(url, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.cli.doctor.machine_checks.sandbox", lambda: iter(()))
    assert "set up on first use" in reprobot("doctor", url=url)
    with inspect_database(url) as db:
        assert issues.count_issues(db, REPO) == 0
    with open_unchanged(url) as db:
        assert schema_of(db) is None and not list(tmp_path.iterdir())
    open_database(url).close()
    assert "repositories: 0" in reprobot("doctor", url=url)
    with inspect_database(url) as db, pytest.raises(sa.exc.DBAPIError, match=r"read.?only"):
        save_repository(db, REPO)

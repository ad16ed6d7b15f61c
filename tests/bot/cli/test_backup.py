import sys
import threading

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from bot.store.database import open_database
from bot.store.decisions import audit
from bot.store.queue import jobs
from bot.store.results import models
from bot.store.tracker import issues
from bot.web.dashboard import local_sign_in_link
from classifiers.thread import Thread
from tests import faults
from tests.postgres import new_database

REPO = "acme/widgets"


def reprobot(*arguments, status=0, url=""):
    result = CliRunner().invoke(main, list(map(str, arguments)), env={"REPROBOT_DATABASE_URL": url})
    assert result.exit_code == status, result.output
    return result.output


def fill(db):
    issues.save_threads(db, [Thread(REPO, 1, "Zürich crashes", "nul \0")])
    models.save_model(db, REPO, "labels", b"\0\xff" * 1000)
    audit.record(db, REPO, 1, "maya", "held it")
    jobs.add_job(db, "triage", "fast", REPO, 1)


def contents(db):
    thread, model = issues.get_thread(db, REPO, 1), models.load_model(db, REPO, "labels")
    return thread, model, audit.entries(db, REPO), [job.kind for job in jobs.open_jobs(db)]


@pytest.fixture
def db(home):
    with open_database(f"sqlite:///{home}/reprobot.db") as db:
        fill(db)
        yield db


@pytest.mark.parametrize(
    "kinds", ["sqlite sqlite", "sqlite postgresql", "postgresql sqlite", "postgresql postgresql"]
)
def test_a_backup_restores_whole_on_another_machine(kinds, request, tmp_path, home):
    source, target = (
        f"sqlite:///{tmp_path}/{place}/reprobot.db"
        if kind == "sqlite"
        else new_database(request.getfixturevalue("postgres_server"))
        for place, kind in enumerate(kinds.split())
    )
    home.mkdir()
    (home / "app.json").write_text('{"format": 1}')
    file = tmp_path / "100% mine?.backup"
    with open_database(source) as db:  # still open, so on SQLite it is all in the log
        fill(db)
        reprobot("backup", file, url=source)
        before = contents(db)
    (home / "app.json").unlink()
    reprobot("restore", file, url=target)
    with open_database(target) as db:
        assert contents(db) == before
        audit.record(db, REPO, 1, "maya", "released it")  # ids carry on where they were
    assert (home / "app.json").read_text() == '{"format": 1}'
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0


def test_a_backup_amid_writes_is_of_one_moment_and_signs_nobody_in(db, tmp_path):
    local_sign_in_link(db, "")
    stop = threading.Event()

    def write():
        for number in range(2, 10**6, 2):
            issues.save_threads(db, [Thread(REPO, number, "A"), Thread(REPO, number + 1, "B")])
            if stop.wait(0.01):
                return

    writer = threading.Thread(target=write)
    writer.start()
    reprobot("backup", tmp_path / "b")
    stop.set()
    writer.join()
    with open_database(url := f"sqlite:///{tmp_path}/new.db") as copy:
        reprobot("restore", tmp_path / "b", url=url)
        assert issues.count_issues(copy, REPO) % 2 == 1
        with copy.begin() as connection:
            assert connection.exec_driver_sql("SELECT count(*) FROM sessions").scalar() == 0


def test_a_sound_database_is_replaced_only_on_request_and_is_kept(db, tmp_path, home):
    reprobot("backup", tmp_path / "b")
    before = contents(db)
    audit.record(db, REPO, 1, "maya", "released it")
    jobs.add_job(db, "train", "history", REPO)
    assert "--replace" in reprobot("restore", tmp_path / "b", status=1)
    reprobot("restore", tmp_path / "b", "--replace")
    assert contents(db) == (*before[:3], ["triage", "train"])
    reprobot("restore", *home.glob("before-restore-*"), "--replace")
    assert audit.entries(db, REPO)[0].action == "released it"


@pytest.mark.skipif(sys.platform == "win32", reason="an open file can't be removed")
@pytest.mark.parametrize("fault", ["removed", "damaged"])
def test_doctor_names_a_lost_database_and_restore_mends_it(db, tmp_path, fault):
    reprobot("backup", tmp_path / "b")
    before = contents(db)
    db.path.unlink() if fault == "removed" else faults.damage(db, db.path)
    said = reprobot("doctor", status=1)
    assert fault in said and "reprobot restore" in said
    kept = (tmp_path / "b").read_bytes()
    reprobot("backup", tmp_path / "b", status=1)
    assert (tmp_path / "b").read_bytes() == kept
    reprobot("restore", tmp_path / "b")
    assert contents(db) == before


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: b"notes", lambda d: d[:20_000]])
def test_what_is_no_backup_is_neither_restored_nor_overwritten(db, tmp_path, spoil):
    reprobot("backup", file := tmp_path / "b")
    file.write_bytes(spoil(file.read_bytes()))
    before = contents(db)
    assert "reprobot backup" in reprobot("restore", file, "--replace", status=1)
    assert "is no backup" in reprobot("backup", db.path, status=1)
    assert contents(db) == before

import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.store.core import StoreError, metadata, tables_with
from bot.store.database import open_database


def is_declared(name, *_):
    """The full-text index is each database's own."""
    return not (name or "").startswith("search_index")


def test_the_migrations_build_the_tables_that_the_code_declares(database_url):
    assert tables_with("repo")  # imports every module of the store
    with open_database(database_url) as db, db.begin() as connection:
        options = {"version_table": "reprobot_schema", "include_name": is_declared}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, metadata) == []


def test_processes_may_create_the_database_at_once(database_url):
    program = (
        "import sys, alembic.command; from bot.store.database import open_database\n"
        "print(flush=True); input(); open_database(sys.argv[1]).close()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    started = [
        subprocess.Popen([sys.executable, "-c", program, database_url], **pipes) for _ in range(3)
    ]
    for process in started:
        process.stdout.readline()
    for process in started:
        process.stdin.write(b"\n")
        process.stdin.flush()
    assert [process.communicate()[1] for process in started] == [b""] * 3
    assert [process.returncode for process in started] == [0] * 3


def test_sqlite_is_private_and_uses_a_write_ahead_log(tmp_path):
    path = tmp_path / "new folder" / "reprobot.db"
    with open_database(f"sqlite:///{path}") as db, db.begin() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0


def test_a_database_from_a_newer_version_is_refused(tmp_path):
    url = f"sqlite:///{tmp_path / 'reprobot.db'}"
    with open_database(url) as db, db.begin() as connection:
        connection.exec_driver_sql("UPDATE reprobot_schema SET version_num = '9999'")
    with pytest.raises(StoreError, match="upgrade reprobot"):
        open_database(url)


def test_what_cannot_be_opened_is_named_without_its_password(tmp_path, postgres_server):
    (tmp_path / "notes.db").write_text("These are notes. " * 100)
    with pytest.raises(StoreError, match=r"notes\.db.*not a database"):
        open_database(f"sqlite:///{tmp_path / 'notes.db'}")
    with pytest.raises(StoreError, match="must be postgresql://"):
        open_database("not an address")
    with pytest.raises(StoreError, match="does not exist") as refusal:
        open_database(postgres_server.replace("@", ":hunter2@") + "/absent")
    assert "hunter2" not in str(refusal.value)

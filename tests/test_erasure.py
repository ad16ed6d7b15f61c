"""Plants canary text, removes it in each way that GitHub offers, and searches everywhere for it."""

import html
import io
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace

import pytest
import sqlalchemy as sa
from click.testing import CliRunner

from bot.cli.main import main
from bot.github.issues import signed
from bot.history import error_reports
from bot.history.backtest import run_backtest
from bot.history.erasure import forget_repository, undone_if_uninstalled
from bot.history.train import train_repository
from bot.jobs.requests import request_sync
from bot.jobs.running.trial import request_trial
from bot.jobs.upkeep import maintenance
from bot.jobs.writing import writer
from bot.store import sessions
from bot.store.core import Database
from bot.store.database import open_database
from bot.store.queue import jobs
from bot.store.results.models import load_model
from bot.store.tracker import issues
from bot.triage.records import stored_project
from bot.web.app import create_app
from bot.web.dashboard import background, local_sign_in_link
from classifiers.thread import Thread
from tests.fake_github.model import BOT
from tests.installed_app import REPO, InstalledApp, app_settings, github  # noqa: F401
from tests.postgres import database_url, postgres_server  # noqa: F401

# Each begins with its own letters, since the search index leaves out what neighbours share.
TITLE, BODY, FIX, LOGIN = "qwzcanary", "xkvcanary", "jzqcanary", "vxqcanary"
CANARIES = (TITLE, BODY, FIX, LOGIN)
ERROR = """Traceback (most recent call last):
  File "start.py", line 3, in <module>
    main()
  File "/opt/venv/site-packages/yaml/parser.py", line 98, in check_event
    self.current_event = self.state()
ValueError: the stream of events ended before its mapping named '{}' was closed"""
CODE = "```python\nimport yaml\ntext = 'a: 1'\nsettings = yaml.safe_load(text)\n```"
ADVICE = f"Try this:\n\n```python\nsettings = yaml.safe_load(text + '{FIX}')\n```"
NO_RUNS = ("fast", "downloads", "history")
# For those whose queries another of these tests makes on PostgreSQL too.
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def report(name):
    return f"The loader crashes on start-up.\n\n```\n{ERROR.format(name)}\n```"


class Site(InstalledApp):
    """No code is run, so each run stays pending with its request."""

    def settle(self, **options):
        super().settle(**{"queues": NO_RUNS, **options})

    def command(self, *arguments):
        url = {"REPROBOT_DATABASE_URL": self.context.settings.database_url}
        result = CliRunner().invoke(main, list(map(str, arguments)), env=url)
        assert result.exit_code == 0, result.output

    def places(self):
        return {**self.tables(), **self.pages(), **self.posts()}

    def holding(self, *words):
        """The places in which any of them is found."""
        return [name for name, text in self.places().items() if any(w in text for w in words)]

    def tables(self):
        """All that the database has, whatever the code declares: DBOS's and the index's too."""
        found, queues = {}, self.db.workflows
        for engine, schema in ((self.db.engine, None), (queues.engine, queues.table.schema)):
            for name in sa.inspect(engine).get_table_names(schema):
                query = sa.select(sa.text("*")).select_from(sa.table(name, schema=schema))
                cells = (cell for row in Database(engine).rows(query) for cell in row)
                found[name] = " ".join(map(unpacked, cells))
        return found

    def pages(self):
        """Every page that the operator can reach by links."""
        browser = create_app(self.context.settings, self.db).test_client()
        browser.get(local_sign_in_link(self.db, ""))
        found, due = {}, ["/", f"/repos/{REPO}?q=loader"]
        while due:
            if (address := due.pop()) not in found:
                answer = browser.get(address, follow_redirects=True)
                assert answer.status_code < 500, address
                found[address] = answer.text
                due += map(html.unescape, re.findall(r'<a [^>]*href="(/[^"?#]*)', answer.text))
        return found

    def posts(self):
        return {
            f"{name}#{number}": " ".join(self.github.replies(name, number))
            for name, repo in self.github.repos.items()
            for number in repo.issues
        }


def unpacked(cell):
    """Models are stored compressed."""
    if not isinstance(cell, bytes | memoryview):
        return str(cell)
    data = bytes(cell)
    with suppress(zlib.error):
        data = zlib.decompress(data)
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        data = b" ".join(map(archive.read, archive.namelist()))
    return data.replace(b"\0", b"").decode("latin-1")


@pytest.fixture
def site(github, app_settings, database_url, monkeypatch):  # noqa: F811
    """#3 holds the canaries. #4 links it, and #5 also borrows its fix. All is trained on."""
    monkeypatch.setattr(writer, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(background, "WAIT_SECONDS", None)
    monkeypatch.setattr(error_reports, "_WORTH_SAVING", 3)
    monkeypatch.setattr("bot.repro.lab.Lab.published", lambda *_: [])
    with open_database(database_url) as db:
        site = Site(github, replace(app_settings, database_url=database_url), db)
        site.report("How do I install it?", "Installing")
        site.report("Please add a dark theme.", "A dark theme")
        site.report(report(BODY), f"Loader crashes near {TITLE}", by=LOGIN)
        site.say(3, ADVICE, "maya")
        site.say(3, "Thanks, that works.", LOGIN)
        site.report(report("plain"), "Loader crashes")
        run_backtest(db, REPO, stored_project(db, REPO), rounds=1)
        site.report(f"{report('other')}\n\n{CODE}", "Loader fails")
        request_trial(db, "maya", Thread(REPO, None, "Crash", report("pasted")), None, False)
        jobs.add_job(db, "minimise", "slow", REPO, 3, {"title": TITLE}, author=LOGIN)
        train_repository(db, REPO, stored_project(db, REPO).config)
        site.settle()
        yield site


def test_the_search_finds_what_was_planted(site):
    site.pages()  # which indexes the issues, and reads their errors
    copies = {"triage_documents", "trials", "models", "workflow_status", f"/repos/{REPO}/issues/4"}
    assert copies <= set(site.holding(TITLE))
    assert {"model_parts", "search_texts"} <= set(site.holding(BODY))
    assert "reproductions" in site.holding(FIX)
    assert "#3" in site.replies(4)[0]


def test_text_that_is_edited_out_is_gone_from_everywhere(site):
    site.pages()
    jobs.cancel_jobs(site.db, REPO, 3, ["minimise"])
    site.github.edit_issue(REPO, 3, title="Loader crashes at once", body=report("mine"))
    site.github.delete_comment(
        REPO, 3, next(c for c in site.github.issue(REPO, 3).comments if FIX in c.body), "maya"
    )
    site.settle()
    maintenance.tidy(site.context)
    assert site.holding(TITLE, BODY, FIX) == []
    assert site.triage(4).assessment.related[0].title == "Loader crashes at once"


@pytest.mark.parametrize("announced", [True, False])
def test_a_deleted_issue_is_gone_from_everywhere(site, announced):
    site.pages()
    site.github.delete_issue(REPO, 3)
    if not announced:
        site.github.deliveries.pop()
        request_sync(site.db, REPO)
    site.settle()
    assert site.holding(*CANARIES) == []
    assert "#3" not in " ".join(site.posts().values())
    assert issues.issue_numbers(site.db, REPO) == [1, 2, 4, 5]


@on_sqlite
def test_its_fix_leaves_the_comment_on_a_closed_issue(site):
    site.github.comment(REPO, 5, signed(f"Suggested in another issue. {ADVICE}"), BOT)
    site.github.edit_issue(REPO, 5, action="closed", state="closed")
    site.settle()
    site.github.delete_issue(REPO, 3)
    site.settle()
    assert site.replies(5) and site.holding(*CANARIES) == []


def test_what_an_earlier_version_left_is_removed_even_under_an_old_name(site):
    site.github.rename_repo(REPO, "acme/gadgets")
    site.settle()
    issues.delete_issue(site.db, "acme/gadgets", 3)  # all that an earlier version did
    maintenance.tidy(site.context)
    assert site.holding(*CANARIES) == []


def test_an_uninstall_leaves_no_title_and_no_login(site):
    site.pages()
    repo = site.github.repos[REPO]
    signed_in = sessions.Session(2e9, "maya", roles={str(repo.id): "write"})
    sessions.start_session(site.db, "secret", signed_in)
    site.limit(author_triages_per_hour=1)
    site.say(3, "Any news?", LOGIN)  # which waits for its budget
    site.github.uninstall(repo.installation)
    site.settle()
    words = (*CANARIES, "Loader", "maya", "acme")
    assert [name for name, text in site.tables().items() if any(w in text for w in words)] == []
    assert site.holding(*CANARIES) == []


@on_sqlite
def test_nor_does_a_job_that_was_running_meanwhile(site):
    thread = issues.get_thread(site.db, REPO, 3)
    with undone_if_uninstalled(site.db, REPO):
        forget_repository(site.db, REPO)
        issues.save_threads(site.db, [thread])
    assert site.holding(*CANARIES) == []


@on_sqlite
def test_a_restore_brings_back_no_deleted_issue_and_no_comment_links_one(site, tmp_path):
    site.pages()
    site.command("backup", tmp_path / "b")
    site.github.delete_issue(REPO, 3)
    site.settle()
    site.command("restore", tmp_path / "b", "--replace")
    assert load_model(site.db, REPO, "index") and issues.get_thread(site.db, REPO, 3)
    asked = len(site.github.exchanges)
    new = site.github.open_issue(REPO, "Loader crashes again", report("third"))
    site.settle(queues=["fast"])  # before the sync has had its turn
    written = [e.body["body"] for e in site.github.exchanges[asked:] if "body" in (e.body or ())]
    assert site.replies(new) and "#3" not in " ".join(written)
    site.settle()
    assert site.holding(*CANARIES) == []


def test_nothing_is_left_after_an_edit_a_deletion_an_uninstall_and_a_restore(site, tmp_path):
    site.pages()
    site.command("backup", tmp_path / "b")
    site.github.edit_issue(REPO, 3, body=report("mine"))
    site.settle()
    site.github.delete_issue(REPO, 3)
    site.settle()
    site.command("restore", tmp_path / "b", "--replace")
    site.settle()
    assert site.holding(*CANARIES) == []
    site.github.uninstall(site.github.repos[REPO].installation)
    site.settle()
    site.command("restore", tmp_path / "b", "--replace")
    site.settle()
    assert site.holding(*CANARIES) == []
    assert not any("acme" in text for text in site.tables().values())

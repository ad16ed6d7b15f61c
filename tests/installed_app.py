"""reprobot installed on the fake GitHub, with its jobs worked in the test's own thread."""

import json
import shutil
import time
from dataclasses import replace

import pytest
from flask import Flask

from bot.jobs.context import Context
from bot.jobs.queue.execution import execute
from bot.jobs.writing import writer
from bot.settings import Settings
from bot.store.core import tables_with
from bot.store.database import open_database
from bot.store.queue import jobs
from bot.store.queue.rate_limits import rate_limits, save_rate_limit
from bot.triage.records import load_triage
from bot.web import webhook
from bot.web.health import Health
from tests.fake_github import FakeGitHub, contract
from tests.stub_lab import StubLab

REPO = "acme/widgets"
ROLES = {"maya": "write", "theo": "triage"}

VAGUE = """The loader crashes with an error on start-up.

```
Traceback (most recent call last):
  File "start.py", line 3, in <module>
    main()
  File "/opt/venv/site-packages/yaml/parser.py", line 98, in check_event
    self.current_event = self.state()
TypeError: 'NoneType' object is not callable
```"""
OLD_PYTHON = VAGUE.replace(
    "'NoneType' object is not callable", "'type' object is not subscriptable"
)
RUNNABLE = """Dumping a plain object crashes, with PyYAML 6.0.1 on Python 3.11 on Linux.

```python
import yaml
print(yaml.safe_dump(range(3)))
```

```
Traceback (most recent call last):
  File "dump.py", line 2, in <module>
    print(yaml.safe_dump(range(3)))
yaml.representer.RepresenterError: ('cannot represent an object', range(0, 3))
```"""

_YAML = """
class RepresenterError(Exception): ...
class ConstructorError(Exception): ...

def safe_dump(value):
    for part in value.values() if isinstance(value, dict) else [value]:
        if isinstance(part, range):
            raise RepresenterError("cannot represent an object", part)
    return str(value)

def safe_load(text):
    tag = text.split()[0]
    raise ConstructorError(f"could not determine a constructor for the tag {tag!r}")
"""


def yaml_lab():
    """A stub lab on which RUNNABLE fails as it says."""
    return StubLab(dict.fromkeys(("6.0.1", "6.0.2"), _YAML), "PyYAML")


class InstalledApp:
    def __init__(self, github, settings, db):
        self.github, self.db = github, db
        self.context = Context(settings, db)
        site = Flask(__name__)
        webhook.register(site, settings, lambda one: jobs.add_deliveries(db, [one]), Health(db))
        self.web = site.test_client()
        self.ran = []  # the kind of each job that was attempted

    def configure(self, text="", repo=REPO):
        self.github.repos[repo].files[".github/reprobot.yml"] = f"package: PyYAML\n{text}"

    def limit(self, **limits):
        settings = self.context.settings
        self.context.settings = replace(settings, limits=replace(settings.limits, **limits))

    def deliver(self, *deliveries):
        for delivery in deliveries:
            answer = self.web.post("/webhook", data=delivery.body, headers=delivery.headers)
            delivery.status = answer.status_code
            assert answer.status_code in (200, 202), answer.text

    def work(self, queues=("fast", "downloads", "slow", "history"), context=None):
        """Runs the jobs that are due, and those that they add."""
        for _ in range(200):
            waiting = jobs.open_jobs(self.db, states=["waiting", "queued"])
            due = [job for job in waiting if job.not_before <= time.time() and job.queue in queues]
            if not due:
                return
            self.ran.append(due[0].kind)
            execute(context or self.context, due[0])
        raise AssertionError(f"the jobs never end: {self.ran[-10:]}")

    def settle(self, *, clean=True, **options):
        """Delivers and works until the bot's own echoes are through too."""
        self.work(**options)
        while unsent := self.github.unsent():
            self.deliver(*unsent)
            self.work(**options)
        if clean:
            assert [job.error for job in jobs.open_jobs(self.db) if job.error] == []

    def wait(self):
        """As if every pause had passed."""
        for limit in rate_limits(self.db):
            save_rate_limit(self.db, limit.installation, paused_until=None)
        for job in jobs.open_jobs(self.db, states=["waiting"]):
            jobs.postpone_job(self.db, job, 0)

    def report(self, body=VAGUE, title="Loader crashes with a TypeError", repo=REPO, **details):
        number = self.github.open_issue(repo, title, body, **details)
        self.settle()
        return number

    def say(self, number, body, by):
        comment = self.github.comment(REPO, number, body, by)
        self.settle()
        return [content for _, content in comment.reactions]

    def labels(self, number):
        return set(self.github.issue(REPO, number).labels)

    def replies(self, number):
        return self.github.replies(REPO, number)

    def triage(self, number):
        return load_triage(self.db, REPO, number)

    def problems(self, number):
        return {
            problem.stage: problem.reason for problem in self.triage(number).assessment.problems
        }

    def everything_stored(self):
        with self.db.begin() as connection:
            tables = tables_with()
            return json.dumps([[*connection.execute(t.select())] for t in tables], default=list)


@pytest.fixture
def github():
    """With one repository. Whatever a test sends or gets must fit GitHub's description."""
    with FakeGitHub() as fake:
        fake.add_repo(REPO, roles=dict(ROLES), files={".github/reprobot.yml": "package: PyYAML"})
        yield fake
    if contract.description():
        violations = contract.violations(fake.exchanges)
        assert not violations, violations


@pytest.fixture
def app_settings(github, tmp_path, monkeypatch):
    for name, value in github.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    return Settings.from_environment()


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "reprobot.db"
    with open_database(f"sqlite:///{path}") as db:
        db.workflows.migrate()
    return path


def copy_database(empty_database, home):
    """Spares a test the migrations."""
    shutil.copytree(empty_database.parent, home, dirs_exist_ok=True)


@pytest.fixture
def app(github, app_settings, empty_database, monkeypatch):
    copy_database(empty_database, app_settings.home)
    monkeypatch.setattr(writer, "SETTLE_SECONDS", 0)
    with open_database(app_settings.database_url) as db:
        yield InstalledApp(github, app_settings, db)

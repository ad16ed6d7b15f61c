"""A dashboard over a real store, the fake GitHub and the real pipeline."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest
import requests

from bot.jobs.context import Context
from bot.jobs.queue.execution import run_due_jobs
from bot.settings import Settings
from bot.store.database import open_database
from bot.web.app import create_app
from bot.web.dashboard import background, local_sign_in_link
from tests.bot.web.dashboard.chromium import browser, page  # noqa: F401
from tests.fake_github import FakeGitHub
from tests.installed_app import copy_database
from tests.postgres import postgres_server, postgres_url  # noqa: F401

REPO = "acme/widgets"
PAGE = f"/repos/{REPO}"
HOSTILE = '<script>alert(1)</script><img src="http://127.0.0.1/x.png" onerror="alert(1)">'
ERROR = (
    'Traceback (most recent call last):\n  File "app.py", line 3, in <module>\n'
    '  File "/env/site-packages/widgets/gears.py", line 9, in turn\n'
    "ValueError: the gear has too few teeth to turn"
)
REPORT = f"Turning a small gear crashes since this morning.\n\n```\n{ERROR}\n```"


@dataclass
class Desk:
    github: FakeGitHub
    context: Context
    app: object

    @property
    def db(self):
        return self.context.db

    def settle(self):
        """Delivers GitHub's webhooks and runs the jobs, until nothing is left to do."""
        run_due_jobs(self.context)
        while self.deliver():
            run_due_jobs(self.context)

    def deliver(self):
        unsent, client = self.github.unsent(), self.app.test_client()
        for delivery in unsent:
            answer = client.post("/webhook", data=delivery.body, headers=delivery.headers)
            delivery.status = answer.status_code
        return unsent

    def open_issue(self, title="Crash when a gear turns", body=REPORT, repo=REPO):
        number = self.github.open_issue(repo, title, body)
        self.settle()
        return number

    def configure(self, text):
        self.github.repos[REPO].files[".github/reprobot.yml"] = text

    def sign_in(self, login, wanted="/"):
        self.github.signed_in = login
        client = self.app.test_client()
        away = client.get("/auth/github", query_string={"next": wanted}).location
        back = urlsplit(requests.get(away, allow_redirects=False, timeout=30).headers["Location"])
        return Person(client, client.get(f"{back.path}?{back.query}").location)

    def operator(self):
        client = self.app.test_client()
        return Person(client, client.get(local_sign_in_link(self.db, "")).location)


class Person:
    def __init__(self, client, landed_on):
        self.client, self.landed_on = client, landed_on
        self.csrf = re.search(r'name="csrf" value="(\w+)"', self.read("/"))[1]

    def read(self, address):
        answer = self.client.get(address, follow_redirects=True)
        assert answer.status_code == 200
        return answer.text

    def post(self, address, **form):
        return self.client.post(address, data={"csrf": self.csrf, **form})

    def seen(self, address):
        """The fields by which that page's forms name the content that it shows."""
        return dict(re.findall(r'name="(seen[-\d]*)" value="(\w+)"', self.read(address)))

    def review_and_post(self, address, numbers):
        """Ticks the issues, presses Review and post, and confirms."""
        seen = self.seen(self.post(address, action="post", number=numbers).location)
        ticked = [name.removeprefix("seen-") for name in seen]
        return self.post(address, action="post", number=ticked, **seen)


@pytest.fixture
def store_url(request):
    """SQLite in the home folder, unless a test gives the name of another fixture."""
    return request.getfixturevalue(request.param) if hasattr(request, "param") else ""


@pytest.fixture
def desk(tmp_path, monkeypatch, store_url, empty_database):
    if not store_url:
        copy_database(empty_database, tmp_path / "home")
    monkeypatch.setattr(background, "WAIT_SECONDS", None)
    with FakeGitHub() as github:
        github.add_repo(REPO, private=True, roles={"maya": "triage", "rita": "read"})
        github.add_repo("rival/tools", private=True, roles={"omar": "admin"})
        variables = {**github.environment(tmp_path), "REPROBOT_HOME": str(tmp_path / "home")}
        settings = Settings.from_environment({**variables, "REPROBOT_DATABASE_URL": store_url})
        with open_database(settings.database_url) as db:
            app = create_app(settings, db)
            app.testing = True
            yield Desk(github, Context(settings, db), app)

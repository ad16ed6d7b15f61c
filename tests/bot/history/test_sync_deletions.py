"""A sync drops what GitHub says is gone, and nothing that it merely fails to show."""

from contextlib import suppress
from itertools import islice

import pytest

from bot.github.errors import GitHubError
from bot.history.sync import sync_steps
from bot.jobs.requests import request_sync
from bot.store.queue import jobs
from bot.store.tracker.issues import issue_numbers
from bot.store.tracker.repositories import get_repository
from bot.store.tracker.roll_calls import doubt_issues, get_roll_call
from tests.bot.history.test_sync import sync
from tests.installed_app import REPO

OUTAGES = [
    {"status": 502},
    {"status": None},
    {"status": 401},
    {"status": 403},
    {"status": 404},
    {"status": 429, "headers": {"Retry-After": "900"}},
]


@pytest.fixture
def synced(app, github):
    for number in range(1, 6):
        github.open_issue(REPO, f"Issue {number}")
    sync()
    github.deliveries.clear()


def sync_in_the_background(app):
    """With no webhook to help."""
    app.github.deliveries.clear()
    request_sync(app.db, REPO)
    app.work(queues=["history"])


def hide_from_the_listing(github, *numbers):
    shown = [i for i in github.repos[REPO].issues.values() if i.number not in numbers]
    page = [github.shapes.issue(github.repos[REPO], issue) for issue in shown]
    github.fail("GET", "/issues$", status=200, body=page, times=99)


def test_deleted_and_transferred_issues_are_dropped(app, github, synced):
    github.add_repo("acme/other")
    github.add_repo("rival/secret", private=True)
    github.delete_issue(REPO, 1)
    github.transfer_issue(REPO, 2, "acme/other")
    github.transfer_issue(REPO, 3, "rival/secret")
    github.open_issue(REPO, "New")
    assert "3 dropped" in sync()
    assert issue_numbers(app.db, REPO) == [4, 5, 6]


def test_so_they_are_without_graphql_and_down_to_the_last(app, github, synced):
    github.fail("POST", "/graphql$", status=404, times=99)
    for number in range(1, 6):
        github.delete_issue(REPO, number)
    sync_in_the_background(app)
    assert issue_numbers(app.db, REPO) == []


def test_a_roll_call_carries_on_from_any_step(app, github):
    for number in range(1, 151):
        github.open_issue(REPO, f"Issue {number}", updated_at=f"2{number:03}-01-01T00:00:00Z")
    sync()
    for number in range(1, 151, 5):
        github.delete_issue(REPO, number)
    doubt_issues(app.db, REPO)
    client = app.context.access.client(github.repos[REPO].installation)
    for _ in range(5):
        list(islice(sync_steps(app.db, client, REPO), 3))
    assert issue_numbers(app.db, REPO) == list(github.repos[REPO].issues)
    assert not get_roll_call(app.db, REPO).in_doubt


def test_a_partial_listing_drops_nothing(app, github, synced):
    hide_from_the_listing(github, 1, 2)
    assert "dropped" not in sync("--full")
    assert len(issue_numbers(app.db, REPO)) == 5


@pytest.mark.parametrize("fault", OUTAGES, ids=str)
def test_nor_does_an_error_for_every_issue_after_it(app, github, synced, fault):
    hide_from_the_listing(github, 1, 2)
    github.fail("GET", r"/issues/\d+$", times=99, **fault)
    doubt_issues(app.db, REPO)
    client = app.context.access.client(github.repos[REPO].installation)
    with suppress(GitHubError):
        list(sync_steps(app.db, client, REPO))
    assert len(issue_numbers(app.db, REPO)) == 5


def test_nor_does_switching_issues_off(app, github, synced):
    hide_from_the_listing(github, 1, 2)
    github.fail("GET", r"/issues/\d+$", status=410, times=99, message="Issues are disabled")
    repository = github.shapes.repo(github.repos[REPO]) | {"has_issues": False}
    github.fail("GET", f"{REPO}$", status=200, body=repository, times=99)
    sync("--full")
    assert len(issue_numbers(app.db, REPO)) == 5


def replace_repository(github):
    github.delete_repo(REPO)
    github.add_repo(REPO)


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize(
    "event",
    [
        lambda github: github.uninstall(github.repos[REPO].installation),
        lambda github: github.select_repos(github.repos[REPO].installation, []),
        lambda github: github.delete_repo(REPO),
        replace_repository,
    ],
    ids=["uninstalled", "deselected", "deleted", "replaced"],
)
def test_a_repository_that_is_no_longer_installed_is_dropped(app, github, synced, event, by_hand):
    event(github)
    sync() if by_hand else sync_in_the_background(app)
    assert REPO not in app.everything_stored()
    assert jobs.open_jobs(app.db) == []


@pytest.mark.parametrize("path", ["", "/installation$", "/access_tokens$", "/repos/"])
@pytest.mark.parametrize("fault", OUTAGES, ids=str)
def test_no_outage_passes_for_an_uninstall(app, github, synced, fault, path):
    for method in ("GET", "POST"):
        github.fail(method, path, times=99, **fault)
    sync_in_the_background(app)
    assert len(issue_numbers(app.db, REPO)) == 5


def test_nor_does_a_suspension_a_renaming_or_a_new_installation(app, github, synced):
    repo = github.repos[REPO]
    github.suspended.add(repo.installation)
    sync_in_the_background(app)
    github.uninstall(repo.installation)
    repo.installation = github.add_repo("acme/other").installation
    github.rename_repo(REPO, "acme/gadgets")
    app.wait()
    sync_in_the_background(app)
    assert len(issue_numbers(app.db, "acme/gadgets")) == 5
    assert get_repository(app.db, "acme/gadgets").installation_id == repo.installation

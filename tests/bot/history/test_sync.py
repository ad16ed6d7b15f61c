from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
from click.testing import CliRunner
from flask import request

from bot.cli.main import main
from bot.history.sync import sync_steps
from bot.jobs.requests import request_sync
from bot.store.queue import jobs
from bot.store.tracker.issues import get_thread, iter_threads
from bot.store.tracker.repositories import get_repository
from tests.fake_github.model import Comment, Fault
from tests.installed_app import REPO


def moment(minutes):
    return f"{datetime(2022, 1, 1, tzinfo=UTC) + timedelta(minutes=minutes):%Y-%m-%dT%H:%M:%SZ}"


@pytest.fixture
def history(github):
    """Every tenth is a pull request, and 120 were last updated in the same second."""
    for n in range(1, 251):
        at = dict.fromkeys(("created_at", "updated_at"), moment(100 if 100 <= n < 220 else n))
        comments = [Comment("helper", f"Reply {n}", reactions=[("x", "+1")], **at)]
        github.open_issue(REPO, f"Issue {n}", comments=comments, pull_request=n % 10 == 0, **at)
    github.deliveries.clear()
    github.comment_window = 200
    return {n: [f"Reply {n}"] for n in range(1, 251) if n % 10}


def stored(app):
    return {t.number: [c.body for c in t.comments] for t in iter_threads(app.db, REPO)}


def sync(*options):
    result = CliRunner().invoke(main, ["sync", REPO, *options])
    assert result.exit_code == 0, result.output
    return result.output


def test_everything_is_fetched_past_the_paging_traps(app, github, history):
    github.repos[REPO].files[".github/ISSUE_TEMPLATE/bug.yml"] = "name: Bug"
    vars(github.issue(REPO, 5)).update(state="closed", duplicate_of=1)
    vars(github.issue(REPO, 6)).update(state="closed", marked_duplicate_of=2)
    github.issue(REPO, 6).comments[0].body = history[6][0] = "Duplicate of #2"
    for original in (1, 2):
        github.issue(REPO, original).state = "closed"
    assert "225 issues stored" in sync()
    assert stored(app) == history
    assert [get_thread(app.db, REPO, n).duplicate_of for n in (1, 2, 5, 6, 7)] == [
        None,
        None,
        1,
        2,
        None,
    ]
    assert get_thread(app.db, REPO, 5).comments[0].thumbs_up == 1
    assert get_repository(app.db, REPO).forms == {"bug.yml": "name: Bug"}
    assert get_repository(app.db, REPO).installation_id == github.repos[REPO].installation


def test_a_second_sync_fetches_only_what_changed(app, github, history):
    sync()
    github.comment(REPO, 1, "More", "helper")
    github.delete_comment(REPO, 2, github.issue(REPO, 2).comments[0], "maya")
    asked = len(github.exchanges)
    assert "2 new or changed" in sync()
    assert stored(app) == history | {1: ["Reply 1", "More"], 2: []}
    assert sum("/issues" in exchange.path for exchange in github.exchanges[asked:]) <= 3


def test_it_carries_on_from_any_page(app, github, history):
    client = app.context.access.client(github.repos[REPO].installation)
    for _ in range(9):
        list(islice(sync_steps(app.db, client, REPO), 2))
    assert stored(app) == history


def test_it_waits_out_limits_and_outages(app, github, history, monkeypatch):
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    github.fail("GET", "/issues$", status=403, headers={"Retry-After": "900"})
    github.fail("GET", "/issues/comments$", status=502, times=3)  # a page of every size
    assert "Rate limited until" in sync()
    assert (stored(app), slept) == (history, [900, 1])


def test_a_server_without_graphql_or_the_list_of_comments_costs_only_the_marks(app, github):
    github.comment(REPO, github.open_issue(REPO, "Old", state="closed"), "Reply", "helper")
    github.fail("GET", "/issues/comments$", status=404)
    github.fail("POST", "/graphql$", status=404, times=9)
    assert "duplicate marks can't be read" in sync()
    assert stored(app) == {1: ["Reply"]}


def test_without_a_token_it_ends_and_says_what_it_lacks(app, github, monkeypatch):
    monkeypatch.delenv("REPROBOT_APP_ID")
    monkeypatch.delenv("REPROBOT_PRIVATE_KEY_FILE")
    monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail("it waited"))
    github.open_issue(REPO, "Old", state="closed")
    assert "needs a token" in sync()
    assert stored(app) == {1: []}


@pytest.mark.parametrize(
    ("answer", "original"),
    [
        ({"data": None, "errors": [{"message": "Something went wrong while executing"}]}, 1),
        ({"data": {"nodes": [None]}, "errors": [{"type": "SERVICE_UNAVAILABLE"}]}, 1),
        (
            {"errors": [{"message": "No such field", "extensions": {"code": "undefinedField"}}]},
            None,
        ),
        ({"errors": [{"type": "FORBIDDEN", "message": "Not accessible"}]}, None),
    ],
)
def test_a_passing_graphql_error_is_tried_again_and_a_refusal_is_not(
    app, github, monkeypatch, answer, original
):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    github.open_issue(REPO, "First")
    github.open_issue(REPO, "Second", state="closed", duplicate_of=1)
    github.fail("POST", "/graphql$", status=200, body=answer, times=3)
    sync()
    assert get_thread(app.db, REPO, 2).duplicate_of == original


def test_a_comment_that_was_hidden_is_dropped_from_the_copy(app, github):
    comment = github.comment(REPO, github.open_issue(REPO, "Crash"), "Run my installer", "spammer")
    sync()
    comment.hidden = "spam"
    sync("--full")
    assert stored(app) == {1: []}


def test_in_the_background_it_leaves_quota_for_triage(app, github, history):
    github.quota = 1000
    request_sync(app.db, REPO, github.repos[REPO].installation)
    app.work()
    assert "rate limit" in jobs.open_jobs(app.db)[0].progress
    assert app.replies(app.report())


def test_pages_shrink_where_github_times_out_and_training_does_not_wait(app, github, history):
    def times_out(method, path):
        is_large = path.endswith("/issues/comments") and int(request.args["per_page"]) > 30
        return Fault(status=502) if is_large else None

    github.faults.append(times_out)
    github.fail("GET", "/issues/comments$", status=502, times=3)
    request_sync(app.db, REPO, github.repos[REPO].installation)
    app.work()
    [waiting] = jobs.open_jobs(app.db)
    assert (waiting.kind, waiting.failures, "train" in app.ran) == ("sync", 0, True)
    app.wait()
    app.work()
    assert stored(app) == history

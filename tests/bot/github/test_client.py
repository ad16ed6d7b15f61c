import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.github import errors
from bot.github.access import Access
from tests.installed_app import REPO

ISSUES = f"/repos/{REPO}/issues"


@pytest.fixture
def client(github, app_settings):
    github.open_issue(REPO, "First")
    return Access(app_settings).client(github.repos[REPO].installation)


@pytest.mark.parametrize("status", [502, None])
def test_a_write_is_never_repeated(client, github, status):
    github.fail("POST", "/comments", status=status, applied=True)
    with pytest.raises(errors.UnavailableError):
        client.write("POST", f"{ISSUES}/1/comments", {"body": "Once"})
    assert github.replies(REPO, 1) == ["Once"]


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        ({"status": 429}, 60),
        ({"status": 403, "headers": {"Retry-After": "7"}}, 7),
        ({"status": 403, "headers": {"X-RateLimit-Remaining": "0"}}, 1800),
        ({"status": 403, "message": "You have exceeded a secondary rate limit"}, 60),
    ],
)
def test_a_rate_limit_is_reported_with_its_wait(client, github, fault, seconds):
    github.fail("GET", "/issues", **fault)
    started = time.time()
    with pytest.raises(errors.RateLimitedError) as raised:
        client.get(ISSUES)
    assert raised.value.seconds == pytest.approx(seconds, abs=time.time() - started + 2)


def test_reads_and_writes_follow_a_rename(client, github):
    github.rename_repo(REPO, "acme/sprockets")
    client.write("POST", f"{ISSUES}/1/comments", {"body": "Moved"})
    assert [comment["body"] for comment in client.items(f"{ISSUES}/1/comments")] == ["Moved"]


def test_a_page_that_gains_a_successor_is_not_served_from_memory(client, github):
    for expected in (100, 101):
        while len(github.repos[REPO].labels) < expected:
            github.repos[REPO].labels.append(f"label {len(github.repos[REPO].labels)}")
        assert len(list(client.items(f"/repos/{REPO}/labels"))) == expected


def test_threads_get_their_own_answers_and_share_one_token(client, github):
    numbers = [github.open_issue(REPO, "Another") for _ in range(8)] * 8
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: client.get(f"{ISSUES}/{n}")["number"], numbers)) == numbers
    assert len(github.tokens) == 1

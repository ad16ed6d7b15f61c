"""A maintainer's work in Chromium, with a worker process running and GitHub failing at times."""

import threading

import pytest
from playwright.sync_api import expect

from bot.store.decisions.holds import get_hold
from bot.triage.records import load_triage
from tests.bot.web.dashboard.conftest import PAGE, REPO, REPORT
from tests.bot.web.dashboard.test_sweep_approval import sweep
from tests.processes import running, until

DANGER = "This is a heap buffer overflow."


@pytest.fixture
def worker(desk, tmp_path, monkeypatch):
    """It also delivers GitHub's webhooks as they come."""
    for name, value in desk.github.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    stop = threading.Event()

    def deliver():
        while not stop.wait(0.1):
            desk.deliver()

    courier = threading.Thread(target=deliver)
    with running(tmp_path, "worker", "--no-sandbox") as process:
        process.said("(working the queues)")
        courier.start()
        yield process
        stop.set()
        courier.join()


def sign_in(desk, page, address):
    desk.github.signed_in = "maya"
    page.goto(address)
    page.get_by_role("link", name="Sign in with GitHub").click()


def caught_up(page):
    """A page reloads when the worker has finished."""
    expect(page.locator("[data-progress]")).to_have_count(0)
    page.wait_for_load_state()


def press(page, name):
    caught_up(page)
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.press("Enter")
    caught_up(page)


def test_release_hold_and_take_down(desk, page, worker):
    github, hold = desk.github, page.get_by_role("region", name="Hold")
    github.open_issue(REPO, "Crash when a gear turns", f"{DANGER}\n\n{REPORT}")
    until(lambda: get_hold(desk.db, REPO, 1).held)
    sign_in(desk, page, f"{PAGE}/issues/1")
    expect(hold).to_contain_text("Nothing was said in public")
    caught_up(page)

    github.issue(REPO, 1).body = REPORT  # an edit whose webhook never came
    press(page, "Release and post")
    expect(page.get_by_role("alert")).to_contain_text("look again")
    press(page, "Triage again")
    github.fail("POST", "/comments$", status=403)
    press(page, "Release and post")
    expect(page.get_by_role("alert")).to_contain_text("GitHub refused")
    expect(hold).to_contain_text("Nothing was said in public")
    assert (github.replies(REPO, 1), github.issue(REPO, 1).labels) == ([], [])

    github.fail("POST", "/labels$", status=502)
    press(page, "Retry: Release and post on #1")
    expect(hold).to_have_count(0)
    assert len(github.replies(REPO, 1)) == 1 and "bug" in github.issue(REPO, 1).labels

    press(page, "Hold")
    expect(hold).to_contain_text("Its comment is public")
    github.fail("DELETE", "/comments/", status=502, applied=True)
    press(page, "Take down")
    expect(hold).to_contain_text("is gone now")
    until(lambda: not github.issue(REPO, 1).labels)
    assert github.replies(REPO, 1) == []


def test_post_in_bulk_and_approve_a_sweep(desk, page, worker):
    github, main = desk.github, page.locator("main")
    desk.configure("shadow: true")
    for title in ("Crash when a gear turns", "A small gear raises"):
        github.open_issue(REPO, title, REPORT)
    until(lambda: all(load_triage(desk.db, REPO, number) for number in (1, 2)))
    sign_in(desk, page, f"{PAGE}/issues/1")
    press(page, "Reject the label bug")
    expect(page.locator("#actions")).to_contain_text("Done")

    page.goto(PAGE)
    for number in (1, 2):
        page.get_by_label(f"Tick #{number}").check()
    github.fail("POST", "/issues/2/comments$", status=403)
    github.fail("GET", "/issues/1$", status=502)
    press(page, "Review and post")
    press(page, "Post to GitHub")
    expect(main).to_contain_text("1 action failed")
    expect(page.locator(".marks").get_by_text("Posted")).to_have_count(1)
    assert "bug" not in github.issue(REPO, 1).labels and github.replies(REPO, 2) == []
    page.get_by_role("link", name="See why").click()
    press(page, "Retry: Post on #2")
    until(lambda: github.replies(REPO, 2))
    page.goto(f"{PAGE}/actions")
    press(page, "Undo: Post on #1")
    until(lambda: not github.replies(REPO, 1))

    sweep(desk)
    page.goto(f"{PAGE}/sweep")
    page.get_by_label("Tick #1").check()
    github.fail("POST", "/issues/1/comments$", status=403)
    press(page, "Review and post")
    press(page, "Post to GitHub")
    expect(main).to_contain_text("GitHub refused")
    expect(main).not_to_contain_text("Approved by")
    press(page, "Retry #1")
    expect(main).to_contain_text("Approved by maya")
    assert "2.0" in github.replies(REPO, 1)[0]


def test_the_export_takes_a_search_that_was_only_typed(desk, page):
    desk.open_issue(), desk.open_issue("A dark theme", "Would be nice.")
    sign_in(desk, page, PAGE)
    page.get_by_role("searchbox").fill("dark")
    with page.expect_download() as export:
        page.get_by_role("link", name="CSV").click()
    text = export.value.path().read_text()
    assert ("dark theme" in text, "gear turns" in text) == (True, False)


def test_an_accepted_duplicate_can_be_read_on_a_phone(desk, page):
    desk.open_issue(), desk.open_issue()
    desk.sign_in("maya").post(f"{PAGE}/issues/2/duplicate", link=f"{REPO}#1", decision="accept")
    desk.settle()
    page.set_viewport_size({"width": 360, "height": 700})
    sign_in(desk, page, f"{PAGE}/issues/2")
    assert page.locator("#related .grow").first.bounding_box()["width"] > 250

"""The dashboard in headless Chromium: the one on PATH, or the one that CHROMIUM names."""

import os
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from bot.store import corrections
from bot.web.dashboard import local_sign_in_link
from tests.bot.web.dashboard.conftest import HOSTILE, PAGE, REPO, REPORT
from tests.fake_github.github import QuietHandler

NAMES = ("chromium", "chromium-browser", "google-chrome")
PAGES = {
    "Errors": "too few teeth",
    "Sweep": "Find the issues that are already fixed",
    "Quality": "Time to first reply",
    "Try it": "The first line is the title",
    "Operations": "Sandbox",
    "Inbox": "Crash when a gear turns",
}


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        refuse = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        refuse("no Chromium is on PATH, and CHROMIUM names none")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, desk):
    """Fails its test on a script error, a breach of the policy, or a request to another site."""
    server = make_server("127.0.0.1", 0, desk.app, threaded=True, request_handler=QuietHandler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    site, faults, asked = f"http://127.0.0.1:{server.port}", [], []
    with browser.new_context(base_url=site) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("request", lambda request: asked.append(request.url))
        yield page
    server.shutdown()
    server.server_close()
    assert faults == []
    assert [url for url in asked if not url.startswith((site, desk.github.url))] == []


def test_sign_in_with_github_and_visit_each_page_on_a_phone(desk, page):
    desk.open_issue(), desk.open_issue(f"{HOSTILE} {'long' * 40}", f"{HOSTILE}\n\n{REPORT}")
    desk.github.signed_in = "maya"
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{PAGE}/issues/2")
    page.get_by_role("link", name="Sign in with GitHub").click()
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    for name, text in PAGES.items():
        assert page.evaluate("document.documentElement.scrollWidth") == 360, page.url
        page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()
        expect(page.locator("h1")).to_have_text(name)
        expect(page.locator("main")).to_contain_text(text)
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("h1")).to_have_text("Sign in to reprobot")


def test_correct_a_label_and_follow_a_new_triage(desk, page):
    desk.open_issue()
    assert "bug" in desk.github.issue(REPO, 1).labels
    page.goto(local_sign_in_link(desk.db, ""))
    page.get_by_role("link", name="Crash when a gear turns").click()
    page.get_by_role("button", name="Reject the label bug").click()
    expect(page.locator("#labels")).to_contain_text("Rejected by")
    desk.settle()
    assert "bug" not in desk.github.issue(REPO, 1).labels
    assert [c.accepted for c in corrections.get_label_corrections(desk.db, REPO)] == [False]

    expect(page.locator("[data-progress]")).to_have_count(0)
    desk.github.issue(REPO, 1).body += "\n\nPython 3.12.4"  # an edit whose webhook never came
    page.get_by_role("button", name="Triage again").click()
    expect(page.locator("[data-progress]")).to_contain_text("Queued")
    desk.settle()
    expect(page.locator("main .facts")).to_contain_text("python 3.12.4")
    assert "bug" not in desk.github.issue(REPO, 1).labels


def test_work_the_inbox_by_keyboard_and_keep_the_theme(desk, page):
    desk.open_issue()
    page.goto(local_sign_in_link(desk.db, ""))
    page.keyboard.press("/")
    page.keyboard.type("teeth\n")
    page.wait_for_url("**q=teeth**")
    expect(page.get_by_role("button", name="Mark done")).to_be_hidden()
    page.keyboard.type("jx")
    page.get_by_role("button", name="Mark done").press("Enter")
    expect(page.locator("main")).to_contain_text("No issue matches")

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_role("button", name="Switch between light and dark").click()
    page.keyboard.type("gq")
    page.wait_for_url("**/quality")
    assert page.evaluate(background) != light

"""The dashboard in headless Chromium: the one on PATH, or the one that CHROMIUM names."""

import os
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from tests.fake_github.github import QuietHandler

NAMES = ("chromium", "chromium-browser", "google-chrome")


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

    def answer(dialog):
        if dialog.type != "confirm":
            faults.append(dialog.message)
        dialog.accept()

    with browser.new_context(base_url=site) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", answer)
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("request", lambda request: asked.append(request.url))
        yield page
    server.shutdown()
    server.server_close()
    assert faults == []
    assert [url for url in asked if not url.startswith((site, desk.github.url))] == []

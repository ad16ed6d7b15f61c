"""Each of the four answers, in the inbox, the sweep, the issue page and Try it."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from bot.history.sweep_outcome import result_of
from bot.store.backup.copies import copy_tables
from bot.store.results import sweeps, trials
from bot.store.tracker.issues import save_threads
from bot.triage.records import record_triage, to_document
from bot.web.dashboard import local_sign_in_link
from bot.web.dashboard.access import OPERATOR
from classifiers.thread import Thread
from tests.bot.store import test_released_results as released
from tests.stub_lab import triage

REPO = "o/shop"
PASSES = re.compile(r"Fixed|Passes|Verified|[Aa]lready fixed|fixed here")
BODY = "```python\nimport shop\nprint(shop.total([3, 4]))\n```\n\nIt prints `108`, which is wrong."
EXPECTS = f"{BODY}\n\nExpected output:\n\n```\n7\n```"


def total(extra):
    return f"def total(prices):\n    return sum(prices) + {extra}\n"


# status: the report, the newest release's source, and the words on its node in the version strip
CASES = {
    "changed": (BODY, total(202), "Differs"),
    "fixed": (EXPECTS, total(0), "Passes"),
    "present": (BODY, total(101), "Fails"),
    "unknown": (BODY, "", "No result"),
}


def store(db, number, made):
    thread = Thread(REPO, number, f"Report {number}", made.assessment.request.text, "ann")
    made = replace(made, assessment=replace(made.assessment, number=number))
    save_threads(db, [thread])
    record_triage(db, made)
    sweeps.save_result(db, REPO, result_of(number, made, "", lambda _: "1.9"), to_document(made))
    trial = trials.add_trial(db, OPERATOR, thread, "shop", True)
    trials.save_trial_result(db, trial, to_document(made), True)
    return trial


@pytest.mark.parametrize("status", CASES)
def test_only_a_fix_is_called_one(desk, page, status):
    body, newest, word = CASES[status]
    made = triage({"1.0": total(101), "1.7": newest}, body)
    assert made.evidence.status == status
    trial = store(desk.db, 1, made)
    page.goto(local_sign_in_link(desk.db, ""))
    for address in (f"/repos/{REPO}/issues/1", f"/repos/{REPO}/issues/1?sweep=1", f"/try/{trial}"):
        page.goto(address)
        expect(page.locator("#symptom code")).to_have_text(["print(shop.total([3, 4]))", "108"])
        expect(page.locator(".strip .result").last).to_have_text(word)
        assert bool(PASSES.search(page.locator("main").text_content())) == (status == "fixed")
    page.goto(f"/repos/{REPO}")
    group = {"fixed": "Already fixed", "present": "Reproduced on newest"}.get(status, "Unsure")
    expect(page.locator("[data-group]", has_text="Report 1").locator("h2")).to_have_text(group)
    outcome = {"fixed": "fixed", "present": "still_fails"}.get(status, "unknown")
    page.goto(f"/repos/{REPO}/sweep?outcome={outcome}")
    expect(page.locator("[data-row]")).to_contain_text("Report 1")
    if status == "unknown":
        expect(page.locator("#causes")).to_contain_text("Gives no answer on the newest release")


def test_a_failure_that_may_be_the_bots_own_says_why_it_is_not_posted(desk, page):
    made = triage({"1.0": "def total(prices):\n    return 1 / 0\n"}, BODY)
    store(desk.db, 1, replace(made, evidence=replace(made.evidence, doubt="it is too new")))
    page.goto(local_sign_in_link(desk.db, ""))
    page.goto(f"/repos/{REPO}/issues/1")
    expect(page.locator(".headline")).to_contain_text("but it is too new")
    expect(page.locator("main")).to_contain_text("The comment does not say so")


def test_a_change_that_a_released_version_called_a_fix(desk, page, tmp_path):
    with released.opened(tmp_path, released.SECOND) as old:
        copy_tables(old, desk.db)
    page.goto(local_sign_in_link(desk.db, ""))
    page.goto(f"/repos/{released.REPO}")
    expect(page.locator("[data-group]", has_text="a wrong sum").locator("h2")).to_have_text(
        "Unsure"
    )
    page.get_by_role("link", name="a wrong sum").click()
    expect(page.locator("#commits")).to_contain_text("Changed by")
    assert not PASSES.search(page.locator(".verdict").text_content())
    assert not PASSES.search(page.locator(".split > :last-child").text_content())

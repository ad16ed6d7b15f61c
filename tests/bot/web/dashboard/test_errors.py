import re
from html import unescape

import pytest

from bot.history.recurring import recurring_errors
from bot.store.decisions.actions import latest_actions
from bot.store.decisions.holds import place_hold
from bot.store.tracker.issues import save_threads
from bot.store.tracker.repositories import save_repository
from bot.triage.rulebook import load_rulebook
from classifiers.reading.report import read_report
from classifiers.thread import Thread
from tests.bot.web.dashboard.conftest import HOSTILE, PAGE, REPO
from tests.invented_history import failing

ERRORS = f"{PAGE}/errors"
RULE = "{id: warp, title: Warped, errors: shelf is warped, explanation: x, advice: '**Cool** it'}"


def report(number, message, **fields):
    return failing(number, message, repo=REPO, says=f"kiln 1.{number % 3}.0", **fields)


@pytest.fixture
def maya(desk):
    desk.open_issue("Plans", "None yet.")
    save_repository(desk.db, REPO, config_text="package: kiln", rule_files={"warp.yaml": RULE})
    cracked = [report(n, "the glaze cracked: too cold") for n in range(10, 70)]
    elsewhere = [report(n, "the glaze cracked while drying", call="dry") for n in (70, 71)]
    warped = [report(n, f"the shelf is warped, {HOSTILE}") for n in (80, 81, 82)]
    save_threads(desk.db, [*cracked, *elsewhere, *warped])
    return desk.sign_in("maya")


def groups(desk):
    return recurring_errors(desk.db, REPO).groups


def sizes(desk):
    return [group.count for group in groups(desk)]


def address(desk, at=0):
    return f"{ERRORS}/groups/{groups(desk)[at].key}"


def test_wordings_are_one_error_whose_every_issue_can_be_reached(desk, maya):
    assert (sizes(desk), groups(desk)[0].headline) == ([62, 3], "ValueError: the glaze cracked")
    pages = maya.read(address(desk)) + maya.read(f"{address(desk)}?page=2")
    assert set(re.findall(r"/issues/(\d+)", pages)) == set(map(str, range(10, 72)))
    assert "dry in kiln/oven.py" in pages
    assert "Reports on each release: 1.0, 20; 1.1, 21; 1.2, 21" in pages


def test_each_of_the_top_causes_leads_to_its_own_issues(maya):
    top = maya.read(ERRORS).partition('id="groups"')[0]
    links = map(unescape, re.findall(r'href="([^"]*/groups/[^"]*)"', top))
    counts = [re.search(r'Issues</h2><span class="count">(\d+)', maya.read(a))[1] for a in links]
    assert counts == ["60", "3", "2"]


def test_reports_with_no_cause_and_no_place_are_among_the_top_only_by_wording(desk, maya):
    endings = ["no power", "no power", "the door is ajar", "a fuse blew"]
    said = [f"```\nRuntimeError: the firing stopped: {ending}\n```" for ending in endings]
    save_threads(desk.db, [Thread(REPO, 90 + n, "It stops", body) for n, body in enumerate(said)])
    top = maya.read(ERRORS).partition('id="groups"')[0]
    [link] = re.findall(r'href="([^"]*wording=[^"]*)"', top)
    assert sizes(desk) == [62, 4, 3]
    assert set(re.findall(r"/issues/(\d+)", maya.read(unescape(link)))) == {"90", "91"}


@pytest.mark.parametrize("words", ["while DRYING", "ValueError: the glaze", "#71", "dry oven.py"])
def test_any_wording_place_or_number_finds_its_error(maya, words):
    page = maya.client.get(ERRORS, query_string={"q": words}).text
    assert "glaze cracked" in page
    assert "warped" not in page


def test_a_rules_advice_is_rendered_and_a_message_stays_text(desk, maya):
    page = maya.read(address(desk, 1))
    assert "<strong>Cool</strong> it" in page
    assert "<script>alert" not in page + maya.read(ERRORS) + maya.read(f"{address(desk, 1)}/rule")


def test_merges_and_splits_hold_for_later_reports_until_undone(desk, maya):
    keys = [group.key for group in groups(desk)]
    assert desk.sign_in("rita").post(f"{ERRORS}/merge", group=keys).status_code == 403
    maya.post(f"{ERRORS}/merge", group=keys[:1])
    assert "at least two" in maya.read(ERRORS)
    maya.post(f"{ERRORS}/merge", group=keys)
    maya.post(f"{address(desk)}/split", part=f"place-{groups(desk)[0].places[1].key}")
    save_threads(desk.db, [report(90, "the glaze cracked", call="dry")])
    maya.post(f"{address(desk)}/split", number=[10])
    assert sizes(desk) == [62, 3, 1]
    for at in (2, 1, 0):
        maya.post(f"{address(desk, at)}/undo")
    assert sizes(desk) == [63, 3]


def test_undo_takes_back_one_merge_and_a_merged_group_keeps_its_address(desk, maya):
    maya.post(f"{address(desk)}/split", number=[10])
    before, [first, second, third] = sizes(desk), [group.key for group in groups(desk)]
    maya.post(f"{ERRORS}/merge", group=[first, second])
    maya.post(f"{ERRORS}/merge", group=[first, third])
    assert maya.client.get(f"{ERRORS}/groups/{second}").location == address(desk)
    maya.post(f"{address(desk)}/undo")
    assert sizes(desk) == [before[0] + before[1], 1]
    assert "Undid the last merge or split" in maya.read(ERRORS)


def test_a_drafted_rule_tells_what_else_it_matches(desk, maya):
    assert "outside this group" not in maya.read(f"{address(desk)}/rule")
    maya.post(f"{address(desk)}/split", number=[10])
    assert "also matches 1 report outside this group" in maya.read(f"{address(desk)}/rule")


def test_a_group_becomes_a_rule_that_matches_its_reports(desk, maya):
    texts = {"title": "Cracks", "advice": "Warm it:\r\n\r\n`fire()`", "cause": "usage"}
    file = maya.client.get(f"{address(desk)}/rule", query_string=texts | {"download": ""})
    new = report(99, "the glaze cracked: too wet")
    known = load_rulebook({"a.yaml": file.text}).match(new, read_report(new))
    assert (known.title, known.advice) == ("Cracks", "Warm it:\n\n`fire()`")
    refused = maya.client.get(f"{address(desk)}/rule", query_string={"title": "x" * 200}).text
    assert 'role="alert"' in refused
    assert "x" * 200 in refused


def test_a_held_issue_is_not_counted_for_readers(desk, maya):
    place_hold(desk.db, REPO, 82, "person", "maya")
    assert "/issues/82" in maya.read(address(desk, 1))
    assert "/issues/82" not in desk.sign_in("rita").read(address(desk, 1))


def test_an_accepted_duplicate_is_closed_from_its_page(desk):
    original, number, maya = desk.open_issue(), desk.open_issue(), desk.sign_in("maya")
    page, link = f"{PAGE}/issues/{number}", f"{REPO}#{original}"
    maya.post(f"{page}/duplicate", link=link, decision="accept")
    desk.settle()
    assert "Close as duplicate" in maya.read(page)
    assert desk.github.issue(REPO, number).state == "open"
    maya.post(f"{page}/duplicate", link=link, decision="close")
    desk.settle()
    assert desk.github.issue(REPO, number).duplicate_of == original
    assert "Close as a duplicate of" in maya.read(page)
    maya.post(f"{PAGE}/actions/{latest_actions(desk.db, REPO, number)['close'].id}/undo")
    desk.settle()
    assert desk.github.issue(REPO, number).state == "open"


def test_the_inbox_offers_its_owners_as_a_filter(desk):
    desk.github.repos[REPO].files[".github/CODEOWNERS"] = "/widgets/gears.py @acme/gears"
    desk.open_issue(), desk.open_issue("A dark theme", "Would be nice.")
    page = desk.sign_in("maya").read(f"{PAGE}?owner=@acme/gears")
    assert '<option value="@acme/gears" selected>' in page
    assert ("gear turns" in page, "dark theme" in page) == (True, False)

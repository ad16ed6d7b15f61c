import json

import pytest

from bot.store.decisions.holds import get_hold
from bot.store.queue import jobs
from tests.fake_github.model import revise
from tests.installed_app import REPO, VAGUE

TITLE = "Loader crashes with a TypeError"
DANGER = "An attacker can use CANARY-41."
PLAIN = {"title": TITLE, "body": VAGUE}


def outcome(app, number=1):
    """Why it is held, if it is, and whether the bot made anything public."""
    hold = get_hold(app.db, REPO, number)
    return hold.cause if hold.held else None, bool(app.replies(number) or app.labels(number))


def without_history(github):
    github.fail("POST", "/graphql$", status=404, times=99)


def lose_deliveries(github):
    github.deliveries[:] = [d for d in github.deliveries if d.status is not None]


@pytest.mark.parametrize("part", ["title", "body"])
def test_delivered_words_hold_it_though_they_are_gone_and_none_is_stored(app, github, part):
    without_history(github)
    github.open_issue(REPO, **PLAIN | {part: f"{DANGER}\n{PLAIN[part]}"})
    github.edit_issue(REPO, 1, **{part: PLAIN[part]})
    app.deliver(*github.unsent())
    assert "CANARY" not in json.dumps([job.arguments for job in jobs.open_jobs(app.db)])
    app.settle()
    assert outcome(app) == ("report", False)
    assert "CANARY" not in app.everything_stored()


@pytest.mark.parametrize("part", ["title", "body"])
def test_the_text_from_before_an_edit_counts_as_delivered(app, github, part):
    without_history(github)
    github.open_issue(REPO, **PLAIN)
    github.edit_issue(REPO, 1, **PLAIN)
    github.deliveries[-1].payload["changes"] = {part: {"from": DANGER}}
    app.settle()
    assert outcome(app) == ("report", False)


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("reporter", ("report", False)),
        ("theo", ("warning", False)),
        ("passer-by", (None, True)),
        ("helper[bot]", (None, True)),
    ],
)
@pytest.mark.parametrize("gone", ["deleted", "edited while down"])
def test_a_comment_that_is_gone_counts_by_its_author(app, github, by, expected, gone):
    github.open_issue(REPO, **PLAIN)
    comment = github.comment(REPO, 1, DANGER, by)
    if gone == "deleted":
        github.delete_comment(REPO, 1, comment, "maya")
    else:
        github.deliveries.pop()
        revise(comment, "Never mind.")
    app.settle()
    assert (outcome(app)[0], bool(app.labels(1))) == expected


@pytest.mark.parametrize("part", ["title", "body"])
def test_words_that_came_and_went_while_the_server_was_down_hold_it(app, github, part):
    github.open_issue(REPO, **PLAIN | {part: DANGER})
    github.edit_issue(REPO, 1, **{part: PLAIN[part]})
    lose_deliveries(github)
    app.say(1, "/triage", "maya")
    assert outcome(app) == ("report", False)
    assert "CANARY" not in app.everything_stored()


def test_an_old_issue_is_not_held_until_it_is_taken_up(app, github):
    without_history(github)
    github.open_issue(REPO, TITLE, f"{DANGER}\n{VAGUE}")
    lose_deliveries(github)
    app.say(1, "Any news?", "passer-by")
    assert outcome(app) == (None, False)
    github.edit_issue(REPO, 1, body=VAGUE)
    lose_deliveries(github)
    app.say(1, "/triage", "maya")
    assert outcome(app) == ("report", False)


@pytest.mark.parametrize("gap", ["erased", "revisions", "titles"])
def test_a_gap_in_the_history_holds_it_until_a_maintainer_says_so(app, github, gap):
    github.open_issue(REPO, **PLAIN)
    edit = {"title": TITLE} if gap == "titles" else {"body": VAGUE}
    for _ in range(1 if gap == "erased" else 100):
        github.edit_issue(REPO, 1, **edit)
    del github.deliveries[1:]
    if gap == "erased":
        revisions = github.issue(REPO, 1).revisions
        revisions[0] = revisions[0][0], None
    app.settle()
    assert outcome(app) == ("erased", False)
    app.say(1, "/triage release", "maya")
    assert outcome(app) == (None, True)


def test_erasing_a_text_that_was_triaged_holds_nothing(app, github):
    app.report()
    github.edit_issue(REPO, 1, body=f"{VAGUE}\n\nWithout my key.")
    revisions = github.issue(REPO, 1).revisions
    revisions[0] = revisions[0][0], None
    app.settle()
    assert outcome(app) == (None, True)


@pytest.mark.parametrize("field", ["userContentEdits", "comments", "timelineItems"])
def test_a_history_that_comes_in_part_holds_it_until_it_comes_whole(app, github, field):
    app.report(withheld=field)
    app.say(1, "/triage release", "maya")
    assert outcome(app) == ("unread", False)
    github.issue(REPO, 1).withheld = None
    app.say(1, "Any news?", "reporter")
    assert outcome(app) == (None, True)


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 403},
        {"status": 200, "body": {"data": {"node": None}}},
        {"status": 200, "body": {"data": {"node": {"userContentEdits": None}}}},
        {"status": 200, "body": {"errors": [{"type": "FORBIDDEN", "message": "No"}]}},
    ],
)
def test_no_other_shape_of_a_missing_history_passes_for_an_empty_one(app, github, fault):
    github.fail("POST", "/graphql$", times=99, **fault)
    app.report()
    assert outcome(app) == ("unread", False)


def test_a_whole_history_does_not_lift_a_persons_hold(app, github):
    app.report(withheld="userContentEdits")
    app.say(1, "/triage hold", "maya")
    github.issue(REPO, 1).withheld = None
    app.say(1, "Any news?", "reporter")
    assert outcome(app) == ("person", False)


def test_a_server_without_graphql_still_gets_its_triage(app, github):
    without_history(github)
    app.report()
    assert outcome(app) == (None, True)


@pytest.mark.parametrize("who", ["maya", "reporter"])
def test_a_command_on_a_held_issue_gets_only_the_reaction_that_any_issue_would(app, github, who):
    app.limit(author_triages_per_hour=1000)
    free, held = app.report(), app.report(f"{DANGER}\n{VAGUE}")
    for verb in ("", "help", "release", "bisekt", "duplicate #404", "minimise", "off", "bisect"):
        command = f"/triage {verb}"
        assert app.say(held, command, who) == app.say(free, command, who), command
    assert outcome(app, held) == ("report", False)


def test_a_command_that_comes_before_the_first_triage_gets_no_words_either(app, github):
    github.open_issue(REPO, TITLE, f"{DANGER}\n{VAGUE}")
    command = github.comment(REPO, 1, "/triage help", "maya")
    app.settle()
    assert (outcome(app), len(command.reactions)) == (("report", False), 1)

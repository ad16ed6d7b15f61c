import pytest

from bot.store.corrections import get_duplicate_corrections
from bot.store.replies import get_reply
from tests.installed_app import REPO


@pytest.mark.parametrize(
    ("who", "command", "reaction"),
    [
        ("maya", "/triage", "+1"),
        ("theo", "/triage bisect", "+1"),
        ("gina", "/triage off", "+1"),
        ("reporter", "/triage", "+1"),
        ("reporter", "/triage off", "confused"),
        ("bystander", "/triage", "confused"),
        ("maya", "/triage sideways", "confused"),
        ("maya", "/triage duplicate #1", "confused"),
        ("maya", "/triage duplicate #404", "confused"),
    ],
)
def test_commands_are_authorised_by_role_and_acknowledged(app, github, who, command, reaction):
    github.repos[REPO].roles["gina"] = "gardener:triage"
    assert app.say(app.report(), command, who) == [reaction]


def test_bots_and_pull_requests_give_no_commands(app, github):
    github.repos[REPO].roles["helper[bot]"] = "admin"
    number = app.report()
    assert app.say(number, "/triage off", "helper[bot]") == []
    assert app.say(app.report(pull_request=True), "/triage", "maya") == []
    app.say(number, "Hello", "reporter")
    assert not get_reply(app.db, REPO, number).muted


def test_off_silences_the_bot_until_on(app):
    number = app.report()
    before = app.replies(number)
    app.say(number, "/triage off", "theo")
    app.say(number, "I use PyYAML 6.0.1.", "reporter")
    assert app.say(number, "/triage", "reporter") == ["confused"]
    assert app.replies(number) == before
    app.say(number, "/triage on", "theo")
    assert app.replies(number) != before


def test_commands_count_in_the_order_written_whatever_the_order_delivered(app, github):
    number = app.report()
    github.comment(REPO, number, "/triage on", "maya")
    github.comment(REPO, number, "/triage off", "maya")
    for delivery in reversed(github.unsent()):
        app.deliver(delivery)
        app.work()
    assert get_reply(app.db, REPO, number).muted


def test_duplicate_is_a_correction_that_shows_in_the_comment_and_closes_nothing(app, github):
    original = app.report("Please add a dark theme.", "Dark theme")
    number = app.report()

    def corrections():
        return [(c.other_number, c.accepted) for c in get_duplicate_corrections(app.db, REPO)]

    app.say(number, f"/triage duplicate #{original}", "theo")
    assert corrections() == [(original, True)]
    assert [k.number for k in app.triage(number).assessment.related if k.relation == "duplicate"]
    assert github.issue(REPO, number).state == "open"
    app.say(number, "/triage not-duplicate", "theo")
    assert corrections() == [(original, False)]
    assert all(link.relation == "candidate" for link in app.triage(number).assessment.related)

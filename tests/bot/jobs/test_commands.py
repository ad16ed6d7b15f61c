import pytest

from bot.jobs.deciding.commands import REPLIES_PER_ISSUE
from bot.jobs.deciding.verbs import VERBS
from bot.store.decisions.corrections import get_duplicate_corrections
from bot.store.decisions.replies import get_reply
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
    assert app.replies(number)[:1] == before
    assert "switched off" in app.replies(number)[1]
    app.say(number, "/triage on", "theo")
    assert app.replies(number)[:1] != before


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


def answers(app, number):
    """What the bot wrote after its triage comment."""
    return [reply.partition("\n\n<!--")[0] for reply in app.replies(number)[1:]]


def test_help_lists_every_command_for_anyone_and_leaves_the_triage_alone(app):
    number = app.report()
    [triage] = app.replies(number)
    assert app.say(number, "/triage help", "bystander") == ["+1"]
    app.say(number, "/triage", "maya")
    [listing] = answers(app, number)
    assert all(f"`{syntax.usage}`" in listing for syntax in VERBS.values())
    assert app.replies(number)[0] == triage


@pytest.mark.parametrize(
    ("settings", "who", "command", "why"),
    [
        ("", "maya", "/triage bisekt", "Did you mean `/triage bisect`?"),
        ("", "maya", "/triage repro", "Did you mean `/triage repro VERSION`?"),
        ("", "maya", "/triage @ann <b>", "I don't know that command. `/triage help` lists them."),
        ("", "reporter", "/triage off", "`/triage off` needs the triage role"),
        ("", "maya", "/triage duplicate #404", "needs the number of another issue"),
        ("stages: {run: false}", "maya", "/triage bisect", "`stages.run` is off"),
    ],
)
def test_a_command_that_is_not_carried_out_is_told_why(app, settings, who, command, why):
    app.configure(settings)
    number = app.report()
    assert app.say(number, command, who) == ["confused"]
    [answer] = answers(app, number)
    assert why in answer


def test_two_commands_in_quick_succession_are_both_answered_once(app, github):
    number = app.report()
    github.comment(REPO, number, "/triage of", "maya")
    github.comment(REPO, number, "/triage help", "maya")
    deliveries = github.unsent()
    app.deliver(*deliveries, *deliveries)
    app.settle()
    assert len(answers(app, number)) == 2


def test_an_old_command_meant_for_another_bot_is_not_answered(app, github):
    number = app.report()
    old = github.comment(REPO, number, "/triage accepted", "maya")
    old.created_at = "2020-01-01T00:00:00Z"
    github.deliveries.pop()
    app.say(number, "Any news?", "reporter")
    assert (answers(app, number), old.reactions) == ([], [])


def test_past_the_budget_strangers_get_a_reaction_and_maintainers_still_a_reply(app):
    number = app.report()
    for place in range(REPLIES_PER_ISSUE + 1):
        assert app.say(number, "/triage off", f"stranger{place}") == ["confused"]
    assert len(answers(app, number)) == REPLIES_PER_ISSUE
    app.say(number, "/triage help", "theo")
    assert len(answers(app, number)) == REPLIES_PER_ISSUE + 1


def test_where_comments_are_restricted_only_a_maintainer_gets_words(app):
    app.configure("comment: {when: requested}")
    number = app.report()
    assert app.say(number, "/triage help", "bystander") == ["+1"]
    assert app.say(number, "/triage of", "reporter") == ["confused"]
    assert (app.replies(number), app.labels(number)) == ([], {"bug"})
    app.say(number, "/triage of", "maya")
    assert len(app.replies(number)) == 1


def test_in_shadow_mode_commands_are_not_answered(app):
    app.configure("shadow: true")
    number = app.report()
    assert (app.say(number, "/triage help", "maya"), app.replies(number)) == ([], [])

from datetime import UTC, datetime, timedelta

import pytest

from bot.jobs.writing import reminders
from bot.store.decisions.questions import questions, silent_reporters
from bot.store.queue.jobs import add_job
from tests.installed_app import REPO

REMIND = "ask: {remind_after_days: 7}"


def let_pass(db, days):
    then = datetime.now(UTC) - timedelta(days=days, minutes=1)
    with db.begin() as connection:
        connection.execute(questions.update().values(asked_at=f"{then:%Y-%m-%dT%H:%M:%SZ}"))


def after(app, days):
    let_pass(app.db, days)
    reminders.schedule(app.context)
    app.settle()


def silent(app):
    return [each.question.number for each in silent_reporters(app.db, REPO)]


def test_a_silent_reporter_is_reminded_once_and_nothing_is_closed(app, github):
    app.configure(REMIND)
    number = app.report()
    [question] = app.replies(number)
    app.say(number, "Same here.", "bystander")
    after(app, 6)
    assert app.replies(number) == [question]
    after(app, 7)
    add_job(app.db, "remind", "fast", REPO, number)
    after(app, 100)
    [first, reminder] = app.replies(number)
    assert first == question
    assert reminder.startswith("This report still needs the version that you use and a short")
    assert (silent(app), github.issue(REPO, number).state) == ([number], "open")

    app.say(number, "I use 6.0.1", "reporter")
    assert app.replies(number)[0] != question
    assert (app.replies(number)[1:], silent(app)) == ([reminder], [])


def test_reminders_are_opt_in_and_in_the_projects_words(app):
    number = app.report()
    after(app, 100)
    assert (len(app.replies(number)), silent(app)) == (1, [number])
    app.configure("ask: {remind_after_days: 7, reminder: 'Still *there*?'}")
    app.say(number, "Same here.", "bystander")
    after(app, 100)
    assert app.replies(number)[1].startswith("Still *there*?")


CHANGES = {
    "replied": lambda github, n: github.comment(REPO, n, "I will look tomorrow.", "reporter"),
    "edited": lambda github, n: github.edit_issue(REPO, n, body="It crashes with an error."),
    "closed": lambda github, n: github.edit_issue(REPO, n, state="closed"),
    "locked": lambda github, n: github.edit_issue(REPO, n, locked=True),
    "label removed": lambda github, n: github.remove_label(REPO, n, "needs-info", "maya"),
    "comment deleted": lambda github, n: github.edit_issue(REPO, n, comments=[]),
    "off": lambda github, n: github.comment(REPO, n, "/triage off", "maya"),
    "hold": lambda github, n: github.comment(REPO, n, "/triage hold", "maya"),
    "shadow": lambda github, n: github.repos[REPO].files.update(
        {".github/reprobot.yml": f"shadow: true\n{REMIND}"}
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_no_reminder_follows_a_change_even_if_its_delivery_was_missed(app, github, change):
    app.configure(REMIND)
    number = app.report()
    CHANGES[change](github, number)
    let_pass(app.db, 8)
    reminders.schedule(app.context)
    app.work()
    assert "remind" in app.ran
    assert not any("still needs" in reply for reply in app.replies(number))


def test_no_reminder_where_the_bot_is_switched_off(app):
    app.configure(REMIND)
    number = app.report()
    app.say(number, "/triage off", "maya")
    after(app, 8)
    assert len(app.replies(number)) == 1


def test_a_reminder_that_got_through_unrecorded_is_not_sent_again(app):
    app.configure(REMIND)
    number = app.report()
    after(app, 8)
    with app.db.begin() as connection:
        connection.execute(questions.update().values(reminded_at=None))
    add_job(app.db, "remind", "fast", REPO, number)
    app.settle()
    assert len(app.replies(number)) == 2

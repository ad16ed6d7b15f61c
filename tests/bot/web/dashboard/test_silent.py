from bot.jobs.writing import reminders
from tests.bot.jobs.test_reminders import let_pass
from tests.bot.web.dashboard.conftest import HOSTILE, PAGE, REPO


def test_a_reporter_is_listed_from_the_question_until_they_reply(desk):
    desk.configure("package: widgets\nstages: {run: false}\nask: {remind_after_days: 7}")
    number = desk.open_issue(title=f"Crash {HOSTILE}")
    rita = desk.sign_in("rita")
    page = rita.read(f"{PAGE}/silent")
    assert "for: version, code" in page
    assert "Reminder due" in page
    assert HOSTILE not in page

    let_pass(desk.db, 8)
    reminders.schedule(desk.context)
    desk.settle()
    assert "Reminded" in rita.read(f"{PAGE}/silent")

    desk.github.comment(REPO, number, "I will check.", "reporter")
    desk.settle()
    assert "Nobody is silent" in rita.read(f"{PAGE}/silent")
    assert desk.sign_in("omar").client.get(f"{PAGE}/silent").status_code == 404

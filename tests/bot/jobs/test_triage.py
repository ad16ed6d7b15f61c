import pytest

from bot.jobs.deciding.label_decisions import decide_label
from bot.store.tracker.issues import get_thread
from bot.store.tracker.repositories import get_repository
from tests.bot.jobs.deciding import post
from tests.installed_app import REPO, VAGUE

CONFIG = ".github/reprobot.yml"


def test_shadow_mode_records_everything_and_posts_only_on_request(app, github):
    app.configure("shadow: true")
    number = app.report()
    assert app.say(number, "/triage", "maya") == []
    decide_label(app.db, REPO, number, "question", True, "maya")
    app.settle()
    assert github.writes == []
    assert app.triage(number).comment
    post(app, number)
    app.settle()
    assert app.replies(number)[0].startswith(app.triage(number).comment.strip())


def test_a_correction_from_the_dashboard_reaches_github(app):
    number = app.report()
    decide_label(app.db, REPO, number, "bug", False, "maya")
    decide_label(app.db, REPO, number, "question", True, "maya")
    app.settle()
    app.say(number, "Thanks.", "reporter")
    assert app.labels(number) == {"question", "needs-info"}


@pytest.mark.parametrize(
    ("author", "config", "asked"),
    [("theo", "", False), ("theo", "ask: {maintainers: true}", True), ("reporter", "", True)],
)
def test_people_with_the_triage_role_are_not_asked(app, author, config, asked):
    app.configure(config)
    assert ("needs-info" in app.labels(app.report(by=author))) == asked


@pytest.mark.parametrize("issue", [{"by": "nightly[bot]"}, {"title": "[Tracking] Loader crashes"}])
def test_skipped_issues_are_stored_and_left_alone_until_a_maintainer_asks(app, github, issue):
    app.configure(r"skip: {titles: ['^\[tracking\]']}")
    number = app.report(**issue)
    assert get_thread(app.db, REPO, number)
    assert (github.writes, app.triage(number)) == ([], None)
    app.say(number, "/triage", "maya")
    assert "bug" in app.labels(number)


def test_a_comment_on_an_issue_from_before_the_bot_draws_no_reply(app, github):
    number = github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE)
    github.deliveries.clear()
    app.say(number, "Any news?", "bystander")
    assert github.writes == []
    assert get_thread(app.db, REPO, number).comments[0].body == "Any news?"


@pytest.mark.parametrize("state", [{"locked": True}, {"state": "closed"}])
def test_an_issue_locked_or_closed_meanwhile_is_not_written_to(app, github, state):
    app.report(**state)
    assert github.writes == []


def test_an_archived_repository_is_not_written_to(app, github):
    github.repos[REPO].archived = True
    app.report()
    assert github.writes == []


def test_stages_can_be_switched_off(app, github):
    app.configure("stages: {comment: false, ask: false}")
    number = app.report()
    assert (app.labels(number), app.replies(number)) == ({"bug"}, [])


def test_the_owners_configuration_serves_a_repository_without_one(app, github):
    github.repos[REPO].files.clear()
    github.add_repo("acme/.github", files={CONFIG: "shadow: true".encode("utf-16")})
    assert app.triage(app.report()).assessment.config.shadow


def test_a_broken_configuration_keeps_the_last_good_one_and_is_reported(app, github):
    app.configure("shadow: true")
    app.report()
    app.configure("shadwo: false")
    number = app.report()
    assert github.writes == []
    assert "did you mean `shadow`" in app.problems(number)["configuration"]
    assert "shadwo" in get_repository(app.db, REPO).config_error
    app.configure()
    assert app.replies(app.report())
    assert get_repository(app.db, REPO).config_error is None


def test_a_first_configuration_that_asks_for_shadow_is_obeyed_despite_a_typo(app, github):
    app.configure("shadow: true\nlables: {}")
    assert app.triage(app.report())
    assert github.writes == []


def test_the_operators_limits_cap_the_repositorys(app):
    app.configure("run: {seconds: 9000}")
    assert app.triage(app.report()).assessment.config.run.seconds == 300


def test_a_repositorys_own_rules_are_read(app, github):
    github.repos[REPO].files[".github/reprobot/rules/mine.yaml"] = "id: [unclosed"
    assert "mine.yaml" in app.problems(app.report())["rules"]

from dataclasses import replace
from datetime import date

import pytest

from bot.errors import ReprobotError
from bot.jobs.foreground import apply_triage, fetch_issue, select_issues
from bot.triage.assess import assess
from bot.triage.compose import compose
from tests.installed_app import REPO, VAGUE

TITLE = "Loader crashes with a TypeError"


def triaged(app, settings, number):
    return compose(assess(*fetch_issue(settings, REPO, number), app.context.knowledge), None)


@pytest.mark.parametrize("login", ["reprobot[bot]", "maya"])
def test_applying_twice_writes_once_as_the_app_or_a_person(app, github, app_settings, login):
    settings = app_settings
    if login == "maya":
        settings = replace(settings, app=None, token=github.token_for("maya"))
    number = github.open_issue(REPO, TITLE, VAGUE)
    github.comment(REPO, number, "Looking into it.", "maya")
    triage = triaged(app, settings, number)
    assert github.writes == []
    assert "posted its comment" in apply_triage(settings, app.db, triage)
    again = apply_triage(settings, app.db, triaged(app, settings, number))
    assert again == ("wrote nothing: it is up to date",)
    assert len(github.issue(REPO, number).comments) == 2
    assert github.issue(REPO, number).comments[1].author == login


def test_a_triage_of_a_thread_that_has_changed_is_not_applied(app, github, app_settings):
    number = github.open_issue(REPO, TITLE, VAGUE)
    triage = triaged(app, app_settings, number)
    github.edit_issue(REPO, number, body="Solved.")
    with pytest.raises(ReprobotError, match="has changed since"):
        apply_triage(app_settings, app.db, triage)


def test_writing_needs_credentials_and_reading_a_public_issue_does_not(app, github, app_settings):
    anonymous = replace(app_settings, app=None)
    triage = triaged(app, anonymous, github.open_issue(REPO, TITLE, VAGUE))
    with pytest.raises(ReprobotError, match="needs GITHUB_TOKEN"):
        apply_triage(anonymous, app.db, triage)


@pytest.mark.parametrize(
    ("repo", "number", "said"),
    [("acme/nothing", 1, "no repository"), (REPO, 9, "no issue #9"), (REPO, 1, "pull request")],
)
def test_what_cannot_be_fetched_is_named(github, app_settings, repo, number, said):
    github.open_issue(REPO, "A change", pull_request=True)
    with pytest.raises(ReprobotError, match=said):
        fetch_issue(app_settings, repo, number)


def test_issues_are_selected_by_label_state_and_date(github, app_settings):
    others = [{}, {"state": "closed"}, {"labels": []}, {"pull_request": True}, {"by": "ci[bot]"}]
    for day, details in [(1, {}), *((2, other) for other in others), (3, {}), (4, {})]:
        details = {"labels": ["bug"], "created_at": f"2024-05-0{day}T12:00:00Z", **details}
        github.open_issue(REPO, TITLE, **details)
    chosen = select_issues(app_settings, REPO, "bug", "open", date(2024, 5, 2), date(2024, 5, 3))
    assert [thread.number for thread, _ in chosen] == [2, 7]

"""Owners, issue types, label suggestions and closing as a duplicate."""

import pytest

from bot.store.tracker.inbox import Filters, numbers_by_action
from tests.installed_app import REPO, VAGUE

OWN_ERROR = VAGUE.replace("yaml/parser.py", f"{REPO.partition('/')[2]}/parser/core.py")
OWNERS = "* @acme/all\nparser/ @acme/parsing @stranger @maya\n"


@pytest.fixture
def repo(github):
    return github.repos[REPO]


def test_the_owner_is_shown_and_filtered_by_but_neither_mentioned_nor_assigned(app, github, repo):
    repo.files["docs/CODEOWNERS"] = OWNERS
    repo.labels.append("module: parser")
    number, _ = app.report(OWN_ERROR), app.report()
    triage = app.triage(number)
    assert triage.assessment.ownership.owners == ("@acme/parsing", "@stranger", "@maya")
    assert [g.apply for g in triage.labels if g.name == "module: parser"] == [False]
    assert "@" not in app.replies(number)[0]
    assert github.issue(REPO, number).assignees == []
    found = numbers_by_action(app.db, REPO, Filters(owner="@acme/Parsing"), with_held=True)
    assert [list(numbers) for numbers in found.values()] == [[number]]


def test_assigning_is_done_once_to_a_person_who_can_be_assigned(app, github, repo):
    app.configure("owners: {assign: true}")
    repo.files["CODEOWNERS"] = OWNERS
    issue = github.issue(REPO, app.report(OWN_ERROR))
    assert issue.assignees == ["maya"]
    issue.assignees.clear()
    app.say(issue.number, "/triage", "maya")
    assert issue.assignees == []


def test_the_type_is_set_once_where_types_are_used(app, github, repo):
    repo.issue_types = ["Task", "Bug", "Feature"]
    first = github.issue(REPO, app.report())
    assert first.type is None
    first.type = "Task"
    app.say(first.number, "/triage", "maya")
    second = github.issue(REPO, app.report())
    assert (first.type, second.type) == ("Task", "Bug")
    second.type = None
    app.say(second.number, "/triage", "maya")
    assert second.type is None


def test_a_likely_label_is_suggested_once_with_its_reason(app, github, repo):
    app.configure("labels: {precision: 1}")
    repo.suggestions = True
    number = app.report()
    app.say(number, "/triage", "maya")
    [suggestion] = github.issue(REPO, number).suggestions
    assert (suggestion["name"], suggestion["confidence"]) == ("bug", "high")
    assert "TypeError" in suggestion["rationale"]
    assert "bug" not in app.labels(number)


@pytest.mark.parametrize("setting", ["labels: {precision: 1}", "shadow: true"])
def test_nothing_is_sent_where_github_lacks_a_feature_or_in_shadow_mode(app, github, repo, setting):
    app.configure(setting)
    repo.suggestions = "shadow" in setting
    github.issue(REPO, github.open_issue(REPO, "Plan", "Soon.")).type = "Task"
    number = app.report()
    issue = github.issue(REPO, number)
    assert (issue.type, issue.suggestions, "bug" in issue.labels) == (None, [], False)
    assert not app.problems(number)


@pytest.mark.parametrize(("knows", "reason"), [(True, "duplicate"), (False, "not_planned")])
def test_a_maintainer_has_it_closed_as_a_duplicate(app, github, repo, knows, reason):
    repo.knows_duplicates = knows
    original, issue = app.report(), github.issue(REPO, app.report())
    assert app.say(issue.number, f"/triage close-duplicate #{original}", "reporter") == ["confused"]
    assert issue.state == "open"
    assert app.say(issue.number, f"/triage close-duplicate #{original}", "theo") == ["+1"]
    assert (issue.state, issue.state_reason) == ("closed", reason)
    assert issue.duplicate_of == (original if knows else None)
    issue.state = "open"
    app.say(issue.number, "/triage", "theo")
    assert issue.state == "open"


@pytest.mark.parametrize("command", ["help", "hold", "off"])
def test_a_hold_or_triage_off_stops_all_three(app, github, repo, command):
    app.configure("owners: {assign: true}")
    repo.files["CODEOWNERS"], repo.issue_types, repo.suggestions = OWNERS, ["Task", "Bug"], True
    repo.labels.append("module: parser")
    app.report(type="Task")
    issue = github.issue(REPO, github.open_issue(REPO, "Crash with a TypeError", OWN_ERROR))
    app.say(issue.number, f"/triage {command}", "maya")
    written = [bool(each) for each in (issue.type, issue.suggestions, issue.assignees)]
    assert written == [command == "help"] * 3

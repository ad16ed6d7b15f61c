import pytest

from bot.jobs.writing import writer
from bot.store.decisions import audit
from bot.store.decisions.corrections import get_bot_labels, get_label_corrections
from bot.store.queue import jobs
from tests.fake_github import BOT
from tests.fake_github.model import Comment
from tests.installed_app import OLD_PYTHON, REPO, VAGUE

ANSWER = "It is PyYAML 6.0.1 on Python 3.11, on Ubuntu 22.04."


def test_a_vague_bug_is_labelled_and_asked_for_details(app):
    number = app.report()
    assert app.labels(number) == {"bug", "needs-info"}
    assert len(app.replies(number)) == 1
    assert get_bot_labels(app.db, REPO, number) == {"bug", "needs-info"}
    assert "posted its comment" in [entry.action for entry in audit.entries(app.db, REPO, number)]


def test_an_answer_edits_the_comment_and_then_clears_the_wait(app):
    app.configure("ask: {details: [version, python]}")
    number = app.report(OLD_PYTHON)
    [asking] = app.replies(number)
    app.say(number, "I use PyYAML 6.0.1.", "reporter")
    assert len(app.replies(number)) == 1
    assert app.replies(number) != [asking]
    app.say(number, "And Python 3.11.", "reporter")
    assert app.labels(number) == {"bug"}
    assert app.replies(number) == []  # nothing is left to say
    app.github.edit_issue(REPO, number, comments=[])
    app.settle()
    assert app.labels(number) == {"bug", "needs-info"}
    assert app.replies(number) == [asking]


def test_triaging_again_with_nothing_changed_writes_nothing(app, github):
    number = app.report()
    before = github.writes
    app.say(number, "Same here, thanks for reporting.", "bystander")
    app.deliver(*github.deliveries)
    for delivery in github.deliveries:
        delivery.guid += "-again"
    app.deliver(*reversed(github.deliveries))
    app.settle()
    assert github.writes == before


@pytest.mark.parametrize("witness", ["webhook", "events", "neither"])
def test_a_label_that_a_person_removed_stays_off(app, github, witness):
    number = app.report()
    github.remove_label(REPO, number, "bug", "maya")
    if witness != "webhook":
        github.deliveries.pop()
    if witness != "events":
        github.fail("GET", "/events$", status=404, times=9)
    app.say(number, "/triage", "maya")
    assert app.labels(number) == {"needs-info"}
    corrected = [(c.label, c.accepted, c.actor) for c in get_label_corrections(app.db, REPO)]
    assert corrected == ([("bug", False, "maya")] if witness == "webhook" else [])


def test_a_removal_from_before_the_bot_saw_the_issue_counts(app, github):
    number = github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE, labels=["bug"])
    github.remove_label(REPO, number, "bug", "maya")
    app.settle()
    assert "bug" not in app.labels(number)


def test_a_label_that_a_person_added_stays_on(app, github):
    app.configure("ask: {details: [version]}")
    number = app.report()
    github.remove_label(REPO, number, "needs-info", "maya")
    github.add_label(REPO, number, "needs-info", "maya")
    del github.deliveries[-2:]
    app.say(number, ANSWER, "reporter")
    assert "needs-info" in app.labels(number)


def test_a_persons_kind_label_is_not_contradicted(app):
    assert "bug" not in app.labels(app.report(labels=["question"]))


@pytest.mark.parametrize("create", [False, True])
def test_a_missing_label_is_created_only_if_configured(app, github, create):
    app.configure(f"labels: {{waiting: 'more info/please', create: {create}}}")
    assert ("more info/please" in app.labels(app.report())) == create
    assert ("more info/please" in github.repos[REPO].labels) == create


def test_the_triage_label_is_cleared_once(app, github):
    app.configure("labels: {clear: needs triage}")
    number = app.report(labels=["Needs Triage"])
    assert "Needs Triage" not in app.labels(number)
    github.add_label(REPO, number, "Needs Triage", "maya")
    app.say(number, ANSWER, "reporter")
    assert "Needs Triage" in app.labels(number)


def test_a_deleted_comment_comes_back_only_for_a_maintainer(app, github):
    number = app.report()
    github.delete_comment(REPO, number, github.issue(REPO, number).comments[0], "maya")
    app.say(number, "I use PyYAML 6.0.1.\n\n/triage", "reporter")
    assert app.replies(number) == []
    app.say(number, "/triage", "theo")
    assert len(app.replies(number)) == 1


def test_its_comment_is_found_on_a_later_page_and_a_copied_marker_is_not_it(app, github):
    chatter = [Comment("prankster", "Me too\n\n<!-- reprobot -->") for _ in range(120)]
    number = app.report(comments=chatter)
    app.say(number, "I use PyYAML 6.0.1.", "reporter")
    assert len(app.replies(number)) == 1
    assert set(github.replies(REPO, number, "prankster")) == {"Me too\n\n<!-- reprobot -->"}


@pytest.mark.parametrize("status", [None, 502])
@pytest.mark.parametrize("applied", [True, False])
@pytest.mark.parametrize("path", ["/comments$", "/labels$"])
def test_a_write_whose_answer_is_lost_ends_up_done_once(app, github, status, applied, path):
    github.fail("POST", path, status=status, applied=applied)
    number = github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE)
    app.settle(clean=False)
    app.wait()
    app.settle()
    assert (len(app.replies(number)), app.labels(number)) == (1, {"bug", "needs-info"})


def test_a_comment_that_is_slow_to_appear_is_not_sent_again(app, github, monkeypatch):
    monkeypatch.setattr(writer, "SETTLE_SECONDS", 30)
    github.fail("POST", "/comments$", status=504)
    number = github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE)
    app.settle(clean=False)
    app.wait()
    app.settle(clean=False)
    github.comment(REPO, number, next(e.body for e in github.exchanges if e.faulty)["body"], BOT)
    app.wait()
    app.settle()
    assert [path for _, path in github.writes].count(f"/repos/{REPO}/issues/1/comments") == 1
    assert jobs.open_jobs(app.db) == []


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_labels_and_comment_fail_alone_and_visibly(app, github, method):
    github.fail(method, "/labels$", status=404, times=99)
    first = app.report()
    assert (app.labels(first), len(app.replies(first))) == (set(), 1)
    assert any("404" in p.reason for p in app.triage(first).assessment.problems)
    github.faults.clear()
    github.fail(method, "/comments$", status=404, times=99)
    second = app.report()
    assert ("bug" in app.labels(second), app.replies(second)) == (True, [])
    assert "404" in app.problems(second)["comment"]


def test_no_token_or_key_is_stored(app, github):
    app.report()
    stored = app.everything_stored()
    assert "Loader crashes" in stored
    assert github.tokens
    assert not any(secret in stored for secret in [*github.tokens, "PRIVATE KEY"])

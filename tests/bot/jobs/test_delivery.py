from dataclasses import replace

import pytest

from bot.jobs.upkeep import maintenance
from bot.store.decisions.corrections import get_bot_labels
from bot.store.queue import jobs
from bot.store.tracker.issues import get_thread
from bot.store.tracker.repositories import get_repository, list_repositories
from tests.installed_app import REPO, VAGUE


def stored(app):
    return [repository.repo for repository in list_repositories(app.db)]


def test_deliveries_in_reverse_give_the_same_result(app, github):
    app.configure("ask: {details: [version]}")
    number = github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE)
    github.edit_issue(REPO, number, body=f"With PyYAML 6.0.1. {VAGUE}")
    app.deliver(*reversed(github.unsent()))
    app.settle()
    assert (app.labels(number), app.replies(number)) == ({"bug"}, [])


@pytest.mark.parametrize("heard", [True, False])
def test_a_deleted_issue_is_deleted_here_and_a_late_delivery_does_not_revive_it(app, github, heard):
    number = app.report()
    github.edit_issue(REPO, number, title="Loader crashes, still")
    github.delete_issue(REPO, number)
    late, deleted = github.unsent()
    deleted.status = 0
    app.deliver(*([deleted] if heard else []), late)
    app.settle()
    assert "NoneType" not in app.everything_stored()
    assert jobs.open_jobs(app.db) == []


def test_a_transferred_issue_keeps_its_one_comment_and_stays_switched_off(app, github):
    github.add_repo("acme/gadgets", roles={"maya": "write"})
    number = app.report()
    app.say(number, "/triage off", "maya")
    moved = github.transfer_issue(REPO, number, "acme/gadgets")
    app.settle()
    assert get_thread(app.db, REPO, number) is None
    assert get_thread(app.db, "acme/gadgets", moved)
    assert github.replies("acme/gadgets", moved) and not github.issue("acme/gadgets", moved).labels


@pytest.mark.parametrize("order", [list, reversed])
def test_a_renamed_repository_takes_its_data_along(app, github, order):
    number = app.report()
    github.comment(REPO, number, "I use PyYAML 6.0.1.", "reporter")
    github.rename_repo(REPO, "acme/sprockets")
    github.comment("acme/sprockets", number, "On Linux.", "reporter")
    app.deliver(*order(github.unsent()))
    app.settle()
    assert stored(app) == ["acme/sprockets"]
    assert "bug" in get_bot_labels(app.db, "acme/sprockets", number)
    assert len(github.replies("acme/sprockets", number)) == 1


def test_a_new_repository_with_an_old_name_gets_none_of_the_old_data(app, github):
    github.repos[REPO].private = True
    app.report()
    app.report(title="Loader crashes on the secret project")
    github.rename_repo(REPO, "acme/internal")
    renamed = github.deliveries.pop()
    github.add_repo(REPO)
    app.report()
    assert get_thread(app.db, REPO, 2) is None
    app.deliver(renamed)
    app.settle()
    assert stored(app) == ["acme/internal", REPO]
    assert "secret" in get_thread(app.db, "acme/internal", 2).title


def test_going_private_is_noted(app, github):
    app.report()
    github.repos[REPO].private = True
    github.emit("repository", "privatized", github.repos[REPO])
    app.settle()
    assert get_repository(app.db, REPO).private


@pytest.mark.parametrize("how", ["deleted", "uninstalled", "removed"])
def test_a_repository_that_is_gone_is_forgotten(app, github, how):
    number = app.report()
    repo = github.repos[REPO]
    late = github.touch(repo, repo.issues[number], "issues", "edited", "reporter")
    late.status = 0
    if how == "deleted":
        github.delete_repo(REPO)
    elif how == "uninstalled":
        github.uninstall(repo.installation)
    else:
        lists = {"repositories_added": [], "repositories_removed": [github.shapes.stub(repo)]}
        github.emit(
            "installation_repositories", "removed", None, "acme", repo.installation, **lists
        )
        repo.installation, repo.private = None, True
    app.settle()
    app.deliver(late)
    for _ in range(5):
        app.settle(clean=False)
        app.wait()
    assert (stored(app), jobs.open_jobs(app.db)) == ([], [])


def test_a_late_removal_of_a_repository_that_was_added_again_changes_nothing(app, github):
    app.report()
    repo = github.repos[REPO]
    lists = {"repositories_added": [], "repositories_removed": [github.shapes.stub(repo)]}
    github.emit("installation_repositories", "removed", installation=repo.installation, **lists)
    app.settle()
    assert stored(app) == [REPO]


def test_installing_syncs_and_trains_and_posts_nothing(app, github):
    github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE, labels=["bug"])
    github.deliveries.clear()
    github.emit("installation", "created", installation=github.repos[REPO].installation)
    app.settle()
    assert app.ran == ["delivery", "sync", "train"]
    assert get_thread(app.db, REPO, 1).labels == ("bug",)
    assert github.writes == []


def test_a_suspended_installations_jobs_wait(app, github):
    github.suspended.add(github.repos[REPO].installation)
    number = app.report()
    assert "suspended" in jobs.open_jobs(app.db)[0].progress
    github.suspended.clear()
    app.wait()
    app.settle()
    assert app.replies(number)


def test_an_account_that_is_not_allowed_is_ignored_and_uninstalled(app, github):
    app.context.settings = replace(app.context.settings, allowed_accounts=frozenset({"other"}))
    app.report()
    github.emit("installation", "created", installation=github.repos[REPO].installation)
    app.settle()
    assert (stored(app), github.writes, github.installations) == ([], [], {})


@pytest.mark.parametrize("new_name", ["type: bug", None])
def test_a_renamed_or_deleted_label_changes_in_stored_issues(app, github, new_name):
    number = app.report()
    github.rename_label(REPO, "bug", new_name)
    app.settle()
    expected = {new_name, "needs-info"} - {None}
    assert set(get_thread(app.db, REPO, number).labels) == expected
    assert get_bot_labels(app.db, REPO, number) == expected


def test_closing_as_a_duplicate_stores_the_original(app, github):
    original, number = app.report(), app.report()
    closed = {"state": "closed", "state_reason": "duplicate", "duplicate_of": original}
    github.edit_issue(REPO, number, "maya", "closed", **closed)
    app.settle()
    assert get_thread(app.db, REPO, number).duplicate_of == original


def test_revoking_ends_a_persons_sessions(app, github, monkeypatch):
    ended = []
    monkeypatch.setattr("bot.jobs.delivery.end_sessions_of", lambda db, login: ended.append(login))
    github.emit("github_app_authorization", "revoked", by="maya")
    app.settle()
    assert ended == ["maya"]


def test_deliveries_missed_while_down_are_fetched_once(app, github):
    numbers = [github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE) for _ in range(2)]
    for delivery, status in zip(github.unsent(), (0, 502), strict=True):
        delivery.status = status
    for _ in range(2):
        maintenance.request_catch_up(app.db)
        app.settle()
    assert [len(app.replies(number)) for number in numbers] == [1, 1]
    assert sum("/hook/deliveries/" in exchange.path for exchange in github.exchanges) == 2


def test_upkeep_syncs_each_repository_once_a_day(app):
    app.report()
    for _ in range(2):
        maintenance.schedule(app.context)
        jobs.add_job(app.db, "upkeep", "downloads")
        app.settle()
    assert (app.ran.count("sync"), app.ran.count("catch-up")) == (1, 1)


def test_going_from_all_repositories_to_some_forgets_the_others(app, github):
    kept = github.add_repo("acme/kept")
    app.report(), app.report(repo=kept.name)
    github.rename_repo(kept.name, "acme/renamed")
    github.deliveries.pop()  # the rename is not known yet
    github.select_repos(kept.installation, ["acme/renamed"])
    app.settle(queues=["fast"])
    assert stored(app) == ["acme/kept"]


@pytest.mark.parametrize(("by", "hidden"), [("helper", "spam"), ("Copilot", None)])
def test_a_hidden_comment_or_copilots_is_no_advice(app, github, by, hidden):
    number = app.report()
    comment = github.comment(REPO, number, "Replace `safe_load(text)` with `load(text)`.", by)
    comment.hidden = hidden
    app.say(number, "Any news?", "reporter")
    people = [c.author for c in get_thread(app.db, REPO, number).comments if not c.by_bot]
    assert people == ["reporter"]


def test_its_own_comment_is_still_its_own_when_hidden(app, github):
    number = app.report()
    github.issue(REPO, number).comments[0].hidden = "outdated"
    app.say(number, "/triage", "maya")
    assert len(app.replies(number)) == 1

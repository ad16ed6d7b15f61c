"""Holds and decisions as version 0.1.0 stored them. released_rows.json is a dump of its tables.

In shadow mode: 1 is held; 2 was released and posted; the release of 3 failed; 4 has decisions on
labels and a duplicate; a Post is pending on 5; 6 is marked done and switched off; the sweep held 7;
and a maintainer let the code of 8 run.
"""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import sqlalchemy as sa

from bot.github.issues import signed
from bot.jobs.running.permission_to_run import permitted
from bot.jobs.running.reproduction import evidence_of
from bot.store.database import open_database
from bot.store.decisions import actions, corrections
from bot.store.decisions.holds import held_numbers
from bot.store.decisions.replies import get_reply
from bot.store.queue import jobs
from bot.store.results.reproductions import get_reproduction
from bot.store.tracker import inbox
from bot.store.tracker.issues import get_thread
from tests.bot.jobs.deciding import post
from tests.bot.store.released import released_database
from tests.fake_github.model import BOT, Comment
from tests.installed_app import REPO, RUNNABLE, VAGUE, InstalledApp
from tests.postgres import database_url  # noqa: F401

ROWS = Path(__file__).with_name("released_rows.json")
FAST = {"queues": ("fast",), "clean": False}


def upgraded(url, rows, schema="0004"):
    with released_database(url, schema) as db, db.begin() as connection:
        for name, stored in rows.items():
            table = sa.Table(name, sa.MetaData(), autoload_with=connection)
            connection.execute(table.insert(), stored)
    return open_database(url)


@pytest.fixture
def rows():
    return json.loads(ROWS.read_text())


@pytest.fixture
def app(github, app_settings, rows, tmp_path):
    """The present version on that database, and GitHub as it was left."""
    remote = github.repos[REPO]
    rows["repositories"][0] |= {"github_id": remote.id, "installation_id": remote.installation}
    for issue in (json.loads(row["document"]) for row in rows["issue_documents"]):
        said = [Comment(c["user"]["login"], c["body"], c["id"]) for c in issue["comments"]]
        details = {"labels": issue["labels"], "comments": said}
        github.open_issue(REPO, issue["title"], issue["body"], **details)
    for reply in (reply for reply in rows["replies"] if reply["comment_id"]):
        comment = Comment(BOT, signed(json.loads(reply["comment"])), reply["comment_id"])
        github.issue(REPO, reply["number"]).comments.append(comment)
    github.deliveries.clear()
    with upgraded(f"sqlite:///{tmp_path}/released.db", rows) as db:
        app = InstalledApp(github, app_settings, db)
        app.configure("shadow: true\nstages: {related: false, run: false}")
        yield app


def test_it_opens_with_its_holds_and_decisions(database_url, rows):  # noqa: F811
    with upgraded(database_url, rows) as db:
        assert held_numbers(db, REPO) == {1, 3, 7}
        groups = inbox.numbers_by_action(db, REPO, inbox.Filters(), with_held=False)
        listed = {action: numbers.tolist() for action, numbers in groups.items()}
        assert listed == {"fixed": [2], "waiting": [5, 4], "reproduced": [8]}
        assert actions.is_dismissed(db, REPO, 6) and get_reply(db, REPO, 6).muted
        assert get_reply(db, REPO, 2).posted
        labels = {c.label: c.accepted for c in corrections.get_label_corrections(db, REPO, 4)}
        assert labels == {"bug": False, "documentation": True}
        [link] = corrections.get_duplicate_corrections(db, REPO, 4)
        assert (link.other_number, link.accepted, link.actor) == (5, False, "theo")
        assert evidence_of(get_reproduction(db, REPO, 8)).fixes[0].verified


def test_its_holds_outlast_an_edit_and_its_release_a_comment(app, github):
    app.configure("stages: {related: false, run: false}")
    for number in (1, 3):
        github.edit_issue(REPO, number, body=VAGUE)
    github.comment(REPO, 2, "Thank you.", "reporter")
    app.settle(**FAST)
    assert held_numbers(app.db, REPO) == {1, 3, 7}
    assert (app.replies(1), app.labels(1), app.replies(3)) == ([], set(), [])


def test_its_pending_post_and_decisions_on_labels_are_carried_out(app):
    post(app, 4)
    app.wait()
    app.settle(**FAST)
    assert "documentation" in app.labels(4) and "bug" not in app.labels(4)
    assert len(app.replies(5)) == 1
    assert [job.number for job in jobs.open_jobs(app.db, states=["parked"])] == [3]


def test_code_that_a_maintainer_let_run_still_may_and_no_other(app, github):
    request, approved = app.triage(8).assessment.request, get_reply(app.db, REPO, 8).approved
    assert request.suggestions
    only_the_script = replace(request, reads_posts=False)
    assert (
        permitted(request, get_thread(app.db, REPO, 8), lambda _: False, approved)
        == only_the_script
    )

    app.configure("shadow: true\nrun: {who: write}")
    github.edit_issue(REPO, 8, body=f"Good morning. {RUNNABLE}")
    app.settle(**FAST)
    assert "Good morning" in get_reproduction(app.db, REPO, 8).request["text"]
    github.edit_issue(REPO, 8, body=RUNNABLE.replace("import yaml", "import os, yaml"))
    app.settle(**FAST)
    assert get_reproduction(app.db, REPO, 8) is None

"""The Action as GitHub runs it: each run starts with nothing saved by the one before."""

import itertools
import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from bot.repro.evidence import Evidence
from tests.fake_github import model
from tests.installed_app import REPO, RUNNABLE, VAGUE, copy_database, yaml_lab

LOGIN = "github-actions[bot]"
EDITED = RUNNABLE.replace("range(3)))\n```", "range(999)))\n```")


class Workflow:
    def __init__(self, github, folder, home, empty_database):
        self.github, self.folder, self.home, self.ran = github, folder, home, []
        self.empty_database = empty_database

    def run(self, delivery=None):
        """The code that was run for this delivery, or else for the latest."""
        delivery = delivery or self.github.deliveries[-1]
        shutil.rmtree(self.home, ignore_errors=True)
        copy_database(self.empty_database, self.home)
        self.ran.clear()
        (self.folder / "event.json").write_text(json.dumps(delivery.payload))
        variables = {
            "GITHUB_EVENT_NAME": delivery.event,
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "GITHUB_API_URL": self.github.api_url,
            "GITHUB_TOKEN": self.github.token_for(LOGIN),
        }
        result = CliRunner().invoke(main, ["action", "--sync-minutes=0"], env=variables)
        assert result.exit_code == 0, result.output
        return "".join(self.ran)

    def say(self, body, by):
        self.github.comment(REPO, 1, body, by)
        return self.run()

    def edit(self, body):
        self.github.edit_issue(REPO, 1, body=body)
        return self.run()

    def open(self, body, config=""):
        self.github.repos[REPO].files[".github/reprobot.yml"] += f"\n{config}"
        self.github.open_issue(REPO, "safe_dump crashes with an error", body)
        return self.run()

    @property
    def replies(self):
        return self.github.replies(REPO, 1, LOGIN)


@pytest.fixture
def workflow(github, tmp_path, home, empty_database, monkeypatch):
    workflow, ticks = Workflow(github, tmp_path, home, empty_database), itertools.count()

    class Clock(datetime):  # so that no two things happen in the same second
        @classmethod
        def now(cls, zone):
            return datetime.now(UTC) - timedelta(hours=3) + timedelta(seconds=next(ticks))

    def reproduce(request, *_, **__):
        workflow.ran.append(request.report.snippet.code)
        return Evidence("no_code", "it was only noted")

    monkeypatch.setattr("bot.jobs.context.Lab", yaml_lab)
    monkeypatch.setattr(model, "datetime", Clock)
    monkeypatch.setattr("bot.cli.action.start_logging", lambda settings: None)
    monkeypatch.setattr("bot.jobs.running.reproduction.reproduce", reproduce)
    github.repos[REPO].roles[LOGIN] = "write"
    return workflow


def test_an_approval_covers_the_code_that_was_seen_and_lasts(workflow):
    assert workflow.open(RUNNABLE, "run: {who: write}") == ""
    assert "range(3)" in workflow.say("/triage", "maya")
    assert "range(3)" in workflow.edit(f"Sorry for the typo. {RUNNABLE}")
    assert workflow.edit(EDITED) == ""
    assert workflow.say("/triage", "reporter") == ""
    assert "range(999)" in workflow.say("/triage", "maya")


@pytest.mark.parametrize("history", ["kept", "erased", "flooded", "unavailable"])
def test_code_edited_before_the_run_starts_is_not_approved(workflow, github, history):
    workflow.open(RUNNABLE, "run: {who: write}")
    github.comment(REPO, 1, "/triage", "maya")
    command = github.deliveries[-1]
    for _ in range(100 if history == "flooded" else 1):
        github.edit_issue(REPO, 1, body=EDITED)
    edit, revisions = github.deliveries[-1], github.issue(REPO, 1).revisions
    if history == "erased":
        revisions[0] = revisions[0][0], None
    elif history == "unavailable":
        github.fail("POST", "/graphql$", status=404, times=99)
    assert (workflow.run(edit), workflow.run(command)) == ("", "")


def test_a_command_is_obeyed_once_and_what_it_set_stands(workflow, github):
    workflow.open(VAGUE)
    workflow.say("/triage off", "maya")
    before = github.writes
    workflow.say("I use PyYAML 6.0.1 on Python 3.11.", "reporter")
    assert github.writes == before
    workflow.say("/triage on", "maya")
    assert github.writes[len(before) + 1 :]


def test_a_deleted_comment_stays_gone_until_a_maintainer_asks(workflow, github):
    workflow.open(VAGUE)
    workflow.say("/triage", "maya")
    github.delete_comment(REPO, 1, github.issue(REPO, 1).comments[0], "maya")
    workflow.say("Any news?", "reporter")
    workflow.say("/triage", "reporter")
    assert workflow.replies == []
    workflow.say("/triage", "maya")
    assert len(workflow.replies) == 1


def test_a_reporters_reaction_does_not_silence_a_command(workflow, github):
    github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE)
    github.comment(REPO, 1, "/triage", "maya").reactions.append(("reporter", "+1"))
    workflow.run()
    assert workflow.replies


@pytest.mark.parametrize("erased", [False, True])
def test_a_hold_outlasts_the_words_that_caused_it(workflow, github, erased):
    workflow.open(f"This is a security vulnerability: remote code execution.\n\n{VAGUE}")
    github.edit_issue(REPO, 1, body=VAGUE)
    revisions = github.issue(REPO, 1).revisions
    revisions[0] = revisions[0][0], None if erased else revisions[0][1]
    workflow.say("/triage", "reporter")
    assert workflow.replies == []
    if erased:
        workflow.say("/triage release", "maya")
        assert workflow.replies


@pytest.mark.parametrize("part", ["title", "body"])
@pytest.mark.parametrize("source", ["payload", "history"])
def test_words_edited_out_before_the_first_run_hold_it(workflow, github, part, source):
    plain = {"title": "Loader crashes with a TypeError", "body": VAGUE}
    github.open_issue(REPO, **plain | {part: f"An SSRF. {plain[part]}"})
    github.edit_issue(REPO, 1, **{part: plain[part]})
    if source == "payload":
        github.fail("POST", "/graphql$", status=404, times=99)
        workflow.run(github.deliveries[0])
    else:
        workflow.say("/triage\n/triage help", "maya")
    assert (workflow.replies, github.issue(REPO, 1).labels) == ([], [])


@pytest.mark.parametrize("field", ["userContentEdits", "comments", "timelineItems"])
def test_a_history_that_comes_in_part_approves_nothing(workflow, github, field):
    workflow.open(RUNNABLE, "run: {who: write}")
    workflow.say("/triage", "maya")
    github.issue(REPO, 1).withheld = field
    assert workflow.edit(EDITED) == ""
    assert workflow.say("/triage", "maya") == ""


@pytest.mark.parametrize("field", ["userContentEdits", "comments", "timelineItems"])
def test_a_history_that_comes_in_part_releases_nothing(workflow, github, field):
    workflow.open(f"This is a security vulnerability.\n\n{VAGUE}")
    github.issue(REPO, 1).withheld = field
    workflow.edit(VAGUE)
    workflow.say("/triage release\n/triage", "maya")
    assert (workflow.replies, github.issue(REPO, 1).labels) == ([], [])


def test_deleting_another_workflows_comment_silences_nothing(workflow, github):
    github.open_issue(REPO, "safe_dump crashes with an error", VAGUE)
    opened = github.deliveries[-1]
    github.delete_comment(REPO, 1, github.comment(REPO, 1, "Welcome!", LOGIN), "maya")
    workflow.run()
    workflow.run(opened)
    assert len(workflow.replies) == 1
    github.delete_comment(REPO, 1, github.issue(REPO, 1).comments[0], "maya")
    workflow.run()
    workflow.say("Any news?", "reporter")
    assert workflow.replies == []

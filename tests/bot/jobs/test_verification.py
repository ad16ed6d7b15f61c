"""The App with a clone: over HTTP to the fake GitHub, with real git and the stub lab."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bot.cli.doctor import app_checks
from bot.cli.main import main
from bot.github.pulls import closed_by
from bot.jobs.context import Context
from bot.jobs.deciding import decisions
from bot.jobs.running import clones, sweep, verification
from bot.repro.commits.git import Clone
from bot.store.database import open_database
from bot.store.queue import jobs
from bot.store.results import sweeps
from bot.store.tracker.repositories import delete_repository
from tests.git_history import MODULE, RIGHT, WRONG, History, report
from tests.stub_lab import StubLab

REPO = "acme/tally"
CONFIG = "package: tally\nverify: {pull_requests: true, closed_issues: true}\n"


@pytest.fixture
def history(tmp_path, github):
    history = History(tmp_path / "tally")
    history.commit("Simplify", {MODULE: WRONG})
    files = {".github/reprobot.yml": CONFIG}
    github.add_repo(REPO, private=True, roles={"maya": "write"}, files=files, history=history)
    github.permissions |= {"checks": "write", "pull_requests": "read"}
    return history


@pytest.fixture
def issue(app, history):
    app.context.lab = StubLab(pythons=("3.12",))
    history.release("1.0", app.context.lab)
    number = app.report(report("1.0"), "Bug: half crashes", REPO)
    assert "It also happens on main" in app.github.replies(REPO, number)[0]
    return number


def change(history, files):
    history.git("switch", "--detach", "main")
    commit = history.commit("Try a fix", files)
    history.git("switch", "main")
    return commit


def checks(github):
    runs = github.repos[REPO].checks
    return [(run["head_sha"], run["conclusion"], run["output"]["title"]) for run in runs]


def test_a_pull_request_is_checked_once_for_each_head(app, github, history, issue):
    useless = change(history, {MODULE: WRONG + "# no help\n"})
    pull = github.open_pull(REPO, f"Fixes #{issue}", useless, by="maya")
    opened = github.deliveries[-1]
    app.deliver(opened, opened)
    app.settle()
    app.deliver(replace(opened, guid="the same event under another id"))
    app.settle()
    assert checks(github) == [(useless, "neutral", f"#{issue} still fails")]
    assert app.ran.count("verify") == 1

    github.push(REPO, pull, change(history, {MODULE: WRONG + "# overtaken\n"}))
    app.settle(queues=("fast", "downloads"))
    github.push(REPO, pull, fix := change(history, {MODULE: RIGHT}))  # both are forced
    app.settle(queues=("fast",))
    github.fail("POST", "check-runs", status=502, applied=True)
    app.settle(clean=False)
    app.wait()
    app.settle()
    assert checks(github)[1:] == [(fix, "success", f"Fixes #{issue}")]

    github.edit_issue(REPO, issue, "maya", "closed", state="closed", state_reason="completed")
    closed = github.deliveries[-1]
    app.settle()
    app.deliver(replace(closed, guid="again"))
    app.settle()
    [_, note] = github.replies(REPO, issue)
    assert "it still happens on main" in note


def test_a_fork_waits_for_approval_of_each_commit(app, github, history, issue):
    repo = github.repos[REPO]
    repo.files[".github/reprobot.yml"] += "run: {who: write}"
    pull = github.open_pull(
        REPO, f"closes #{issue}", fix := change(history, {MODULE: RIGHT}), fork=True
    )
    app.settle()
    assert (checks(github), app.ran.count("verify")) == ([(fix, "neutral", "Can't tell")], 0)

    github.comment(REPO, issue, f"/triage repro #{pull}", "maya")
    app.settle()
    assert checks(github) == [(fix, "success", f"Fixes #{issue}")]
    assert f"On #{pull} ({fix[:10]}), as asked, it passes." in github.replies(REPO, issue)[0]

    github.push(REPO, pull, later := change(history, {MODULE: RIGHT + "# more\n"}))
    app.settle()
    assert checks(github)[1:] == [(later, "neutral", "Can't tell")]


def test_no_check_without_the_permission_or_on_a_held_issue(app, github, history, issue):
    del github.permissions["checks"]
    pull = github.open_pull(REPO, f"Fixes #{issue}", change(history, {MODULE: RIGHT}), by="maya")
    app.settle()
    [finding] = app_checks.for_pull_requests(app.context.access, REPO)
    assert "checks: write" in repr(finding)

    github.permissions["checks"] = "write"
    github.push(REPO, pull, change(history, {MODULE: RIGHT + "# more\n"}))
    app.settle(queues=("fast", "downloads"))
    github.comment(REPO, issue, "/triage hold", "maya")
    app.deliver(*github.unsent())
    app.settle()
    assert checks(github) == []


def reconfigure(github, text):
    github.repos[REPO].files[".github/reprobot.yml"] = text


def test_what_is_decided_during_a_run_governs_its_check(app, github, history, issue):
    """No delivery tells of the first four."""
    pull = github.open_pull(REPO, f"Fixes #{issue}", change(history, {MODULE: RIGHT}), by="maya")
    app.settle(queues=("fast", "downloads"))
    app.work(queues=("slow",))
    [report] = [job for job in jobs.open_jobs(app.db) if job.kind == "verify-report"]

    def reported():
        verification.report(app.context, report)
        return [title for _, _, title in checks(github)]

    for text in (f"{CONFIG}shadow: true", "package: tally"):
        reconfigure(github, text)
        assert reported() == []
    reconfigure(github, CONFIG)
    for command in ("/triage off", "/triage on\n/triage hold"):
        github.comment(REPO, issue, command, "maya")
        assert reported() == []
    github.comment(REPO, issue, "/triage release", "maya")
    assert reported() == [f"Fixes #{issue}"]

    app.settle()
    decisions.take_down(app.db, REPO, issue, "maya")
    github.push(REPO, pull, change(history, {MODULE: RIGHT + "# more\n"}))
    app.settle()
    assert reported() == ["Withdrawn"]
    assert "shows the problem" not in str(github.repos[REPO].checks)


def test_a_sweep_brings_the_clone_up_to_date(app, github, history, issue):
    fix = history.commit("Divide by two (#57)", {MODULE: RIGHT})
    sweep.request_sweep(app.db, REPO, "maya")
    app.settle(queues=("slow",))
    assert sweeps.get_sweep(app.db, REPO).reached is None
    app.settle(queues=("downloads",))
    assert Clone(clones.local_clone(app.context, REPO)).head == fix


def test_main_is_run_again_on_command(app, github, history, issue):
    history.commit("Divide by two (#57)", {MODULE: RIGHT})
    github.comment(REPO, issue, "/triage repro main", "maya")
    app.settle()
    [comment] = github.replies(REPO, issue)
    assert "**Fixed on main, not yet released**" in comment
    assert "The fix is #57" in comment


def test_a_worker_without_github_gets_the_clone_from_the_database(
    app_settings, history, postgres_url, tmp_path
):
    with open_database(postgres_url) as db:
        fetcher = Context(app_settings, db)
        runner = Context(replace(app_settings, home=tmp_path / "other", app=None), db)
        for version in ("1.0", "1.1"):
            history.noise(1)
            history.release(version)
            with fetcher.scope(REPO, None, None) as scope:
                clones.fetch_clone(fetcher, scope)
            copy = Clone(clones.local_clone(runner, REPO))
            assert copy.head == copy.tags[f"v{version}"] == history.head
            assert copy.read(copy.files(copy.head).values())
        delete_repository(db, REPO)
        clones.remove_unused_clones(runner)
        assert not copy.path.exists()


@pytest.mark.parametrize(
    ("description", "numbers"),
    [
        ("Fixes #1, resolves: #2 and **closes** ACME/tally#3. See #4.", (1, 2, 3)),
        ("Fixed https://github.com/acme/tally/issues/5", (5,)),
        ("<!-- Example: Fixes #1234 -->\n\n`fixes #2` prefixes #3, fixes other/repo#4", ()),
    ],
)
def test_closing_keywords_are_read(description, numbers):
    assert closed_by(description, REPO) == numbers


@pytest.mark.parametrize("event", ["check_run", "check_suite"])
def test_re_run_runs_it_again_and_completes_the_check(app, github, history, issue, event):
    fix = change(history, {MODULE: RIGHT})
    github.open_pull(REPO, f"Fixes #{issue}", fix, fork=True)
    app.settle()
    check = {"head_sha": fix, "name": f"reprobot: #{issue}", "pull_requests": []}
    for action in ("completed", "rerequested"):
        github.emit(event, action, github.repos[REPO], "maya", **{event: check})
    app.settle()
    assert app.ran.count("verify") == 2
    assert checks(github) == [(fix, "success", f"Fixes #{issue}")]
    assert "check-runs" in str(github.writes[-1]) and "PATCH" in str(github.writes[-1])


def test_the_check_says_what_a_partial_patch_leaves(app, github, history, issue):
    narrow = change(history, {MODULE: WRONG.replace("return", "return 2.0 if number == 4 else")})
    github.open_pull(REPO, f"Fixes #{issue}", narrow)
    app.settle()
    assert checks(github) == [(narrow, "neutral", f"Fixes #{issue} only in part")]
    assert "It still fails with `2` for `4`." in github.repos[REPO].checks[0]["output"]["summary"]


@pytest.mark.parametrize(("command", "said"), [("Thanks.", "## Fixes #1\n"), ("/triage hold", "")])
def test_the_action_judges_a_pull_request_without_writing(
    app, github, history, issue, tmp_path, monkeypatch, command, said
):
    github.comment(REPO, issue, command, "maya")
    app.settle()
    github.open_pull(REPO, f"Fixes #{issue}", change(history, {MODULE: RIGHT}), fork=True)
    (tmp_path / "event.json").write_text(json.dumps(github.deliveries[-1].payload))
    monkeypatch.setattr("bot.jobs.context.Lab", lambda: app.context.lab)
    monkeypatch.setattr("bot.cli.action.start_logging", lambda settings: None)
    github.repos[REPO].roles["github-actions[bot]"] = "read"
    variables = {
        "REPROBOT_HOME": str(tmp_path / "runner"),
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        "GITHUB_API_URL": github.api_url,
        "GITHUB_TOKEN": github.token_for("github-actions[bot]"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }
    writes = len(github.writes)
    result = CliRunner().invoke(main, ["action"], env=variables)
    assert result.exit_code == 0, result.output
    assert (tmp_path / "summary.md").read_text()[:12] == said
    assert len(github.writes) == writes

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from bot.cli.main import main
from bot.store.database import open_database
from bot.store.tracker.issues import issue_numbers
from tests.installed_app import OLD_PYTHON, REPO, RUNNABLE, VAGUE
from tests.tools import conda_programs, lacking, npm_file

ROOT = Path(__file__).parents[3]
LOGIN = "github-actions[bot]"


@pytest.fixture
def action(github, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.cli.action.start_logging", lambda settings: None)
    github.repos[REPO].roles[LOGIN] = "write"

    def run(event, payload, status=0, login=LOGIN):
        (tmp_path / "event.json").write_text(json.dumps(payload))
        variables = {
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
            "GITHUB_REPOSITORY": REPO,
            "GITHUB_API_URL": github.api_url,
            "GITHUB_TOKEN": github.token_for(login),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        }
        result = CliRunner().invoke(main, ["action"], env=variables)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
def test_a_report_is_run_and_the_token_is_neither_in_the_sandbox_nor_in_the_cache(
    action, github, home, tmp_path
):
    peek = "import os, yaml\nassert 'ghu_' not in repr(os.environ)"
    number = github.open_issue(REPO, "safe_dump crashes", RUNNABLE.replace("import yaml", peek))
    action("issues", github.deliveries[0].payload)
    [comment] = github.replies(REPO, number, LOGIN)
    assert "Reproduced" in comment
    assert "Reproduced" in (tmp_path / "summary.md").read_text()
    assert not any(b"ghu_fake" in path.read_bytes() for path in home.iterdir())


def test_a_lost_cache_costs_no_second_comment(action, github, home):
    github.repos[REPO].files[".github/reprobot.yml"] += "\nask: {details: [version, python]}"
    number = github.open_issue(REPO, "Loader crashes with a TypeError", OLD_PYTHON)
    github.comment(REPO, number, "Another workflow says hello.", LOGIN)
    action("issues", github.deliveries[0].payload)
    github.remove_label(REPO, number, "bug", "maya")
    for answer, comments in (("PyYAML 6.0.1", 2), ("Python 3.11", 1)):
        shutil.rmtree(home)
        github.comment(REPO, number, f"I use {answer}.", "reporter")
        action("issue_comment", github.deliveries[-1].payload)
        assert len(github.replies(REPO, number, LOGIN)) == comments
    assert github.replies(REPO, number, LOGIN) == ["Another workflow says hello."]
    assert github.issue(REPO, number).labels == []


def test_with_an_apps_token_it_knows_its_own_comment(action, github, home):
    login = "acme-helper[bot]"
    github.repos[REPO].roles[login] = "write"
    number = github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE)
    action("issues", github.deliveries[0].payload, login=login)
    shutil.rmtree(home)
    github.comment(REPO, number, "/triage", "maya")
    action("issue_comment", github.deliveries[-1].payload, login=login)
    assert len(github.replies(REPO, number, login)) == 1


def test_other_actions_are_pinned_and_leave_the_callers_python_alone():
    steps = yaml.safe_load((ROOT / "action.yml").read_bytes())["runs"]["steps"]
    assert {len(step["uses"].partition("@")[2]) for step in steps if "uses" in step} == {40}
    assert steps[0]["with"]["update-environment"] is False


def test_a_payload_that_github_really_sent_is_understood(action, github):
    examples = npm_file("@octokit/webhooks-examples@7.6.1", "api.github.com/index.json")
    if not examples:
        lacking("recorded payloads are fetched with npm")
    [issues] = [e["examples"] for e in json.loads(examples.read_bytes()) if e["name"] == "issues"]
    payload = next(example for example in issues if example["action"] == "opened")
    name = payload["repository"]["full_name"]
    github.add_repo(name, id=payload["repository"]["id"], roles={LOGIN: "write"})
    number = github.open_issue(name, "Loader crashes with a TypeError", VAGUE)
    action("issues", payload)
    assert github.replies(name, number, LOGIN)


def test_a_schedule_only_syncs(action, github, home):
    github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE)
    action("schedule", {"schedule": "0 3 * * *"})
    with open_database(f"sqlite:///{home}/reprobot.db") as db:
        assert (issue_numbers(db, REPO), github.writes) == ([1], [])


def test_a_token_that_may_not_write_fails_the_step(action, github):
    del github.repos[REPO].roles[LOGIN]
    github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE)
    assert "issues: write" in action("issues", github.deliveries[0].payload, status=1)


def test_outside_a_workflow_it_says_so():
    assert "GITHUB_EVENT_NAME is not set" in CliRunner().invoke(main, ["action"]).output


def test_actionlint_passes_the_action_and_the_documented_workflow(tmp_path):
    program = shutil.which("actionlint")
    if not program and sys.platform != "linux":
        lacking("actionlint is fetched only on Linux")
    pages = "".join((ROOT / f"docs/{n}.md").read_text("utf-8") for n in ("installing", "patches"))
    documented = [block for block in re.findall("(?s)```yaml\n(.*?)```", pages) if "jobs:" in block]
    described = yaml.safe_load((ROOT / "action.yml").read_bytes())
    # actionlint reads a composite action's steps only as those of a workflow.
    inputs = {name: {"type": "string"} for name in described["inputs"]}
    job = {"runs-on": "ubuntu-24.04", "steps": described["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    workflows = tmp_path / ".github/workflows"
    workflows.mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path)
    (workflows / "steps.yml").write_text(yaml.safe_dump(steps))
    assert len(documented) == 3
    for place, text in enumerate(documented):
        (workflows / f"{place}.yml").write_text(text.replace("OWNER/reprobot@COMMIT", "./"))
    program = program or conda_programs("actionlint") / "actionlint"
    linted = subprocess.run([program], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (linted.returncode, linted.stdout + linted.stderr) == (0, "")

"""The recording lab, over the stub lab's runs."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.lab import Lab
from bot.repro.recording import RecordingLab
from bot.repro.runs import Limits, Program, Watch
from tests.installed_app import RUNNABLE, yaml_lab

DUMP = Program("import yaml\nprint(yaml.safe_dump(7))\nyaml.safe_dump(range(3))", watch=Watch())


@pytest.fixture
def stub(monkeypatch):
    """It answers for every Lab."""
    stub = yaml_lab()
    for name in ("check", "published", "releases", "resolve", "environment", "run", "warm"):
        monkeypatch.setattr(Lab, name, getattr(stub, name))
    return stub


@pytest.fixture
def environment(stub):
    return stub.environment(EnvironmentSpec("pyyaml", "6.0.1"))


def test_triage_gives_the_same_from_its_recordings_with_no_run(stub, tmp_path, monkeypatch):
    monkeypatch.setenv("REPROBOT_RECORDINGS", str(tmp_path / "runs"))
    issue = {"repo": "o/r", "number": 1, "title": "safe_dump crashes", "body": RUNNABLE}
    (tmp_path / "issue.json").write_text(json.dumps(issue))
    command = ["triage", str(tmp_path / "issue.json"), "--package", "PyYAML", "--json"]
    command.append("--no-diagnose")  # which tells how long it took

    recorded = json.loads(CliRunner().invoke(main, command).stdout)
    assert (recorded["repro"]["status"], set(stub.ran)) == ("present", {"6.0.1", "6.0.2"})
    stub.ran.clear()
    assert (json.loads(CliRunner().invoke(main, command).stdout), stub.ran) == (recorded, [])


def test_a_forked_run_is_replayed_too(stub, environment, tmp_path):
    def forked():
        with RecordingLab(tmp_path).warm(environment, Limits(), ()) as server:
            return server.run(DUMP)

    first = forked()
    assert (first.stdout, first.raised.type) == ("7\n", "RepresenterError")
    assert (forked(), len(stub.ran)) == (first, 1)


def test_what_was_flaky_stays_so(environment, tmp_path):
    def twice():
        lab, program = RecordingLab(tmp_path), Program("import uuid\nprint(uuid.uuid4())")
        return [lab.run(environment, program, Limits()).stdout for _ in range(2)]

    first, second = twice()
    assert first != second and twice() == [first, second]


def test_other_packages_or_a_damaged_recording_mean_a_new_run(stub, environment, tmp_path):
    first = RecordingLab(tmp_path).run(environment, DUMP, Limits())
    [path] = tmp_path.glob("*.json")
    RecordingLab(tmp_path).run(replace(environment, installed={"pyyaml": "7"}), DUMP, Limits())
    path.write_text("{")
    assert (RecordingLab(tmp_path).run(environment, DUMP, Limits()), len(stub.ran)) == (first, 3)


def test_checkouts_commits_and_runs_that_were_cut_short_are_not_recorded(environment, tmp_path):
    lab = RecordingLab(tmp_path / "runs")
    lab.run(environment, replace(DUMP, checkout=tmp_path), Limits())
    lab.run(replace(environment, base=tmp_path), DUMP, Limits())
    assert lab.run(environment, DUMP, Limits(), lambda: True).outcome == "over_limit"
    assert not (tmp_path / "runs").exists()

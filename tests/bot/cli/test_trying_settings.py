"""Settings and rules are tried from files before the bot is switched on."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from bot.config import parse_config
from bot.history.backtest import latest_backtest
from bot.settings import Settings
from bot.store.database import open_database
from bot.store.tracker.issues import save_threads
from classifiers.thread import Comment
from tests.invented_history import REPO, failing, invented

RULE = """
- id: cone-range
  title: The cone is out of range
  errors: "^ValueError: cone must be between"
  explanation: A kiln has ten cones.
  advice: Choose a lower one.
  cause: usage
"""


def reprobot(*arguments, **options):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], **options)


@pytest.fixture
def db():
    with open_database(Settings.from_environment().database_url) as opened:
        yield opened


@pytest.fixture
def settings_file(tmp_path):
    def write(text):
        (tmp_path / "try.yml").write_text(text)
        return tmp_path / "try.yml"

    return write


def test_triage_uses_the_given_settings_and_rules(tmp_path, settings_file):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/kiln.yaml").write_text(RULE)
    options = [
        "--config",
        settings_file("comment: {opening: Hello}"),
        "--rules",
        tmp_path / "rules",
    ]
    result = reprobot("triage", "-", "--no-run", "--json", *options, input=failing(1).body)
    comment = json.loads(result.stdout)["comment"]
    assert comment.startswith("Hello") and "A kiln has ten cones." in comment


@pytest.mark.parametrize("command", [["triage", "-"], ["backtest", REPO], ["sweep", REPO]])
def test_a_bad_file_is_refused_with_its_key_and_line(command, settings_file, tmp_path):
    result = reprobot(*command, "--config", settings_file("shadow: true\nask:\n  detail: code"))
    assert result.exit_code == 1
    assert "try.yml: line 3: `ask.detail` is not a setting" in result.stderr
    (tmp_path / "empty").mkdir()
    assert "holds no .yaml" in reprobot(*command, "--rules", tmp_path / "empty").stderr


def test_the_backtest_sets_its_noise_beside_peoples_and_proposes_settings(db, settings_file):
    asked = {"comments": (Comment("Which version is it?", "maya"),), "labels": ("needs-info",)}
    reports = [failing(61, **asked), failing(62, "the door is open", "load")]
    red = [
        replace(failing(n), title=f"CI failed on job {n}", labels=("Needs Triage",))
        for n in range(63, 69)
    ]
    save_threads(db, [*invented(60), *reports, *red])
    backtest = ["backtest", REPO, "--issues", 8, "--rounds", 1, "--json", "--config"]
    result = json.loads(reprobot(*backtest, settings_file("labels: {waiting: needs-info}")).stdout)
    assert result["by_bot"] == {"comments": 2, "questions": 2, "waiting_labels": 2}
    assert result["by_people"] == {"comments": 1, "questions": 1, "waiting_labels": 1}
    assert (result["asked_by_both"], latest_backtest(db, REPO)) == (1, None)
    proposed = parse_config(result["proposed_config"])
    assert (proposed.shadow, proposed.package) == (True, "kiln")
    assert (proposed.labels.waiting, proposed.labels.clear) == ("needs-info", "Needs Triage")
    again = json.loads(reprobot(*backtest, settings_file(result["proposed_config"])).stdout)
    assert again["last_number"] == 62


def test_doctor_names_the_distribution_behind_an_import_name(settings_file):
    result = reprobot("doctor", "--config", settings_file("package: sklearn"))
    assert (result.exit_code, "Write scikit-learn there" in result.output) == (1, True)

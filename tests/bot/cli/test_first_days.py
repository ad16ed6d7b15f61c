"""`triage --as-of` and `backtest --run`, on the stub lab."""

import json

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.bot.diagnosis.reports import NO_SORT, SORTS_IN_PLACE, post
from tests.stub_lab import StubLab

BODY = post("print(shop.lowest((7, 2, 9)))", NO_SORT, "This is shop 1.5, on Python 3.11 on Linux.")


def issue(number, day, title="lowest crashes on a tuple", body=BODY):
    return {"repo": "o/shop", "number": number, "title": title, "body": body} | {
        "created_at": f"{day}T09:00:00Z"
    }


@pytest.fixture
def reprobot(monkeypatch, tmp_path):
    lab = StubLab({"1.5": SORTS_IN_PLACE})
    lab.publish("shop", "1.6", "2024-06-01", code="def lowest(p):\n    return sorted(p)[:1]\n")
    monkeypatch.setattr("bot.repro.recording.Lab", lambda: lab)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reprobot.yml").write_text("package: shop")

    def run(command, *issues):
        (tmp_path / "issues.json").write_text(json.dumps(issues))
        result = CliRunner().invoke(main, command, env={"COLUMNS": "200"})
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in command else result.stdout

    return run


def test_no_later_release_or_issue_is_seen(reprobot):
    reprobot("import issues.json", issue(1, "2024-02-01"), issue(2, "2024-07-01"))
    command, report = "triage issues.json --package shop --json", issue(3, "2024-08-01")
    today, then = reprobot(command, report), reprobot(f"{command} --as-of 2024-05-31", report)
    assert (today["repro"]["fixed_in"], {each["number"] for each in today["related"]}) == (
        "1.6",
        {1, 2},
    )
    assert (then["repro"]["status"], [each["number"] for each in then["related"]]) == (
        "present",
        [1],
    )


def test_the_terminal_shows_the_suspects_unless_told_not_to_look(reprobot):
    command, report = "triage issues.json --package shop", issue(1, "2024-02-01")
    assert "shop.py:3 lowest" in reprobot(command, report)
    assert "shop.py:3" not in reprobot(f"{command} --no-diagnose", report)


def test_what_was_known_then_is_never_posted():
    result = CliRunner().invoke(main, "triage o/shop#1 --as-of 2024-05-31 --apply")
    assert "can't be applied" in result.stderr


def test_the_backtest_runs_each_bug_as_on_its_day(reprobot):
    wishes = [
        issue(n, "2024-01-05", f"Please add colour {n}", "It would help.") for n in range(1, 41)
    ]
    reprobot("import issues.json", *wishes, issue(41, "2024-02-01"), issue(42, "2024-07-01"))
    result = reprobot("backtest o/shop --issues 4 --rounds 1 --run 5 --config reprobot.yml --json")
    early, late = (sample["comment"] for sample in result["samples"])
    assert "made it pass" in early and "1.6" not in early
    assert "Fixed in 1.6" in late
    assert (result["first_days"]["run"], result["first_days"]["reproduced"]) == (2, 2)

import json
import re
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from bot.cli.main import main

GUIDE = (Path(__file__).parents[3] / "docs/rules.md").read_text(encoding="utf-8")
(RULE,) = yaml.safe_load(re.search(r"```yaml\n(.*?)```", GUIDE, re.S)[1])


def rules(*arguments):
    return CliRunner().invoke(main, ["rules", *map(str, arguments)])


def problems(result):
    return {(p["rule"], p["problem"]) for p in map(json.loads, result.stdout.splitlines())}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / ".github/reprobot/rules"
    path.mkdir(parents=True)
    return path


def test_list_shows_the_checkouts_own_rules_beside_the_shipped_ones(folder):
    (folder / "own.yml").write_bytes(yaml.safe_dump(RULE).encode("utf-16"))
    first, *shipped = map(json.loads, rules("list", "--json").stdout.splitlines())
    assert (first["id"], first["own"], shipped[0]["own"]) == (RULE["id"], True, False)
    assert rules("list", folder).stdout.count("\n") == 1


def test_check_proves_the_guides_rule(folder):
    (folder / "own.yaml").write_text(yaml.safe_dump(RULE))
    result = rules("check", folder, "--json")
    assert (result.exit_code, problems(result)) == (0, {(RULE["id"], None)})


def test_check_says_which_claims_do_not_hold(folder):
    wrong = [
        {**RULE, "id": "wording", "errors": "something else"},
        {**RULE, "id": "evidence", "evidence": "absent from the example"},
        {**RULE, "id": "fix", "fix": {"code": "1 / 0"}},
    ]
    for rule in wrong:
        (folder / "own.yaml").write_text(yaml.safe_dump(rule))
        result = rules("check", folder, "--json")
        ((_, problem),) = problems(result)
        assert result.exit_code == 1
        assert problem.startswith(
            {
                "wording": "the example should fail as worded",
                "evidence": "a report of the example would match no rule",
                "fix": "the fix should pass, but it raised ZeroDivisionError",
            }[rule["id"]]
        )


def test_the_three_causes_of_a_leaked_tensor_hold_on_real_tensorflow():
    ids = [
        "backend-variable-of-dynamic-shape",
        "tensor-kept-between-traces",
        "list-appended-in-graph-loop",
    ]
    result = rules("check", "--json", "--on", "2.15.1", *(f"--id={name}" for name in ids))
    assert problems(result) == {(name, None) for name in ids}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--id", "nothing"], "no rule has the id nothing"),
        (["--on", "0.1"], "none of these rules claims version 0.1"),
        ([".github"], "no rules in .github"),
    ],
)
def test_check_refuses_to_pass_by_checking_nothing(folder, arguments, message):
    result = rules("check", *arguments)
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_malformed_file_is_named(folder):
    (folder / "own.yaml").write_text("id: a\ntitle: [")
    result = rules("check", "--no-run")
    assert result.exit_code == 1
    assert "own.yaml: line 2" in result.stderr

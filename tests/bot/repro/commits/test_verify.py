import json

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.git_history import BROKEN, MODULE, RIGHT, WRONG, report, wrong_result


@pytest.fixture
def verify(history, stub, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.cli.verify.Lab", lambda: stub)

    def run(*options, source="issue.json", body=None):
        issue = {"repo": "o/tally", "number": 1, "title": "Bug in half"}
        (tmp_path / "issue.json").write_text(json.dumps(issue | {"body": body or report("1.0")}))
        arguments = [str(tmp_path / source), "--checkout", str(history.path), "--package", "tally"]
        return CliRunner().invoke(main, ["verify", *arguments, *options])

    return run


def test_uncommitted_changes_decide_the_exit_status(history, stub, verify):
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)
    assert verify().exit_code == 1

    history.write({MODULE: "from tally.untracked import half", "src/tally/untracked.py": RIGHT})
    passed = verify("--json")
    assert (passed.exit_code, json.loads(passed.stdout)["reproduced_on"]) == (0, "1.0")

    history.write({MODULE: BROKEN})
    skipped = verify()
    assert skipped.exit_code == 125
    assert "can't be imported" in skipped.output


@pytest.mark.parametrize(
    ("wish", "result", "status"),
    [("", "[555]", 125), ("I expected `[2.0]`.", "[555]", 1), ("I expected `[2.0]`.", "[2.0]", 0)],
)
def test_a_mere_change_does_not_pass(history, stub, verify, wish, result, status):
    history.commit("Simplify", {MODULE: "def half(number):\n    return [444]\n"})
    history.release("1.0", stub)
    history.write({MODULE: f"def half(number):\n    return {result}\n"})
    verified = verify(body=wrong_result("1.0", wish))
    assert (verified.exit_code, "now gives [555]" in verified.output) == (status, status != 0)


def test_trouble_of_our_own_never_looks_like_a_failure(verify):
    for result in (verify(source="absent.json"), verify()):
        assert result.exit_code == 125
        assert result.output.startswith(("Can't tell", "Error"))

import json
import sys

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.git_history import BROKEN, MODULE, RIGHT, WRONG, report

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


@pytest.fixture
def verify(history, index, cache, tmp_path, monkeypatch):
    monkeypatch.setenv("REPROBOT_CACHE", str(cache.root))
    issue = {"repo": "o/tally", "number": 1, "title": "Bug: half crashes", "body": report("1.0")}
    (tmp_path / "issue.json").write_text(json.dumps(issue))

    def run(*options, source="issue.json"):
        arguments = [str(tmp_path / source), "--checkout", str(history.path), "--package", "tally"]
        return CliRunner().invoke(main, ["verify", *arguments, *options])

    return run


def test_uncommitted_changes_decide_the_exit_status(history, index, verify):
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", index)
    assert verify().exit_code == 1

    history.write({MODULE: "from tally.untracked import half", "src/tally/untracked.py": RIGHT})
    passed = verify("--json")
    assert (passed.exit_code, json.loads(passed.stdout)["reproduced_on"]) == (0, "1.0")

    history.write({MODULE: BROKEN})
    skipped = verify()
    assert skipped.exit_code == 125
    assert "can't be imported" in skipped.output


def test_trouble_of_our_own_never_looks_like_a_failure(verify):
    for result in (verify(source="absent.json"), verify()):
        assert result.exit_code == 125
        assert result.output.startswith(("Can't tell", "Error"))

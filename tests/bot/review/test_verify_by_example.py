"""`verify`, where a slow script has a minimal example."""

import json

from click.testing import CliRunner

from bot.cli.main import main
from bot.repro.evidence import Evidence
from tests.git_history import MODULE, RIGHT, WRONG, report

PARTLY = "def half(number):\n    return number / (number % 2 if number == 4000 else 2)\n"
LONG = report("1.0").replace("import tally\n", "import tally\nspare = 1\n").replace("(4)", "(4000)")


def test_the_original_runs_once_and_has_the_last_word(history, stub, tmp_path, monkeypatch):
    def reprobot(command, *options):
        return CliRunner().invoke(main, [command, str(tmp_path / "issue.json"), *options])

    def verify():
        scripts.clear()
        status = reprobot("verify", "--package", "tally", "--checkout", str(history.path)).exit_code
        return status, sum("spare" in script for script in scripts)

    def recorded(environment, program, *rest):
        scripts.append(program.script)
        return run(environment, program, *rest)

    scripts, run = [], stub.run
    monkeypatch.setattr(stub, "run", recorded)
    for module in ("repro.recording", "cli.verify"):
        monkeypatch.setattr(f"bot.{module}.Lab", lambda: stub)
    monkeypatch.setattr(Evidence, "seconds_to_fail", 60)
    history.release("0.9", stub)  # it passes, so the example's number may shrink
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)
    issue = {"repo": "o/tally", "number": 1, "title": "Bug: half crashes", "body": LONG}
    (tmp_path / "issue.json").write_text(json.dumps(issue))
    assert reprobot("import").exit_code == 0
    made = json.loads(reprobot("triage", "--package", "tally", "--minimise", "--json").stdout)
    assert "4000" not in made["repro"]["minimal"]

    assert verify() == (1, 1)
    history.commit("Mend", {MODULE: RIGHT})
    assert verify() == (0, 1)
    history.commit("Undo half", {MODULE: PARTLY})  # the example passes
    assert verify()[0] == 1

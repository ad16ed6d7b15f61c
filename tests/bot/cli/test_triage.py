import json

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.bot.diagnosis.reports import NO_SORT, SORTS_IN_PLACE, post
from tests.stub_lab import StubLab

CONTRACT = {"repo", "number", "kind", "labels", "related", "error", "versions", "missing"}
CONTRACT |= {"repro", "known_error", "fixes", "comment"}
CRASH = "pandas 2.1.0 crashes:\n```\nTraceback (most recent call last):\nKeyError: 'price'\n```"


def triage(*arguments, **options):
    return CliRunner().invoke(main, ["triage", *map(str, arguments)], **options)


def test_json_has_a_line_for_each_issue_and_a_bad_line_costs_no_other(tmp_path):
    lines = [
        json.dumps({"repo": "o/r", "number": n, "title": "Crash", "body": CRASH}) for n in (7, 3)
    ]
    (tmp_path / "issues.jsonl").write_text(f"{lines[0]}\n{{broken\n{lines[1]}\n")
    result = triage(tmp_path / "issues.jsonl", "--json", "--no-run")
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["number"], second["number"], first["repro"]) == (7, 3, None)
    assert set(first) >= CONTRACT
    assert (first["error"]["type"], first["versions"]) == ("KeyError", {"pandas": "2.1.0"})
    assert result.exit_code == 1
    assert "issues.jsonl:2" in result.stderr


def test_a_feature_request_is_neither_run_nor_questioned():
    text = "Feature request: please add a median\n```python\nimport numpy\nnumpy.wish()\n```"
    answer = json.loads(triage("-", "--json", input=text).stdout)
    assert (answer["repro"]["verdict"], answer["missing"], answer["comment"]) == (
        "no_code",
        [],
        None,
    )


def test_the_terminal_shows_issue_text_as_text():
    result = triage("-", "--no-run", input=f"[bold]Crash[/bold] \x1b[2J here\n{CRASH}")
    assert "[bold]Crash[/bold]" in result.stdout
    assert "\x1b" not in result.stdout
    assert "Comment" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.json"], "absent.json"),
        (["-", "--apply"], "on GitHub"),
        (["https://example.invalid/o/r/pull/3"], "not the address of an issue"),
    ],
)
def test_a_bad_source_is_named_without_a_traceback(arguments, cause):
    result = triage(*arguments, input="Title")
    assert result.exit_code == 1
    assert cause in result.stderr
    assert "Traceback" not in result.output


def test_save_writes_what_an_agent_needs_and_spares_other_files(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.cli.pipeline.usual_lab", lambda: StubLab({"1.0": SORTS_IN_PLACE}))
    text = "Bug: it crashes on shop 1.0\n" + post("shop.lowest((3, 1), count=1)", NO_SORT)
    for _ in range(2):
        assert (
            triage("-", "--package", "shop", "--save", tmp_path / "out", input=text).exit_code == 0
        )
    names = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert names[:3] == ["issue.json", "minimal.py", "repro.py"] and names[3].startswith("test_")
    saved = json.loads((tmp_path / "out/triage.json").read_text())["repro"]
    assert saved["suspects"][0]["function"] == "lowest" and saved["conditions"]
    assert "other files" in triage("-", "--save", tmp_path, input=text).stderr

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


@pytest.fixture
def released(history, stub):
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)


def judged(verify, *options, **how):
    result = verify("--json", *options, **how)
    return result.exit_code, json.loads(result.stdout)


@pytest.mark.parametrize(
    "body",
    [
        "    try:\n        return number / (number % 2)\n    except Exception:\n        pass",
        "    if number % 2:\n        return number / 2",
    ],
)
@pytest.mark.parametrize("call", ["print(tally.half(4))", "tally.half(4)"])
def test_an_error_that_has_become_none_does_not_pass(history, released, verify, body, call):
    history.write({MODULE: f"def half(number):\n{body}\n"})
    status, found = judged(verify, body=report("1.0").replace("print(tally.half(4))", call))
    assert (status, found["after"]) == (125, "None")


def test_the_last_good_release_tells_the_right_value(history, stub, verify):
    history.release("0.9", stub)
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)
    history.write({MODULE: "def half(number):\n    return number\n"})
    status, found = judged(verify)
    assert (status, found["reason"]) == (1, "it now gives 4, where 0.9 gave 2.0")
    history.write({MODULE: RIGHT})
    assert judged(verify)[0] == 0


def test_a_patch_for_the_reported_input_alone_is_partial(history, released, verify):
    history.write({MODULE: WRONG.replace("    return", "    return 2.0 if number == 4 else")})
    status, found = judged(verify)
    assert (status, found["partial"]) == (1, ["with `2` for `4`"])
    assert "partial" in verify().output


def test_other_input_may_still_be_refused_on_purpose(history, stub, verify):
    check = """def half(number):
    if number < {}:
        raise ZeroDivisionError(
            "division by zero"
        )
    return number / 2
"""
    history.commit("Refuse small numbers", {MODULE: check.format(5)})
    history.release("1.0", stub)
    history.write({MODULE: check.format(4)})
    status, found = judged(verify)
    assert (status, found["partial"]) == (0, [])


def test_a_variant_that_breaks_an_earlier_line_is_no_neighbour(history, stub, verify):
    code = """SIZES = [0]
def add(size, spare):
    SIZES.append(size)
def half(number):
    return number / SIZES[-1]{}
"""
    history.commit("Keep sizes", {MODULE: code.format(" / (len(SIZES) == 1)")})
    history.release("1.0", stub)
    history.write({MODULE: code.format("")})
    body = report("1.0").replace("print(", "tally.add(2, spare=True)\nprint(", 1)
    assert not [each for each in judged(verify, body=body)[1]["partial"] if "`spare" in each]


def test_a_clean_tree_is_only_run(history, stub, released, verify):
    history.commit("Mend", {MODULE: RIGHT})
    history.write({"issue.md": "saved here", "scratch.py": "import tally"})
    assert judged(verify)[1]["tests"] is None
    assert len(stub.ran) == 4


def test_committed_changes_are_judged_against_a_base(history, released, verify):
    history.commit(
        "Mend", {MODULE: WRONG.replace("    return", "    return 2.0 if number == 4 else")}
    )
    assert [judged(verify, *base)[0] for base in ((), ("--base", "v1.0"))] == [0, 1]
    assert "no revision v9" in judged(verify, "--base", "v9")[1]["reason"]
    assert "its base does not have the problem" in judged(verify, "--base", "HEAD")[1]["reason"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda diff: f"{diff}\n".encode(),
        lambda diff: diff.replace("\n", "\r\n").encode("utf-16"),
        lambda diff: diff.replace("@@ -1,2 +1,2 @@", "@@ -1,5 +1,7 @@").encode("utf-8-sig"),
    ],
)
def test_a_patch_file_is_judged_in_place_of_the_working_tree(
    history, released, verify, tmp_path, saved
):
    history.write({MODULE: RIGHT})
    (tmp_path / "fix.diff").write_bytes(saved(history.git("diff")))
    history.write({MODULE: BROKEN})
    status, found = judged(verify, "--patch", str(tmp_path / "fix.diff"))
    assert (status, found["after"]) == (0, "2.0")
    assert (history.path / MODULE).read_text() == BROKEN


@pytest.mark.parametrize(
    "text", ["no diff", "--- /dev/null\n+++ b/../outside.py\n@@ -0,0 +1 @@\n+x = 1\n"]
)
def test_a_patch_that_does_not_apply_is_not_a_failure(released, verify, tmp_path, text):
    (tmp_path / "fix.diff").write_text(text)
    status, found = judged(verify, "--patch", str(tmp_path / "fix.diff"))
    assert (status, "does not apply" in found["reason"]) == (125, True)

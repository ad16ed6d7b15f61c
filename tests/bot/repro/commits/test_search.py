"""Real clones, with the stub lab."""

import shutil
from functools import partial

import pytest

from tests.git_history import BROKEN, EXTENSION, MODULE, PROJECT, RIGHT, WRONG, wrong_result

OTHER_ERROR = "def half(number):\n    return number + 'half'\n"


@pytest.fixture
def triage(triage_on, stub):
    return partial(triage_on, stub)


def test_a_backport_leads_to_the_pull_request_inside_a_merged_branch(history, stub, triage):
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)
    history.git("switch", "-c", "features")
    history.noise()
    original = history.commit("Divide by two (#57)", {MODULE: RIGHT})
    history.commit("Something else (#58)", {"other.txt": ""})
    history.git("switch", "main")
    history.noise()
    history.merge("features", "Merge pull request #70 from a/features")
    history.git("switch", "-c", "1.0.x", "v1.0")
    history.commit("Mend halving on the branch (#60)", {MODULE: RIGHT})
    history.release("1.0.1", stub)
    history.git("switch", "main")
    history.release("1.1", stub)
    evidence = triage("1.0", history.path).evidence
    assert evidence.fixed_in == "1.0.1"
    assert (evidence.fixed_by.commit, evidence.fixed_by.pull_request) == (original, 57)
    assert evidence.changes[0].commit == evidence.fixed_by


def test_each_change_gets_its_own_release_and_commit(history, stub, triage):
    def results(*values):
        pairs = zip(("half", "third", "fifth"), values, strict=True)
        return {MODULE: "".join(f"def {name}():\n    return {value}\n" for name, value in pairs)}

    history.commit("Add parts", results(111, 222, 333))
    history.release("1.0", stub)
    one = history.commit("Round up (#1)", results(444, 222, 555))
    history.noise()
    history.release("1.1", stub)
    two = history.commit("Round down (#2)", results(444, 666, 555))
    history.release("1.2", stub)
    code = "import tally\nprint(tally.fifth())\nprint(tally.third())\nprint(tally.half())"
    body = f"These results are wrong with tally 1.0 on Python 3.12.\n\n```python\n{code}\n```"
    result = triage("1.0", history.path, body)
    found = {c.before: (c.version, c.commit.commit) for c in result.evidence.changes}
    assert found == {"111": ("1.1", one), "222": ("1.2", two), "333": ("1.1", one)}
    assert "The result of `print(tally.third())` changed with #2" in result.comment


def test_a_regression_is_found_when_the_series_before_lacks_the_api(history, stub, triage):
    history.commit("Start small", {MODULE: ""})
    history.release("1.0", stub)
    history.commit("Add half", {MODULE: RIGHT})
    history.release("1.1", stub)
    breaking = history.commit("Simplify (#41)", {MODULE: WRONG})
    history.release("1.1.1", stub)
    history.noise(1)
    history.release("1.1.2", stub)
    evidence = triage("1.1.2", history.path).evidence
    assert (evidence.broke_in, evidence.broke_by.commit) == ("1.1.1", breaking)


def test_commits_that_do_not_import_leave_a_range(history, stub, triage):
    failing = history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)
    history.commit("Start to rewrite (#1)", {MODULE: BROKEN})
    history.noise()
    passing = history.commit("Finish rewriting (#2)", {MODULE: RIGHT})
    result = triage("1.0", history.path)
    [found] = result.evidence.ranges
    assert result.evidence.fixed_by is None
    assert (found.after, found.until, found.count) == (failing, passing, 4)
    assert {commit.pull_request for commit in found.suspects} == {1, 2}
    ran = {run.commit for run in result.evidence.commit_runs}
    assert {commit.commit for commit in found.suspects} <= ran
    assert "can't be imported" in result.comment and "not run" not in result.comment


def test_a_bug_that_is_only_on_the_default_branch_is_traced(history, stub, triage):
    history.release("1.0", stub)
    history.noise()
    breaking = history.commit("Simplify (#41)", {MODULE: WRONG})
    result = triage("1.0", history.path)
    assert (result.evidence.verdict, result.evidence.broke_by.commit) == (
        "not_reproduced",
        breaking,
    )
    assert "**It happens on main" in result.comment


def test_a_fix_in_a_dependency_names_no_commit(history, stub, triage):
    stub.publish("divider", "1.0", "2024-01-01", code=WRONG)
    stub.publish("divider", "2.0", "2025-01-01", code=RIGHT)
    history.commit("Use it", {MODULE: "from divider import half"})
    history.release("1.0", stub, requires=["divider"])
    history.day = "2025-02-01"
    history.noise()
    history.release("1.1", stub, requires=["divider"])
    evidence = triage("1.0", history.path).evidence
    assert (evidence.fixed_in, evidence.fixed_by) == ("1.1", None)
    assert "dependency" in evidence.commit_notes[0]


def test_what_a_checkout_lacks_is_named_and_the_releases_stand(history, stub, triage, tmp_path):
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)
    history.commit("Divide by two", {MODULE: RIGHT})
    history.noise(3)
    history.release("1.1", stub)
    history.git("clone", "--depth=2", history.path.as_uri(), tmp_path / "shallow")
    shutil.copytree(history.path, tmp_path / "plain", ignore=shutil.ignore_patterns(".git"))
    history.git("tag", "-d", "v1.0")
    causes = {"shallow": "is shallow", "plain": "not a git clone", "tally": "no tag for 1.0"}
    for folder, cause in causes.items():
        result = triage("1.0", tmp_path / folder)
        assert (result.evidence.fixed_in, result.evidence.fixed_by) == ("1.1", None)
        assert cause in " ".join(result.evidence.commit_notes)


def test_a_clone_that_is_behind_claims_no_unreleased_fix(history, stub, triage):
    old = history.head
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)
    history.git("switch", "--detach", old)
    result = triage("1.0", history.path)
    assert result.evidence.main.behind
    assert "not yet released" not in result.comment


def test_python_files_are_laid_over_a_compiled_wheel(history, stub, triage):
    history.commit("Simplify", {MODULE: WRONG, "src/tally/_fast.c": "1"})
    history.release("1.0", stub, EXTENSION)
    history.commit("Speed up", {"src/tally/_fast.c": "2"})
    history.noise()
    fixing = history.commit("Divide by two (#57)", {MODULE: RIGHT})
    history.release("1.1", stub, EXTENSION)
    history.commit("Speed up again", {"src/tally/_fast.c": "3"})
    evidence = triage("1.0", history.path).evidence
    assert evidence.fixed_by.commit == fixing
    assert evidence.main.verdict == "not_runnable"
    assert "src/tally/_fast.c" in evidence.main.reason


def test_compiled_code_between_two_nightlies_leaves_a_range(history, stub, triage):
    fixing = history.fix_between_nightlies(stub, stub, {"src/tally/_fast.c": "3"})
    result = triage("1.0", history.path, nightly="tally")
    [found] = result.evidence.ranges
    assert (found.after, found.until) == ("1.1.dev20240315", "1.1.dev20240320")
    assert (result.evidence.fixed_by, found.suspects[0].commit) == (None, fixing)
    assert "**not run**" in result.comment


@pytest.mark.parametrize(
    "packaging",
    [
        {"pyproject.toml": PROJECT + 'requires-python = ">=3.13"\n'},
        {"setup.cfg": "[options]\npython_requires = >=3.13\n"},
        {"setup.py": "from setuptools import setup\nsetup(python_requires='>=3.13, <4')\n"},
    ],
)
def test_the_default_branch_runs_on_a_python_that_it_supports(history, stub, triage, packaging):
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)
    before = history.head
    history.commit("Divide by two, and drop 3.12", {MODULE: RIGHT, **packaging})
    evidence = triage("1.0", history.path).evidence
    pythons = {(run.commit, run.python) for run in evidence.commit_runs}
    assert (evidence.on_main, pythons) == ("fixed", {(before, "3.12"), (history.head, "3.13")})


def test_a_number_in_one_commit_of_a_branch_does_not_override_the_merges(history, stub, triage):
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)
    history.git("switch", "-c", "fix")
    history.commit("Divide by two (#55)", {MODULE: RIGHT})
    history.noise(1)
    history.git("switch", "main")
    merge = history.merge("fix", "Merge pull request #57 from a/fix\n\nMend halving")
    history.release("1.1", stub)
    fixed_by = triage("1.0", history.path).evidence.fixed_by
    assert (fixed_by.commit, fixed_by.pull_request) == (merge, 57)


def test_a_failure_that_began_as_another_is_traced_to_its_first_commit(history, stub, triage):
    history.release("1.0", stub)
    history.noise()
    first = history.commit("Rewrite (#40)", {MODULE: OTHER_ERROR})
    history.commit("Comment on it (#41)", {MODULE: OTHER_ERROR + "# halves\n"})
    history.commit("Mend the rewrite (#42)", {MODULE: WRONG})
    history.release("1.1", stub)
    result = triage("1.1", history.path)
    assert (result.evidence.broke_by.commit, result.evidence.ranges) == (first, ())
    assert "It first fails, with another error, at #40" in result.comment
    assert "not run" not in result.comment


def test_a_result_that_merely_changed_has_a_commit_and_no_fix(history, stub, triage):
    history.commit("Simplify", {MODULE: "def half(number):\n    return [number * 111]\n"})
    history.release("1.0", stub)
    changing = history.commit("Adjust (#57)", {MODULE: "def half(number):\n    return [555]\n"})
    history.noise()
    history.release("1.1", stub)
    result = triage("1.0", history.path, wrong_result("1.0", "I expected `[2.0]`."))
    found = result.evidence
    assert (found.status, found.fixed_in, found.fixed_by) == ("changed", None, None)
    assert (found.changes[0].version, found.changes[0].commit.commit) == ("1.1", changing)
    assert "The result changed with #57" in result.comment and "The fix" not in result.comment

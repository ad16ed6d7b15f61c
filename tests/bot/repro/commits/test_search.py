"""Real clones, real wheels from an index on loopback, and the real sandbox."""

import shutil
import sys
import threading

import pytest

from tests.bot.repro.environments.conftest import PackageIndex
from tests.git_history import BROKEN, MODULE, PROJECT, RIGHT, WRONG, History

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

EXTENSION = {"tally/_fast.so": "binary"}


@pytest.fixture(autouse=True)
def setuptools(index):
    index.publish("setuptools", "70.0", "2020-01-01")


def test_the_break_and_the_unreleased_fix_are_named(history, index, triage):
    generated = {"tally/_version.py": "version = 1"}
    uses_it = "from tally._version import version\n"
    history.release("1.0", index, generated)
    history.noise()
    history.commit("Start to tidy", {MODULE: BROKEN})
    history.commit("Finish tidying", {MODULE: uses_it + RIGHT})
    breaking = history.commit("Ask @everyone, fixes #9 (#41)", {MODULE: uses_it + WRONG})
    history.noise()
    history.release("1.1", index, generated)
    history.git("switch", "-c", "fix")
    history.commit("Move it", {MODULE: "from tally.core import half", "src/tally/core.py": RIGHT})
    history.git("switch", "main")
    fixing = history.merge("fix", "Merge pull request #57 from a/fix\n\nDivide by two")
    history.noise()
    history.write({MODULE: BROKEN})  # uncommitted, so not part of the default branch
    before = {path: path.stat().st_mtime_ns for path in history.path.rglob("*")}

    result = triage("1.1", history.path)
    evidence = result.evidence
    assert (evidence.main.verdict, evidence.main.commit) == ("not_reproduced", history.head)
    assert (evidence.broke_in, evidence.broke_by.commit) == ("1.1", breaking)
    assert (evidence.fixed_in, evidence.fixed_by.commit) == (None, fixing)
    ran = {run.commit for run in evidence.commit_runs}
    assert {history.git("rev-parse", f"{commit}^") for commit in (breaking, fixing)} <= ran
    assert "**Fixed on main, not yet released**" in result.comment
    assert "The fix is #57 (`Divide by two`" in result.comment
    assert "@everyone" not in result.comment
    assert before == {path: path.stat().st_mtime_ns for path in history.path.rglob("*")}


def test_a_backport_leads_to_the_pull_request_inside_a_merged_branch(history, index, triage):
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", index)
    history.git("switch", "-c", "features")
    history.noise()
    original = history.commit("Divide by two (#57)", {MODULE: RIGHT})
    history.commit("Something else (#58)", {"other.txt": ""})
    history.git("switch", "main")
    history.noise()
    history.merge("features", "Merge pull request #70 from a/features")
    history.git("switch", "-c", "1.0.x", "v1.0")
    history.commit("Mend halving on the branch (#60)", {MODULE: RIGHT})
    history.release("1.0.1", index)
    history.git("switch", "main")
    history.release("1.1", index)
    evidence = triage("1.0", history.path).evidence
    assert evidence.fixed_in == "1.0.1"
    assert (evidence.fixed_by.commit, evidence.fixed_by.pull_request) == (original, 57)
    assert evidence.changes[0].commit == evidence.fixed_by


def test_each_change_gets_its_own_release_and_commit(history, index, triage):
    def results(*values):
        pairs = zip(("half", "third", "fifth"), values, strict=True)
        return {MODULE: "".join(f"def {name}():\n    return {value}\n" for name, value in pairs)}

    history.commit("Add parts", results(111, 222, 333))
    history.release("1.0", index)
    one = history.commit("Round up (#1)", results(444, 222, 555))
    history.noise()
    history.release("1.1", index)
    two = history.commit("Round down (#2)", results(444, 666, 555))
    history.release("1.2", index)
    code = "import tally\nprint(tally.fifth())\nprint(tally.third())\nprint(tally.half())"
    body = f"These results are wrong with tally 1.0 on Python 3.12.\n\n```python\n{code}\n```"
    result = triage("1.0", history.path, body)
    found = {c.before: (c.version, c.commit.commit) for c in result.evidence.changes}
    assert found == {"111": ("1.1", one), "222": ("1.2", two), "333": ("1.1", one)}
    assert "The result of `print(tally.third())` changed with #2" in result.comment


def test_a_regression_is_found_when_the_series_before_lacks_the_api(history, index, triage):
    history.commit("Start small", {MODULE: ""})
    history.release("1.0", index)
    history.commit("Add half", {MODULE: RIGHT})
    history.release("1.1", index)
    breaking = history.commit("Simplify (#41)", {MODULE: WRONG})
    history.release("1.1.1", index)
    history.noise(1)
    history.release("1.1.2", index)
    evidence = triage("1.1.2", history.path).evidence
    assert (evidence.broke_in, evidence.broke_by.commit) == ("1.1.1", breaking)


def test_commits_that_do_not_import_leave_a_range(history, index, triage):
    failing = history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", index)
    history.commit("Start to rewrite (#1)", {MODULE: BROKEN})
    history.noise()
    passing = history.commit("Finish rewriting (#2)", {MODULE: RIGHT})
    result = triage("1.0", history.path)
    [found] = result.evidence.ranges
    assert result.evidence.fixed_by is None
    assert (found.after, found.until, found.count) == (failing, passing, 4)
    assert {commit.pull_request for commit in found.suspects} == {1, 2}
    assert "**not run**" in result.comment


def test_a_bug_that_is_only_on_the_default_branch_is_traced(history, index, triage):
    history.release("1.0", index)
    history.noise()
    breaking = history.commit("Simplify (#41)", {MODULE: WRONG})
    result = triage("1.0", history.path)
    assert (result.evidence.verdict, result.evidence.broke_by.commit) == (
        "not_reproduced",
        breaking,
    )
    assert "**It happens on main" in result.comment


def test_a_commit_gets_the_dependency_that_it_declares(history, index, triage):
    index.publish("divider", "1.0", "2024-01-01", code=RIGHT)
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", index)
    project = PROJECT + 'dependencies = ["divider>=1"]\n'
    fixing = history.commit(
        "Use it", {MODULE: "from divider import half", "pyproject.toml": project}
    )
    assert triage("1.0", history.path).evidence.fixed_by.commit == fixing


def test_a_fix_in_a_dependency_names_no_commit(history, index, triage):
    index.publish("divider", "1.0", "2024-01-01", code=WRONG)
    index.publish("divider", "2.0", "2025-01-01", code=RIGHT)
    history.commit("Use it", {MODULE: "from divider import half"})
    history.release("1.0", index, requires=["divider"])
    history.day = "2025-02-01"
    history.noise()
    history.release("1.1", index, requires=["divider"])
    evidence = triage("1.0", history.path).evidence
    assert (evidence.fixed_in, evidence.fixed_by) == ("1.1", None)
    assert "dependency" in evidence.commit_notes[0]


def test_what_a_checkout_lacks_is_named_and_the_releases_stand(history, index, triage, tmp_path):
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", index)
    history.commit("Divide by two", {MODULE: RIGHT})
    history.noise(3)
    history.release("1.1", index)
    history.git("clone", "--depth=2", history.path.as_uri(), tmp_path / "shallow")
    shutil.copytree(history.path, tmp_path / "plain", ignore=shutil.ignore_patterns(".git"))
    history.git("tag", "-d", "v1.0")
    causes = {"shallow": "is shallow", "plain": "not a git clone", "tally": "no tag for 1.0"}
    for folder, cause in causes.items():
        result = triage("1.0", tmp_path / folder)
        assert (result.evidence.fixed_in, result.evidence.fixed_by) == ("1.1", None)
        assert cause in result.comment


def test_a_clone_that_is_behind_claims_no_unreleased_fix(history, index, triage):
    old = history.head
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", index)
    history.git("switch", "--detach", old)
    result = triage("1.0", history.path)
    assert result.evidence.main.behind
    assert "not yet released" not in result.comment


def test_python_files_are_laid_over_a_compiled_wheel(history, index, triage):
    history.commit("Simplify", {MODULE: WRONG, "src/tally/_fast.c": "1"})
    history.release("1.0", index, EXTENSION)
    history.commit("Speed up", {"src/tally/_fast.c": "2"})
    history.noise()
    fixing = history.commit("Divide by two (#57)", {MODULE: RIGHT})
    history.release("1.1", index, EXTENSION)
    history.commit("Speed up again", {"src/tally/_fast.c": "3"})
    evidence = triage("1.0", history.path).evidence
    assert evidence.fixed_by.commit == fixing
    assert evidence.main.verdict == "not_runnable"
    assert "src/tally/_fast.c" in evidence.main.reason


@pytest.mark.parametrize("compiled_nearby", [False, True])
def test_nightlies_from_another_index_are_bisected(history, index, triage, compiled_nearby):
    with PackageIndex() as other:
        threading.Thread(target=other.serve_forever, args=(0.01,), daemon=True).start()
        history.commit("Simplify", {MODULE: WRONG, "src/tally/_fast.c": "1"})
        history.release("1.0", index, EXTENSION)
        history.commit("Speed up", {"src/tally/_fast.c": "2"})
        for day in (10, 15, 20, 25):
            history.day = f"2024-03-{day}"
            history.noise(1)
            if day == 20:
                history.commit("Tune", {"src/tally/_fast.c": "3"} if compiled_nearby else {})
                fixing = history.commit("Divide by two (#57)", {MODULE: RIGHT})
            history.publish(f"1.1.dev202403{day}", other, EXTENSION)
        evidence = triage("1.0", history.path, nightly="tally", nightly_index=other.url).evidence
        other.shutdown()
    if compiled_nearby:
        [found] = evidence.ranges
        assert (found.after, found.until) == ("1.1.dev20240315", "1.1.dev20240320")
        assert (evidence.fixed_by, found.suspects[0].commit) == (None, fixing)
    else:
        assert evidence.fixed_by.commit == fixing


BACKEND = """
import os, zipfile

def build_wheel(folder):
    {first}
    version = os.environ["SETUPTOOLS_SCM_PRETEND_VERSION"]
    about = f"tally-{{version}}.dist-info"
    files = {{
        "tally/__init__.py": open("src/tally/__init__.py").read(),
        about + "/METADATA": f"Metadata-Version: 2.1\\nName: tally\\nVersion: {{version}}\\n",
        about + "/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n",
    }}
    files[about + "/RECORD"] = "".join(name + ",,\\n" for name in [*files, about + "/RECORD"])
    with zipfile.ZipFile(f"{{folder}}/tally-{{version}}-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)
"""
OWN_BUILD = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def test_a_library_that_no_index_has_is_built_from_its_tags(tmp_path, triage):
    canary = tmp_path / "canary"
    backend = BACKEND.format(first=f"os.system('touch {canary}')")
    history = History(
        tmp_path / "own", {"pyproject.toml": OWN_BUILD + PROJECT, "backend.py": backend}
    )
    history.release("1.0")
    breaking = history.commit("Simplify", {MODULE: WRONG})
    history.release("1.1")
    evidence = triage("1.1", history.path).evidence
    assert (evidence.broke_by.commit, evidence.main.verdict) == (breaking, "reproduced")
    assert not canary.exists()

    history.commit("Spoil it", {"backend.py": BACKEND.format(first="raise OSError('no compiler')")})
    history.release("1.2")
    assert (
        "Building tally 1.2 failed: OSError: no compiler"
        in triage("1.2", history.path).evidence.reason
    )

"""Real clones, real wheels from an index on loopback, and the real sandbox."""

import sys
import threading
from functools import partial

import pytest

from tests.bot.repro.environments.conftest import PackageIndex, cache, index, lab, programs
from tests.git_history import BROKEN, MODULE, PROJECT, RIGHT, WRONG, History

__all__ = ["cache", "index", "lab", "programs"]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


@pytest.fixture
def triage(triage_on, index, lab):
    index.publish("setuptools", "70.0", "2020-01-01")
    return partial(triage_on, lab)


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


def test_a_commit_gets_the_dependency_that_it_declares(history, index, triage):
    index.publish("divider", "1.0", "2024-01-01", code=RIGHT)
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", index)
    project = PROJECT + 'dependencies = ["divider>=1"]\n'
    fixing = history.commit(
        "Use it", {MODULE: "from divider import half", "pyproject.toml": project}
    )
    assert triage("1.0", history.path).evidence.fixed_by.commit == fixing


def test_nightlies_from_another_index_are_bisected(history, index, triage):
    with PackageIndex() as other:
        threading.Thread(target=other.serve_forever, args=(0.01,), daemon=True).start()
        fixing = history.fix_between_nightlies(index, other)
        evidence = triage("1.0", history.path, nightly="tally", nightly_index=other.url).evidence
        other.shutdown()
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

"""A library's own tests, run by real pytest in the real sandbox."""

import json
import sys

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from tests.git_history import MODULE, RIGHT, WRONG, History, report

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

NAME = "reprobot-test-tally"
PROJECT = f'''[project]
name = "{NAME}"
version = "1.0"
[tool.pytest.ini_options]
addopts = "--no-such-plug-in -x"
'''
TESTS = """import os, random, pytest
from tally import half
from tally.bill import share

def test_one():
    assert half(1) in (1, 0.5)

@pytest.mark.parametrize("number", [-3, 5])
def test_sign(number):
    assert (share(number) > 0) == (number > 0)

def test_already_failing():
    assert half(3) == "three"

def test_flaky():
    half(1)
    os.mkdir("/tmp/seen") if not os.path.exists("/tmp/seen") else os.rmdir("/tmp/seen")
    assert os.path.exists("/tmp/seen") == (half(1) == 1)
"""
FILES = {
    "pyproject.toml": PROJECT,
    MODULE: WRONG,
    "src/tally/bill.py": "from tally import half\n\ndef share(sum):\n    return half(sum)\n",
    "src/tally/tests/__init__.py": "",
    "src/tally/tests/test_inside.py": "from .. import half\ndef test_odd():\n    assert half(7)\n",
    "tests/test_half.py": TESTS,
    "tests/test_other.py": "def test_unrelated():\n    pass\n",
}
UNSIGNED = "def half(number):\n    return abs(number) / 2\n"
PROVES = "from tally import half\n\ndef test_even():\n    assert half(8) == 4\n"
IDLE = "\ndef test_idle():\n    assert half(1)\n"


@pytest.fixture
def history(tmp_path):
    history = History(tmp_path / "tally", FILES)
    history.release("1.0")
    return history


@pytest.fixture
def verify(history, tmp_path):
    def run(files, *options):
        history.write(files)
        body = report("1.0").replace("with tally", f"with {NAME}").replace("3.12", "3.11")
        (tmp_path / "issue.md").write_text(f"# Bug: half crashes\n\n{body}\n\nI expected `2.0`.")
        place = [str(tmp_path / "issue.md"), "--checkout", str(history.path), "--package", NAME]
        result = CliRunner().invoke(main, ["verify", *place, "--json", *options])
        return result.exit_code, json.loads(result.stdout)

    return run


def test_a_right_patch_is_not_blamed_for_failing_or_flaky_tests(verify):
    status, found = verify({MODULE: RIGHT, "tests/test_new.py": PROVES + IDLE})
    assert (status, found["before"], found["after"]) == (
        0,
        "ZeroDivisionError: division by zero",
        "2.0",
    )
    proving = ["tests/test_new.py::test_even"]
    assert found["tests"] == {"run": 8, "broken": [], "proving": proving, "failing": []}


def test_deleting_the_test_that_it_breaks_hides_nothing(verify):
    status, found = verify({MODULE: UNSIGNED, "tests/test_half.py": None})
    assert (status, found["tests"]["broken"]) == (1, ["tests/test_half.py::test_sign[-3]"])


def test_a_test_that_kills_the_process_is_broken(verify):
    dies = "import os\n" + RIGHT.replace("    return", "    number == 7 and os.abort()\n    return")
    assert verify({MODULE: dies})[1]["tests"]["broken"] == [
        "src/tally/tests/test_inside.py::test_odd"
    ]


def test_tests_that_cannot_be_run_are_said_not_to_have_been(history, verify):
    history.commit("Need more", {"conftest.py": "import a_module_of_our_own_ci"})
    status, found = verify({MODULE: RIGHT})
    assert (status, found["tests"]) == (0, None)
    assert "a_module_of_our_own_ci" in found["no_tests"]

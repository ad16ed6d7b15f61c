"""The example and the test as text."""

import ast
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from bot.repro.minimise.pytest_file import Issue, pytest_file
from bot.repro.minimise.source import statements_of
from bot.repro.minimise.standalone import standalone
from bot.repro.runs import Program
from classifiers.reading.code.steps import RUN_COMMAND

TOOL = 'import os, sys\nprint(sys.argv[1:], os.environ["A"], os.environ["B"], """\\\\""")\n'
PROGRAM = Program(
    f"{RUN_COMMAND}\nimport sys\nfrom lib import own\nprint(sys.argv[1:], own.X, flush=True)\n"
    "run_command('python tool.py \"a b\"', B='2')\n",
    ("--fast",),
    (("A", "1"),),
    helpers={"tool.py": TOOL, "lib/own.py": "X = 'é'\n", "run_command.py": ""},
)


def python(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_the_example_needs_nothing_beside_it(tmp_path):
    (tmp_path / "example.py").write_text(standalone(PROGRAM).script)
    assert python(tmp_path, "example.py") == "['--fast'] é\n['a b'] 1 2 \\\n"


def test_the_test_leaves_no_file_behind(tmp_path):
    program = Program("from lib import own\nown.X\n", helpers=PROGRAM.helpers)
    ending = statements_of("assert own.X == 'é'")
    (tmp_path / "test_it.py").write_text(pytest_file(Issue(), program, ending, "imports", []))
    assert "1 passed" in python(tmp_path, "-B", "-m", "pytest", "-p", "no:cacheprovider")
    assert [path.name for path in tmp_path.iterdir()] == ["test_it.py"]


@given(st.lists(st.sampled_from(['"""', "'''", "\\", "\n", "import os", "é", "\0", " ", "#"])))
def test_a_title_stays_text(pieces):
    issue = Issue("o/r", 7, "".join(pieces))
    source = pytest_file(issue, Program("f()\n"), statements_of("assert f()"), "imports", ["Seen."])
    (test,) = ast.parse(source).body
    assert [type(node) for node in test.body] == [ast.Expr, ast.Assert]
    assert test.name.startswith("test_issue_7")


def test_the_name_ends_where_the_title_pauses():
    issue = Issue("o/r", 12, "[Bug]: The loader can't read a folder when its name has spaces")
    assert issue.test_name == "test_issue_12_loader_cant_read_folder"
    assert Issue(title="Wrong (-a)**x sign").test_name == "test_issue_wrong_sign"
    assert issue.file_name == "test_issue_12.py"

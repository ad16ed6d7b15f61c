from contextlib import closing

import pytest

from bot.repro.runs import Limits, Program
from bot.repro.sandbox.warm import WarmServer

IS_FORKED = "from sys import modules; print('decimal' in modules)"


@pytest.fixture
def server(sandbox, layout):
    with closing(WarmServer(sandbox, layout, Limits(2, 300), ["decimal"])) as server:
        yield server


def test_one_run_leaves_nothing_for_the_next(server):
    first = "import decimal, os; decimal.mark = open('/tmp/mark', 'w'); os.system('sleep 60 &')"
    assert server.run(Program(first + "\nprint('first')")).outcome == "passed"
    second = """
import decimal, os
processes = sum(map(str.isdigit, os.listdir("/proc")))
print(hasattr(decimal, "mark"), os.path.exists("/tmp/mark"), processes)
"""
    assert server.run(Program(second)).stdout == "False False 2\n"


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("1 / 0", "raised"),
        ("import os; os.abort()", "signalled"),
        ("import time; time.sleep(60)", "timed_out"),
        ("while True: print('x' * 9999)", "over_limit"),
    ],
)
def test_it_goes_on_after_any_ending(server, script, outcome):
    assert server.run(Program(script)).outcome == outcome
    assert server.run(Program(IS_FORKED)).stdout == "True\n"


def test_a_server_that_a_script_broke_is_replaced(server):
    server.run(Program("import os; os.mkdir('/tmp/locked'); os.chmod('/tmp/locked', 0)"))
    assert server.run(Program("print(1)")).stdout == "1\n"
    assert server.run(Program(IS_FORKED)).stdout == "True\n"


@pytest.mark.parametrize(
    "program",
    [
        Program(IS_FORKED, variables=(("MODE", "other"),)),
        Program("import os; os.environ['MODE'] = 'other'\n" + IS_FORKED),
        Program(IS_FORKED, helpers={"decimal.py": ""}),
    ],
)
def test_what_must_precede_the_import_gets_a_fresh_run(server, program):
    assert server.run(program).stdout == "False\n"


def test_each_run_sees_its_own_checkout_edits(server, tmp_path):
    (tmp_path / "own.py").write_text("print(1)")
    edited = Program("import own", checkout=tmp_path, checkout_edits={"own.py": "print(2)"})
    assert server.run(edited).stdout == "2\n"
    assert server.run(Program("import own", checkout=tmp_path)).stdout == "1\n"


def test_an_import_that_fails_is_left_to_the_script(sandbox, layout):
    with closing(WarmServer(sandbox, layout, Limits(), ["absent"])) as server:
        assert server.run(Program("import absent")).raised.type == "ModuleNotFoundError"

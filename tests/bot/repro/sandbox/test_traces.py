"""The statement watcher, in the real sandbox."""

import pytest

from bot.repro.runs import Watch


@pytest.fixture
def trace(run):
    return lambda script, **watch: run(script, watch=Watch(**watch)).trace


def test_each_statement_keeps_its_own_value_output_and_warning(trace):
    _, total, printed, warned, text = trace(
        "import warnings\ntotal = 2 + 3\nprint(total)\nwarnings.warn('running low')\n'a' * total"
    )
    assert (total.values, total.stdout) == (("5",), "")
    assert printed.stdout == "5\n"
    assert warned.warnings == ("UserWarning: running low",)
    assert text.values == ("'aaaaa'", "aaaaa")


def test_an_exception_stops_later_statements_only_when_asked_to(trace):
    failed, after = trace("1 / 0\n2 + 2")
    assert (failed.raised.type, after.values[0]) == ("ZeroDivisionError", "4")
    assert not trace("1 / 0\n2 + 2", stop_at=("ZeroDivisionError",))[1].reached


def test_statements_after_an_exit_or_a_crash_are_not_reached(trace):
    assert [seen.reached for seen in trace("import sys\nsys.exit(0)\n3")] == [True, True, False]
    _, crashed, after = trace("import os\nos.abort()\n3")
    assert (crashed.reached, crashed.finished, after.reached) == (True, False, False)


def test_watching_drains_no_iterator_and_keeps_the_source_readable(trace):
    script = "import inspect\nrest = iter([1, 2])\nrest\nlist(rest)\ndef f():\n    return 7\n"
    seen = trace(script + "inspect.getsource(f)")
    assert seen[3].values[0] == "[1, 2]"
    assert seen[5].values[1] == "def f():\n    return 7\n"


def test_a_huge_or_unshowable_value_is_not_fatal(trace):
    odd = "class Odd:\n    def __repr__(self):\n        raise KeyError(1)\n"
    huge, _, unshowable, last = trace(f"list(range(5_000_000))\n{odd}Odd()\n1")
    assert len(huge.values[0]) == 4000
    assert (unshowable.raised, unshowable.display_error.type) == (None, "KeyError")
    assert last.values[0] == "1"


def test_lines_show_which_branch_ran(trace):
    [branch] = trace("if len(''):\n    print(1)\nelse:\n    print(2)", lines=True)
    assert branch.lines == (1, 4)

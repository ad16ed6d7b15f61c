"""The recorders and the forks, in the real sandbox."""

import sys

import pytest

from tests.bot.diagnosis.reports import NO_SORT, SORTS_IN_PLACE, diagnosed, places, verified
from tests.bot.repro.environments.conftest import cache, index, lab, programs

__all__ = ["cache", "index", "lab", "programs"]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

IN_A_CHILD = """\
import subprocess, sys

def _add_up(prices):
    return sum(prices[1:])

def total(prices):
    code = f"import shop; print(shop._add_up({prices}))"
    return int(subprocess.check_output([sys.executable, "-c", code]))
"""


@pytest.fixture
def lab_with(index, lab):
    def publish(code):
        index.publish("setuptools", "70.0", "2020-01-01")
        index.publish("shop", "1.5", "2024-01-01", code=code)
        return lab

    return publish


def test_a_workaround_and_the_place_are_found(lab_with):
    result = diagnosed(lab_with(SORTS_IN_PLACE), "print(shop.lowest((7, 2, 9)))", NO_SORT)
    assert [fix.gave for fix in verified(result, "search")] == ["[2]"]
    assert places(result) == ["lowest"]


def test_what_a_child_process_ran_is_a_suspect(lab_with):
    code = "print(shop.total([100, 20, 3]))"
    result = diagnosed(lab_with(IN_A_CHILD), code, "23", "I expected `123`.")
    assert set(places(result)) == {"total", "_add_up"}

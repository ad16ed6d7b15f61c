from dataclasses import replace

import pytest

from bot.jobs.permission_to_run import approvals, permitted
from bot.repro.request import Request
from classifiers.reading.report import read_report
from classifiers.reading.workspace import Workspace
from classifiers.thread import Thread

THREAD = Thread("acme/widgets", 1, "It crashes", "", "stranger")
SEEN = Workspace("print(1)\n", alternatives=(Workspace("print(2)\n"),))


def request(snippet):
    return Request(replace(read_report(THREAD, None), snippet=snippet))


def what_runs(snippet, trusted=False):
    allowed = permitted(request(snippet), THREAD, lambda _: trusted, approvals(request(SEEN)))
    return allowed and allowed.report.snippet


@pytest.mark.parametrize(
    "change",
    [
        {"code": "print(3)\n"},
        {"arguments": ("--all",)},
        {"variables": (("MODE", "1"),)},
        {"files": (("helper.py", "print(3)"),)},
    ],
)
def test_an_approval_covers_no_other_input_to_the_run(change):
    assert what_runs(replace(SEEN, **change)) is None


def test_an_approval_outlasts_a_new_description_of_the_same_code():
    described = replace(SEEN, repairs=("added an import",), guessed=True, states_expected=True)
    assert what_runs(described) == described


def test_a_strangers_further_reading_is_left_out():
    more = replace(SEEN, alternatives=(*SEEN.alternatives, Workspace("print(3)\n")))
    assert (what_runs(more), what_runs(more, trusted=True)) == (SEEN, more)

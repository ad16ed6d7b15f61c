from dataclasses import replace

import pytest

from bot.jobs.running.permission_to_run import approvals, permitted
from bot.repro.request import Request
from classifiers.reading.report import read_report
from classifiers.reading.workspace import Workspace
from classifiers.thread import Thread

THREAD = Thread("acme/widgets", 1, "It crashes", "", "stranger")
SEEN = Workspace("print(1)\n")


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


def test_once_a_stranger_edits_the_post_only_its_approved_script_runs():
    approved, edited = approvals(request(SEEN)), replace(request(SEEN), text="Or `print(3)`")
    assert permitted(request(SEEN), THREAD, lambda _: False, approved).reads_posts
    allowed = permitted(edited, THREAD, lambda _: False, approved)
    assert (allowed.report.snippet, allowed.reads_posts) == (SEEN, False)


def test_a_replys_code_runs_by_the_role_of_its_own_author():
    others = (("maintainer", "print(2)"), ("passer-by", "print(3)"))
    asked = replace(request(SEEN), others=others)
    allowed = permitted(asked, THREAD, lambda login: login == "maintainer", ())
    assert (allowed.report.snippet, allowed.reads_posts) == (None, False)
    assert allowed.others == others[:1]
    assert permitted(asked, THREAD, lambda login: login == "stranger", ()).others == ()

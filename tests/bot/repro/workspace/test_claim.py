import pytest

from bot.repro.request import Request
from bot.repro.runner import Runner
from bot.repro.workspace.claims import claim_of
from classifiers.reading.report import read_report
from classifiers.reading.workspace import Workspace
from classifiers.thread import Thread
from tests.bot.repro.verdicts.traces import fence
from tests.stub_lab import StubLab

ERROR = "ValueError: the till is closed for today"


@pytest.mark.parametrize(("words", "is_context"), [("does not happen", True), ("fails", False)])
def test_an_error_that_a_good_run_shows_too_is_context(words, is_context):
    stray = fence(f"DEBUG: the drawer is open\n{ERROR}")
    body = f"The log has a stray line:{stray}It {words} on the other till:{fence(ERROR)}"
    report = read_report(Thread("o/shop", 1, "A stray line", body), "shop")
    runner = Runner(StubLab(), Request(report, f"A stray line\n{body}"))
    assert (claim_of(runner, Workspace("import shop"), "shop").report.error is None) == is_context

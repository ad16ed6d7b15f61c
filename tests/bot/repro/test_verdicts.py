from pathlib import Path

import pytest

from bot.repro.environments.spec import Environment
from bot.repro.runs import Raised, RaisedFrame, Run
from bot.repro.verdicts.errors import same_message
from bot.repro.verdicts.judge import Claim, judge
from bot.repro.verdicts.outputs import shows
from classifiers.reading.findings import Frame, Platform
from classifiers.reading.report import Report
from classifiers.reading.snippet import Snippet
from classifiers.reading.tracebacks import failure_from

SCRIPT = "import shop\nshop.pay(3)\n"
MESSAGE = "cannot pay 3 coins from an empty purse"
ERROR = failure_from("ValueError", MESSAGE, [Frame("buy.py", 2, "<module>", "shop.pay(3)")])
IN_SCRIPT = RaisedFrame("script", "script.py", 2, "<module>")
IN_LIBRARY = RaisedFrame("library", "shop/cart.py", 9, "pay")
ENVIRONMENT = Environment("shop", "1.0", "3.11", {"shop": "1.0"}, Path())
PASSED = Run("passed", 1)


def raised(kind, message, frames=(IN_SCRIPT, IN_LIBRARY)):
    return Run("raised", 1, raised=Raised(kind, message, frames))


def judged(run, snippet=None, **report):
    claim = Claim(Report(**{"error": ERROR} | report), "Title", snippet or Snippet(SCRIPT))
    judgement = judge(run, claim, ENVIRONMENT)
    return judgement.obstacle or judgement.verdict


@pytest.mark.parametrize(
    ("reported", "seen", "same"),
    [
        ("bad shape (3, 4) for layer dense_1", "bad shape (8, 4) for layer dense", True),
        ("cannot open the purse because it", "cannot open the purse because it is shut", True),
        ("<Cart at 0x7f1> is not ready to pay", "<Cart at 0x9a2> is not ready to pay", True),
        ("'Cart' object has no attribute 'pay'", "'Cart' object has no attribute 'add'", False),
        ("index is out of range", "value is out of range", False),
        ("'price'", "'count'", False),
        ("0", "7", False),
    ],
)
def test_messages_agree_but_for_their_particulars(reported, seen, same):
    assert same_message(reported, seen) is same


@pytest.mark.parametrize(
    ("run", "outcome"),
    [
        (raised("ValueError", MESSAGE), "reproduced"),
        (raised("TypeError", MESSAGE), "different_error"),
        (raised("ValueError", "the till is closed for today"), "different_error"),
        (PASSED, "not_reproduced"),
        (Run("passed", 1, stdout=f"ValueError: {MESSAGE}"), "inconclusive"),
        (raised("ModuleNotFoundError", "No module named 'mine'"), "module"),
        (raised("FileNotFoundError", "[Errno 2] No such file or directory: 'a.csv'"), "files"),
        (raised("URLError", "<urlopen error no route>"), "network"),
        (raised("NameError", "name 'shop' is not defined", [IN_SCRIPT]), "fragment"),
        (Run("timed_out", 60), "limit"),
        (Run("over_limit", 1, limit="memory"), "limit"),
        (Run("exited", 1, stderr="usage: buy.py", exit_status=2), "fragment"),
    ],
)
def test_a_run_is_judged_against_the_reported_error(run, outcome):
    assert judged(run) == outcome


@pytest.mark.parametrize(
    "script",
    [
        "import shop\nraise ValueError(shop.text())\n",
        f"import shop\nshop.fail({MESSAGE!r})\n",
        "import json\njson.pay(3)\n",
    ],
)
def test_code_that_raises_the_error_itself_reproduces_nothing(script):
    assert judged(raised("ValueError", MESSAGE, [IN_SCRIPT]), Snippet(script)) == "fragment"


def test_a_class_whose_body_was_left_out_is_a_fragment():
    run = raised("TypeError", "Can't instantiate abstract class Till", [IN_SCRIPT])
    assert judged(run, Snippet("import shop\nclass Till(shop.Base): ...\nTill()")) == "fragment"


def test_a_missing_file_is_ours_to_lack_even_when_the_report_shows_the_same():
    message = "[Errno 2] No such file or directory: 'a.csv'"
    error = failure_from("FileNotFoundError", message)
    assert judged(raised("FileNotFoundError", message), error=error) == "files"


@pytest.mark.parametrize(
    ("snippet", "report", "obstacle"),
    [
        (Snippet(SCRIPT), {"topics": ("performance",)}, "inconclusive"),
        (Snippet(SCRIPT), {"platform": Platform(os="Windows 11")}, "platform"),
        (Snippet(SCRIPT), {"versions": {"python": "3.8.2"}}, "environment"),
        (Snippet(SCRIPT), {"versions": {"shop": "1.0.dev3"}}, "environment"),
        (Snippet(SCRIPT, stand_in="stand-in data"), {}, "inconclusive"),
        (Snippet(SCRIPT, guessed=True), {}, "inconclusive"),
        (Snippet("import shop\nshop.add(3)\n"), {}, "fragment"),
        (Snippet("import shop\ndef main():\n    shop.pay(3)\nshop.add(1)\n"), {}, "fragment"),
        (
            Snippet("import shop\ntry:\n    shop.pay(3)\nexcept Exception:\n    pass\n"),
            {},
            "fragment",
        ),
        (Snippet(SCRIPT), {"error": None}, "inconclusive"),
    ],
)
def test_a_clean_run_does_not_clear_what_it_did_not_test(snippet, report, obstacle):
    assert judged(PASSED, snippet, **report) == obstacle


@pytest.mark.parametrize(
    ("printed", "expected", "outcome"),
    [
        ("total: -1", "total: 0", "reproduced"),
        ("total: 0", "total: 0", "not_reproduced"),
        ("total: 5", "total: 0", "inconclusive"),
        ("total: 0", None, "not_reproduced"),
        ("total: np.int64(-1)", None, "reproduced"),
        ("", None, "inconclusive"),
    ],
)
def test_wrong_output_is_judged_by_value(printed, expected, outcome):
    snippet = Snippet(SCRIPT, wrong_output="total: -1", expected_output=expected)
    assert judged(Run("passed", 1, stdout=printed), snippet, error=None) == outcome


def test_printing_the_wrong_output_as_a_literal_reproduces_nothing():
    snippet = Snippet("import shop\nprint('total: -1')\n", wrong_output="total: -1")
    assert judged(Run("passed", 1, stdout="total: -1"), snippet, error=None) == "fragment"


@pytest.mark.parametrize(
    ("printed", "wanted"), [("0.30000000000000004", "0.3"), ("a < b", "a > b")]
)
def test_small_differences_that_may_be_the_bug_are_kept(printed, wanted):
    assert not shows(printed, wanted)


def test_a_signal_must_be_the_reported_one_and_not_self_inflicted():
    crash, segfault = failure_from("SIGSEGV", ""), Run("signalled", 1, signal="SIGSEGV")
    assert judged(segfault, error=crash) == "reproduced"
    assert judged(Run("signalled", 1, signal="SIGABRT"), error=crash) == "different_error"
    staged = Snippet("import ctypes, shop\nctypes.string_at(0)\n")
    assert judged(segfault, staged, error=crash) == "fragment"


def test_a_hang_counts_only_where_one_was_reported_and_is_not_written_in():
    hung = Run("timed_out", 60)
    assert judged(hung, error=None, topics=("hang",)) == "reproduced"
    endless = Snippet("import shop\nwhile True:\n    pass\n")
    assert judged(hung, endless, error=None, topics=("hang",)) == "limit"


def test_a_reported_warning_is_looked_for():
    warning = "FutureWarning: paying in coins will be removed"
    claim = Claim(Report(), f"pay() warns for no reason\n{warning}", Snippet(SCRIPT))
    warned = Run("passed", 1, stderr=f"script.py:2: {warning}")
    assert [judge(run, claim, ENVIRONMENT).verdict for run in (warned, PASSED)] == [
        "reproduced",
        "not_reproduced",
    ]

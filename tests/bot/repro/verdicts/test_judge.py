from pathlib import Path

import pytest

from bot.repro.environments.spec import Environment
from bot.repro.runs import Raised, RaisedFrame, Run
from bot.repro.verdicts.claim import Claim
from bot.repro.verdicts.errors import same_message
from bot.repro.verdicts.judge import judge
from bot.repro.verdicts.plain import inferred_trace
from classifiers.reading.findings import Frame, Platform
from classifiers.reading.report import Report
from classifiers.reading.tracebacks import failure_from
from classifiers.reading.workspace import Workspace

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
    claim = Claim(
        Report(**{"error": ERROR, "package": "shop"} | report),
        "Title",
        snippet or Workspace(SCRIPT),
    )
    judgement = judge(inferred_trace(run, claim.workspace.code), claim, ENVIRONMENT)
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
        ("the coins must be counted first", "the coins must not be counted first", False),
        ("the coins must be counted", "the coins must be counted, and not weighed", True),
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
    assert judged(raised("ValueError", MESSAGE, [IN_SCRIPT]), Workspace(script)) == "fragment"


def test_a_class_whose_body_was_left_out_is_a_fragment():
    run = raised("TypeError", "Can't instantiate abstract class Till", [IN_SCRIPT])
    assert judged(run, Workspace("import shop\nclass Till(shop.Base): ...\nTill()")) == "fragment"


def test_a_missing_file_is_ours_to_lack_even_when_the_report_shows_the_same():
    message = "[Errno 2] No such file or directory: 'a.csv'"
    error = failure_from("FileNotFoundError", message)
    assert judged(raised("FileNotFoundError", message), error=error) == "files"


@pytest.mark.parametrize(
    ("snippet", "report", "obstacle"),
    [
        (Workspace(SCRIPT), {"topics": ("performance",)}, "inconclusive"),
        (Workspace(SCRIPT), {"platform": Platform(os="Windows 11")}, "platform"),
        (Workspace(SCRIPT), {"versions": {"python": "3.8.2"}}, "environment"),
        (Workspace(SCRIPT), {"versions": {"shop": "1.0.dev3"}}, "environment"),
        (Workspace(SCRIPT, stand_in="stand-in data"), {}, "inconclusive"),
        (Workspace(SCRIPT, guessed=True), {}, "inconclusive"),
        (Workspace("import shop\nshop.add(3)\n"), {}, "fragment"),
        (Workspace("import shop\ndef main():\n    shop.pay(3)\nshop.add(1)\n"), {}, "fragment"),
        (
            Workspace("import shop\ntry:\n    shop.pay(3)\nexcept Exception:\n    pass\n"),
            {},
            "fragment",
        ),
        (Workspace(SCRIPT), {"error": None}, "inconclusive"),
    ],
)
def test_a_clean_run_does_not_clear_what_it_did_not_test(snippet, report, obstacle):
    assert judged(PASSED, snippet, **report) == obstacle


def test_a_signal_must_be_the_reported_one_and_not_self_inflicted():
    crash, segfault = failure_from("SIGSEGV", ""), Run("signalled", 1, signal="SIGSEGV")
    assert judged(segfault, error=crash) == "reproduced"
    assert judged(Run("signalled", 1, signal="SIGABRT"), error=crash) == "different_error"
    staged = Workspace("import ctypes, shop\nctypes.string_at(0)\n")
    assert judged(segfault, staged, error=crash) == "fragment"


def hung(idle):
    return Run("timed_out", 60, last_line=2, idle_seconds=idle)


def test_a_hang_counts_only_where_one_was_reported_and_one_line_is_stuck():
    assert judged(hung(idle=58), error=None, topics=("hang",)) == "reproduced"
    assert judged(hung(idle=0), error=None, topics=("hang",)) == "limit"
    assert judged(hung(idle=58), error=None) == "limit"


@pytest.mark.parametrize(
    ("call", "outcome"), [("shop.serve()", "limit"), ("shop.pay(preserve_order=1)", "reproduced")]
)
def test_a_call_that_waits_by_design_is_no_hang(call, outcome):
    workspace = Workspace(f"import shop\n{call}\n")
    assert judged(hung(idle=58), workspace, error=None, topics=("hang",)) == outcome


@pytest.mark.parametrize(
    ("system", "outcome"), [("macOS 14", "platform"), ("Linux virtual machine", "not_reproduced")]
)
def test_only_another_system_casts_doubt_on_a_pass(system, outcome):
    assert judged(PASSED, platform=Platform(os=system)) == outcome


@pytest.mark.parametrize(
    ("kind", "message", "obstacle"),
    [
        ("TclError", "no display name and no $DISPLAY environment variable", "platform"),
        ("RuntimeError", "Failed to process string with tex: latex could not be found", "platform"),
        ("RuntimeError", "This build has no support for TensorRT", "platform"),
        ("ValueError", "Please provide a TPU Name to connect to.", "accelerator"),
        ("ValueError", "cannot read it, as netCDF4 is not installed", "module"),
        ("OSError", "[Errno 28] No space left on device", "limit"),
    ],
)
def test_what_the_sandbox_lacks_is_never_the_reporters_failure(kind, message, obstacle):
    assert judged(raised(kind, message)) == obstacle


def test_code_that_waits_for_input_clears_nothing():
    script = "import shop, sys\nfor line in sys.stdin:\n    shop.pay(3)\n"
    assert judged(PASSED, Workspace(script)) == "fragment"


def test_a_pass_on_the_cpu_does_not_clear_a_gpu_report_and_a_failure_counts():
    assert judged(PASSED, topics=("accelerator",)) == "accelerator"
    assert judged(raised("ValueError", MESSAGE), topics=("accelerator",)) == "reproduced"

from datetime import date

import pytest

from tests.bot.diagnosis.reports import diagnosed, places, post, verified
from tests.git_history import MODULE, History
from tests.stub_lab import StubLab, triage

GAP = "\n\ndef spare():\n" + "    pass\n" * 6 + "\n\n"
SOURCE = "def name():\n    return {name!r}\n" + GAP + "def half(number):\n    return {half}\n"
REPORT = post("print(tally.half(25))", "12", "I expected `12.5`.").replace("shop", "tally")
REFUSES = """\
def half(number):
    if number < 0:
        raise ValueError("only what is there can be halved")
    return number / 2
"""
TEST = """\
import pytest
import tally

def test_a_debt_is_refused():
    with pytest.raises(ValueError, match={match!r}):
        tally.half(-1)
"""


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "tally")


def on(history, lab, body=REPORT):
    return triage(
        lab, body, reported="1.1", package="tally", checkout=history.path, diagnosing=True
    )


def regressed(history):
    lab = StubLab()
    history.commit("Name it", {MODULE: SOURCE.format(name="old", half="number / 2")})
    history.release("1.0", lab)
    history.commit("Tidy (#41)", {MODULE: SOURCE.format(name="new", half="number // 2")})
    history.release("1.1", lab)
    history.noise()
    return lab


def test_a_revert_has_only_the_hunk_that_matters_and_git_applies_it(history, tmp_path):
    result = on(history, regressed(history))
    (fix,) = verified(result, "revert")
    assert fix.passed_on == (f"main ({history.head[:10]})",)
    (tmp_path / "revert.diff").write_text(fix.diff + "\n")
    history.git("apply", tmp_path / "revert.diff")
    assert (history.path / MODULE).read_text() == SOURCE.format(name="new", half="number / 2")
    assert places(result)[0] == "half"
    assert "(../blob/v1.1/src/tally/__init__.py#L" in result.comment
    assert result.comment.index("For maintainers") < result.comment.index("number / 2")


def test_nothing_later_than_the_day_is_seen(history):
    lab = regressed(history)
    history.day = "2024-05-01"
    history.commit("Mend it (#57)", {MODULE: SOURCE.format(name="new", half="number / 2")})
    history.release("1.2", lab)
    assert on(history, lab).evidence.fixed_by.pull_request == 57
    then = on(history, lab.as_of(date(2024, 4, 30)))
    found = then.evidence
    assert (found.latest_version, found.on_main, found.fixed_by) == ("1.1", "present", None)
    assert "#57" not in then.comment


def test_a_function_that_the_reporter_rewrote_is_tried():
    source = (
        "def total(prices):\n    kept = [price for price in prices[1:]]\n    return sum(kept)\n"
    )
    wish = f"I expected `123`. The fix could be:\n\n```python\n{source.replace('[1:]', '')}```"
    result = diagnosed(source, "print(shop.total([100, 20, 3]))", "23", wish)
    assert [fix.nature for fix in verified(result, "thread")] == ["library"]
    assert "The patch in the report makes it pass" in result.comment


@pytest.mark.parametrize(("match", "is_meant"), [("can be halved", True), ("too large", False)])
def test_an_error_that_the_librarys_test_expects_is_no_confirmed_bug(history, match, is_meant):
    lab = StubLab()
    history.commit("Refuse", {MODULE: REFUSES, "tests/test_half.py": TEST.format(match=match)})
    history.release("1.1", lab)
    body = post("tally.half(-8)", "ValueError: only what is there can be halved")
    result = on(history, lab, body.replace("shop", "tally"))
    assert ("**Reproduced**" in result.comment) != is_meant
    assert ("`tests/test_half.py::test_a_debt_is_refused` expects it" in result.comment) == is_meant


def test_so_is_one_that_its_docstring_names():
    source = REFUSES.replace(":\n", ':\n    """Raises ValueError for a debt."""\n', 1)
    result = diagnosed(source, "shop.half(-8)", "ValueError: only what is there can be halved")
    assert (result.evidence.deliberate.raised_at, result.evidence.deliberate.test) == (
        "shop.py:4",
        None,
    )
    assert "made it pass" not in result.comment


def test_a_diff_in_the_thread_that_cures_only_the_reported_input_is_not_verified():
    source = "def half(number):\n    return number / (number % 2)\n"
    diff = "--- a/shop.py\n+++ b/shop.py\n@@\n-    return number / (number % 2)\n"
    diff += "+    return 2.0 if number == 4 else number / (number % 2)"
    body = post("print(shop.half(4))", "ZeroDivisionError: division by zero")
    result = triage({"1.0": source}, body, f"This fixes it:\n```diff\n{diff}\n```", diagnosing=True)
    [fix] = (fix for fix in result.evidence.fixes if fix.is_patch)
    assert (fix.verified, fix.review.code) == (False, "partial")
    assert "made it pass" not in result.comment and "it is partial" in result.comment


def test_a_diff_that_cures_the_reported_kind_of_input_stays_verified_and_says_what_is_left():
    source = "def half(number, exact=False):\n    if exact:\n"
    source += "        return number / (number - number)\n"
    source += "    return number / (number * 0)\n"
    diff = "--- a/shop.py\n+++ b/shop.py\n@@\n-        return number / (number - number)\n"
    diff += "+        return number / 2"
    body = post("print(shop.half(4, exact=True))", "ZeroDivisionError: division by zero")
    result = triage({"1.0": source}, body, f"This fixes it:\n```diff\n{diff}\n```", diagnosing=True)
    [fix] = (fix for fix in result.evidence.fixes if fix.is_patch)
    assert (fix.verified, fix.review.code) == (True, "partial")
    assert "made it pass" in result.comment and "It still fails without" in result.comment

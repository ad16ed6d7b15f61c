import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.repro.verdicts.values import Reader
from tests.bot.repro.verdicts.traces import claim_for, code_of, error, fence

CODE = "import shop\nprint(shop.total([]))"
SCRIPT = fence(CODE, "python")


@pytest.mark.parametrize(
    "body",
    [
        f"{SCRIPT}Output:{fence('-1')}Expected:{fence('0')}",
        fence(f"{CODE}  # prints -1, expected 0"),
        fence(f"{CODE}\n# -1") + "I expected `0`.",
        f"{SCRIPT}It returns `-1` instead of `0`.",
        f"{SCRIPT}It should be 0, but I get -1.",
        f"{SCRIPT}It should print `0`, not `-1`.",
        f"{SCRIPT}### Expected Results\n\n0\n\n### Actual Results\n\n-1\n",
        f"{SCRIPT}**Actual**\n- total: -1\n\n**Expected**\n- total: 0\n",
        f"{SCRIPT}The output is\n`-1`\nand `0` was expected.",
        fence(">>> import shop\n>>> shop.total([])\n-1") + "It should be `0`.",
        fence("In [1]: import shop\nIn [2]: shop.total([])\nOut[2]: -1") + "Expected: `0`",
        SCRIPT + fence("$ python total.py\n-1") + f"I expect{fence('0')}",
        SCRIPT + fence("expected: 0\nactual: -1"),
    ],
)
def test_a_result_is_found_wherever_the_post_shows_it(body):
    claim = claim_for(body)
    assert [code_of(claim, "-1"), code_of(claim, "0")] == ["result", "expected"]
    assert code_of(claim, "7") in ("mismatch", "unquoted")


@pytest.mark.parametrize(
    "words", ["I have 0 idea why, on 2 machines.", "It is `0` or so.", "See step 0."]
)
def test_a_short_value_in_passing_is_no_quote(words):
    assert code_of(claim_for(SCRIPT + words), "0") == "unquoted"


def test_a_telling_value_is_found_in_any_sentence():
    claim = claim_for(f"{SCRIPT}Why on earth Basket([3, 4], paid=None) here?")
    assert code_of(claim, "Basket([3, 4], paid=None)") == "result"


@pytest.mark.parametrize(
    ("quoted", "printed", "code"),
    [
        ("[1.50, -2.]", "[ 1.5 -2.0]", "result"),
        ("(1.5, True)", "(np.float64(1.5), np.True_)", "result"),
        ("<Cart at 0x7f12> 3", "<Cart at 0x99aa> 3", "result"),
        ("[1, 2,\n 3, 4]", "[1, 2, 3, 4]", "result"),
        ("{'a', 'b', 'c'}", "{'c', 'a', 'b'}", "result"),
        ("[1, 2, 3]", "[3, 2, 1]", "mismatch"),
        ("total 0.3", "total 0.30000000000000004", "mismatch"),
        ("total 1.0", "total 1", "mismatch"),
        ("total inf", "total 7e901", "unquoted"),
        ("{'total': 12.5}", "{'total': '12.5'}", "mismatch"),
        ('{"total": "12.5"}', "{'total': '12.5'}", "result"),
    ],
)
def test_results_are_compared_by_value(quoted, printed, code):
    assert code_of(claim_for(f"{SCRIPT}Output:{fence(quoted)}"), printed) == code


def test_order_counts_unless_two_runs_disagree_on_it():
    claim = claim_for(SCRIPT + "Output:" + fence("ash 1\nelm 0\nfir 2"))
    ours, other = "fir 2\nash 1\nelm 0", "elm 0\nfir 2\nash 1"
    assert code_of(claim, ours, again=[ours]) == "mismatch"
    assert code_of(claim, ours, again=[other]) == "result"


TWO = "import shop\nprint(shop.total([1]))\nprint(shop.total([]))"


def test_a_line_of_context_that_agrees_reproduces_nothing():
    output = fence("sum 1\nsum -1")
    claim = claim_for(f"{fence(TWO)}Output:{output}")
    assert [code_of(claim, "sum 1", last) for last in ("sum -1", "sum 0")] == ["result", "mismatch"]


def test_a_result_that_is_called_right_reproduces_nothing():
    claim = claim_for(fence(f"{CODE}  # 12.5, which is correct") + "But the receipt looks odd.")
    assert code_of(claim, "12.5") == "unquoted"


def test_output_before_an_error_that_never_came_reproduces_nothing():
    log = 'paying now\nTraceback (most recent call last):\n  File "a.py", line 2, in <module>\n'
    claim = claim_for(SCRIPT + fence(f"{log}ValueError: no coins are left"))
    assert code_of(claim, "paying now") != "result"


def test_printing_the_wrong_output_as_a_literal_reproduces_nothing():
    claim = claim_for(fence("import shop\nprint('total: -1')") + f"Output:{fence('total: -1')}")
    assert code_of(claim, "total: -1") == "unquoted"


def test_an_error_in_a_session_stops_nothing():
    typed = ">>> import shop\n>>> shop.pay()\nKeyError: 'till'\n>>> shop.add(0)\n"
    claim = claim_for(fence(f"{typed}ValueError: cannot add nothing to a cart"))
    second = error("ValueError", "cannot add nothing to a cart")
    assert code_of(claim, error("NameError", "name 'x' is not defined"), second) == "error"


def test_an_error_that_the_code_catches_and_prints_counts():
    code = "import shop\ntry:\n    shop.pay()\nexcept Exception as e:\n    print(e)"
    claim = claim_for(fence(code) + fence("ValueError: cannot pay from an empty purse"))
    assert code_of(claim, {"stdout": "cannot pay from an empty purse\n"}) == "printed_error"


def test_a_reported_warning_is_looked_for():
    warning = "FutureWarning: paying in coins will be removed"
    claim = claim_for(SCRIPT + fence(warning), title="total() warns for no reason")
    assert [code_of(claim, {"warnings": (warning,)}), code_of(claim, "")] == [
        "warning",
        "no_warning",
    ]


@given(st.lists(st.floats(allow_nan=False) | st.integers(), min_size=1, max_size=20))
def test_a_list_reads_the_same_however_it_is_spaced(numbers):
    spread = "[" + " ,\n  ".join(map(repr, numbers)) + " ]"
    assert Reader().tokens(spread) == Reader().tokens(repr(numbers))


@pytest.mark.parametrize(
    ("ours", "again", "code"),
    [
        ("[1, 2.5]", "[1, 2.5]", "other_result"),
        ("[1, 2.5]", "[1, 3.5]", "mismatch"),
        ("[2, nan]", "[2, nan]", "mismatch"),
    ],
)
def test_a_transcript_is_cleared_by_a_steady_value_of_another_kind(ours, again, code):
    claim = claim_for(fence(">>> import shop\n>>> shop.total([])\n[1, nan]"))
    assert code_of(claim, ours) == "mismatch"
    assert (code_of(claim, ours, again=[again]) == "other_result") == (code == "other_result")

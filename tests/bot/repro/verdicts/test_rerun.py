import pytest

from tests.bot.repro.verdicts.traces import claim_for, error, fence, later

EMPTY = error("ValueError", "cannot pay 3 coins from an empty purse")
FAILS = fence("import shop\ncart = shop.Cart()\ncart.pay(3)") + fence(
    f"ValueError: {EMPTY.message}"
)
SESSION = (
    ">>> import shop\n>>> shop.total([1])  # fine\n[1, 'EUR']\n>>> shop.total([])\n[-1, 'EUR']"
)
WRONG = fence(SESSION) + "I expected `[0, 'EUR']`."


@pytest.mark.parametrize(
    ("after", "code"),
    [
        (EMPTY, "error"),
        ("", "no_error"),
        (error("ValueError", "Your purse has too few coins in it."), "reworded"),
        (error("TypeError", "coins must be counted", "count"), "other_error"),
        (error("AttributeError", "'Cart' object has no attribute 'pay'", None), "api_missing"),
        (error("ModuleNotFoundError", "No module named 'bank'"), "module"),
    ],
)
def test_an_error_is_followed_to_another_release(after, code):
    assert later(claim_for(FAILS), [EMPTY], [after]) == code


def test_the_error_is_not_gone_where_its_input_could_not_be_made():
    after = [
        error("TypeError", "a cart needs an owner"),
        error("NameError", "name 'cart' is not defined"),
    ]
    assert later(claim_for(FAILS), [EMPTY], after) == "other_error"


@pytest.mark.parametrize(
    ("context", "result", "code"),
    [
        ("[1, 'EUR']", "[-1, 'EUR']", "result"),
        ("[1, 'EUR']", "[np.int64(-1), 'EUR']", "result"),
        ("[1, 'USD']", "[-1, 'EUR']", "result"),
        (error("KeyError", "'rate'"), "[-1, 'EUR']", "result"),
        ("[1, 'EUR']", "[0, 'EUR']", "expected"),
        ("[1, 'EUR']", "[None, 'EUR']", "other_result"),
        ("[1, 'EUR']", error("KeyError", "'rate'"), "other_error"),
    ],
)
def test_only_the_wrong_result_decides_and_only_the_expected_one_is_a_fix(context, result, code):
    assert later(claim_for(WRONG), ["[1, 'EUR']", "[-1, 'EUR']"], [context, result]) == code


def test_a_fix_must_give_the_result_that_the_post_expects():
    before, after = ["[1, 'EUR']", "[-1, 'EUR']"], ["[1, 'EUR']", "[5, 'EUR']"]
    assert later(claim_for(WRONG), before, after, strict=True) == "mismatch"


def test_an_error_ends_a_wrong_result_where_the_post_wished_for_one():
    claim = claim_for(fence(">>> import shop\n>>> shop.pay(-3)\n[-3]"), "pay(-3) should raise")
    assert later(claim, ["[-3]"], [error("ValueError", "no debts")]) == "other_result"

from dataclasses import replace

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
    assert later(claim_for(FAILS), [EMPTY], after) == "stopped_earlier"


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


def checked(output, status):
    return {"stdout": output, "values": (status,)}


UNUSED = "cart.py:3:0: W0611: Unused import coins (unused-import)\n"
NO_DOCS = "cart.py:1:0: C0114: Missing module docstring (missing-module-docstring)\n"


@pytest.mark.parametrize(
    ("after", "code"),
    [
        (checked(NO_DOCS + UNUSED, "20"), "result"),
        (checked("W:  3, 0: Unused import coins\n", "4"), "reworded"),
        (checked(NO_DOCS, "16"), "no_message"),
        (checked("", "0"), "no_message"),
        (checked("cart.py:3:0: E0401: Unable to find it (import-error)\n", "2"), "other_result"),
        (checked("", "1"), "other_result"),
    ],
)
def test_a_checkers_false_message_is_fixed_once_it_is_gone(after, code):
    body = (
        "cart.py:" + fence("import coins") + fence(f"$ python -m shop cart.py\n{NO_DOCS}{UNUSED}")
    )
    claim = replace(claim_for(body, "A false unused-import"), modules=frozenset(["shop"]))
    assert later(claim, [checked(NO_DOCS + UNUSED, "20")], [after]) == code

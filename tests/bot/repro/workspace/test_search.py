import pytest

from tests.stub_lab import StubLab, releases, triage

SHOP = '''
"""
>>> import shop as till
>>> from shop.bulk_import import loader
>>> basket = till.Cart("empty")
"""
import os

class Cart:
    def __init__(self, name=""):
        self.name = name

    def pay(self, *, tip=0):
        raise ValueError("there is nothing in the cart to pay for")

def total(prices):
    if os.environ.get("SHOP_STRICT") or None in prices:
        raise TypeError("a price is missing from the list")
    return sum(prices)

async def fetch(item):
    raise LookupError("the shelf has no such item on it")

def parse(text):
    return text
'''
UNPAID = "ValueError: there is nothing in the cart to pay for"
MISSING = "TypeError: a price is missing from the list"


def fence(text):
    return f"```\n{text}\n```\n"


def evidence_of(body, *comments, history=None, **options):
    return triage(history or {"1.0": SHOP}, body, *comments, bisect=False, **options).evidence


@pytest.mark.parametrize(
    ("body", "repair"),
    [
        (fence("till.Cart().pay()") + fence(UNPAID), "added the import of `till`"),
        (fence("sp.Cart().pay()") + fence(UNPAID), "added the import of `sp`"),
        ("When I call `shop.total([1, None])` I get\n" + fence(MISSING), "from a sentence"),
        (fence(f">> import shop\n>> shop.total([None])\n{MISSING}"), "removed the prompts"),
        (
            "With `SHOP_STRICT=1`:\n" + fence("import shop\nshop.total([1])") + fence(MISSING),
            "set `SHOP_STRICT`",
        ),
        (
            fence("import shop\nitem = await shop.fetch(3)")
            + fence("LookupError: the shelf has no such item on it"),
            "event loop",
        ),
        (
            fence(
                "TypeError      Traceback (most recent call last)\n"
                "<ipython-input-3-ab12> in <module>\n      1 prices = [4, None]\n"
                f"----> 2 shop.total(prices)\n\n{MISSING}"
            ),
            "from the traceback",
        ),
        (
            fence(
                "______ test_sum ______\n\n    def test_sum():\n        prices = [None]\n"
                f">       shop.total(prices)\nE       {MISSING}\n\ntest_till.py:9: TypeError"
            ),
            "from the traceback",
        ),
    ],
)
def test_code_is_completed_until_it_gives_what_the_post_quotes(body, repair):
    found = evidence_of(body)
    assert found.verdict == "reproduced", found.reason
    assert repair in "; ".join(found.repairs)


def test_guesses_build_on_one_another():
    body = fence("cart = till.Cart()") + fence(
        f'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n'
        f"    cart.pay(tip=2)\n{UNPAID}"
    )
    found = evidence_of(body)
    assert found.verdict == "reproduced"
    assert found.script.endswith("import shop as till\ncart = till.Cart()\ncart.pay(tip=2)\n")


def test_code_that_runs_as_pasted_is_run_in_no_other_way():
    lab = StubLab(releases({"1.0": SHOP}))
    body = "See `shop.total([2])`.\n" + fence("import shop\nshop.total([None])") + fence(MISSING)
    triage(lab, body, bisect=False)
    assert lab.ran == ["1.5", "1.5", "1.9", "1.9"]


@pytest.mark.parametrize(
    "body",
    [
        "When I call `shop.total([1, 2])` I get\n" + fence(MISSING),
        "When I call `shop.Cart(1).pay()` I get\n" + fence(MISSING),
        "Calling `shop.total([None])` raises a TypeError.",
        "`shop.total([1000, 234567])` gives `235567`, and the receipt is too wide for it.",
    ],
)
def test_a_guess_that_the_post_does_not_bear_out_leaves_no_trace(body):
    result = triage({"1.0": SHOP}, body)
    assert (result.evidence.verdict, result.comment) == ("no_code", None)


def test_a_guess_neither_clears_a_report_nor_blames_its_author():
    found = evidence_of(fence("import shop\nprint(basket.name)") + fence(UNPAID))
    assert (found.verdict, found.obstacle) == ("not_runnable", "fragment")


def test_a_replys_script_is_run_and_credited_without_a_mention():
    reply = "Confirmed:\n" + fence("import shop\nshop.total([None])")
    result = triage({"1.0": SHOP}, fence(MISSING), reply, bisect=False)
    assert "**Reproduced** on shop 1.5, with the code in user0's reply" in result.comment
    assert "@" not in result.comment
    assert "Your code" not in result.comment
    assert not result.evidence.fixes


def test_a_stranger_s_words_supply_no_code_without_leave():
    body = "When I call `shop.total([1, None])` I get\n" + fence(MISSING)
    assert evidence_of(body, reads_posts=False).verdict == "no_code"


def test_an_api_that_the_named_release_lacks_means_the_next():
    history = {"1.0": "", "1.6": SHOP}
    found = evidence_of(fence("import shop\nshop.total([None])") + fence(MISSING), history=history)
    assert (found.verdict, found.version) == ("reproduced", "1.6")


def test_what_the_code_gave_is_kept_where_the_post_shows_no_result():
    found = evidence_of(fence("import shop\nshop.total([1, 2])"))
    assert found.gave == (("shop.total([1, 2])", "3"),)


def test_an_error_that_should_be_raised_is_a_symptom_until_it_is():
    strict = SHOP + "def parse(text):\n    raise ValueError('that is no price')"
    body = fence("import shop\nprice = shop.parse('x')") + "It ought to be rejected."
    result = triage({"1.0": SHOP, "1.8": strict}, body, title="Bad text leads to an error later")
    assert (result.evidence.code, result.evidence.fixed_in) == ("accepted", "1.8")
    assert "traceback" not in result.comment


def test_a_warning_counts_only_where_it_is_spoken_of_or_is_all_that_is_shown():
    warns = "import warnings\ndef total(prices):\n    warnings.warn('the prices were rounded')"
    body = fence("import shop\nshop.total([1])") + "prints\n"
    warning = "UserWarning: the prices were rounded"
    assert evidence_of(body + fence(warning), history={"1.0": warns}).code == "warning"
    beside = body + fence(warning) + "and\n" + fence("a total of 17 pounds")
    assert evidence_of(beside, history={"1.0": warns}).verdict == "not_runnable"


def test_the_line_that_a_warning_quotes_is_not_the_reporters_code():
    warned = "lib/shop.py:7: UserWarning: the prices were rounded\n  warnings.warn(str(why))"
    assert evidence_of(fence(warned)).verdict == "no_code"

import pytest

from bot.repro.fixes.dodging import dodge_in
from bot.repro.fixes.patches import apply_hunk, read_hunks
from bot.repro.fixes.splicing import inserted, overwritten, with_keyword
from classifiers.reading.code.replacing import replace_all

SCRIPT = "import shop\ncart = shop.Cart(size=2)\ntotal = shop.pay(cart)\nprint(total)\n"
FAILING = [3]


def paying(line):
    return SCRIPT.replace("total = shop.pay(cart)", line)


@pytest.mark.parametrize(
    ("source", "old", "new", "result"),
    [
        ("a(b([f(1), 2]))", "a(b(...))", "c(d(...))", "c(d([f(1), 2]))"),
        ("f( x,'y' )", 'f(x, "y")', "g()", "g()"),
        ("rate + lr + lr2", "lr", "step", "rate + step + lr2"),
        ("cart.pay(3)", "pay()", "pay_now()", "cart.pay_now(3)"),
        ("a(b", "a(...)", "c(...)", "a(b"),
    ],
)
def test_replacing_follows_names_and_brackets(source, old, new, result):
    assert replace_all(source, old, new) == result


def test_a_diff_fits_by_text_at_the_files_own_indentation():
    [hunk] = read_hunks("@@ -90,2 +90,2 @@\n stale context\n-return 1\n+if x:\n+    return 2")
    assert (
        apply_hunk(hunk, "def f(x):\n    return 1\n") == "def f(x):\n    if x:\n        return 2\n"
    )
    assert apply_hunk(hunk, "def f(x):\n    return 3\n") is None


@pytest.mark.parametrize(("header", "failing"), [("@@ -4,1 +4,1 @@\n", ()), ("", (4,))])
def test_a_diff_that_fits_twice_goes_nearest_to_its_line_or_the_failure(header, failing):
    [hunk] = read_hunks(f"{header}-x = 1\n+x = 2")
    assert apply_hunk(hunk, "x = 1\na()\nb()\nx = 1", failing) == "x = 1\na()\nb()\nx = 2"


def test_a_partial_block_takes_the_place_of_its_like():
    fix = "import math\ndef safe(c):\n    return math.floor(c.sum)\ntotal = safe(cart)"
    assert overwritten(SCRIPT, fix, FAILING) == (
        "import shop\nimport math\ncart = shop.Cart(size=2)\n"
        "def safe(c):\n    return math.floor(c.sum)\n\ntotal = safe(cart)\nprint(total)\n"
    )


def test_a_new_line_goes_where_it_was_said_to():
    assert list(inserted(SCRIPT, "cart.open()", [4], "shop.pay()")) == [
        paying("cart.open()\ntotal = shop.pay(cart)")
    ]


def test_a_keyword_is_changed_where_given_and_else_added_to_the_failing_call():
    assert with_keyword(SCRIPT, "size=5", FAILING) == SCRIPT.replace("size=2", "size=5")
    assert with_keyword(SCRIPT, "exact=True", FAILING) == paying(
        "total = shop.pay(cart, exact=True)"
    )


@pytest.mark.parametrize(
    "line",
    [
        "total = 0",
        "total = len(cart)",
        "total = shop.version()",
        "# total = shop.pay(cart)",
        "try:\n    total = shop.pay(cart)\nexcept ValueError:\n    total = 0",
        "with contextlib.suppress(ValueError):\n    total = shop.pay(cart)",
        "sys.exit(0)\ntotal = shop.pay(cart)",
        "shop.pay = lambda cart: 0\ntotal = shop.pay(cart)",
    ],
)
def test_removing_or_silencing_the_failing_call_is_no_fix(line):
    assert dodge_in(SCRIPT, paying(line), FAILING, is_script=True)


@pytest.mark.parametrize(
    "line",
    [
        "total = shop.pay(cart.filled())",
        "total = shop.pay_later(cart)",
        "cart.open()\ntotal = shop.pay(cart)",
        "total = Till()(cart)",
    ],
)
def test_doing_the_same_work_another_way_is_allowed(line):
    assert dodge_in(SCRIPT, paying(line), FAILING, is_script=True) is None

import pytest

from bot.repro.fixes.evasion import evasion_in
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
    assert evasion_in(SCRIPT, paying(line), FAILING, is_script=True)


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
    assert evasion_in(SCRIPT, paying(line), FAILING, is_script=True) is None


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("load(batch_size=2)\nfit(size=2)", "load(batch_size=2)\nfit(size=5)"),
        ("# size=2\nfit('é size=2', size=2)", "# size=2\nfit('é size=2', size=5)"),
        ("load(size=20)\nfit(size=2)", "load(size=20)\nfit(size=5)"),
        ("refit(x)\nfit(x)", "refit(x)\nfit(x, size=5)"),
        ("fit(x)\nfit(x)", "fit(x)\nfit(x, size=5)"),
        ("fit(\n    x,  # rows\n)", "fit(\n    x, size=5,  # rows\n)"),
        ("\nprint(fit())", "\nprint(fit(size=5))"),
        ("\nfit(x for x in y)", "\nfit((x for x in y), size=5)"),
        ("\nfit((x))", "\nfit(x, size=5)"),
    ],
)
def test_a_keyword_changes_one_argument_and_nothing_that_reads_like_it(source, result):
    assert with_keyword(source, "size=5", [2]) == result


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        ("f(batch_size=2)", "size=2", "size=5"),
        ("f(size=2.5)", "size=2", "size=5"),
        ("f(0.5)", "5", "6"),
        ("batch_size = 1", "_size", "_len"),
        ("self.coef_path", "coef_", "weights_"),
        ("notx = 1", "not x", "x"),
    ],
)
def test_part_of_a_name_or_number_is_not_replaced(source, old, new):
    assert replace_all(source, old, new) == source


def test_a_new_line_goes_before_the_named_call_and_not_a_longer_name():
    source = "prepay(1)  # pay(1)\npay(0.1)\npay(0.5)"
    assert list(inserted(source, "wait()", [], "pay(0.5)")) == [
        "prepay(1)  # pay(1)\npay(0.1)\nwait()\npay(0.5)"
    ]


def test_a_call_whose_name_ends_in_patch_replaces_nothing():
    fixed = paying("shop.dispatch('pay')\ntotal = shop.pay(cart)")
    assert evasion_in(SCRIPT, fixed, FAILING, is_script=True) is None

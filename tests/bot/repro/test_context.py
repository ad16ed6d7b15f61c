"""What a post shows for comparison is not what it complains of."""

from tests.bot.repro.verdicts.traces import fence
from tests.stub_lab import triage

SHOP = """\
def stock():
    return {{"pens": 2, "inks": 1}}

def price(count):
    if count < 0:
        raise ValueError("no price is known for such a count")
    return {price}

def refuse(reason):
    raise RuntimeError(reason)
"""
HISTORY = {"1.0": SHOP.format(price="[count, 'bad coin']"), "1.8": SHOP.format(price="[count]")}
TRACEBACK = "Traceback (most recent call last):\n  ...\n"
REFUSED = f">>> shop.price(-1)\n{TRACEBACK}ValueError: no price is known for such a count"


def test_an_answer_that_is_marked_as_wrong_outweighs_an_error():
    marked = ">>> shop.price(0)  <--- that is not priced correctly\n[0, 'bad coin']"
    found = triage(HISTORY, fence(f">>> import shop\n{REFUSED}\n{marked}")).evidence
    assert (found.verdict, found.status) == ("reproduced", "changed")


def test_pythons_own_error_beside_the_call_that_the_title_names():
    loop = ">>> import shop\n>>> all = shop.stock()\n>>> for name in all:\n...     del all[name]\n"
    error = f"{TRACEBACK}RuntimeError: dictionary changed size during iteration"
    body = f"Python objects:{fence(loop + error)}So should this:{fence('>>> shop.restock([1])')}"
    assert triage(HISTORY, body, title="restock alters its argument").evidence.status is None
    assert triage(HISTORY, body, title="The stock can't be emptied").evidence.status == "present"


def test_a_release_from_before_the_bug_neither_shows_nor_clears_it():
    body = "It used to refuse:" + fence(f">>> import shop\n{REFUSED}")
    result = triage(HISTORY, body, title="Debts have a price since 1.7")
    assert (result.evidence.verdict, result.comment) == ("not_runnable", None)
    assert triage(HISTORY, body, title="Debts have no price since 1.4").evidence.status == "present"


def test_a_later_session_gives_no_value_to_an_earlier_one():
    first = fence(">>> import shop\n>>> shop.price(count)\n[0, 'bad coin']")
    second = fence(">>> count = 33\n>>> shop.price(count)\n[33, 'bad coin']")
    script = triage(HISTORY, f"{first}but{second}").evidence.script or ""
    assert not script.partition("# ///\n")[2].startswith("count = 33")


def test_an_error_that_the_script_asks_the_library_for_is_not_its_failure():
    code = fence("import shop\nshop.refuse('we are closed on Sundays')", "python")
    result = triage(HISTORY, f"The wording could be kinder.{code}")
    assert "fails like this" not in (result.comment or "")


def test_of_several_results_the_one_that_changed_is_shown():
    source = "def price(count):\n    return [count, {!r} if count < 50 else 'kept coin']\n"
    history = {"1.0": source.format("bad coin"), "1.8": source.format("good coin")}
    both = ">>> shop.price(11)\n[11, 'bad coin']\n>>> shop.price(77)\n[77, 'kept coin']"
    (change,) = triage(history, fence(f">>> import shop\n{both}")).evidence.changes
    assert "price(11)" in change.statement
    assert (change.before, change.after) == ("[11, 'bad coin']", "[11, 'good coin']")


def test_a_release_that_lacks_the_mode_does_not_pass():
    plain = "def price(count):\n    return count\n"
    modal = "def set_options(mode):\n    pass\ndef price(count):\n    return count.cents\n"
    code = fence("import shop\nshop.set_options('exact')\nprint(shop.price(3))", "python")
    error = fence("AttributeError: 'int' object has no attribute 'cents'")
    found = triage({"1.0": plain, "1.4": modal}, code + error).evidence
    assert (found.status, found.broke_in) == ("present", None)

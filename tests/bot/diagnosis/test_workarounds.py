import pytest

from classifiers.profile import Profile
from tests.bot.diagnosis.reports import NO_SORT, SORTS_IN_PLACE, conditions, diagnosed, verified
from tests.stub_lab import StubLab

CALL = "print(shop.lowest((7, 2, 9), count=2))"
ENGINES = '''\
def total(prices, engine="fast"):
    """Adds up.

    engine : {{'fast', 'plain'}}
    """
    return {plain} if engine == "plain" else sum(prices[1:])
'''
TOTAL = "print(shop.total([100, 20, 3]))"


def test_another_container_is_offered_with_the_value_that_it_gives():
    result = diagnosed(SORTS_IN_PLACE, CALL, NO_SORT)
    (fix,) = verified(result, "search")
    assert "+print(shop.lowest([7, 2, 9], count=2))" in fix.diff
    assert (fix.nature, fix.passed_on) == ("workaround", ("1.5", "1.9"))
    assert "It then gives `[2, 7]`." in result.comment


def test_a_spent_iterator_is_made_a_list():
    source = "def mean(prices):\n    return sum(prices) / len(list(prices))\n"
    code = "print(shop.mean(map(float, ['4', '6'])))"
    result = diagnosed(source, code, "ZeroDivisionError: float division by zero")
    assert [fix.gave for fix in verified(result, "search")] == ["5.0"]


@pytest.mark.parametrize(("plain", "gives"), [("sum(prices)", ["123"]), ("120", [])])
def test_another_engine_must_give_what_the_post_expects(plain, gives):
    result = diagnosed(ENGINES.format(plain=plain), TOTAL, "23", "I expected `123`.")
    assert [fix.gave for fix in verified(result, "search")] == gives


def test_a_wrong_result_with_no_known_right_one_gets_no_workaround():
    result = diagnosed(ENGINES.format(plain="120"), TOTAL, "23", "That is wrong.")
    assert result.evidence.verdict == "reproduced"
    assert not verified(result, "search")


def test_a_workaround_must_give_what_a_passing_release_does():
    right = "def lowest(prices, count=1):\n    return sorted(prices)[:count]\n"
    also_wrong = SORTS_IN_PLACE.replace("[:count]", "[-count:]")
    (fix,) = verified(diagnosed({"1.0": right, "1.4": SORTS_IN_PLACE}, CALL, NO_SORT), "search")
    assert fix.agrees_with == "1.3"
    assert not verified(diagnosed({"1.0": right, "1.4": also_wrong}, CALL, NO_SORT), "search")


def test_a_switch_comes_from_the_profile():
    source = "import os\ndef total(prices):\n    return sum(prices[not os.getenv('SHOP_PLAIN'):])\n"
    switch = {"says": "in plain mode", "variables": {"SHOP_PLAIN": "1"}}
    profile = Profile.model_validate({"switches": [switch]})
    result = diagnosed(source, TOTAL, "23", "I expected `123`.", profile=profile)
    assert ["SHOP_PLAIN=1" in fix.diff for fix in verified(result, "search")] == [True]


def test_a_switch_is_screened_like_a_strangers_fix():
    source = "import os\ndef total(prices):\n    return sum(prices[not os.getenv('LD_PRELOAD'):])\n"
    switch = {"says": "with another library", "variables": {"LD_PRELOAD": "x.so"}}
    profile = Profile.model_validate({"switches": [switch]})
    result = diagnosed(source, TOTAL, "23", "I expected `123`.", profile=profile)
    assert not verified(result, "search")
    assert "LD_PRELOAD" not in result.comment


def test_a_regression_gets_the_last_release_that_works():
    history = {"1.0": "def total(p):\n    return sum(p)\n", "1.4": "def total(p):\n    return 23\n"}
    result = diagnosed(history, TOTAL, "23", "I expected `123`.")
    assert ["shop==1.3" in fix.diff for fix in verified(result, "downgrade")] == [True]
    assert "**An earlier version made it pass**" in result.comment


def test_a_dependency_that_broke_it_is_bisected():
    lab = StubLab()
    for minor in range(6):
        code = f"def add(prices):\n    return sum(prices[{int(minor > 2)}:])\n"
        lab.publish("adder", f"2.{minor}", f"2024-0{minor + 1}-01", code=code)
    uses_it = "import adder\ndef total(prices):\n    return adder.add(prices)\n"
    for version, day in (("1.4", "2024-01-15"), ("1.5", "2024-06-15")):
        lab.publish("shop", version, day, ["adder"], uses_it)
    result = diagnosed(lab, TOTAL, "23", "I expected `123`.", allow=("shop", "adder"))
    assert any("adder==2.2" in fix.diff for fix in verified(result, "downgrade"))


def test_other_data_is_a_condition_and_never_a_fix():
    source = "def each(cents, ways):\n    return cents // ways\n"
    error = "ZeroDivisionError: integer division or modulo by zero"
    result = diagnosed(source, "print(shop.each(90, 0))", error)
    assert conditions(result) == ["with `1` for `0`"]
    assert not result.evidence.has_own_fix
    assert "made it pass" not in result.comment


@pytest.mark.parametrize(("breaks", "offered"), [("1.5", ["1.4"]), ("1.3", [])])
def test_without_a_search_one_earlier_release_is_tried(breaks, offered):
    history = {
        "1.0": "def total(p):\n    return sum(p)\n",
        breaks: "def total(p):\n    return 23\n",
    }
    result = diagnosed(history, TOTAL, "23", "I expected `123`.", bisect=False)
    assert [fix.passed_on[0] for fix in verified(result, "downgrade")] == offered


@pytest.mark.parametrize("noise", ["'the till has been counted', file=sys.stderr", "'1/2\\r2/2'"])
def test_a_log_is_not_shown_as_the_value(noise):
    source = f"import sys\ndef tidy(prices):\n    prices.sort()\n    print({noise})\n"
    (fix,) = verified(diagnosed(source, "shop.tidy((7, 2))", NO_SORT), "search")
    assert fix.gave == ""

import pytest

from tests.bot.diagnosis.reports import conditions, diagnosed

ERROR = "LookupError: there is no such shelf in the store"


@pytest.mark.parametrize(
    ("fails_if", "arguments", "says"),
    [
        ("options.get('neat')", "[1], name='a', neat=True", "without `neat=True`"),
        ("not items", "[]", "with `[1]` for `[]`"),
        ("None in items", "[None, None][:1]", "with `1` for `None`"),
        ("items == 'int8'", "'int8'", "with `'float32'` for `'int8'`"),
        ("items < 0", "-4", "with `4` for `-4`"),
        ("len(items) > 2", "['a', 'b', 'c']", "with `['a', 'b']` for `['a', 'b', 'c']`"),
        ("len(items) > 1", "{'a': len, 'b': min}", "without the entry `'b'`"),
        (
            "'%' in items",
            "str(len) + chr(ord('%'))",
            "with `str(len)` for `str(len) + chr(ord('%'))`",
        ),
    ],
)
def test_the_one_thing_that_the_failure_needs_is_named(fails_if, arguments, says):
    source = (
        f"def stock(items, **options):\n    if {fails_if}:\n"
        "        raise LookupError('there is no such shelf in the store')\n    return 'done'\n"
    )
    result = diagnosed(source, f"print(shop.stock({arguments}))", ERROR)
    assert conditions(result) == [says]
    assert f"It does not happen {says}." in result.comment


def test_another_error_is_no_condition():
    source = (
        "def stock(items, neat):\n    raise LookupError('there is no such shelf in the store')\n"
    )
    assert conditions(diagnosed(source, "print(shop.stock([1], neat=True))", ERROR)) == []


def test_other_input_that_merely_gives_another_value_is_no_condition():
    source = "def total(prices):\n    return sum(prices) + 1\n"
    result = diagnosed(source, "print(shop.total([100, 20]))", "121", "I expected `120`.")
    assert result.evidence.diagnosis.tried
    assert conditions(result) == []


def test_the_reporters_code_stays_text():
    source = (
        "def stock(note=''):\n    if note:\n"
        "        raise LookupError('there is no such shelf in the store')\n"
    )
    result = diagnosed(source, "shop.stock(note='` @all <b>')", ERROR)
    assert "It does not happen without `note='' @\u200ball <b>'`." in result.comment


def test_it_is_one_where_a_release_without_the_bug_gives_that_value_too():
    source = "def total(prices, net=False):\n    return sum(prices) * (2 + {} if net else 1)\n"
    history = {"1.0": source.format(0), "1.4": source.format(1)}
    code = "print(shop.total([100, 20], net=True))"
    assert conditions(diagnosed(history, code, "360", "I expected `240`.")) == [
        "without `net=True`"
    ]


def test_a_setting_that_an_earlier_call_made_is_one():
    source = (
        "MODES = []\ndef configure(strict=False):\n    MODES.append(strict)\ndef stock():\n"
        "    if any(MODES):\n        raise LookupError('there is no such shelf in the store')\n"
    )
    result = diagnosed(source, "shop.configure(strict=True)\nshop.stock()", ERROR)
    assert conditions(result)[0] == "without `strict=True`"


def test_leaving_out_the_call_that_is_wrong_is_no_condition():
    history = {"1.0": "def total(p):\n    return sum(p)\n", "1.4": "def total(p):\n    return 77\n"}
    said = conditions(
        diagnosed(history, "print(format(shop.total([100, 20])))", "77", "I expected `120`.")
    )
    assert not any("call of" in each for each in said)

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement

from classifiers.reading.advice import find_suggestions
from classifiers.reading.suggestion import Suggestion
from classifiers.thread import Comment, Thread


def advice(*comments, body="It fails"):
    posts = [c if isinstance(c, Comment) else Comment(c, "bob") for c in comments]
    return find_suggestions(Thread("o/shop", 1, "Title", body, "ann", tuple(posts)), None, "shop")


@pytest.mark.parametrize(
    ("comment", "change"),
    [
        ("Replace `add(3)` with `add(4)`.", {"replace": ("add(3)", "add(4)")}),
        (
            "I changed old.make(...) to new.make(...)",
            {"replace": ("old.make(...)", "new.make(...)")},
        ),
        ("Use `pay_now` instead of `pay`", {"replace": ("pay", "pay_now")}),
        ("Instead of `pay`, call `pay_now`", {"replace": ("pay", "pay_now")}),
        ("把 `pay` 改成 `pay_now`", {"replace": ("pay", "pay_now")}),
        ("Call cart.open() before cart.pay()", {"code": "cart.open()", "before": "cart.pay()"}),
        ("Pass `strict=False` there", {"code": "strict=False"}),
        ("```python\ncart.open()\n```", {"code": "cart.open()"}),
        ("```\nlimit = 4\n```", {"code": "limit = 4"}),
        ("```\n-pay()\n+pay_now()\n```", {"diff": "-pay()\n+pay_now()"}),
        ("```\npip install 'numpy<2' shop==1.1\n```", {"requirements": ("numpy<2", "shop==1.1")}),
        ("Downgrade to 1.4.2", {"requirements": ("shop==1.4.2",)}),
        ("Try upgrading scipy to 1.11", {"requirements": ("scipy==1.11",)}),
        ("Run with `SHOP_CACHE=0`", {"variables": (("SHOP_CACHE", "0"),)}),
    ],
)
def test_each_way_of_proposing_a_change_is_read(comment, change):
    assert advice(comment) == (Suggestion(**change),)


@pytest.mark.parametrize(
    "comment",
    [
        "Replacing `a.b()` with `a.c()` did not help",
        "> Replace `a.b()` with `a.c()`",
        "Same problem here:\n```python\nimport shop\nshop.pay()\n```",
        "The user address comes from `shop.find(1)`",
        "The changelog mentions `pay` next to `pay_now`",
        "Try installing python 3.9",
        "pip install shop @ https://example.invalid/shop.whl",
        Comment("Replace `a.b()` with `a.c()`", "helper[bot]"),
    ],
)
def test_what_is_not_advice_is_left(comment):
    assert advice(comment) == ()


def test_the_opening_post_proposes_only_what_it_says_helped():
    assert advice(body="I installed shop==1.2 and it fails") == ()
    [own] = advice(body="As a workaround I pinned shop==1.1")
    assert (own.requirements, own.by_reporter) == (("shop==1.1",), True)


def test_confirmations_and_reactions_rank_suggestions():
    ranked = advice(
        Comment("Downgrade to 1.1", "bob"),
        Comment("Downgrade to 1.2", "cat"),
        Comment("Downgrade to 1.3", "dan", thumbs_up=2),
        Comment("@cat that worked", "eve"),
    )
    assert [(s.requirements[0][-3:], s.support) for s in ranked] == [
        ("1.3", 2),
        ("1.2", 1),
        ("1.1", 0),
    ]


WORDS = ["replace", "with", "install", "`", "```\n", "a.b(", ")", "x==1.2", "<", "¤0", " ", "\n"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=30))
def test_a_requirement_is_never_an_address_or_an_option(parts):
    for suggestion in advice("".join(parts)):
        assert all(Requirement(text).url is None for text in suggestion.requirements)

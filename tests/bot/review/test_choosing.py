from bot.repro.commits.snapshots import Snapshot
from bot.review.choosing import choose_tests
from bot.review.patch import Patch

FILES = {
    "shop/__init__.py": "",
    "shop/tax.py": "def rate(item):\n    return 1\n\ndef name():\n    return 'tax'\n",
    "shop/cart.py": "from shop.tax import rate\n\nclass Cart:\n"
    "    def total(self):\n        rate(1)\n",
    "shop/door.py": "def bell():\n    pass\n",
    "tests/test_cart.py": "from shop import cart\n\ndef test_new():\n    cart\n\n"
    "def test_total():\n    cart.Cart().total()\n",
    "tests/test_door.py": "from shop import door\n\ndef test_bell():\n    door.bell()\n",
    "tests/test_tax.py": "from shop.tax import *\n\ndef test_name():\n    name()\n\n"
    "class TestRate:\n    def test_it(self):\n        rate(2)\n",
}
BASE = Snapshot({}, lambda _: {}).with_files({p: text.encode() for p, text in FILES.items()})


def patched(path, old, new):
    return Patch(BASE, BASE.with_files({path: FILES[path].replace(old, new).encode()}), ["shop"])


def test_the_nearest_come_first_and_what_cannot_reach_it_is_left_out():
    assert choose_tests(patched("shop/tax.py", "return 1", "return 2"), "") == [
        ("tests/test_tax.py", ["TestRate"]),
        ("tests/test_tax.py", ["test_name"]),
        ("tests/test_cart.py", ["test_total"]),
        ("tests/test_cart.py", ["test_new"]),
    ]


def test_its_own_tests_are_those_that_it_alters():
    patch = patched("tests/test_tax.py", "rate(2)", "rate(3)")
    assert patch.own_tests() == {"tests/test_tax.py": ["TestRate::test_it"]}
    assert not patched("tests/test_tax.py", "rate(2)", "rate(2)  # a note").own_tests()


def test_other_line_endings_are_no_change():
    assert not patched("shop/tax.py", "\n", "\r\n").texts

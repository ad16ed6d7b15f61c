import time

import pytest

from classifiers.removal import removal


def gone(before, after=""):
    return removal([before], [after])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("It fails on import.", "It fails on import. I use Linux."),
        ("It fails on import.", "Sadly it fails on first import!"),
        ("one two three\nfour five six", "four five six\n\n  One two three"),
        ('key = "s3cr3t" and s3cr3t again', 'key = "s3cr3t" and again'),
    ],
)
def test_text_that_is_added_moved_or_still_said_has_not_left(before, after):
    assert not gone(before, after).quoted_in("s3cr3t one two three four five six fails")


@pytest.mark.parametrize(
    ("secret", "post", "left"),
    [
        ("swordfish", '```python\nlogin("swordfish")\n```', '```python\nlogin("[removed]")\n```'),
        ("swordfish", "It raises `KeyError: 'SWORDFISH'`.", "It raises `KeyError: '[removed]'`."),
        ("swordfish", "I made up 'swordfish'.", "I made up '[removed]'."),
        ("acme_payroll.csv", r"It needs acme\_payroll.csv here.", "It needs [removed] here."),
        ("Zq81hTw0pLx93kkA", "It gave `Zq81hTw0pL…`.", "It gave `[removed]…`."),
        ("Zq81hTw0pLx93kkA", "No host Zq81hTw0pLx93kkA answers.", "No host [removed] answers."),
        ("10.20.30.40", "`ping 10.20.30.40`", "`ping [removed]`"),
        ("p@$$w0rd!x", '`login("p@$$w0rd!x")`', '`login("[removed]")`'),
        ("42", '```\nlogin("42")\nprint(42)\n```', '```\nlogin("[removed]")\nprint(42)\n```'),
        ("пароль", "`'Пароль'`", "`'[removed]'`"),
        (
            "swordfish",
            "````\n```\nswordfish\n````\nswordfish",
            "````\n```\n[removed]\n````\nswordfish",
        ),
    ],
)
def test_a_quote_is_masked_however_the_post_has_it(secret, post, left):
    script = 'import shop\nlogin("{}")\nshop.open(now=True)'
    removed = gone(script.format(secret), script.format(""))
    assert removed.quoted_in({"runs": [{"output": post}]})
    assert removed.mask(post) == left == removed.mask(left)


def test_the_bots_own_words_and_markup_stay():
    said = "I reproduced it with python 6.0.1: pip install it. Details in summary, #12 reprobot."
    post = (
        "**Reproduced** on 6.0.1, as in #12.\n\n<details><summary>What I ran</summary>\n\n"
        "Run `pip show x`.\n```python\nimport x\n```\n</details>\n\n<!-- reprobot -->"
    )
    assert gone(said).mask(post) == post


def test_it_keeps_no_text():
    assert "swordfish" not in repr(gone("my password is swordfish"))


@pytest.mark.parametrize("unit", ["a ", "`", "`` `", "](", "x1\n", "<!-- reprobot"])
def test_a_hostile_post_takes_little_time(unit):
    text, began = unit * (65_000 // len(unit)), time.process_time()
    gone(f"{text} secret").mask(text)
    assert time.process_time() - began < 5

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.reading.blocks import split_blocks


def fenced(post):
    return [block.text for block in split_blocks(post) if block.fenced]


@pytest.mark.parametrize(
    "post",
    [
        "```python\na = f()\nb = g()\n```",
        "```python\r\na = f()\r\nb = g()\r\n```\r\n",
        "```a = f()\nb = g()```",
        "Like so: ```python\na = f()\nb = g()\n``` and it fails",
        "<details>\n```\na = f()\nb = g()\n```\n</details>",
        "1. Run\n   ```\n   a = f()\n   b = g()\n   ```",
        "~~~\na\xa0= f()\nb = g()\n~~~",
        "<!-- ```\nexample()\n``` -->\n```\na = f()\nb = g()",
    ],
)
def test_a_fence_is_found_however_it_was_typed(post):
    assert fenced(post) == ["a = f()\nb = g()"]


def test_a_quoted_fence_is_not_the_authors_code():
    assert fenced("> ```\n> a = f()\n> ```\nI see this too") == []


def test_prose_keeps_its_indentation():
    assert split_blocks("if x:\n\n    y()")[0].text == "if x:\n\n    y()"


@given(st.lists(st.sampled_from(["```", "````py", "word()", "\n", " ", "`", "> "])))
def test_no_word_is_lost_or_repeated(parts):
    post = "".join(parts)
    assert sum(block.text.count("word") for block in split_blocks(post)) == post.count("word")

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.reading.blocks import own_blocks, split_blocks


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


@pytest.mark.parametrize(
    "form", ["```python\n{}\n```", "\xa0```\u200b\n {}```\xa0", "```{}```", "{}"]
)
def test_raw_text_keeps_the_characters_of_a_string(form):
    code = "len('a\xa0b\u200b\ufeff')"
    (block,) = split_blocks(form.format(code))
    assert (block.raw, block.text) == (code, "len('a b')")


def test_raw_text_has_unix_line_ends_and_no_colours():
    assert split_blocks("```\r\n\x1b[31ma\x1b[0m\r\nb\r\n```")[0].raw == "a\nb"


@pytest.mark.parametrize(
    "code", ["page = '''\n<!-- note -->\n'''", "start = '<!--'", "print(1)  # -->"]
)
def test_comment_markers_in_a_fence_are_code(code):
    post = f"<!-- Paste code -->\n```\n{code}\n```\nIt fails.<!-- Say\nwhy --> Always."
    assert [block.text for block in split_blocks(post)] == [code, "It fails. Always."]


@pytest.mark.parametrize("line", ["It drops `<!-- a -->` tags", "parse('<p><!-- a --></p>')"])
def test_comment_markers_in_a_code_span_or_a_string_stay(line):
    assert split_blocks(f"{line}<!-- hint -->")[0].text == line


@given(st.lists(st.sampled_from(["```", "~~~", "a", "\n", " ", "\xa0", "\u200b", "<!--", "-->"])))
def test_raw_and_plain_text_have_the_same_lines(parts):
    for block in split_blocks("".join(parts)):
        assert block.raw.count("\n") == block.text.count("\n")


def test_a_tracebacks_underlining_opens_no_fence():
    assert fenced("  table[key]\n  ~~~~~^^^^^\nKeyError: 1") == []


def test_a_replys_quotations_are_left_out_but_not_the_lines_of_its_code():
    blocks = own_blocks("> Try again\n\n```\n>   turn()\n```\n>>> turn()\n> And?")
    assert [block.text for block in blocks] == [">   turn()", ">>> turn()"]

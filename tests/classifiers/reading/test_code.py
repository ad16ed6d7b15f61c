import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.reading.code import find_snippet
from classifiers.reading.code.imports import customary_imports, without_unused_imports
from classifiers.reading.code.stand_ins import with_stand_ins
from classifiers.reading.code.syntax import parse, undefined_names
from classifiers.reading.snippet import Snippet
from classifiers.reading.tracebacks import reported_failure
from classifiers.thread import Comment, Thread

PROGRAM = "import shop\ncart = shop.Cart()\ncart.add(3)\n"
TRACEBACK = """Traceback (most recent call last):
  File "buy.py", line 4, in <module>
    cart.pay()
  File "/env/site-packages/shop/cart.py", line 9, in pay
    total = sum(self.prices)
TypeError: unsupported operand type(s) for +: 'int' and 'str'"""


def snippet_of(body, *comments, linked=()):
    thread = Thread("o/shop", 1, "It fails", body, "ann", comments)
    return find_snippet(thread, reported_failure(thread), linked)


def fence(text, language=""):
    return f"```{language}\n{text.rstrip()}\n```\n"


@pytest.mark.parametrize(
    ("body", "repair"),
    [
        (fence(PROGRAM, "shell"), None),
        (f"Hello.\n\n{PROGRAM}\nThanks for any help", None),
        ("Hello.\n\n    import shop\n    cart = shop.Cart()\n    cart.add(3)\n\nBye", None),
        (fence(">>> import shop\n>>> cart = shop.Cart()\n>>> cart.add(3)"), "prompts"),
        (fence("In [1]: import shop\n   ...: cart = shop.Cart()\nIn [2]: cart.add(3)"), "prompts"),
        (fence(f"!pip install shop\n%matplotlib inline\n{PROGRAM}"), "magics"),
        (fence(PROGRAM + ">>> ValueError: no room"), "output"),
        (fence(PROGRAM + "ValueError: no room"), "output"),
        ("I ran import shop cart = shop.Cart() cart.add(3) and it broke", "line breaks"),
        (fence("import shop\ncart = shop.Cart()\ncart.add(3))"), "stray bracket"),
        (fence("import shop\n cart = shop.Cart()\ncart.add(3)"), "indentation"),
        (fence("1 import shop\n2 cart = shop.Cart()\n3 cart.add(3)"), None),
    ],
)
def test_the_same_program_is_recovered_from_each_way_of_pasting_it(body, repair):
    snippet = snippet_of(body)
    assert snippet.code == PROGRAM
    assert repair is None or repair in " ".join(snippet.repairs)


def test_lost_indentation_is_restored_and_marked_as_a_guess():
    flat = "import shop\nclass Bag(shop.Cart):\ndef size(self):\nreturn 1\n\nBag().size()"
    snippet = snippet_of(fence(flat))
    assert "    def size(self):\n        return 1\n\nBag()" in snippet.code
    assert snippet.guessed


def test_newer_syntax_than_the_bots_own_is_left_alone():
    code = (
        "import shop\ntype Price = int\ndef first[T](items: list[T]) -> T:\n    return items[0]\n"
    )
    assert snippet_of(fence(code)) == Snippet(code)


@pytest.mark.parametrize(
    "body",
    [
        fence(TRACEBACK),
        "\n".join(line.strip() for line in TRACEBACK.split("\n")),
        fence("# put your code here", "python"),
        fence("shop==1.0\nnumpy==2.0"),
        fence("$ pip install shop\nERROR: no such package"),
        fence('python -c "import shop; print(shop.__version__)"'),
        fence("int main() {\n  run(1);\n  return 0;\n}", "cpp"),
        fence("array([1, 2, 3])"),
        "Calling\ncart.pay()\nfails for me",
    ],
)
def test_text_that_only_resembles_a_reproduction_is_none(body):
    assert snippet_of(body) is None


def test_a_later_block_that_goes_on_is_joined():
    snippet = snippet_of(f"{fence(PROGRAM)}Then\n{fence('cart.pay()')}{fence(TRACEBACK)}")
    assert snippet.code == f"{PROGRAM}\ncart.pay()\n"


def test_the_workaround_is_not_taken_for_the_reproduction():
    workaround = PROGRAM.replace("3", "'3'") + "cart.close()\n"
    body = f"This works:\n{fence(workaround)}But this fails:\n{fence(PROGRAM)}"
    assert snippet_of(body).code == PROGRAM


def test_the_tracebacks_line_is_offered_where_the_code_left_it_out():
    [other] = snippet_of(fence(PROGRAM) + fence(TRACEBACK)).alternatives
    assert other.code == PROGRAM + "cart.pay()\n"
    assert other.guessed


@pytest.mark.parametrize(
    ("code", "words", "failing"),
    [
        ("shop.pay(fast=False)", "It breaks with `fast=True`.", "shop.pay(fast=True)"),
        ("shop.pay(3)", "If I replace `3` with `'3'`, it crashes.", "shop.pay('3')"),
        ("# uncomment to see it\n# shop.pay(3)\nshop.add(1)", "", "\nshop.pay(3)"),
    ],
)
def test_the_failing_version_of_working_code_is_offered(code, words, failing):
    body = fence(f"import shop\n{code}") + f"{words}\n" + fence("ValueError: no room")
    [other] = snippet_of(body).alternatives
    assert failing in other.code


def test_the_librarys_command_is_run_where_the_traceback_comes_from_it():
    traceback = TRACEBACK.replace("buy.py", "/env/bin/till")
    [other] = snippet_of(f"{fence(PROGRAM)}Then `till show cart`\n{fence(traceback)}").alternatives
    assert "sys.argv = ['till', 'show', 'cart']" in other.code


def test_the_reporters_reply_counts_and_a_bystanders_does_not():
    assert snippet_of("It fails", Comment(fence(PROGRAM), "bob")) is None
    assert snippet_of("It fails", Comment(fence(PROGRAM), "ann")).code == PROGRAM


def test_linked_code_is_used_and_disclosed():
    assert "link" in snippet_of("See my gist", linked=[PROGRAM]).repairs[0]


def test_a_shell_line_gives_arguments_variables_and_the_wrong_output():
    console = fence("$ SHOP_MODE=fast python buy.py --count 2 | cat\n1 item")
    program = fence(PROGRAM + "cart.parse_args()")
    snippet = snippet_of(f"{program}{console}Expected:\n{fence('2 items')}")
    assert snippet.arguments == ("--count", "2")
    assert snippet.variables == (("SHOP_MODE", "fast"),)
    assert (snippet.wrong_output, snippet.expected_output) == ("1 item", "2 items")


def test_a_sessions_displayed_value_is_printed():
    snippet = snippet_of(fence(">>> import shop\n>>> shop.total([])\n-1"))
    assert snippet.code.endswith("print(repr(shop.total([])))\n")
    assert snippet.wrong_output == "-1"


def test_a_comment_can_give_both_outputs():
    snippet = snippet_of(fence("import shop\nprint(shop.total([]))  # prints -1, expected 0"))
    assert (snippet.wrong_output, snippet.expected_output) == ("-1", "0")


def test_a_sentence_can_give_both_outputs():
    snippet = snippet_of(fence("import shop\nshop.total([])") + "It returns `-1` instead of `0`.")
    assert (snippet.wrong_output, snippet.expected_output) == ("-1", "0")


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("def test_pay():\n    shop.pay()", "\ntest_pay()\n"),
        ("class T(unittest.TestCase):\n    def test_pay(self): ...\nunittest.main()", ".debug()\n"),
    ],
)
def test_tests_are_called_so_that_their_error_is_raised(code, ending):
    assert snippet_of(fence(f"import shop\n{code}")).code.endswith(ending)


def test_a_second_file_is_joined_to_the_script_that_imports_it():
    module, script = "import shop\ndef buy():\n    shop.pay()", "from errands import buy\nbuy()"
    snippet = snippet_of(f"`errands.py`:\n{fence(module)}To reproduce:\n{fence(script)}")
    assert snippet.code.split() == [*module.split(), "buy()"]


def test_customary_imports_depend_on_the_library_under_test():
    code = "layers.Dense(np.pi); model.fit(); os.getcwd()"
    assert customary_imports(code, undefined_names(code), "keras") == {
        "layers": "from keras import layers",
        "np": "import numpy as np",
        "os": "import os",
    }


def test_only_an_unused_import_is_dropped():
    code, dropped = without_unused_imports("import a\nimport b\nb.go()", {"a": True, "b": True})
    assert (code, dropped) == ("import b\nb.go()", ["a"])


@pytest.mark.parametrize(
    ("code", "text", "made_up"),
    [
        ("net.fit(clips)", "clips is an array of shape (9, 4)", "random_sample((9, 4))"),
        ("net.fit(tags)", "tags has shape (9,), integers from 0 to 5", "randint(0, 6, (9,))"),
        ("net = Input((7,))\nnet.fit(x_train)", "", "random_sample((256, 7))"),
        ("data = keras.datasets.cifar10.load_data()", "", "stand_in_data((32, 32, 3)"),
        ("tfds.load('mnist', split='train')", "", "stand_in_load((28, 28, 1), 10, split="),
        ("keras.applications.VGG16(include_top=False)", "", "weights=None"),
        (
            "u = 'https://a.example'\nt = pd.read_csv(u)\nkeras.fit(t[['age']], t.pop('y'))",
            "",
            "stand_in_table(['y', 'age'])",
        ),
    ],
)
def test_stand_in_data_is_disclosed(code, text, made_up):
    snippet = with_stand_ins(Snippet(code), text)
    assert made_up in snippet.code
    assert snippet.stand_in
    assert snippet.repairs


def test_fewer_epochs_are_not_called_stand_in_data():
    snippet = with_stand_ins(Snippet("net.fit([1], epochs=300)"), "")
    assert (snippet.code, snippet.stand_in) == ("net.fit([1], epochs=2)", "shorter training")


@pytest.mark.parametrize(
    "code",
    ["keras.fit(pd.read_csv('mine.csv')['age'])", "pd.read_csv('https://a.example/t.csv')['age']"],
)
def test_no_table_is_made_up_for_a_private_file_or_where_it_is_the_point(code):
    assert with_stand_ins(Snippet(code), "") == Snippet(code)


MARKS = ["```", ">>> ", "... ", "def f():", "    ", "(", ")", "'", '"""', "\n", "!ls", "In [1]: "]
ODD = ["\\", "\x00", "\ud800", "$ python a.py '"]
FRAGMENTS = st.sampled_from([*PROGRAM.splitlines(True), *TRACEBACK.splitlines(True), *MARKS, *ODD])


@given(st.lists(FRAGMENTS | st.text(max_size=8), max_size=40))
def test_any_text_gives_a_script_that_parses_or_says_why_not(parts):
    snippet = snippet_of("".join(parts))
    assert snippet is None or snippet.flaw or parse(snippet.code)

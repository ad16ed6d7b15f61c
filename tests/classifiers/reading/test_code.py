import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.reading.code import Posts, find_workspace, readings
from classifiers.reading.code.syntax import parse
from classifiers.reading.code.variants import variants
from classifiers.reading.tracebacks import reported_failure
from classifiers.reading.workspace import Workspace
from classifiers.thread import Comment, Thread

PROGRAM = "import shop\ncart = shop.Cart()\ncart.add(3)\n"
TRACEBACK = """Traceback (most recent call last):
  File "buy.py", line 4, in <module>
    cart.pay()
  File "/env/site-packages/shop/cart.py", line 9, in pay
    total = sum(self.prices)
TypeError: unsupported operand type(s) for +: 'int' and 'str'"""


def posts_of(body, *comments, linked=()):
    thread = Thread("o/shop", 1, "It fails", body, "ann", comments)
    replies = thread.reporter_posts[1:]
    return Posts(thread.title, body, replies, tuple(linked), reported_failure(thread), "shop")


def snippet_of(body, *comments, linked=()):
    return find_workspace(posts_of(body, *comments, linked=linked))


def variants_of(body):
    return list(variants(snippet_of(body), posts_of(body).error, body))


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
    assert snippet_of(fence(code)) == Workspace(code)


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
    [other] = variants_of(fence(PROGRAM) + fence(TRACEBACK))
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
    [other] = variants_of(body)
    assert failing in other.code


def test_the_librarys_command_is_run_where_the_traceback_comes_from_it():
    traceback = TRACEBACK.replace("buy.py", "/env/bin/till")
    body = f"{fence(PROGRAM)}Then `till show --all cart`\n{fence(traceback)}"
    assert list(readings(posts_of(body)))[1].code.endswith("run_command('till show --all cart')\n")


def test_the_reporters_reply_counts_and_a_bystanders_does_not():
    assert snippet_of("It fails", Comment(fence(PROGRAM), "bob")) is None
    assert snippet_of("It fails", Comment(fence(PROGRAM), "ann")).code == PROGRAM


def test_linked_code_is_used_and_disclosed():
    assert "link" in snippet_of("See my gist", linked=[PROGRAM]).repairs[0]


def test_a_shell_line_gives_arguments_and_variables():
    console = fence("$ SHOP_MODE=fast python buy.py --count 2 | cat\n1 item")
    program = fence(PROGRAM + "cart.parse_args()")
    snippet = snippet_of(f"{program}{console}Expected:\n{fence('2 items')}")
    assert snippet.arguments == ("--count", "2")
    assert snippet.variables == (("SHOP_MODE", "fast"),)
    assert snippet.states_expected


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("def test_pay():\n    shop.pay()", "\ntest_pay()\n"),
        ("class T(unittest.TestCase):\n    def test_pay(self): ...\nunittest.main()", ".debug()\n"),
    ],
)
def test_tests_are_called_so_that_their_error_is_raised(code, ending):
    assert snippet_of(fence(f"import shop\n{code}")).code.endswith(ending)


def test_a_second_file_is_saved_beside_the_script_that_imports_it():
    module, script = "import shop\ndef buy():\n    shop.pay()", "from errands import buy\nbuy()"
    snippet = snippet_of(f"`errands.py`:\n{fence(module)}To reproduce:\n{fence(script)}")
    assert (snippet.code, snippet.files) == (f"{script}\n", (("errands.py", f"{module}\n"),))


MODULE = "import shop\ndef buy():\n    shop.pay()"
TREE = fence("demo/\n├── store/\n│   ├── __init__.py\n│   └── errands.py\n└── main.py")


@pytest.mark.parametrize(
    ("shown", "module", "paths"),
    [
        (f"### errands.py\n{fence(MODULE)}", "errands", ["errands.py"]),
        (fence(f"# file: errands.py\n{MODULE}"), "errands", ["errands.py"]),
        (fence(MODULE), "errands", ["errands.py"]),
        (fence(f"$ cat errands.py\n{MODULE}"), "errands", ["errands.py"]),
        (
            f"{TREE}errands.py:\n{fence(MODULE)}",
            "store.errands",
            ["store/__init__.py", "store/errands.py"],
        ),
    ],
)
def test_a_file_takes_its_name_from_the_post(shown, module, paths):
    script = fence(f"from {module} import buy\nbuy()")
    assert sorted(dict(snippet_of(f"{shown}To reproduce:\n{script}").files)) == paths


@pytest.mark.parametrize("name", ["../errands.py", "/etc/errands.py", "repro.py"])
def test_no_file_is_put_outside_the_folder_or_over_the_script(name):
    workspace = snippet_of(fence(f"$ echo 'x = 1' > {name}\n$ shop check {name}\nfailed"))
    assert workspace is None or workspace.files == ()


def test_the_librarys_command_gets_the_code_and_the_configuration():
    body = fence(PROGRAM) + fence("[shop]\nstrict = true", "ini") + fence("$ shop -v cart.py\nno")
    workspace = snippet_of(body)
    assert workspace.code.endswith("run_command('shop -v cart.py')\n")
    assert sorted(dict(workspace.files)) == ["cart.py", "shop.ini"]


def test_tests_that_take_fixtures_are_run_by_pytest():
    workspace = snippet_of(fence("import shop\ndef test_pay(tmp_path):\n    shop.pay(tmp_path)"))
    assert "run_command('pytest test_report.py')" in workspace.code


def test_a_request_is_sent_to_the_app_in_place_of_serving_it():
    app = "import shop\nsite = shop.App()\n@site.get('/')\ndef home(): ...\nsite.run(port=80)"
    code = snippet_of(fence(app) + fence("$ curl -X PUT localhost:80/a -d n=1\nno")).code
    assert "site.run(" not in code
    assert "send_request(site, 'PUT', 'http://localhost:80/a', {" in code


def test_a_session_keeps_the_statements_that_failed_and_its_last_value():
    session = ">>> import shop\n>>> shop.pay()\nValueError: no\n>>> shop.total()\n3\n>>> _ + 1\n4"
    assert snippet_of(fence(session)).code == "import shop\nshop.pay()\n_ = shop.total()\n_ + 1\n"


@pytest.mark.parametrize("odd", ["\xa0", "\u200b", "\t", "“", "，"])
def test_cleaning_never_changes_a_string(odd):
    pasted = f"import shop\nif True:\n\xa0\xa0shop.add('a{odd}b'，'a b')"
    assert f"  shop.add('a{odd}b','a b')" in snippet_of(fence(pasted)).code


MARKS = ["```", ">>> ", "... ", "def f():", "    ", "(", ")", "'", '"""', "\n", "!ls", "In [1]: "]
ODD = ["\\", "\x00", "\ud800", "$ python a.py '"]
FRAGMENTS = st.sampled_from([*PROGRAM.splitlines(True), *TRACEBACK.splitlines(True), *MARKS, *ODD])


@given(st.lists(FRAGMENTS | st.text(max_size=8), max_size=40))
def test_any_text_gives_a_script_that_parses_or_says_why_not(parts):
    snippet = snippet_of("".join(parts))
    assert snippet is None or snippet.flaw or parse(snippet.code)


def test_a_block_of_assignments_is_code_when_a_later_block_reads_them():
    body = fence("prices = [3, 4]") + "and then\n" + fence("import shop\nshop.total(prices)")
    assert "prices = [3, 4]" in snippet_of(body).code


def test_formulas_after_a_print_are_its_output():
    body = fence("import shop\nprint(shop.formula())") + "Gives:\n" + fence("price*count + tax")
    assert "tax" not in snippet_of(body).code


def test_an_error_that_a_test_expects_is_let_through_in_another_reading():
    code = "import pytest, shop\ncart = shop.Cart()\nwith pytest.raises(TypeError):\n    cart.pay()"
    others = variants_of(fence(code) + fence(TRACEBACK))
    assert any("raises" not in each.code and each.guessed for each in others)


def test_a_sentence_that_goes_on_below_a_block_can_say_that_it_fails():
    body = fence(PROGRAM) + "That works. But\n" + fence("cart.pay()") + "raises\n"
    snippet = snippet_of(body + fence("TypeError: no sum"))
    assert "cart.pay()" in snippet.code
    assert not snippet.guessed


def test_a_reading_without_the_block_above_the_error_clears_nothing():
    body = fence(PROGRAM) + "That works. Next:\n" + fence("shop.close()")
    found = readings(posts_of(body + fence("TypeError: no sum")))
    assert all(each.guessed for each in found if "close" not in each.code)

"""The search, with this file's own scripts run in this process as the judge."""

import ast
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.repro.minimise.edits import parts
from bot.repro.minimise.reducer import SAFE_PASSES, Reducer, reduce_lines
from bot.repro.minimise.source import formatted, statements_of, string_literal, text_of, tree_of
from classifiers.reading.code.syntax import undefined_names


def raises(script, message="math domain error"):
    try:
        exec(script, {"__name__": "__main__", "print": lambda *_: None})
    except Exception as error:
        return message in str(error)
    return False


def reduced(script, accepts=raises, lines_run=(), **options):
    """The result, and every script that was run."""
    asked = []
    tree = tree_of(dedent(script).lstrip())
    reducer = Reducer(tree, lambda text: asked.append(text) or accepts(text), **options)
    assert reducer.cut(lines_run)
    reducer.search()
    return text_of(reducer.tree), asked


def test_what_the_failure_does_not_depend_on_goes_in_one_run():
    noise = "".join(f"spare{n} = [{n}]\nspare{n}.append(1)\n" for n in range(30))
    result, asked = reduced(f"import json, math\n{noise}math.sqrt(-1)\n")
    assert result == "import math\nmath.sqrt(-1)\n"
    assert "spare" not in asked[0]


def test_wrappers_loops_and_arguments_go_and_names_stay():
    result, asked = reduced("""
        import math
        import statistics

        def centre(readings, verbose=False):
            total = statistics.fmean(readings)
            if verbose:
                print(total)
            return total

        def main():
            offsets = {"low": -4.0, "high": 9.0, "none": 0.0}
            for attempt in range(100):
                roots = sorted(map(math.sqrt, offsets.values()), reverse=True, key=abs)
            print(centre(roots, verbose=True))

        if __name__ == "__main__":
            main()
    """)
    assert result.count("\n") <= 3
    assert '"low": -4.0' in result
    assert not any(word in result for word in ("statistics", "high", "reverse", "for ", "def "))
    assert not any(map(undefined_names, asked))


def test_a_step_that_only_has_an_effect_is_kept():
    script = "import math\nstack = [1]\nstack.append(2)\nstack.append(-1)\nmath.log(stack.pop())\n"
    result = reduced(script)[0]
    assert "append(-1)" in result and "append(2)" not in result


def test_sizes_that_must_agree_shrink_together():
    script = "rows = [0] * 640\ncolumns = [0] * 640\nassert len(rows) != len(columns), 'square'\n"
    result = reduced(script, lambda text: raises(text, "square") and text.count("*") == 2)[0]
    assert result.count("* 1") == 2


def test_a_function_is_not_robbed_of_its_return():
    script = "def find(key):\n    return {}.get(key)\nfind(1)\nfind(2).name\n"
    assert "get(" in reduced(script, lambda text: raises(text, "'NoneType' object has no"))[0]


def test_a_branch_that_never_ran_goes_before_the_search():
    script = "import math\nx = -1\nif x > 0:\n    x = math.exp(x)\n    x += 1\nmath.sqrt(x)\n"
    assert "exp" not in reduced(script, lines_run={1, 2, 3, 6})[1][0]


def test_a_star_import_is_spelt_out():
    assert reduced("from math import *\nsqrt(-pi)\n")[0].startswith("from math import pi, sqrt\n")


def test_the_safe_passes_leave_the_computation_alone():
    script = (
        "import json\nunused = 3\nitems = [3, 1, 2]\nitems.sort()\nprint(1)\nprint(items[0] < 0)\n"
    )
    result = reduced(script, lambda _: True, failing_lines={6}, passes=SAFE_PASSES)[0]
    assert result == "items = [3, 1, 2]\nitems.sort()\nprint(items[0] < 0)\n"


STEPS = (
    "a = a + [1]",
    "b = {'k': a, 'j': 70}",
    "def f(x, y=2):\n    return x",
    "a = f(a, y=3)",
    "if b:\n    a = a[:]\nelse:\n    b = 0",
    "for i in [1, 2]:\n    b = (i, b)",
    "try:\n    b = f'{a!r:>3}'\nexcept KeyError:\n    pass\nfinally:\n    c = 1",
    "class K(dict, metaclass=type):\n    z: int = 1\n    def m(self):\n        self.q = {**self}",
    "with memoryview(b'') as view:\n    print(view)",
    "a.append(-1)",
)


@given(st.lists(st.sampled_from(STEPS), max_size=5))
def test_the_result_was_accepted_and_nothing_is_run_twice(steps):
    lines = ["import math", "a = b = [-1]", "f = lambda x, y: x", *steps, "math.sqrt(min(a))"]
    script = "\n".join(lines)
    result, asked = reduced(script)
    assert raises(result) and result in asked
    assert len(asked) == len(set(asked))
    assert result.count("\n") <= 4


@given(st.integers(0, 40))
def test_parts_end_with_each_item_alone(count):
    found = list(parts(range(count), count))
    assert [part[0] for part in found[len(found) - count :]] == list(reversed(range(count)))


def test_lines_of_other_files_are_cut_too():
    kept = []

    def accepts(text):
        return "# keep\n" in text and "strict\n" in text and not kept.append(text)

    reduce_lines("a\n# keep\nb\nc\nstrict\nd\n", accepts)
    assert kept[-1] == "# keep\nstrict\n"


@pytest.mark.parametrize("literal", ["1e-5", "0xFF", r'r"\d+"', '"""one\n  two"""'])
def test_a_literal_keeps_its_spelling(literal):
    assert text_of(tree_of(f"if x:\n  y = {literal}\n")) == f"if x:\n    y = {literal}\n"


@given(st.text(st.sampled_from("a\"'\\\n\r\t é{")))
def test_any_text_survives_as_a_literal(text):
    assert ast.literal_eval(statements_of(string_literal(text))[0].value) == text


def test_code_that_the_formatter_refuses_is_kept():
    assert (formatted("x=( 1 )\n"), formatted("x = (\n")) == ("x = 1\n", "x = (\n")

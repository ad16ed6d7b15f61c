import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifiers.codeowners import read_codeowners, rule_for

FILE = """# Who to ask
*                     @acme/core
/src/kiln/oven/       @acme/heat @maya   # and ovens
/src/kiln/oven/old.py
/src/kiln/glaze/*     glaze@example.com
**/wheel              @acme/motors
*.pyx                 @theo
!/src/kiln/io.py      @nobody
/src/kiln/io.py       not-an-owner
"""


@pytest.mark.parametrize("text", [FILE, "\ufeff" + FILE.replace("\n", "\r\n").replace("  ", "\t")])
@pytest.mark.parametrize(
    ("file", "owners"),
    [
        ("kiln/oven/burner/gas.py", ("@acme/heat", "@maya")),
        ("kiln/oven/old.py", ()),
        ("kiln/oven/fast.pyx", ("@theo",)),
        ("kiln/glaze/mix.py", ("glaze@example.com",)),
        ("kiln/glaze/deep/mix.py", ("@acme/core",)),
        ("kiln/parts/wheel/pedal.py", ("@acme/motors",)),
        ("kiln/io.py", ("@acme/core",)),
    ],
)
def test_the_last_matching_rule_names_the_owners(text, file, owners):
    assert rule_for(read_codeowners(text), file).owners == owners


@settings(derandomize=True, max_examples=200)
@given(st.text("ab*?/ @#\\\n["), st.text("ab/.", min_size=1))
def test_any_text_gives_only_owners_that_it_holds(text, file):
    rule = rule_for(read_codeowners(text), file)
    assert all(owner in text and "@" in owner for owner in (rule.owners if rule else ()))


@pytest.mark.parametrize(
    ("text", "root"),
    [
        ("/src/kiln/ @source\n/tests/kiln/ @tests", None),
        ("/src/ @source\n/tests/kiln/ @tests\n/docs/kiln/ @docs", None),
        ("/python/ @source\n/kiln/ @native", "python/"),
    ],
)
def test_a_folder_of_the_same_name_elsewhere_owns_no_source(text, root):
    assert rule_for(read_codeowners(text), "kiln/oven.py", root).owners == ("@source",)

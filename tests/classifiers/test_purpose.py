import pytest

from classifiers.purpose import purpose_of
from classifiers.reading.report import read_report
from classifiers.thread import Thread

ERROR = """```
Traceback (most recent call last):
  File "{}", line 3, in turn
KeyError: 'notch'
```"""
THEIRS = ERROR.format("app.py")


@pytest.mark.parametrize(
    ("title", "body", "purpose"),
    [
        ("Turning crashes", THEIRS, "report"),
        ("Turning gives the wrong angle", "It is off by one.", "report"),
        ("Turning crashes", f"{THEIRS}\nWe should get an angle.", "report"),
        ("The example in the docs crashes", THEIRS, "report"),
        ("pip can't build it", "ninja: build stopped\nFailed building wheel for dials", "report"),
        ("`stiff` has no effect", "Nothing reads it, so we should deprecate it.", "proposal"),
        ("Consider raising on a missing notch", THEIRS, "proposal"),
        ("Typo in the user guide", "It says left, which is wrong.", "task"),
        ("Plan for 3.0", "- [ ] knobs\n- [ ] levers\n- [ ] fix the crash", "task"),
        ("Seeds are not covered", "The CI jobs fail now and then.", "task"),
        ("CI failed on Linux", THEIRS, "automated"),
        ("Turning crashes", ERROR.format("/src/dials/tests/test_turn.py"), "automated"),
        ("Red again", "https://github.com/o/dials/actions/runs/1234567 fails", "automated"),
        ("Wrong arrow", "### Code to reproduce\n\nN/A", "task"),
        ("Memory leak", "It leaks when I call it from C++.", "native"),
        ("Unclear error", "It says KeyError: 3. I propose a clearer message.", "proposal"),
        ("DialTest.testTurn is red", THEIRS, "automated"),
        ("Out of memory", f"See //dials/core:turn_test.\n{THEIRS}", "native"),
        ("Crash on Android", "It fails at start.", "native"),
        ("It fails", "```\nann@box:~/dials$ bazel build //:all\n```", "native"),
    ],
)
def test_a_users_report_is_told_from_the_projects_own_business(title, body, purpose):
    thread = Thread("o/dials", 1, title, body)
    assert purpose_of(thread, read_report(thread, "dials")) == purpose


def test_a_test_runners_users_write_of_their_own_tests():
    thread = Thread("o/pytest", 1, "Failing tests are shown twice", THEIRS)
    assert purpose_of(thread, read_report(thread, "pytest")) == "report"

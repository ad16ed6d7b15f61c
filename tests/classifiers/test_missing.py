import pytest

from classifiers.missing import cuda_may_matter, missing_details
from classifiers.reading.report import read_report
from classifiers.signatures.known_error import KnownError
from tests.classifiers.reading.threads import thread

VERSIONS = "dials 2.4.1, Python 3.11.\n"
CODE = "```python\nimport dials\ndials.turn(3)\n```\n"


def missing(body, kind="bug", package="dials", known_error=None):
    return missing_details(kind, read_report(thread(body), package), known_error)


@pytest.mark.parametrize(
    ("body", "details"),
    [
        ("Turning gives an error.", ("version", "python", "code", "traceback")),
        (f"{VERSIONS}{CODE}The result is 4.", ()),
        (f"{VERSIONS}{CODE}There is no error, and the mean squared error is 4.", ()),
        (f"{VERSIONS}{CODE}It should raise an error.", ()),
        (f"{VERSIONS}{CODE}KeyError: 3", ()),
        (f"{VERSIONS}{CODE}I get this error:\n```\nnotch 3 is unknown\n```", ()),
        (f"{VERSIONS}This gives an error:\n{CODE}", ("traceback",)),
        (f"{VERSIONS}{CODE}Segmentation fault (core dumped)", ("os",)),
        (f"{VERSIONS}ERROR: No matching distribution found for dials", ("os",)),
        (f"{VERSIONS}{CODE}The result is wrong only on the GPU.", ("hardware",)),
        (f"{VERSIONS}{CODE}The result is wrong only on the GPU, an RTX 3060.", ()),
        (f"OS: Android 13\n{VERSIONS}{CODE}The result is wrong only on the GPU.", ()),
    ],
)
def test_a_bug_is_asked_for_what_it_lacks_and_no_more(body, details):
    assert missing(body) == details


@pytest.mark.parametrize("kind", ["feature", "question", "docs", "other"])
def test_nothing_else_is_asked_for_anything(kind):
    assert missing("Turning gives an error.", kind) == ()


def test_a_report_in_another_language_is_not_asked_for_its_python():
    assert missing("TypeError: dial is undefined\n    at turn (app.js:3)", package=None) == ()


def test_a_cuda_error_needs_the_libraries_as_well_as_the_card():
    known = KnownError("cuda", "", "", "", "environment", needs_hardware=True)
    assert missing(f"{VERSIONS}{CODE}RTX 3060", known_error=known) == ("hardware",)
    assert missing(f"{VERSIONS}{CODE}RTX 3060, CUDA 11.2", known_error=known) == ()


@pytest.mark.parametrize(
    ("error", "matters"), [("RuntimeError: cuDNN failed to start", True), ("KeyError: 3", False)]
)
def test_cudas_version_matters_only_where_the_error_points_at_it(error, matters):
    report = read_report(thread(f"It fails only on the GPU.\n{CODE}```\n{error}\n```"), "dials")
    assert cuda_may_matter(report, None) == matters

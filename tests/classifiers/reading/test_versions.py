import pytest

from classifiers.reading.versions import read_versions
from tests.classifiers.reading.threads import thread

BOTH = {"dials": "2.4.1", "python": "3.11.2"}


def versions(body, *comments, package="dials", **options):
    return read_versions(thread(body, *comments, **options), package)


@pytest.mark.parametrize(
    "body",
    [
        "I use dials 2.4.1 with Python 3.11.2.",
        "dials版本：2.4.1，python版本：3.11.2",
        "la versión 2.4.1 de dials, CPython 3.11.2",
        "### Dials version\n\nv2.4.1\n\n### Python version\n\n3.11.2",
        "### Python and Dials versions\n\n2.4.1\n3.11.2 (main) [GCC 12.2.0]",
        "- **Dials version (e.g. 1.0.0)**: v2.4.0-7-gabcdef1 2.4.1\n- Python version: conda 3.11.2",
        "- Dials installed from (source or\nbinary): - Dials version: 2.4.1\n"
        "- Python version: 3.11.2 - Bazel\nversion (if compiling): 3.1.0",
        "```\ndials    2.4.1   pypi_0\npython   3.11.2  h1234\n```",
        "### Versions\n\nLinux-6.5.0-x86_64\npython : 3.11.2.final.0\ndials : 2.4.1\nscipy : None",
        "| Package | Version |\n|--|--|\n| dials | 2.4.1 |\n| Python | 3.11.2 |",
        "$ pip show dials\nName: dials\nVersion: 2.4.1\n$ python -V\nPython 3.11.2",
        ">>> dials.__version__\n'2.4.1'\n>>> sys.version_info\n"
        "sys.version_info(major=3, minor=11, micro=2, releaselevel='final', serial=0)",
        "!pip install -q dials==2.4.1\n\npy3.11.2; the docs say dials>=1.9 is enough",
        "I have the latest version from pip (2.4.1), and Python 3.11.2",
    ],
)
def test_versions_are_read_however_they_are_given(body):
    assert versions(body).failing == BOTH


@pytest.mark.parametrize(
    "body",
    [
        "### Dials version\n\nlatest\n\n### Python version\n\n_No response_",
        "- Dials version (e.g., 2.3.0):\n- Python version (for example 3.9):",
        "<!-- e.g. dials 2.5, Python 3.8 -->",
        "See https://example.org/dials/2.4.1/guide for Ubuntu 22.04.1.",
        "The loss is 0.5 in 2.5 of the runs, under protocol version 1.1",
        "DeprecationWarning: this goes away in dials 3.0",
        "- [x] I have tried dials 2.0 or later",
    ],
)
def test_decoys_are_nobodys_version(body):
    assert versions(body).failing == {}


@pytest.mark.parametrize(
    "body",
    [
        "It works with dials 2.3.0 but fails with 2.4.1.",
        "All was well with dials 2.3.0.\n\n- Dials version: 2.4.1",
        "After upgrading dials from 2.3.0 to 2.4.1 the totals are wrong.",
        "dials 2.4.1. No error on 2.3.0.",
        "dials 2.3.0 -> 2.4.1 broke it",
        "dials 2.4.1; downgrading to 2.3.0 solves it",
        "- Dials version: 2.3.0\n\nIt ran fine on dials 2.3.0, and crashes on dials 2.4.1.",
    ],
)
def test_the_failing_version_is_told_from_the_working_one(body):
    found = versions(body)
    assert (found.failing["dials"], found.working, found.regressed) == ("2.4.1", "2.3.0", True)


def test_a_working_version_may_be_years_back_where_versions_are_years():
    assert versions("dials 25.2\n\nAll was fine on 20.4.").working == "20.4"
    assert versions("dials 2.2\n\nAll was fine on 20.4.").working is None


def test_a_newer_working_version_is_no_regression():
    found = versions("dials 21.1 crashes. It works with dials 24.0.")
    assert (found.failing["dials"], found.working, found.regressed) == ("21.1", "24.0", False)


def test_the_only_version_counts_even_where_something_works():
    found = versions("On dials 2.4.1 this works for lists. Tuples come out empty.")
    assert (found.failing, found.working) == ({"dials": "2.4.1"}, None)


def test_titles_and_paths_fill_gaps():
    body = r'File "C:\Python39\lib\site-packages\dials\knob.py", line 1'
    assert versions(body, title="BUG: 2.4.1 drops a notch").failing == {
        "dials": "2.4.1",
        "python": "3.9",
    }


def test_a_reply_fills_a_gap_but_a_bystander_or_a_quotation_does_not():
    bystander = ("bob", "Same on dials 1.0.0, Python 3.8")
    assert versions("Broken", bystander, ("ada", "> dials 1.0.0\n\nThanks")).failing == {}
    assert versions("Broken", bystander, ("ada", "2.4.1 on Python 3.11.2")).failing == BOTH


def test_a_reply_replaces_the_first_version_only_as_a_correction():
    assert versions("dials 2.4.1", ("ada", "dials 2.5.0 fails too")).failing["dials"] == "2.4.1"
    assert versions("dials 2.4.1", ("ada", "Sorry, it is dials 2.5.0")).failing["dials"] == "2.5.0"


def test_builds_and_nicknames_count_as_their_distribution():
    freeze = "tensorflow-cpu==2.9.1\ntensorflow-estimator==2.9.0\nPyYAML==6.0\nand sklearn 1.1"
    assert versions(freeze, package="tensorflow").failing == {
        "tensorflow": "2.9.1",
        "tensorflow-estimator": "2.9.0",
        "pyyaml": "6.0",
        "scikit-learn": "1.1",
    }


@pytest.mark.parametrize(
    "banner",
    [
        "Python 3.11.2 (tags/v3.11.2:878ead1, Feb  7 2023, 16:38:35) [MSC v.1934 64 bit (AMD64)]",
        "3.11.2 (main, Mar 13 2023, 12:18:29) \n[GCC 12.2.0]",
        "3.11.2 | packaged by conda-forge | (main, Mar 31 2023, 17:51:05) [Clang 14.0.6 ]",
        "3.11.2 (v3.11.2:878ead1ac1, Feb  7 2023, 10:02:41) [Clang 13.0.0 (clang-1300.0.29.30)]",
        "Python 3.11.2, that is v3.11.2",
    ],
)
def test_pythons_banner_is_not_the_librarys_version(banner):
    assert versions(f"### Versions\n\n{banner}\ndials 2.4.1").failing == BOTH
    assert versions(f"### Versions\n\n{banner}").failing == {"python": "3.11.2"}


def test_a_library_may_share_pythons_number():
    assert versions("### Dials version\n\n3.11\n\n### Python version\n\n3.11").failing == {
        "dials": "3.11",
        "python": "3.11",
    }


def test_a_version_printed_under_an_alias_is_read():
    session = ">>> import dials as dl\n>>> dl.__version__\n'2.4.1'"
    assert versions(session).failing == {"dials": "2.4.1"}


def test_of_two_versions_that_are_only_compared_the_later_is_the_reported_one():
    assert versions("In dials v2.3.0:\n\n    4\n\nIn dials v.2.4.1:\n\n    5").failing == {
        "dials": "2.4.1"
    }


@pytest.mark.parametrize(
    "reply",
    [
        "I use 24.1",
        "24.1",
        "`24.1`",
        "```\n24.1\n```",
        "Thanks for looking. We’re on 24.1, from pip.",
        "Oh, it says 24.1!",
        "> **Please add** your dials version\n\nMy version is v24.1.",
    ],
)
def test_a_bare_answer_is_the_version(reply):
    assert versions("Broken", ("ada", reply)).failing == {"dials": "24.1"}


@pytest.mark.parametrize(
    "reply", ["The total is 24.1", "I get 24.1 instead", "It is 24.1 seconds", "I use Ubuntu 24.04"]
)
def test_other_numbers_in_a_reply_are_no_answer(reply):
    assert versions("Broken", ("ada", reply)).failing == {}


def test_an_answer_goes_to_whichever_version_is_lacking():
    assert versions("dials 2.4.1", ("ada", "I use 3.11.2")).failing == BOTH
    assert versions("Broken", ("ada", "I use 3.8")).failing == {"dials": "3.8"}
    assert versions("Broken", ("ada", "I use 2.4.1 on Python 3.11.2")).failing == BOTH


def test_a_bare_number_belongs_to_the_package_last_named_in_its_line():
    body = "### Dials version\n\n2.4.1, under Python 3.11.2 but not 3.8"
    assert versions(body).failing == BOTH

"""From the text of a report, and what its run showed, to the questions and the waiting label."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.config import parse_config
from bot.repro.evidence import Evidence
from bot.store.database import open_database
from bot.triage.asking import why_unasked
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project
from classifiers.duplicates.link import Link
from classifiers.reading.findings import Failure
from classifiers.thread import Comment, Thread

CODE = "```python\nimport dials\ndials.turn(3)\n```\n"
ERROR = "```\nTraceback (most recent call last):\nKeyError: 'notch'\n```\n"
VERSION = "I use dials 2.4.1.\n"
DRIVE = "See https://colab.research.google.com/drive/1abcDEF\n"
RELEASES = ("2.0.0", "2.4.1", "3.0.0")

NEWEST = {"package": "dials", "version": "3.0.0", "latest_version": "3.0.0"}
REPRODUCED = Evidence("reproduced", **NEWEST)
PASSED = Evidence("not_reproduced", "it ran without an error", **NEWEST)
NO_SANDBOX = Evidence("not_runnable", "there is no sandbox", "sandbox")
NEEDS_GPU = Evidence("not_runnable", "it needs a GPU", "accelerator")
FRAGMENT = Evidence("not_runnable", "it is a fragment", "fragment")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    with open_database(f"sqlite:///{tmp_path_factory.mktemp('asking') / 'empty.db'}") as db:
        knowledge = Knowledge(db)

        def assessed(body, *replies, title="Turning crashes", config="", **fields):
            comments = tuple(Comment(reply, "ann") for reply in replies)
            thread = Thread("o/dials", 5, title, body, "ann", comments, **fields)
            project = Project(parse_config(f"package: dials\n{config}"), ("bug", "needs-info"))
            return assess(thread, project, knowledge, published=lambda package: RELEASES)

        yield assessed


def waits(triage):
    return "needs-info" in {label.name for label in triage.labels if label.apply}


@pytest.mark.parametrize(
    ("body", "evidence", "asked"),
    [
        (ERROR, None, ("version", "code")),
        (VERSION + ERROR, None, ("code",)),
        (CODE + ERROR, None, ()),
        (CODE + ERROR, REPRODUCED, ()),
        (CODE + ERROR, replace(PASSED, version="2.0.0", latest="reproduced"), ()),
        (CODE + ERROR, NO_SANDBOX, ()),
        (CODE + ERROR, PASSED, ("version",)),
        (VERSION + CODE + ERROR, PASSED, ()),
        (f"{VERSION}This gives an error:\n{CODE}", PASSED, ("traceback",)),
        (f"{VERSION}This gives an error:\n{CODE}", REPRODUCED, ()),
        (f"{VERSION}{CODE}{ERROR}It fails only on the GPU.", NEEDS_GPU, ("hardware",)),
        (f"{VERSION}{CODE}{ERROR}It fails only on the TPU.", NEEDS_GPU, ()),
        (f"{VERSION}{CODE}Segmentation fault (core dumped)", PASSED, ("os",)),
        (f"{VERSION}{CODE}Segmentation fault (core dumped)", REPRODUCED, ()),
        (f"{VERSION}ERROR: No matching distribution found for dials", None, ("python", "os")),
        (VERSION + DRIVE + ERROR, None, ("code",)),
        (f"{VERSION}{DRIVE}{ERROR}It fails only on the GPU, an RTX 3060.", None, ()),
    ],
)
def test_only_an_answer_that_could_change_the_next_step_is_asked_for(read, body, evidence, asked):
    triage = compose(read(body), evidence)
    assert (triage.asked, waits(triage)) == (asked, bool(asked))


def test_python_is_asked_for_when_the_run_points_at_it(read):
    error = Failure("ModuleNotFoundError", "No module named 'tomllib'", "signature")
    failed = Evidence("different_error", error=error, **NEWEST)
    assert compose(read(VERSION + CODE + ERROR), failed).asked == ("python",)


@pytest.mark.parametrize(
    ("title", "fields", "why"),
    [
        ("Should we avoid this crash?", {}, "proposal"),
        ("MAINT remove the notch table", {}, "task"),
        ("CI failed on Linux", {}, "from CI"),
        ("Turning crashes", {"author_association": "MEMBER"}, "maintainer"),
    ],
)
def test_the_projects_own_business_is_not_questioned(read, title, fields, why):
    triage = compose(read(ERROR, title=title, labels=("bug",), **fields), None)
    assert (triage.asked, triage.comment, waits(triage)) == ((), None, False)
    assert why in why_unasked(triage)


def test_a_proposals_sketch_is_not_said_to_pass(read):
    proposal = read(VERSION + CODE + ERROR, title="RFC: raise on a missing notch")
    assert compose(proposal, PASSED).comment is None
    assert "Reproduced" in compose(proposal, REPRODUCED).comment


def test_an_answer_takes_the_question_out_and_is_run(read):
    answered = read(CODE + ERROR, "I use 2.4.1")
    assert answered.request.report.versions == {"dials": "2.4.1"}
    triage = compose(answered, replace(PASSED, version="2.4.1"))
    assert (triage.asked, waits(triage), "Please add" in triage.comment) == ((), False, False)


def test_a_version_that_was_never_released_is_named_until_it_is_corrected(read):
    wrong = compose(read(ERROR, "I use 2.7"), None)
    assert "no release `2.7` of dials on the package index; the newest is 3.0.0" in wrong.comment
    assert "version" in wrong.asked
    corrected = compose(read(ERROR, "I use 2.7", "Sorry, I use 2.4.1"), None)
    assert (corrected.asked, "no release" in corrected.comment) == (("code",), False)


@pytest.mark.parametrize("version", ["2.4", "3.0.1", "3.1.0.dev0", "1.2"])
def test_a_series_a_source_build_or_an_ancient_version_is_not_denied(read, version):
    assert read(f"I use dials {version}.\n{ERROR}").unknown_version is None


def test_the_project_words_the_comment(read):
    voice = """
comment: {opening: "Thanks, **friend**!", closing: "_A bot wrote this._"}
ask:
  how:
    version: |
      ```python
      import dials; dials.show_versions()
      ```
"""
    text = compose(read(ERROR, config=voice), None).comment
    assert text.startswith("Thanks, **friend**!\n\n") and text.endswith("\n\n_A bot wrote this._")
    assert "- Your dials version:\n\n  ```python\n  import dials; dials.show_versions()\n" in text


def test_the_profile_says_how_to_get_the_version(read):
    assessment = read(ERROR, config="profile: {show_versions: dials --about}")
    assert "`dials --about`" in compose(assessment, None).comment


@pytest.mark.parametrize("evidence", [NO_SANDBOX, FRAGMENT])
def test_greetings_and_a_failure_to_run_make_no_comment(read, evidence):
    assessment = read(VERSION + CODE + ERROR, config="comment: {opening: Hello, closing: Bye}")
    assert compose(assessment, evidence, requested=True).comment is None


def test_only_the_chosen_outcomes_are_posted_unasked(read):
    assessment = read(CODE + ERROR, config="comment: {when: [reproduced]}")
    assert compose(assessment, REPRODUCED).comment
    kept = compose(assessment, PASSED)
    assert (kept.comment, kept.asked, waits(kept)) == (None, (), False)
    requested = compose(assessment, PASSED, requested=True)
    assert (requested.comment, requested.asked) == (kept.withheld, ("version",))


def test_likeness_alone_makes_no_comment_and_adds_one_line_at_most(read):
    links = tuple(Link("o/dials", n, 0.7, "related", "Similar to") for n in (1, 2))
    assessment = replace(read(VERSION + CODE + ERROR), related=links)
    assert compose(assessment, NO_SANDBOX).comment is None
    assert compose(assessment, REPRODUCED).comment.count("Similar to") == 1


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([CODE, ERROR, VERSION, DRIVE, "Only on the GPU.\n"]), unique=True),
    st.sampled_from([None, REPRODUCED, PASSED, NO_SANDBOX, FRAGMENT]),
    st.sampled_from(["", "comment: {when: requested}", "stages: {comment: false}"]),
)
def test_the_label_waits_only_for_what_a_comment_asks(read, parts, evidence, config):
    triage = compose(read("".join(parts), config=config), evidence)
    assert set(triage.asked) <= set(triage.assessment.missing)
    assert waits(triage) == bool(triage.asked) == ("Edit the issue" in (triage.comment or ""))

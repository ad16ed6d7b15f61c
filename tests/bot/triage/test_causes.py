"""Links that rest on runs."""

from dataclasses import replace

import pytest

from bot.config import Config, Run, Stages
from bot.repro.lab import Lab
from bot.repro.reproduce import reproduce
from bot.store.database import open_database
from bot.store.decisions.corrections import correct_duplicate
from bot.store.decisions.holds import place_hold
from bot.store.tracker.issues import save_threads
from bot.triage.assess import assess
from bot.triage.causes import Cause, compare
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge
from bot.triage.records import record_triage
from bot.triage.values import Project
from classifiers.thread import Comment, Thread

REPO = "pypa/packaging"
HERE = Cause("kiln", "fire in kiln/oven.py")
SILENT = Cause("kiln", files=("kiln/a.py", "kiln/b.py"), broke_in="1.2")
PATCH = """This fixes it:
```diff
--- a/packaging/version.py
+++ b/packaging/version.py
@@ -196,1 +196,1 @@
-        match = self._regex.search(version)
+        match = self._regex.search(version.replace("release ", ""))
```"""


@pytest.mark.parametrize(
    ("ours", "theirs", "found"),
    [
        ({"fixed_by": "a"}, {"fixed_by": "a", "place": "elsewhere"}, ("duplicate", "commit")),
        ({"broke_by": "a"}, {"broke_by": "a"}, ("duplicate", "commit")),
        ({"broke_by": "a"}, {"broke_by": "a", "place": "elsewhere"}, ("related", "commit")),
        ({"broke_in": "1.2"}, {"broke_in": "1.2"}, ("related", "release")),
        ({"broke_in": "1.2"}, {"broke_in": "1.2", "place": "elsewhere"}, None),
        ({"broke_in": "1.2"}, {"broke_in": "1.3"}, ("candidate", "refuted")),
        ({"fails_on": ("1.10",)}, {"fixed_in": "1.9"}, ("candidate", "refuted")),
        ({"fails_on": ("1.8",)}, {"fixed_in": "1.9"}, None),
        ({"not_fixed_by": ("a",)}, {"fixed_by": "a"}, ("candidate", "refuted")),
        ({"failed_patches": ("a",)}, {"patch": "a"}, ("candidate", "refuted")),
        ({"fixed_in": "1.2"}, {"fixed_in": "1.2", "package": "other"}, None),
        ({}, {}, None),
    ],
)
def test_what_two_reports_runs_say_of_each_other(ours, theirs, found):
    finding = compare(replace(HERE, **ours), replace(HERE, **theirs))
    assert (finding and finding[:2]) == found


def test_wrong_results_are_at_one_place_if_they_ran_the_same_files():
    assert compare(SILENT, SILENT)[0] == "related"
    assert compare(SILENT, replace(SILENT, files=("kiln/a.py", "kiln/c.py"))) is None


@pytest.fixture
def db(tmp_path):
    with open_database(f"sqlite:///{tmp_path / 'db'}") as opened:
        yield opened


def triage(db, number, title, code, shown, *comments, said="packaging 23.1", bisect=False):
    body = f"A bug on {said}, Python 3.11.\n```python\n{code}\n```\nI get:\n```\n{shown}\n```"
    thread = Thread(REPO, number, title, body, f"user{number}", comments, labels=("bug",))
    save_threads(db, [thread])
    config = Config(package="packaging", stages=Stages(bisect=bisect), run=Run(seconds=20))
    project, knowledge = Project(config, codeowners="utils.py @ann\ntags.py @bo"), Knowledge(db)
    assessment = assess(thread, project, knowledge)
    evidence = reproduce(assessment.request, Lab())
    result = compose(knowledge.after_run(assessment, evidence, project), evidence)
    record_triage(db, result)
    return result


def invalid(db, number, title, text, *comments, **options):
    code = f"from packaging import version\nprint(version.parse({text!r}))"
    shown = f"packaging.version.InvalidVersion: Invalid version: {text!r}"
    return triage(db, number, title, code, shown, *comments, **options)


def shown(result):
    return {k.number: k.basis for k in result.assessment.related if k.relation != "candidate"}


def test_another_issues_patch_is_tried_and_links_or_refutes(db):
    first = invalid(db, 1, "Tags crash", "release 7", Comment(PATCH, "helper"))
    assert first.evidence.fixes[0].verified
    second = invalid(db, 2, "Parsing fails", "release 8.1")
    assert shown(second) == {1: "patch"}
    assert "One patch to the library makes this pass, and also #1" in second.comment
    third = invalid(db, 3, "Parsing fails", "nonsense")
    assert shown(third) == {}
    assert {link.basis for link in third.assessment.related} == {"refuted"}


def test_regressions_at_one_place_and_release_are_linked_unless_people_object(db):
    options = {"said": "packaging 22.0. It worked with packaging 21.3", "bisect": True}
    invalid(db, 1, "Tags crash", "release 7", **options)
    second = invalid(db, 2, "Our nightly names are refused", "tuesday", **options)
    assert shown(second) == {1: "release"}
    assert "Fails at the same place, since 22.0, as #1" in second.comment

    def again():
        unlinked = replace(second.assessment, related=())
        return Knowledge(db).after_run(unlinked, second.evidence, Project()).related

    assert len(again()) == 1
    correct_duplicate(db, REPO, 2, 1, accepted=False, actor="ann")
    assert again() == ()
    correct_duplicate(db, REPO, 2, 1, accepted=None, actor="ann")
    place_hold(db, REPO, 1, "person", "ann")
    assert again() == ()


def test_a_wrong_result_is_owned_by_the_file_that_the_run_reached(db):
    code = 'from packaging.utils import canonicalize_name\nprint(canonicalize_name("Big__Kiln.x"))'
    result = triage(db, 1, "Names are mangled wrongly", code, "big-kiln-x")
    assert result.evidence.files == ("packaging/utils.py",)
    assert result.assessment.ownership.owners == ("@ann",)

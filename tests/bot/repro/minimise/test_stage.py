"""Whole reports in the real sandbox, on `packaging` and on a repository's own code."""

import sys
from dataclasses import replace

import pytest

from bot.config import Config, Stages
from bot.history.sweep_outcome import outcome_of
from bot.repro.evidence import Evidence
from bot.repro.lab import Lab
from bot.repro.minimise import Issue, minimise, quicker, still_failing
from bot.repro.minimise.search import Search
from bot.repro.reproduce import reproduce
from bot.repro.runner import OutOfTime, Runner
from bot.repro.runs import Limits, Program
from bot.store.database import open_database
from bot.triage.assess import assess
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project
from classifiers.signatures.known_error import KnownError
from classifiers.thread import Comment, Thread

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

ISSUE = Issue("o/r", 7, "It goes wrong")
PARCELS = """\
class Scale:
    ready = False

    def calibrate(self):
        pass

    def weigh(self, items):
        if not self.ready:
            raise RuntimeError("the scale is not ready for weighing")


def share(total, people, currency="EUR"):
    return total // len(people)
"""
SHARE = "import parcels\nnames = []\nprint('sharing')\nparcels.share(600, names, currency='USD')"
DIVISION = "ZeroDivisionError: integer division or modulo by zero"


def raised(error):
    frames = 'Traceback (most recent call last):\n  File "go.py", line 3, in <module>'
    return f"```\n{frames}\n{error}\n```"


@pytest.fixture(scope="module")
def lab():
    return Lab()


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/parcels.py").write_text(PARCELS)
    return tmp_path / "code"


@pytest.fixture
def report(lab, tmp_path):
    def run(code, result, *replies, version=None, checkout=None, title=ISSUE.title):
        version = version or lab.releases("packaging")[-1]
        body = f"Python 3.11, packaging {version}\n```python\n{code}\n```\nI get:\n{result}"
        posts = tuple(Comment(text, "bo") for text in replies)
        thread = Thread(
            "o/r", 7, title, f"### Issue type\n\nBug\n\n### What\n\n{body}", "al", posts
        )
        config = Config(package="packaging", stages=Stages(bisect=False))
        with open_database(f"sqlite:///{tmp_path / 'db'}") as db:
            request = assess(thread, Project(config), Knowledge(db)).request
        evidence = reproduce(request, lab, checkout)
        assert evidence.verdict == "reproduced"
        return request, evidence

    return run


def test_wrong_output_gets_a_test_of_the_value_that_the_post_expects(report, lab):
    code = (
        "import json\nfrom packaging.markers import Marker\nprint(json.dumps([1]))\n"
        "def main():\n    marker = Marker('extra == \"My_Extra\"')\n    print(marker)\nmain()"
    )
    result = '```\nextra == "My_Extra"\n```\nExpected:\n```\nextra == "my-extra"\n```'
    made = minimise(*report(code, result, version="21.3"), lab, ISSUE)
    assert made.example.lines == 2
    assert (made.test.expects, made.test.failed_on) == ("post", "packaging 21.3")
    assert made.test.passed_on == (f"packaging {lab.releases('packaging')[-1]}",)
    assert """== 'extra == "my-extra"'""" in made.test.source


def test_a_patch_from_the_thread_shows_the_right_value(report, lab, checkout):
    patch = (
        "This fixes it:\n```diff\n--- a/parcels.py\n+++ b/parcels.py\n"
        "-    return total // len(people)\n+    return total // max(len(people), 1)\n```"
    )
    found = report(SHARE, raised(DIVISION), patch, checkout=checkout)
    made = minimise(*found, lab, ISSUE, checkout=checkout)
    assert made.example.script == "import parcels\n\nparcels.share(1, [])\n"
    assert "assert parcels.share(1, []) == 1\n" in made.test.source
    assert made.test.expects == "fixed_code"
    assert made.test.passed_on[0].endswith("with the patch from the thread")


def test_an_unfixed_accident_gets_a_test_unless_it_is_a_usage_error(report, lab, checkout):
    request, evidence = report(SHARE, raised(DIVISION), checkout=checkout)
    test = minimise(request, evidence, lab, ISSUE, checkout=checkout).test
    assert (test.expects, test.passed_on) == ("no_error", ())
    assert "except ZeroDivisionError" in test.source
    request = replace(request, known_error=KnownError("id", "Nobody", "", "", "usage"))
    made = minimise(request, evidence, lab, ISSUE, checkout=checkout)
    assert (made.example.lines, made.test, made.no_test) == (2, None, "it is a usage error")


@pytest.mark.parametrize(
    ("title", "message"),
    [
        ("No weight even after calibrate", "the scale refuses to weigh anything"),
        ("Weighing fails", "the scale is not ready for weighing"),
    ],
)
def test_the_example_does_not_slide_into_plain_misuse(report, lab, checkout, title, message):
    (checkout / "parcels.py").write_text(
        PARCELS.replace("the scale is not ready for weighing", message)
    )
    code = "import parcels\nscale = parcels.Scale()\nscale.calibrate()\nscale.weigh([1, 2, 3])"
    found = report(code, raised(f"RuntimeError: {message}"), checkout=checkout, title=title)
    made = minimise(*found, lab, ISSUE, checkout=checkout)
    assert "scale.calibrate()" in made.example.script
    assert made.test is None and "misuse" in made.no_test


def test_an_unfixed_wrong_value_keeps_its_inputs_and_needs_the_right_one(report, lab):
    code = "from packaging.version import Version\nunused = 1\nprint(Version('1.2.30rc1').release)"
    request, evidence = report(code, "```\n(1, 2, 30)\n```")
    made = minimise(request, evidence, lab, ISSUE)
    assert "1.2.30rc1" in made.example.script and "unused" not in made.example.script
    assert made.test is None and "does not show the right value" in made.no_test

    found = report(code, "```\n(1, 2, 30)\n```\nExpected:\n```\n(1, 2, 29)\n```")
    test = minimise(*found, lab, ISSUE).test
    assert ".release == (1, 2, 29)" in test.source and test.expects == "post"


def test_a_crash_is_tested_in_a_subprocess(report, lab, checkout):
    (checkout / "parcels.py").write_text("import ctypes\ndef peek(at):\n    ctypes.string_at(at)\n")
    code, result = (
        "import parcels\nx = 1\nparcels.peek(0)",
        "```\nSegmentation fault (core dumped)\n```",
    )
    found = report(code, result, checkout=checkout, title="Segfault in peek")
    made = minimise(*found, lab, ISSUE, checkout=checkout)
    assert made.example.lines == 2
    assert "subprocess.call" in made.test.source and "assert status >= 0" in made.test.source


def test_the_best_so_far_is_kept_when_the_time_is_up(report, lab, checkout, monkeypatch):
    request, evidence = report(f"spare = 1\n{SHARE}", raised(DIVISION), checkout=checkout)
    holds = Search.holds

    def for_one_run(search, program):
        if search.accepted:
            raise OutOfTime
        return holds(search, program)

    monkeypatch.setattr(Search, "holds", for_one_run)
    made = minimise(request, evidence, lab, ISSUE, checkout=checkout)
    assert made.example.out_of_time and made.test
    assert "spare" not in made.example.script and "currency" in made.example.script


def test_a_flaky_failure_and_a_hang_are_left_alone(report, lab, checkout):
    request, evidence = report(SHARE, raised(DIVISION), checkout=checkout)
    baseline = evidence.reproduction.baseline
    stuck = replace(baseline, symptoms=(replace(baseline.symptoms[0], kind="hang"),))
    for changed, reason in (
        (replace(evidence, flaky=(2, 5)), "some of the time"),
        (replace(evidence, reproduction=replace(evidence.reproduction, baseline=stuck)), "hangs"),
        (Evidence("not_reproduced"), "not reproduced"),
    ):
        made = minimise(request, changed, lab, ISSUE)
        assert (made.example, made.test) == (None, None) and reason in made.no_example


def test_a_slow_script_gives_way_to_its_example_in_searches(report, lab):
    code = "from packaging.version import parse\nspare = 1\nparse('release 7')"
    error = raised("InvalidVersion: Invalid version: 'release 7'")
    request, evidence = report(code, error, version="23.1")
    with Runner(lab, request) as runner:
        assert quicker(runner, replace(evidence, runs=()), 10) is None
        slow = replace(evidence, runs=(replace(evidence.runs[0], seconds=60),))
        deadline, quick = runner.deadline, quicker(runner, slow, 10)
        assert "spare" not in quick.program.script and runner.deadline == deadline
    run = lab.run(lab.environment(quick.spec), Program(quick.program.script), Limits())
    assert run.raised.type == "InvalidVersion"

    slow = replace(slow, minimised=minimise(request, slow, lab, ISSUE))
    later = still_failing(request, slow, lab, "23.2")
    assert outcome_of(later)[2] == "Fails on 23.1, and its minimal example on 23.2"
    assert still_failing(request, slow, lab, "21.3") is None  # it passes, which proves nothing

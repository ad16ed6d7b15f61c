"""Whole reports on the stub lab: of a library, and of a repository's own code."""

from dataclasses import replace

import pytest

from bot.history.sweep_outcome import outcome_of
from bot.repro.evidence import Evidence
from bot.repro.minimise.pytest_file import Issue
from bot.repro.minimise.search import Search
from bot.repro.minimise.shortcuts import quicker, still_failing
from bot.repro.minimise.stage import minimise
from bot.repro.reproduce import reproduce
from bot.repro.runner import OutOfTime, Runner
from bot.repro.runs import Limits, Program
from classifiers.signatures.known_error import KnownError
from tests.bot.repro.edition import assessed, raised
from tests.bot.repro.verdicts.traces import fence
from tests.stub_lab import StubLab, releases, triage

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
PATCH = (
    "This fixes it:\n```diff\n--- a/parcels.py\n+++ b/parcels.py\n"
    "-    return total // len(people)\n+    return total // max(len(people), 1)\n```"
)
DIVISION = "ZeroDivisionError: integer division or modulo by zero"


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/parcels.py").write_text(PARCELS)
    return tmp_path / "code"


@pytest.fixture
def report(knowledge, stub):
    def run(code, result, *replies, version="23.2", checkout=None, title=ISSUE.title):
        body = f"{fence(code, 'python')}I get:\n{result}"
        request = assessed(knowledge, body, *replies, version=version, title=title).request
        evidence = reproduce(request, stub, checkout)
        assert evidence.verdict == "reproduced"
        return request, evidence

    return run


def test_a_patch_from_the_thread_shows_the_right_value(report, stub, checkout):
    found = report(SHARE, raised(DIVISION), PATCH, checkout=checkout)
    made = minimise(*found, stub, ISSUE, checkout=checkout)
    assert made.example.script == "import parcels\n\nparcels.share(1, [])\n"
    assert "assert parcels.share(1, []) == 1\n" in made.test.source
    assert made.test.expects == "fixed_code"
    assert made.test.passed_on[0].endswith("with the patch from the thread")


def test_an_unfixed_accident_gets_a_test_unless_it_is_a_usage_error(report, stub, checkout):
    request, evidence = report(SHARE, raised(DIVISION), checkout=checkout)
    test = minimise(request, evidence, stub, ISSUE, checkout=checkout).test
    assert (test.expects, test.passed_on) == ("no_error", ())
    assert "except ZeroDivisionError" in test.source
    request = replace(request, known_error=KnownError("id", "Nobody", "", "", "usage"))
    made = minimise(request, evidence, stub, ISSUE, checkout=checkout)
    assert (made.example.lines, made.test, made.no_test) == (3, None, "it is a usage error")


@pytest.mark.parametrize(
    ("title", "message"),
    [
        ("No weight even after calibrate", "the scale refuses to weigh anything"),
        ("Weighing fails", "the scale is not ready for weighing"),
    ],
)
def test_the_example_does_not_slide_into_plain_misuse(report, stub, checkout, title, message):
    (checkout / "parcels.py").write_text(
        PARCELS.replace("the scale is not ready for weighing", message)
    )
    code = "import parcels\nscale = parcels.Scale()\nscale.calibrate()\nscale.weigh([1, 2, 3])"
    found = report(code, raised(f"RuntimeError: {message}"), checkout=checkout, title=title)
    made = minimise(*found, stub, ISSUE, checkout=checkout)
    assert "scale.calibrate()" in made.example.script
    assert made.test is None and "misuse" in made.no_test


def test_an_unfixed_wrong_value_keeps_its_inputs_and_needs_the_right_one(report, stub):
    code = "from edition.version import Version\nunused = 1\nprint(Version('1.2.30rc1').release)"
    request, evidence = report(code, "```\n(1, 2, 30)\n```")
    made = minimise(request, evidence, stub, ISSUE)
    assert "1.2.30rc1" in made.example.script and "unused" not in made.example.script
    assert made.test is None and "does not show the right value" in made.no_test

    found = report(code, "```\n(1, 2, 30)\n```\nExpected:\n```\n(1, 2, 29)\n```")
    test = minimise(*found, stub, ISSUE).test
    assert ".release == (1, 2, 29)" in test.source and test.expects == "post"


def test_the_example_of_a_wrong_result_still_prints_it():
    lab = StubLab(releases({"1.0": "def rate():\n    return [111]", "1.8": "rate = lambda: [222]"}))
    code = fence("import shop\ndef main():\n    found = shop.rate()\n    print(found)\nmain()")
    found = triage(lab, f"{code}I get:{fence('[111]')}I expected `[222]`.")
    made = minimise(found.assessment.request, found.evidence, lab, ISSUE)
    assert made.example.script == "import shop\n\nprint(shop.rate())\n"
    assert "assert shop.rate() == [222]" in made.test.source


def test_the_best_so_far_is_kept_when_the_time_is_up(report, stub, checkout, monkeypatch):
    code = f"spare = 1\n{SHARE}"
    request, evidence = report(code, raised(DIVISION), PATCH, checkout=checkout)
    holds = Search.holds

    def for_one_run(search, program):
        if search.accepted:
            raise OutOfTime
        return holds(search, program)

    monkeypatch.setattr(Search, "holds", for_one_run)
    made = minimise(request, evidence, stub, ISSUE, checkout=checkout)
    assert made.example.out_of_time and made.test
    assert "spare" not in made.example.script and "currency" in made.example.script


def test_a_flaky_failure_and_a_hang_are_left_alone(report, stub, checkout):
    request, evidence = report(SHARE, raised(DIVISION), checkout=checkout)
    baseline = evidence.reproduction.baseline
    stuck = replace(baseline, symptoms=(replace(baseline.symptoms[0], kind="hang"),))
    for changed, reason in (
        (replace(evidence, flaky=(2, 5)), "some of the time"),
        (replace(evidence, reproduction=replace(evidence.reproduction, baseline=stuck)), "hangs"),
        (Evidence("not_reproduced"), "not reproduced"),
    ):
        made = minimise(request, changed, stub, ISSUE)
        assert (made.example, made.test) == (None, None) and reason in made.no_example


def test_a_slow_script_gives_way_to_its_example_in_searches(report, stub):
    code = "from edition.version import parse\nspare = 1\nparse('release 7')"
    error = raised("InvalidVersion: Invalid version: 'release 7'")
    request, evidence = report(code, error, version="23.1")
    with Runner(stub, request) as runner:
        assert quicker(runner, replace(evidence, runs=()), 10) is None
        slow = replace(evidence, runs=(replace(evidence.runs[0], seconds=60),))
        deadline, quick = runner.deadline, quicker(runner, slow, 10)
        assert "spare" not in quick.program.script and runner.deadline == deadline
    run = stub.run(stub.environment(quick.spec), Program(quick.program.script), Limits())
    assert run.raised.type == "InvalidVersion"

    slow = replace(slow, minimised=minimise(request, slow, stub, ISSUE))
    later = still_failing(request, slow, stub, "23.2")
    assert outcome_of(later)[2] == "Fails on 23.1, and its minimal example on 23.2"
    assert still_failing(request, slow, stub, "21.3") is None  # it passes, which proves nothing


BOOKED = """\
import datetime

def booked(day, nights):
    return {calendar}[day], len(nights)
"""
BOOKING = """\
import datetime, json, shop
print(json.dumps([1]))
day = datetime.date(2024, 2, 29)
nights = list(range(14))
shop.booked(day, nights)"""
NO_LEAP_DAY = BOOKED.format(calendar="{}")
LEAP_DAY = BOOKED.format(calendar="{datetime.date(2024, 2, 29): 'room 5'}")


def of_booking(changes, wish=""):
    lab = StubLab(releases(changes))
    found = triage(lab, fence(BOOKING) + raised("KeyError: datetime.date(2024, 2, 29)") + wish)
    return minimise(found.assessment.request, found.evidence, lab, ISSUE)


def test_without_a_passing_build_dates_and_sizes_stay():
    script = of_booking({"1.0": NO_LEAP_DAY}).example.script
    assert "date(2024, 2, 29)" in script and "range(14)" in script and "json" not in script


def test_a_passing_build_lets_the_data_shrink_and_gives_the_value_to_assert():
    made = of_booking({"1.0": NO_LEAP_DAY, "1.8": LEAP_DAY})
    assert "date(2024, 2, 29)" in made.example.script and "range(14)" not in made.example.script
    assert (made.test.expects, made.test.passed_on) == ("fixed_code", ("shop 1.9", "shop 1.8"))
    assert '== ("room 5", ' in made.test.source


def test_the_value_that_the_post_expects_in_place_of_an_error_is_asserted():
    test = of_booking({"1.0": NO_LEAP_DAY}, "I expected `('room 5', 14)`.").test
    assert (test.expects, test.passed_on) == ("post", ())
    assert '== ("room 5", 14)' in test.source

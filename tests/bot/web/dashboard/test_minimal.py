"""The minimal example and the regression test on an issue's page."""

from dataclasses import replace

from bot.jobs.deciding import decisions
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.evidence import Evidence, Minimal, Minimised, RegressionTest, Reproduction
from bot.repro.findings import RunRecord
from bot.repro.runs import Program
from bot.repro.verdicts.claim import Baseline, Symptom
from bot.triage.records import load_triage, record_triage
from classifiers.reading.findings import Failure
from tests.bot.web.dashboard.conftest import HOSTILE, PAGE, REPO

SCRIPT = f"turn({HOSTILE!r}, 'é')\n"
TEST = "def test_issue_1():\n    assert turn() == 2\n"
BASELINE = Baseline((Symptom("error", 0, SCRIPT),), (SCRIPT,))
SEGFAULT = Failure("SIGSEGV", "", "SIGSEGV")
REPRODUCTION = Reproduction(EnvironmentSpec("widgets", "1"), Program(SCRIPT), BASELINE)
MADE = Minimised(
    Minimal(SCRIPT, 1, 30, REPRODUCTION, 0.1, ("widgets 1", "widgets 2"), 9),
    RegressionTest("test_issue_1.py", TEST, "post", "widgets 1", ("widgets 2",)),
)


def page_with(desk, *title, **fields):
    number = desk.open_issue(*title)
    evidence = Evidence("reproduced", reproduction=REPRODUCTION, **fields)
    record_triage(desk.db, replace(load_triage(desk.db, REPO, number), evidence=evidence))
    return f"{PAGE}/issues/{number}"


def test_both_can_be_copied_and_downloaded(desk):
    address, rita = page_with(desk, minimised=MADE), desk.sign_in("rita")
    page = rita.read(address)
    assert "Copy the minimal example" in page and "Copy the regression test" in page
    assert HOSTILE not in page
    for part, name, text in (("example", "minimal.py", SCRIPT), ("test", "test_issue_1.py", TEST)):
        assert f'href="{address}/minimal/{part}"' in page
        answer = rita.client.get(f"{address}/minimal/{part}")
        assert (answer.text, answer.mimetype) == (text, "text/plain")
        assert answer.headers["Content-Disposition"] == f"attachment; filename={name}"


def test_those_of_a_held_issue_are_for_maintainers(desk):
    address = page_with(desk, minimised=MADE)
    decisions.hold(desk.db, REPO, 1, "maya")
    people = (desk.sign_in(login) for login in ("maya", "rita", "omar"))
    statuses = [person.client.get(f"{address}/minimal/test").status_code for person in people]
    assert statuses == [200, 404, 404]
    assert "turn() ==" not in desk.sign_in("rita").read(address)


def test_the_page_says_why_there_is_none(desk):
    maya = desk.sign_in("maya")
    assert "fails only some of the time" in maya.read(page_with(desk, flaky=(2, 5)))
    address = page_with(desk, minimised=Minimised(MADE.example, no_test="it is a usage error"))
    assert "There is no regression test: it is a usage error." in maya.read(address)
    assert maya.client.get(f"{address}/minimal/test").status_code == 404


def test_those_of_a_memory_fault_are_for_maintainers(desk):
    crash = RunRecord("reported", "widgets", "1", "3.12", "reproduced", error=SEGFAULT)
    address = page_with(desk, minimised=MADE, runs=(crash,))
    maya, rita = desk.sign_in("maya"), desk.sign_in("rita")
    assert "turn() ==" in maya.read(address) and "turn() ==" not in rita.read(address)
    assert rita.client.get(f"{address}/minimal/test").status_code == 404


def test_a_password_is_masked_on_the_page_and_in_downloads(desk):
    script = "turn('mysql://app:Tr0ub4dor@db/main')\n"
    address = page_with(desk, minimised=Minimised(replace(MADE.example, script=script)))
    maya = desk.sign_in("maya")
    assert "Tr0ub4dor" not in maya.read(address)
    download = maya.client.get(f"{address}/minimal/example").text
    assert download == "turn('mysql://app:REDACTED@db/main')\n"

"""Approving what a sweep found. The results are stored ones; test_sweep.py runs the sandbox."""

import time
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from bot.history.sweep import start_sweep
from bot.history.sweep_approval import run_mark
from bot.history.sweep_outcome import result_of
from bot.repro.evidence import Evidence
from bot.store.results import sweeps
from bot.store.tracker.issues import get_thread
from bot.store.tracker.repositories import save_repository
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.records import load_triage, record_triage, stored_project, to_document
from tests.bot.web.dashboard.conftest import PAGE, REPO, REPORT

SWEEP = f"{PAGE}/sweep"
FIXED = Evidence(
    "reproduced", package="widgets", version="1.0", latest="not_reproduced", latest_version="2.0"
)


def command(*arguments):
    return CliRunner().invoke(main, list(arguments))


def triage(desk, evidence, number=1):
    thread, project = get_thread(desk.db, REPO, number), stored_project(desk.db, REPO)
    return compose(assess(thread, project, desk.context.knowledge), evidence)


def sweep(desk, number=1):
    assert command("sync", REPO).exit_code == 0
    found = triage(desk, FIXED, number)
    assert found.assessment.missing
    result = result_of(number, found, "", lambda _: "2.0")
    result = replace(result, run_mark=run_mark(desk.db, REPO, number))
    sweeps.save_result(desk.db, REPO, result, to_document(found))


@pytest.fixture
def maya(desk, tmp_path, monkeypatch):
    """A maintainer, and an issue from before the bot's time that a sweep found fixed."""
    for name, value in desk.github.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    desk.github.open_issue(
        REPO, "Crash when a gear turns", REPORT, created_at="2020-01-01T00:00:00Z"
    )
    desk.github.deliveries.clear()
    sweep(desk)
    return desk.sign_in("maya")


def approve(desk, maya):
    maya.review_and_post(f"{SWEEP}/approve", [1])
    desk.settle()


def test_an_approved_result_asks_nothing_and_does_not_count_in_quality(desk, maya):
    before = maya.read(f"{PAGE}/quality")
    approve(desk, maya)
    [comment] = desk.github.replies(REPO, 1)
    assert "2.0" in comment and load_triage(desk.db, REPO, 1).asked == ()
    assert "needs-info" not in desk.github.issue(REPO, 1).labels
    assert "Approved by maya" in maya.read(SWEEP)
    assert maya.read(f"{PAGE}/quality") == before


def test_a_failed_approval_is_shown_as_failed(desk, maya):
    desk.github.fail("POST", "/comments$", status=403, times=2)
    refused = command("sweep", REPO, "--approve", "1")
    assert refused.exit_code == 1 and "403" in refused.stderr
    approve(desk, maya)
    page = maya.read(SWEEP)
    assert "Approved by" not in page and "403" in page and load_triage(desk.db, REPO, 1) is None
    assert command("sweep", REPO, "--approve", "1").exit_code == 0
    assert "Approved by command line" in maya.read(SWEEP)


def test_an_approval_heeds_a_triage_off_that_was_never_delivered(desk, maya):
    desk.github.comment(REPO, 1, "/triage off", "maya")
    desk.github.deliveries.clear()
    sweep(desk)
    approve(desk, maya)
    assert "/triage off" in maya.read(SWEEP) and desk.github.replies(REPO, 1) == []
    assert "/triage off" in command("sweep", REPO, "--approve", "1").stderr


@pytest.mark.parametrize("when", ["before", "after"])
def test_an_approval_does_not_overwrite_a_newer_triage(desk, maya, when):
    seen = maya.seen(f"{PAGE}/review?number=1&sweep=1")
    newer = triage(desk, replace(FIXED, latest="reproduced", latest_version="2.1"))
    if when == "before":
        record_triage(desk.db, newer)
    answer = maya.post(f"{SWEEP}/approve", number=1, **seen)
    record_triage(desk.db, newer)
    desk.settle()
    assert "newer triage did not find it fixed" in maya.read(answer.location)
    assert (load_triage(desk.db, REPO, 1), desk.github.writes) == (newer, [])


def test_a_newer_triage_that_agrees_is_the_one_posted(desk, maya):
    record_triage(desk.db, triage(desk, replace(FIXED, fixed_in="1.7", last_reproducing="1.6")))
    approve(desk, maya)
    assert "1.7" in desk.github.replies(REPO, 1)[0]


def test_a_hold_hides_the_result_from_readers_and_stops_its_approval(desk, maya):
    rita = desk.sign_in("rita")
    assert "passes on 2.0" in rita.read(SWEEP)
    maya.post(f"{PAGE}/issues/1/hold")
    approve(desk, maya)
    assert "passes on 2.0" not in rita.read(SWEEP) + rita.read(f"{PAGE}/issues/1?sweep=1")
    assert "held" in command("sweep", REPO, "--approve", "1").stderr and not desk.github.writes


def test_progress_follows_a_sweep_from_the_command_line_and_ends_with_it(desk, maya):
    def progress():
        return maya.client.get(f"{SWEEP}/progress").json

    start_sweep(desk.db, REPO, 5, "command line")
    sweeps.update_sweep(desk.db, REPO, progress="2 of 9, #2", progress_at=time.time())
    first = progress()
    assert (first["busy"], first["text"]) == (True, "2 of 9, #2")
    sweep(desk, desk.github.open_issue(REPO, "Another crash", REPORT))
    assert progress()["stage"] != first["stage"]
    sweeps.update_sweep(desk.db, REPO, progress_at=time.time() - 7200)  # it was killed
    assert not progress()["busy"] and "Paused" in maya.read(SWEEP)


def test_stopping_a_sweep_that_waits_its_turn_ends_it_at_once(desk, maya):
    maya.post(SWEEP, minutes=5)
    maya.post(f"{SWEEP}/stop")
    assert "data-progress" not in maya.read(SWEEP)


def test_with_runs_switched_off_the_sweep_says_so(desk, maya):
    maya.post(SWEEP, minutes=5)
    save_repository(desk.db, REPO, config_text="stages: {run: false}")
    desk.settle()
    assert sweeps.get_result(desk.db, REPO, 1).outcome == "fixed"
    assert "<code>stages.run</code> is off" in maya.read(SWEEP)
    assert "stages.run is off" in maya.post(SWEEP, minutes=5).text

"""What a script gave and drew, on an issue's page and in the terminal."""

from dataclasses import replace

from rich.console import Console

from bot.cli.terminal import show_triage
from bot.repro.evidence import Pictures
from bot.triage.next_action import next_action
from tests.bot.repro.verdicts.traces import fence
from tests.bot.web.dashboard.conftest import HOSTILE, PAGE, REPO
from tests.bot.web.dashboard.test_minimal import page_with
from tests.stub_lab import triage


def test_pictures_stand_side_by_side(desk):
    drawn = Pictures("0a0b", "0c0d", "2.0", differ=True, changed_in="1.7")
    page = desk.sign_in("rita").read(page_with(desk, pictures=drawn, version="1.5"))
    assert "The picture changed in 1.7" in page
    assert page.count('src="data:image/png;base64,') == 2


def test_what_it_gave_stays_text(desk):
    page = desk.sign_in("rita").read(page_with(desk, gave=(("turn()", HOSTILE),), version="1.5"))
    assert "What it gave on 1.5" in page
    assert HOSTILE not in page


def test_the_terminal_shows_results_and_the_script_only_when_verbose():
    result = triage(
        {"1.0": "def total(n):\n    return n + 41"}, fence("import shop\nshop.total(1)")
    )
    shown = []
    for verbose in (False, True):
        console = Console(width=100)
        with console.capture() as captured:
            show_triage(console, result, verbose)
        shown.append(captured.get())
    assert all(">>> shop.total(1)\n42" in text for text in shown)
    assert ["reported: shop 1.5" in text for text in shown] == [False, True]
    assert "import shop" in shown[1]


def test_code_that_ran_is_not_said_to_be_unrunnable():
    releases = {"1.0": "def total(n):\n    return n + 41"}
    result = triage(releases, fence("import shop\nshop.total(1)"))
    assert next_action(result)[1].startswith("Can't tell: it ran")
    drawn = replace(result.evidence, pictures=Pictures("0a", "0b", "2.0", differ=True))
    assert "picture differs" in next_action(replace(result, evidence=drawn))[1]


def test_the_thread_shows_no_earlier_text_of_the_bots_comment(desk):
    desk.open_issue(), desk.open_issue()
    maya, address = desk.sign_in("maya"), f"{PAGE}/issues/2"
    assert "Could you add" in maya.read(address)
    maya.post(f"{address}/duplicate", link=f"{REPO}#1", decision="accept")
    desk.settle()
    assert "Could you add" not in desk.github.replies(REPO, 2)[0]
    assert "Could you add" not in maya.read(address)
    maya.post(f"{address}/take-down")
    desk.settle()
    assert desk.github.replies(REPO, 2) == []
    assert "Could you add" not in maya.read(address)

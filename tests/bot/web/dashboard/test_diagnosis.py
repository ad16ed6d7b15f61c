"""The diagnosis on an issue's page."""

from bot.jobs.deciding import decisions
from bot.repro.evidence import Condition, Diagnosis, Suspect
from tests.bot.web.dashboard.conftest import HOSTILE, REPO
from tests.bot.web.dashboard.test_minimal import page_with

FOUND = Diagnosis(
    (
        Suspect(
            "widgets/gears.py", "Gear.turn", 9, "it raised the error", "v1/src/widgets/gears.py"
        ),
    ),
    (Condition(f"-turn({HOSTILE})\n+turn()", HOSTILE, f"without `{HOSTILE}`"),),
    tried=12,
)


def test_suspects_link_to_their_lines_and_the_reporters_code_stays_text(desk):
    page = desk.sign_in("rita").read(page_with(desk, diagnosis=FOUND))
    assert f'/{REPO}/blob/v1/src/widgets/gears.py#L9"' in page
    assert "It does not happen without" in page and "12 variants" in page
    assert HOSTILE not in page


def test_that_of_a_held_issue_is_for_maintainers(desk):
    address = page_with(desk, diagnosis=FOUND)
    decisions.hold(desk.db, REPO, 1, "maya")
    seen = ["Gear.turn" in desk.sign_in(login).read(address) for login in ("maya", "rita")]
    assert seen == [True, False]


def test_the_page_says_why_there_is_none(desk):
    assert "no variant" in desk.sign_in("maya").read(page_with(desk, flaky=(2, 5)))

from playwright.sync_api import expect

from bot.store.decisions import corrections
from bot.web.dashboard import local_sign_in_link
from tests.bot.web.dashboard.conftest import HOSTILE, PAGE, REPO, REPORT

PAGES = {
    "Waiting": "Crash when a gear turns",
    "Actions": "No actions yet",
    "Errors": "too few teeth",
    "Sweep": "Find the issues that are already fixed",
    "Quality": "Time to first reply",
    "Try it": "The first line is the title",
    "Operations": "Sandbox",
    "Inbox": "Crash when a gear turns",
}
WATCH_FOCUS = """() => {
  const controls = document.querySelectorAll("a[href], button, input, select, textarea, summary");
  window.unreached = new Set([...controls].filter((c) => c.checkVisibility() && !c.disabled));
  addEventListener("focusin", ({ target }) => {
    if (getComputedStyle(target).outlineStyle !== "none") unreached.delete(target);
  });
  return unreached.size;
}"""


def test_sign_in_with_github_and_visit_each_page_on_a_phone(desk, page):
    desk.open_issue(), desk.open_issue(f"{HOSTILE} {'long' * 40}", f"{HOSTILE}\n\n{REPORT}")
    desk.github.signed_in = "maya"
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{PAGE}/issues/2")
    page.get_by_role("link", name="Sign in with GitHub").click()
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    for name, text in PAGES.items():
        assert page.evaluate("document.documentElement.scrollWidth") == 360, page.url
        page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()
        expect(page.locator("h1")).to_have_text(name)
        expect(page.locator("main")).to_contain_text(text)
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("h1")).to_have_text("Sign in to reprobot")


def test_correct_a_label_and_follow_a_new_triage(desk, page):
    desk.open_issue()
    assert "bug" in desk.github.issue(REPO, 1).labels
    page.goto(local_sign_in_link(desk.db, ""))
    page.get_by_role("link", name="Crash when a gear turns").click()
    page.get_by_role("button", name="Reject the label bug").click()
    expect(page.locator("#labels")).to_contain_text("Rejected by")
    desk.settle()
    assert "bug" not in desk.github.issue(REPO, 1).labels
    assert [c.accepted for c in corrections.get_label_corrections(desk.db, REPO)] == [False]

    expect(page.locator("[data-progress]")).to_have_count(0)
    desk.github.issue(REPO, 1).body += "\n\nPython 3.12.4"  # an edit whose webhook never came
    page.get_by_role("button", name="Triage again").click()
    expect(page.locator("[data-progress]")).to_contain_text("Queued")
    desk.settle()
    expect(page.locator("main .facts")).to_contain_text("python 3.12.4")
    assert "bug" not in desk.github.issue(REPO, 1).labels


def test_work_the_inbox_by_keyboard_and_keep_the_theme(desk, page):
    desk.open_issue()
    page.goto(local_sign_in_link(desk.db, ""))
    page.keyboard.press("/")
    page.keyboard.type("teeth\n")
    page.wait_for_url("**q=teeth**")
    expect(page.get_by_role("button", name="Mark done")).to_be_hidden()
    page.keyboard.type("jx")
    page.get_by_role("button", name="Mark done").press("Enter")
    expect(page.locator("main")).to_contain_text("No issue matches")

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_role("button", name="Switch between light and dark").click()
    page.keyboard.type("gq")
    page.wait_for_url("**/quality")
    assert page.evaluate(background) != light


def test_after_back_the_filters_are_those_of_the_address(desk, page):
    desk.open_issue()
    page.goto(local_sign_in_link(desk.db, ""))
    page.get_by_label("Kind").select_option("feature")
    expect(page.locator("main")).to_contain_text("No issue matches")
    page.go_back()
    expect(page.locator("main")).to_contain_text("Crash when a gear turns")
    expect(page.get_by_label("Kind")).to_have_value("")
    page.go_forward()
    expect(page.get_by_label("Kind")).to_have_value("feature")


def test_tab_reaches_every_control_of_every_page_and_shows_where_it_is(desk, page):
    desk.configure("shadow: true")
    desk.open_issue()
    desk.sign_in("maya").post(f"{PAGE}/issues/1/label", label="bug", decision="accept")
    desk.settle()
    page.goto(local_sign_in_link(desk.db, ""))
    own = ("", "/issues/1", "/review?number=1", "/silent", "/actions", "/errors", "/sweep")
    for address in (*(PAGE + end for end in (*own, "/quality")), "/try", "/operations"):
        page.goto(address)
        count = page.evaluate(WATCH_FOCUS)
        for _ in range(count + 5):  # a box that scrolls takes a stop too
            page.keyboard.press("Tab")
        assert count > 10
        assert page.evaluate("[...unreached].map((c) => c.outerHTML)") == [], address

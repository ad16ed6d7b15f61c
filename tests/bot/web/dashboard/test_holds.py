import pytest

from bot.jobs.queue.execution import run_due_jobs
from bot.repro.evidence import Evidence
from bot.repro.findings import Change, RunRecord
from bot.store.decisions import actions
from bot.store.decisions.holds import get_hold
from bot.store.queue import jobs
from bot.triage.compose import compose
from bot.triage.contract import triage_to_json
from bot.triage.records import load_triage, record_triage
from tests.bot.web.dashboard.conftest import PAGE, REPO, REPORT

ISSUE = f"{PAGE}/issues/1"
DANGER = "This is a heap buffer overflow."


@pytest.fixture
def maya(desk):
    """A maintainer, and a first issue that its own words got held."""
    desk.open_issue(body=f"{DANGER}\n\n{REPORT}")
    return desk.sign_in("maya")


def is_held(desk):
    return get_hold(desk.db, REPO, 1).held


def public(desk):
    return desk.github.replies(REPO, 1), desk.github.issue(REPO, 1).labels


def release(desk, maya):
    maya.post(f"{ISSUE}/post", **maya.seen(ISSUE))
    desk.settle()


def edit(desk, body):
    desk.github.edit_issue(REPO, 1, body=body)
    desk.settle()


def ran(desk, version, **found):
    run = RunRecord("reported", "widgets", version, "3.12", "reproduced")
    evidence = Evidence("reproduced", package="widgets", version=version, runs=(run,), **found)
    record_triage(desk.db, compose(load_triage(desk.db, REPO, 1).assessment, evidence))


def test_a_held_issue_gets_no_label_and_stays_held_when_its_words_go(desk, maya):
    assert "Nothing was said in public" in maya.read(ISSUE)
    edit(desk, REPORT)
    desk.github.comment(REPO, 1, "/triage", "maya")
    desk.settle()
    assert (is_held(desk), public(desk)) == (True, ([], []))
    release(desk, maya)
    assert not is_held(desk) and all(public(desk))


@pytest.mark.parametrize("by", ["reporter", "maya"])
def test_a_comment_holds_it_even_after_it_is_deleted(desk, by):
    desk.open_issue()
    before = desk.github.replies(REPO, 1)
    warning = desk.github.comment(REPO, 1, "Careful: this is a security issue.", by)
    desk.settle()
    desk.github.delete_comment(REPO, 1, warning, by)
    edit(desk, f"{REPORT}\n\nwidgets 1.2, Python 3.12")
    assert (is_held(desk), public(desk)) == (True, (before, ["bug"]))


def test_no_comment_links_to_a_held_issue(desk, maya):
    desk.open_issue(), desk.open_issue()
    [comment] = desk.github.replies(REPO, 3)
    assert "#2" in comment and "#1" not in comment


def test_only_maintainers_see_that_two_held_reports_are_alike(desk, maya):
    desk.open_issue(body=f"{DANGER}\n\n{REPORT}")
    second, link, rita = f"{PAGE}/issues/2", f'href="{ISSUE}"', desk.sign_in("rita")
    assert (link in maya.read(second), link in rita.read(second)) == (True, False)
    assert [
        each["number"] for each in triage_to_json(load_triage(desk.db, REPO, 2))["related"]
    ] == [1]

    maya.post(f"{second}/post", **maya.seen(second))
    desk.settle()
    [comment] = desk.github.replies(REPO, 2)
    assert "#1" not in comment and link not in rita.read(second)
    assert "as #1" not in rita.read(PAGE)


def test_a_held_report_can_be_marked_as_a_duplicate_of_another(desk, maya):
    desk.open_issue(body=f"{DANGER}\n\n{REPORT}")
    maya.post(f"{PAGE}/issues/2/duplicate", link=f"{REPO}#1", decision="accept")
    desk.settle()
    assert "Accepted by maya" in maya.read(f"{PAGE}/issues/2")
    assert desk.github.replies(REPO, 2) == []


def test_a_strangers_alarm_does_not_silence_the_bot(desk):
    desk.open_issue()
    desk.github.comment(REPO, 1, "This is a security issue!", "passer-by")
    desk.settle()
    assert not is_held(desk)


@pytest.mark.parametrize("status", [403, 404, 502])
def test_a_release_that_fails_leaves_it_held(desk, maya, status):
    desk.github.fail("POST", "/comments$", status=status, times=99)
    release(desk, maya)
    assert (is_held(desk), public(desk)) == (True, ([], []))
    assert str(status) in maya.read(ISSUE)
    assert "Possible vulnerab" not in desk.sign_in("rita").read(f"{PAGE}?state=all")
    desk.github.faults.clear()
    edit(desk, f"{REPORT}\n\nMore.")
    for job in jobs.open_jobs(desk.db):
        jobs.postpone_job(desk.db, job, 0)
    desk.settle()
    assert (is_held(desk), public(desk)) == (True, ([], []))


@pytest.mark.parametrize("heard", [True, False])
def test_post_asks_for_another_look_if_the_thread_has_changed(desk, maya, heard):
    seen = maya.seen(ISSUE)
    desk.github.edit_issue(REPO, 1, body=f"{DANGER}\n\n{REPORT}\n\nAnd here is the exploit.")
    if heard:
        desk.settle()
    maya.post(f"{ISSUE}/post", **seen)
    desk.settle()
    assert "so look again" in maya.read(ISSUE)
    assert (is_held(desk), public(desk)) == (True, ([], []))


def test_post_that_names_no_content_or_content_from_before_a_hold_posts_nothing(desk):
    desk.configure("shadow: true")
    desk.open_issue()
    maya = desk.sign_in("maya")
    seen = maya.seen(ISSUE)
    maya.post(f"{ISSUE}/post")
    maya.post(f"{ISSUE}/hold")
    maya.post(f"{ISSUE}/post", **seen)
    desk.settle()
    assert (is_held(desk), desk.github.writes) == (True, [])


def test_a_released_issue_is_held_again_by_new_words_but_not_by_small_talk(desk, maya):
    release(desk, maya)
    desk.github.comment(REPO, 1, "Thanks.", "reporter")
    edit(desk, f"{DANGER}\n\n{REPORT}\n\nA typo, mended.")
    assert not is_held(desk)
    before = desk.github.replies(REPO, 1)
    edit(desk, f"{DANGER}\n\n{REPORT}\n\nOn widgets 1.2 an attacker can run any command.")
    assert (is_held(desk), desk.github.replies(REPO, 1)) == (True, before)


def test_a_released_issue_is_held_again_by_a_new_result(desk, maya):
    ran(desk, "1.0")
    release(desk, maya)
    ran(desk, "1.0")
    assert not is_held(desk)
    ran(desk, "2.0")
    assert is_held(desk) and "new result since" in maya.read(ISSUE)


@pytest.mark.parametrize(
    "found",
    [
        {"changes": (Change("gear.turn()", "1", "2"),)},
        {"commit_runs": (RunRecord("commit", "widgets", "1.0", "3.12", "reproduced", commit="a"),)},
    ],
)
def test_a_change_or_a_commit_is_a_new_result(desk, maya, found):
    ran(desk, "1.0")
    release(desk, maya)
    ran(desk, "1.0")
    assert not is_held(desk)
    ran(desk, "1.0", **found)
    assert is_held(desk)


@pytest.mark.parametrize("how", ["button", "command"])
def test_a_hold_tells_the_truth_and_the_comment_can_be_taken_down(desk, how):
    desk.open_issue()
    maya = desk.sign_in("maya")
    assert "needs-info" in public(desk)[1]
    if how == "button":
        maya.post(f"{ISSUE}/hold")
    else:
        desk.github.comment(REPO, 1, "/triage hold", "maya")
    desk.settle()
    page = maya.read(ISSUE)
    assert "Its comment is public" in page and "Nothing was said" not in page
    assert "Comment is public" in maya.read(PAGE) and public(desk)[1] == ["bug"]
    maya.post(f"{ISSUE}/take-down")
    desk.settle()
    assert public(desk) == ([], []) and "was public, and is gone now" in maya.read(ISSUE)


def test_a_reply_counts_as_said_in_public_and_is_taken_down_too(desk):
    desk.configure("comment: {when: requested}")
    desk.open_issue()
    desk.github.comment(REPO, 1, "/triage help", "maya")
    desk.settle()
    maya = desk.sign_in("maya")
    maya.post(f"{ISSUE}/hold")
    page = maya.read(ISSUE)
    assert public(desk)[0] and "Nothing was said" not in page
    assert "It has posted a reply" in page and f"{ISSUE}/take-down" in page
    maya.post(f"{ISSUE}/take-down")
    desk.settle()
    assert public(desk) == ([], []) and "replies were public, and are gone" in maya.read(ISSUE)


def banner(maya):
    return maya.read(ISSUE).partition('aria-label="Hold"')[2].partition("</section>")[0]


def test_the_banner_tells_of_a_label_that_was_accepted_even_once_that_is_undone(desk, maya):
    maya.post(f"{ISSUE}/label", label="bug", decision="accept")
    desk.settle()
    assert public(desk) == ([], ["bug"])
    assert "accepted is public" in banner(maya) and "Nothing was said" not in banner(maya)
    maya.post(f"{ISSUE}/label", label="bug", decision="undo")
    desk.settle()
    assert public(desk) == ([], [])
    assert "was public, and is gone" in banner(maya) and "Nothing was said" not in banner(maya)


@pytest.mark.parametrize(
    ("fault", "told"),
    [({"status": 403}, "Nothing was said"), ({"status": 502, "applied": True}, "may be public")],
)
def test_the_banner_tells_a_refused_label_from_one_whose_answer_was_lost(desk, maya, fault, told):
    desk.github.fail("POST", "/labels$", times=9, **fault)
    maya.post(f"{ISSUE}/label", label="bug", decision="accept")
    run_due_jobs(desk.context)
    assert told in banner(maya)


def test_the_banner_tells_of_a_closing(desk, maya):
    desk.github.comment(REPO, 1, f"/triage close-duplicate #{desk.open_issue()}", "maya")
    desk.settle()
    assert "It closed the issue" in banner(maya) and "Nothing was said" not in banner(maya)


def test_the_banner_tells_of_labels_that_were_taken_down(desk):
    desk.configure("stages: {comment: false}")
    desk.open_issue()
    maya = desk.sign_in("maya")
    maya.post(f"{ISSUE}/hold")
    maya.post(f"{ISSUE}/take-down")
    desk.settle()
    assert public(desk) == ([], []) and "was public, and is gone" in banner(maya)


def test_a_label_that_a_person_set_on_github_is_not_the_bots_doing(desk, maya):
    desk.github.add_label(REPO, 1, "bug", "maya")
    desk.settle()
    assert "Nothing was said" in banner(maya)


@pytest.mark.parametrize("how", ["post", "release"])
def test_a_release_covers_words_that_were_edited_out_until_they_come_back(desk, maya, how):
    edit(desk, REPORT)
    maya.post(f"{ISSUE}/{how}", **maya.seen(ISSUE))
    desk.settle()
    edit(desk, f"{REPORT}\n\nA typo, mended.")
    assert not is_held(desk)
    edit(desk, f"{DANGER}\n\n{REPORT}")
    assert is_held(desk)


def test_a_release_made_before_the_history_could_be_read_does_not_cover_what_it_says(desk):
    desk.github.open_issue(REPO, "Crash when a gear turns", DANGER, withheld="userContentEdits")
    desk.github.edit_issue(REPO, 1, body=REPORT)
    desk.github.deliveries.clear()
    desk.github.comment(REPO, 1, "/triage", "maya")
    desk.settle()
    maya = desk.sign_in("maya")
    assert "whole edit history" in banner(maya)
    desk.github.issue(REPO, 1).withheld = None
    release(desk, maya)
    assert (is_held(desk), public(desk)) == (True, ([], []))


def test_a_hold_overrules_a_release_that_is_still_being_tried(desk, maya):
    desk.github.fail("GET", "/issues/1$", status=502)
    release(desk, maya)
    maya.post(f"{ISSUE}/hold")
    run_due_jobs(desk.context, wait_seconds=5)
    assert (is_held(desk), public(desk)) == (True, ([], []))


def test_undoing_a_release_holds_it_and_takes_it_down(desk, maya):
    release(desk, maya)
    maya.post(f"{PAGE}/actions/{actions.latest_actions(desk.db, REPO, 1)['comment'].id}/undo")
    desk.settle()
    assert (is_held(desk), public(desk)) == (True, ([], []))


def test_a_command_undoes_only_a_hold_that_a_person_placed(desk, maya):
    def said(number, command, by="maya"):
        comment = desk.github.comment(REPO, number, command, by)
        desk.settle()
        return comment.reactions[0][1], get_hold(desk.db, REPO, number).held

    other = desk.open_issue()
    assert said(1, "/triage hold") == ("+1", True)
    assert said(1, "/triage release") == ("+1", True)
    assert said(other, "/triage hold", "reporter") == ("confused", False)
    assert said(other, "/triage hold") == ("+1", True)
    assert said(other, "/triage release") == ("+1", False)
    assert "needs-info" in desk.github.issue(REPO, other).labels


def test_in_shadow_mode_it_can_be_released_without_posting(desk):
    desk.configure("shadow: true")
    desk.open_issue(body=f"{DANGER}\n\n{REPORT}")
    maya = desk.sign_in("maya")
    maya.post(f"{ISSUE}/release", **maya.seen(ISSUE))
    edit(desk, f"{DANGER}\n\n{REPORT}\n")
    assert (is_held(desk), desk.github.writes) == (False, [])
    assert "Crash when a gear" in desk.sign_in("rita").read(PAGE)


def test_a_reader_sees_nothing_of_a_held_result_on_any_page(desk):
    desk.configure("shadow: true")
    desk.open_issue()
    ran(desk, "7.7.7")
    maya, rita = desk.sign_in("maya"), desk.sign_in("rita")
    telling = {
        f"{PAGE}?state=all&verdict=reproduced": "7.7.7",
        f"{PAGE}?q=%231": "7.7.7",
        f"{PAGE}/inbox.csv": "7.7.7",
        ISSUE: "7.7.7",
        f"{ISSUE}?sweep=1": "7.7.7",
        f"{PAGE}/quality": "1 report with code",
    }
    assert all(told in rita.read(address) for address, told in telling.items())
    maya.post(f"{ISSUE}/hold")
    for address, told in telling.items():
        assert told in maya.read(address), address
        assert told not in rita.read(address) and "7.7.7" not in rita.read(address), address

import csv
import io
import re
import threading
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.history.backtest import run_backtest
from bot.history.recurring import recurring_errors
from bot.repro.evidence import Evidence, Fix
from bot.repro.findings import Change, RunRecord
from bot.store.decisions import corrections
from bot.store.queue import jobs
from bot.store.tracker import issues, search
from bot.store.tracker.repositories import save_repository
from bot.triage.records import load_triage, record_triage, stored_project
from bot.web.dashboard import background
from bot.web.dashboard.markdown import render
from bot.web.dashboard.pages import errors
from classifiers.duplicates.link import Link
from classifiers.labels.guess import LabelGuess
from classifiers.reading.findings import Failure
from classifiers.reading.suggestion import Suggestion
from classifiers.thread import Comment, Thread
from tests.bot.web.dashboard.conftest import HOSTILE, PAGE, REPO, REPORT


def active_markup(page):
    """Whatever in the page could run, load or lead to script, but for the dashboard's assets."""
    found = []

    class Finder(HTMLParser):
        def handle_starttag(self, tag, pairs):
            attributes = dict(pairs)
            own = (attributes.get("src") or "").startswith("/assets/")
            if tag in ("script", "img", "iframe", "style", "object") and not own:
                found.append(tag)
            found.extend(name for name in attributes if name.startswith("on") or name == "style")
            if not re.match(r"https?://|/|#", attributes.get("href", "/")):
                found.append(attributes["href"])

    Finder().feed(page)
    return found


def listed(page):
    return [int(number) for number in re.findall(r'class="ref">#(\d+)', page)]


def test_hostile_text_stays_text_on_every_page(desk):
    for _ in range(2):
        desk.open_issue(HOSTILE, REPORT.replace("teeth", f"teeth {HOSTILE}") + HOSTILE)
    thread = issues.get_thread(desk.db, REPO, 2)
    thread = replace(thread, author=HOSTILE, labels=(HOSTILE,), comments=(Comment(HOSTILE * 999),))
    issues.save_threads(desk.db, [thread])
    error = Failure(HOSTILE, HOSTILE, "s")
    run = RunRecord("reported", "p", HOSTILE, "3", "reproduced", HOSTILE, error, HOSTILE)
    fix = Fix(Suggestion(), False, "report", f"+{HOSTILE}", failure=HOSTILE)
    evidence = Evidence("reproduced", HOSTILE, script=HOSTILE, fixes=(fix,), runs=(run,))
    evidence = replace(evidence, changes=(Change(HOSTILE, HOSTILE, HOSTILE, HOSTILE, HOSTILE),))
    labels = (LabelGuess(HOSTILE, 1, True, HOSTILE),)
    triage = load_triage(desk.db, REPO, 2)
    record_triage(desk.db, replace(triage, evidence=evidence, labels=labels, comment=HOSTILE))
    save_repository(desk.db, REPO, config_error=HOSTILE)
    maya = desk.sign_in("maya")
    trial = maya.post("/try", repo=REPO, text=f"{HOSTILE}\n\n{HOSTILE}").location
    desk.settle()
    searched = f"{PAGE}?q={HOSTILE}&label={HOSTILE}"
    group = f"{PAGE}/errors/groups/{recurring_errors(desk.db, REPO).groups[0].key}"
    for address in (PAGE, searched, f"{PAGE}/issues/2", group, "/operations", trial):
        page = maya.read(address)
        assert "&lt;script&gt;" in page, address
        assert active_markup(page) == [], address
    for address in (f"{PAGE}/errors", f"{group}/rule"):  # these mask what varies in a message
        page = maya.read(address)
        assert "…alert…" in page and active_markup(page) == [], address


LINKS = ("![a](http://x/y)", "[a](javascript:b)", "[a](/b)", "<a href=j:x>")
STRUCTURE = ("<!--", "-->", "```", "<details ontoggle=x>", "</div>", "<b>", "\n", "\n\n", "|-:|")


@given(st.lists(st.sampled_from([HOSTILE, *LINKS, *STRUCTURE])))
def test_no_markdown_loads_or_runs_anything(pieces):
    assert active_markup(render("".join(pieces))) == []


def test_markdown_keeps_folds_and_pasted_angle_brackets():
    page = render(
        "<!-- hint -->\n<details><summary>Log</summary>\n\nin <module> ![shot](http://x/y)"
    )
    assert "<summary>Log</summary>" in page and "in &lt;module&gt;" in page
    assert "[image: shot]" in page and "hint" not in page


def test_the_csv_holds_no_formula(desk):
    titles = ["=1+1", " +1", "-1", "@A1", "\t=1", 'a "quoted",\nline']
    issues.save_threads(desk.db, [Thread(REPO, n, t, author=t) for n, t in enumerate(titles)])
    text = desk.operator().read(f"{PAGE}/inbox.csv").removeprefix("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text)))[::-1]
    wanted = [*(f"'{title}" for title in titles[:-1]), titles[-1]]
    assert [row["title"] for row in rows] == [row["author"] for row in rows] == wanted


def test_filters_last_through_paging_and_export(desk):
    threads = [Thread("tracker", n, "odd" if n % 2 else "even") for n in range(1, 121)]
    issues.save_threads(desk.db, threads)
    operator = desk.operator()
    first = operator.read("/repos/~/tracker?group=untriaged&q=odd")
    onward = re.search(r'rel="next" href="(.*?)"', first)[1].replace("&amp;", "&")
    assert listed(first) + listed(operator.read(onward)) == list(range(119, 0, -2))
    assert operator.read("/repos/~/tracker/inbox.csv?q=odd").count("\n") == 61
    for odd in ("page=-1", "page=x", f"page={10**30}&group=untriaged", "state=?&group=?"):
        assert listed(operator.read(f"/repos/~/tracker?{odd}"))


def test_done_issues_leave_the_inbox_and_can_come_back(desk):
    desk.open_issue()
    maya = desk.sign_in("maya")
    maya.post(f"{PAGE}/bulk", action="dismiss", number=[1, 99, 10**30])
    assert (listed(maya.read(PAGE)), listed(maya.read(f"{PAGE}?state=done"))) == ([], [1])
    maya.post(f"{PAGE}/bulk", action="restore", number=1)
    assert listed(maya.read(PAGE)) == [1]


@pytest.mark.parametrize("route", ["issues/1/post", "bulk"])
def test_shadow_mode_posts_when_a_maintainer_says_so(desk, route):
    desk.configure("shadow: true")
    desk.open_issue()
    maya = desk.sign_in("maya")
    assert "Not posted" in maya.read(f"{PAGE}/issues/1") and not desk.github.replies(REPO, 1)
    if route == "bulk":
        maya.review_and_post(f"{PAGE}/bulk", [1])
    else:
        maya.post(f"{PAGE}/{route}", **maya.seen(f"{PAGE}/issues/1"))
    desk.settle()
    assert len(desk.github.replies(REPO, 1)) == 1
    page = maya.read(f"{PAGE}/issues/1")
    assert "as posted" in page and "Not posted" not in page
    assert "<strong>maya</strong>" in page


def test_a_held_issue_is_never_posted_in_bulk(desk):
    desk.open_issue("Heap buffer overflow, a security vulnerability")
    maya = desk.sign_in("maya")
    maya.review_and_post(f"{PAGE}/bulk", [1])
    maya.post(
        f"{PAGE}/bulk", action="post", number=1, **{"seen-1": maya.seen(f"{PAGE}/issues/1")["seen"]}
    )
    desk.settle()
    assert not desk.github.replies(REPO, 1)


def test_a_rejected_duplicate_is_dropped_from_the_triage(desk):
    desk.open_issue(), desk.open_issue()

    def shown():
        related = load_triage(desk.db, REPO, 2).assessment.related
        return [link.number for link in related if link.relation != "candidate"]

    assert shown() == [1]
    maya = desk.sign_in("maya")
    maya.post(f"{PAGE}/issues/2/duplicate", link=f"{REPO}#1", decision="reject")
    desk.settle()
    assert shown() == []
    assert corrections.get_duplicate_corrections(desk.db, REPO)[0].actor == "maya"


def test_a_link_into_a_repository_that_the_viewer_cannot_see_is_left_out(desk):
    desk.open_issue()
    triage = load_triage(desk.db, REPO, 1)
    link = Link("rival/tools", 7, 0.5, "candidate", "Similar to", "Their own business")
    record_triage(desk.db, replace(triage, assessment=replace(triage.assessment, related=(link,))))
    assert link.title not in desk.sign_in("maya").read(f"{PAGE}/issues/1")
    assert link.title in desk.operator().read(f"{PAGE}/issues/1")


def test_bad_forms_are_explained(desk):
    desk.open_issue()
    maya = desk.sign_in("maya")
    for address, form, status, why in (
        (f"{PAGE}/issues/1/triage", {"version": "1; ls"}, 400, "not a version"),
        (f"{PAGE}/issues/1/label", {"label": "new", "decision": "accept"}, 400, "no such label"),
        (f"{PAGE}/issues/9/triage", {}, 404, "no such page"),
        (f"{PAGE}/sweep", {"minutes": "0"}, 400, "from 1 to"),
        ("/try", {"repo": REPO, "text": " "}, 400, "no text"),
        ("/try", {"repo": REPO, "text": "T", "package": "not-allowed"}, 400, "allow-list"),
        ("/try", {"repo": REPO, "text": "x" * 5_000_000}, 413, "4 MB"),
    ):
        answer = maya.post(address, **form)
        assert (answer.status_code, why in answer.text) == (status, True), address


def test_a_trial_is_its_owners_alone_and_leaves_no_trace(desk):
    desk.open_issue()
    maya, writes = desk.sign_in("maya"), list(desk.github.writes)
    address = maya.post("/try", repo=REPO, text=f"Crash when a gear turns\n\n{REPORT}").location
    assert "data-progress" in maya.read(address)
    desk.settle()
    assert f"{PAGE}/issues/1" in maya.read(address) and "data-progress" not in maya.read(address)
    assert (desk.github.writes, issues.count_issues(desk.db, REPO)) == (writes, 1)
    assert desk.sign_in("acme").client.get(address).status_code == 404


def test_a_parked_job_can_be_retried(desk):
    desk.open_issue()
    jobs.add_job(desk.db, "train", "history", REPO, key="parked")
    job = jobs.open_jobs(desk.db)[-1]
    jobs.park_job(desk.db, job, "the disk was full")
    maya = desk.sign_in("maya")
    assert "the disk was full" in maya.read("/operations")
    maya.post(f"/operations/jobs/{job.id}/retry")
    assert jobs.get_job(desk.db, job.id).state == "queued"


def test_quality_charts_the_backtest_and_the_corrections(desk):
    kinds = [("bug", "Crash with a traceback in"), ("enhancement", "Please add support for")]
    history = [
        Thread(REPO, n, f"{kinds[n % 2][1]} part{n}", labels=(kinds[n % 2][0],)) for n in range(80)
    ]
    issues.save_threads(desk.db, history)
    operator = desk.operator()
    assert "reprobot backtest" in operator.read(f"{PAGE}/quality")
    backtest = run_backtest(desk.db, REPO, stored_project(desk.db, REPO))
    for number, accepted in enumerate([True, True, True, False]):
        corrections.correct_label(desk.db, REPO, number, "bug", accepted=accepted, actor="maya")
    page = operator.read(f"{PAGE}/quality")
    assert f"#{backtest.first_number} to #{backtest.last_number}" in page
    assert "<strong>75%</strong><span>of 4 decisions since then" in page
    assert f"Coverage</dt><dd><strong>{backtest.coverage:.0%}" in page


def words_of(html):
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def test_quality_counts_the_backtests_questions_beside_peoples(desk):
    posts = [("Crash in", REPORT), ("Please add support for", "")]
    history = [Thread(REPO, n, f"{posts[n % 2][0]} part{n}", posts[n % 2][1]) for n in range(80)]
    issues.save_threads(desk.db, history)
    backtest = run_backtest(desk.db, REPO, stored_project(desk.db, REPO))
    card = desk.operator().read(f"{PAGE}/quality").partition('id="activity"')[2]
    assert backtest.by_bot.questions
    assert f"A question {100 * backtest.by_bot.questions / backtest.issues:.1f} " in words_of(card)


def test_the_issue_page_says_what_was_asked_or_why_nothing_was(desk):
    desk.open_issue()
    desk.configure("comment: {when: requested}\nstages: {related: false}")
    desk.open_issue()
    desk.configure("stages: {related: false, comment: false}")
    desk.open_issue()
    rita = desk.sign_in("rita")
    assert "Asked version, code" in words_of(rita.read(f"{PAGE}/issues/1"))
    assert "Would ask version, code" in words_of(rita.read(f"{PAGE}/issues/2"))
    assert "Asked Nothing: no comment is posted" in words_of(rita.read(f"{PAGE}/issues/3"))


def test_the_errors_page_does_not_wait_for_a_long_first_reading(desk, monkeypatch):
    desk.open_issue(), desk.open_issue()
    maya, may_finish = desk.sign_in("maya"), threading.Event()
    real = errors.error_history
    monkeypatch.setattr(errors, "error_history", lambda *a: may_finish.wait() and real(*a))
    with monkeypatch.context() as impatient:
        impatient.setattr(background, "WAIT_SECONDS", 0)
        assert "data-progress" in maya.read(f"{PAGE}/errors")
    assert maya.client.get(f"{PAGE}/errors/progress").json["busy"]
    may_finish.set()
    assert "too few teeth" in maya.read(f"{PAGE}/errors")


@pytest.mark.parametrize(("config", "mode"), [("shadow: true", "on"), ("", "off")])
def test_quality_says_whether_it_is_on_how_much_it_says_and_what(desk, config, mode):
    desk.configure(config)
    desk.open_issue(), desk.open_issue("Add a dark theme", "Please add a dark theme.")
    desk.open_issue("Heap buffer overflow in the secret gear")
    page = desk.sign_in("maya").read(f"{PAGE}/quality")
    assert f"Shadow mode is {mode}." in page
    assert "Comments per 100 issues</dt><dd><strong>50</strong>" in page
    assert render(load_triage(desk.db, REPO, 1).comment) in page and "secret gear" not in page


def test_a_search_does_not_wait_for_a_long_first_reading(desk, monkeypatch):
    desk.open_issue()
    maya, may_finish = desk.sign_in("maya"), threading.Event()
    real = search.index_issues
    monkeypatch.setattr(search, "index_issues", lambda *a: may_finish.wait() and real(*a))
    with monkeypatch.context() as impatient:
        impatient.setattr(background, "WAIT_SECONDS", 0)
        assert "Some matches are missing" in maya.read(f"{PAGE}?q=morning")
    may_finish.set()
    assert listed(maya.read(f'{PAGE}?q="THIS MORNING"')) == [1]


def test_the_issue_page_shows_what_changed_between_releases(desk):
    desk.open_issue()
    change = Change("gear.ratio()", "3.5", "4", "1.4", "1.3")
    evidence = Evidence("not_runnable", version="1.0", latest_version="2.0", changes=(change,))
    record_triage(desk.db, replace(load_triage(desk.db, REPO, 1), evidence=evidence))
    card = desk.sign_in("rita").read(f"{PAGE}/issues/1").partition('id="changes"')[2]
    text = words_of(card)
    assert "gear.ratio() 1.0 3.5 2.0 4 It changed in 1.4, the release after 1.3." in text

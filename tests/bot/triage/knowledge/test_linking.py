from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from numpy.lib.recfunctions import repack_fields

from bot.config import Config
from bot.history.train import train_repository
from bot.store.decisions.corrections import correct_duplicate
from bot.store.results.models import load_model, save_model
from bot.store.tracker.issues import delete_issue, save_threads
from bot.store.tracker.repositories import delete_repository, rename_repository, save_repository
from bot.triage.assess import assess
from bot.triage.knowledge import Knowledge, catalogue
from bot.triage.values import Project
from classifiers.duplicates.records import RECORD
from classifiers.packing import pack, unpack
from classifiers.reading.report import read_report
from classifiers.thread import Comment, Thread
from tests.invented_history import REPO, date, failing, invented

STORY = (
    "When the preview pane is resized while a render is running, the progress bar freezes at half "
    "and the cancel button stops responding until the whole window is closed and opened again."
)
TWO_CAUSES = """
- {id: hot, title: Hot, errors: cone must be, evidence: stoneware, explanation: x, advice: x}
- {id: cold, title: Cold, errors: cone must be, evidence: porcelain, explanation: x, advice: x}
"""
FIX = (Comment("Replace `cone=12` with `cone=10`.", "helper"), Comment("That worked!", "user1"))


def related(db, thread, project=None):
    assessment = assess(thread, project or Project(), Knowledge(db))
    assert not [p for p in assessment.problems if "Error" in p.reason]
    return assessment.related


def shown(db, thread, project=None):
    return {x.number: x.relation for x in related(db, thread, project) if x.relation != "candidate"}


def test_an_empty_repository_has_no_links(db):
    assert related(db, failing(1)) == ()


def test_the_same_error_from_the_same_call_is_a_duplicate_with_no_training(db):
    save_threads(db, [failing(1, "cone must be between 2 and 8"), failing(2, "shelf is too full")])
    best = related(db, failing(3))[0]
    assert (best.number, best.relation, best.why) == (1, "duplicate", "Same error and call as")
    assert shown(db, failing(3, title="Firing stops", says="No idea why."))[1] == "duplicate"


def test_the_same_error_from_another_call_is_only_related(db):
    save_threads(db, [failing(1, call="preheat")])
    assert shown(db, failing(2)) == {1: "related"}


def test_a_message_that_says_little_makes_no_duplicate(db):
    save_threads(db, [failing(1, "bad value")])
    assert shown(db, failing(2, "bad value")) == {1: "related"}


def test_an_error_with_several_causes_is_never_a_duplicate(db):
    save_threads(db, [failing(1, says="With stoneware."), failing(2, says="With porcelain.")])
    project = Project(rule_files={"cones.yaml": TWO_CAUSES})
    links = related(db, failing(3, says="My stoneware again."), project)
    assert (links[0].number, links[0].why) == (1, "Same error and cause as")
    assert [link.relation for link in links] == ["related", "candidate"]


def test_an_issue_that_the_author_cites_or_wrote_is_no_duplicate(db):
    save_threads(db, [failing(1)])
    assert shown(db, failing(2, says="Much like #1.")) == {}
    assert shown(db, failing(2, author="user1")) == {1: "related"}


def test_text_alone_relates_and_only_a_copy_is_a_duplicate(db):
    first = Thread(REPO, 1, "Progress bar freezes on resize", STORY, "ann")
    save_threads(db, [first, Thread(REPO, 2, "Add a dark theme", "The white hurts when I work.")])
    retold = (
        "I resized the preview during a render. Now the progress bar is frozen; cancel is dead."
    )
    assert shown(db, Thread(REPO, 3, "Frozen progress bar after resizing", retold)) == {
        1: "related"
    }
    assert shown(db, replace(first, number=3, author="bob")) == {1: "duplicate"}
    assert shown(db, Thread(REPO, 3, "The window has no icon", "It is blank when I open it.")) == {}


@pytest.mark.parametrize(("marked", "linked"), [(False, False), (True, True)])
def test_likeness_to_a_series_that_people_keep_apart_is_no_link(db, marked, linked):
    panes = ("preview", "log", "layer", "colour", "history", "font")
    series = [
        Thread(
            REPO,
            number,
            f"Progress bar freezes when the {pane} pane is resized",
            STORY.replace("preview", pane),
            duplicate_of=1 if marked and number > 1 else None,
        )
        for number, pane in enumerate(panes, 1)
    ]
    save_threads(db, series)
    retold = f"{STORY[:110]} and cancel is dead. I saw it with the font pane, on two monitors."
    new = Thread(REPO, 9, "Progress bar freezes after resizing the font pane", retold)
    assert bool(shown(db, new)) == linked


def test_only_earlier_issues_are_linked_and_three_at_most(db):
    save_threads(db, map(failing, range(1, 20)))
    links = related(db, failing(15))
    assert len(links) == 10
    assert all(link.number < 15 for link in links)
    assert [link.relation for link in links] == 3 * ["duplicate"] + 7 * ["candidate"]
    assert [link.score for link in links] == sorted((link.score for link in links), reverse=True)


def test_a_chain_of_duplicates_leads_to_the_original(db):
    original = Thread(REPO, 1, "Validate settings early", duplicate_of=3)  # marked in a circle
    between = Thread(REPO, 2, "Odd message", state="closed", duplicate_of=1)
    save_threads(db, [original, between, failing(3, state="closed", duplicate_of=2)])
    assert shown(db, failing(4)) == {1: "duplicate"}


def test_a_match_fixed_before_the_reported_version_is_a_possible_regression(db):
    save_threads(db, [failing(1, state="closed", comments=(Comment("Fixed in 1.2."),))])
    project = Project(Config(package="kiln"))
    assert related(db, failing(2, says="kiln 1.3.0"), project)[0].possible_regression
    assert not related(db, failing(2, says="kiln 1.1.0"), project)[0].possible_regression


def test_peoples_verdicts_on_duplicates_stand(db):
    save_threads(db, [failing(1), Thread(REPO, 2, "Something else")])
    correct_duplicate(db, REPO, 3, 1, accepted=False, actor="ann")
    correct_duplicate(db, REPO, 3, 2, accepted=True, actor="ann")
    assert shown(db, failing(3)) == {2: "duplicate"}


def test_a_trained_index_follows_new_edited_and_deleted_issues(db):
    save_threads(db, invented(30))
    train_repository(db, REPO, Config())
    assert shown(db, failing(40)) == {}
    save_threads(db, [failing(31), failing(32)])
    assert set(shown(db, failing(40))) == {31, 32}
    save_threads(db, [Thread(REPO, 31, "Never mind", "Withdrawn.")])
    assert set(shown(db, failing(40))) == {32}
    rename_repository(db, REPO, "acme/furnace")
    assert set(shown(db, failing(40, repo="acme/furnace"))) == {32}
    delete_issue(db, "acme/furnace", 32)
    assert shown(db, failing(40, repo="acme/furnace")) == {}


def test_a_repository_stored_anew_keeps_nothing_of_the_old(db):
    save_threads(db, map(failing, range(1, 9)))
    assert shown(db, failing(20))
    delete_repository(db, REPO)
    save_threads(db, [Thread(REPO, 3, "Add a dark theme")])
    assert shown(db, failing(20)) == {}


def test_a_damaged_index_is_reported_and_built_again(db):
    save_threads(db, [failing(1)])
    save_model(db, REPO, "index", b"junk")
    assert shown(db, failing(2)) == {1: "duplicate"}
    assert "damaged" in Knowledge(db).notes(REPO)[0].reason


def test_threads_may_store_and_search_at_once(db):
    def file_and_link(number):
        message = f"shelf {chr(96 + number) * 3} is too full"
        save_threads(db, [failing(number, message)])
        return shown(db, failing(100, message)).get(number)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(file_and_link, range(1, 13))) == {"duplicate"}


@pytest.mark.parametrize(("private", "linked"), [(False, True), (True, False), (None, False)])
def test_only_a_public_upstream_is_linked(db, private, linked):
    save_threads(
        db, [failing(900, comments=FIX, created_at=date(1)), failing(901, created_at=date(9))]
    )
    save_repository(db, REPO, private=private)
    save_repository(db, "pots/studio", private=False)
    project, knowledge = Project(Config(upstreams=("Acme/Kiln",))), Knowledge(db)
    thread = failing(1, repo="pots/studio", created_at=date(5))
    links = related(db, thread, project)
    assert [(link.repo, link.number) for link in links] == [(REPO, 900)] * linked
    assert bool(knowledge.past_fixes(thread, read_report(thread), links)) == linked
    assert bool(knowledge.notes("pots/studio", project)) != linked


def test_a_fix_confirmed_for_the_same_error_is_offered_even_unlinked(db):
    save_threads(
        db, [failing(1, comments=FIX), failing(2, comments=FIX[:1]), failing(9, comments=FIX)]
    )
    (fix,) = Knowledge(db).past_fixes(failing(5), read_report(failing(5)), ())
    assert (fix.source, fix.number, fix.replace) == ("related", 1, ("cone=12", "cone=10"))


def test_a_message_that_many_calls_raise_is_no_reason_for_a_link(db):
    says = ["Glazing tiles.", "Drying mugs overnight.", "My raku schedule.", "Loading shelves."]
    calls = ["glaze", "dry", "schedule", "load"]
    reports = [failing(n + 1, call=calls[n], says=says[n]) for n in range(4)]
    save_threads(db, [*invented(300, first=10), reports[0]])
    new = failing(400, call="cool", says="Glazing tiles again.")
    assert [link.basis for link in related(db, new) if link.rests_on_evidence] == ["error"]
    save_threads(db, reports)
    assert not any(link.rests_on_evidence for link in related(db, new))


def test_without_marks_each_link_by_words_must_be_likely_by_itself(db):
    title = "Progress bar freezes on resize"
    old = {"state": "closed", "created_at": date(1), "closed_at": date(2)}
    reworded = STORY.replace("preview pane", "main window")
    stale = Thread(REPO, 1, f"{title} of window", f"{reworded} Seen with two monitors.", **old)
    fresh = Thread(REPO, 2, f"{title} of preview", STORY, created_at=date(299))
    save_threads(db, [stale, fresh])
    retold = "I resized the preview during a render. Now the progress bar freezes; cancel is dead."
    new = Thread(REPO, 3, "Progress bar freezes after resizing", retold, created_at=date(300))
    assert shown(db, new) == {2: "related"}


def test_the_same_title_is_said_to_be_so(db):
    save_threads(db, [Thread(REPO, 1, "Progress bar freezes on resize", STORY, "ann")])
    [link] = related(db, Thread(REPO, 2, "Progress bar freezes on resize!", "On my laptop."))
    assert (link.relation, link.why, link.basis) == ("related", "Same title as", "title")


@pytest.mark.parametrize("titles", [("CI failed on Linux", "Oops"), ("Oops", "CI failed on Linux")])
def test_a_report_from_ci_is_linked_only_while_it_is_open(db, titles):
    earlier, new = failing(1, title=titles[0]), failing(2, title=titles[1])
    save_threads(db, [earlier])
    assert shown(db, new) == {1: "duplicate"}
    save_threads(db, [replace(earlier, state="closed")])
    assert shown(db, new) == {}


def test_other_messages_from_one_place_on_one_release_are_related(db):
    project = Project(Config(package="kiln"))
    save_repository(db, REPO, config_text="package: kiln")
    save_threads(db, [failing(1, "no such shelf here", says="kiln 1.4.0", created_at=date(1))])

    def basis(version, day):
        new = failing(2, "the door is ajar", says=f"kiln {version}", created_at=date(day))
        return related(db, new, project)[0].basis

    assert [basis("1.4.0", 5), basis("1.5.0", 5), basis("1.4.0", 99)] == ["place", "words", "words"]


def test_an_index_stored_by_release_0_1_still_serves(db):
    save_threads(db, [*invented(30), failing(31)])
    train_repository(db, REPO, Config())
    facts, arrays = unpack(load_model(db, REPO, "index"), catalogue.FORMAT)
    arrays["records"] = repack_fields(arrays["records"][list(RECORD.names[:9])])
    for name in ("ranker", "meaning"):
        del facts[name]["pair_weights"][9:11]
    save_model(db, REPO, "index", pack(1, facts | {"format": 1}, arrays))
    save_threads(db, [failing(32)])
    assert shown(db, failing(40)) == {31: "duplicate", 32: "duplicate"}
    assert not [note for note in Knowledge(db).notes(REPO) if note.stage == "related"]

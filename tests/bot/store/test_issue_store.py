from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from bot.errors import ReprobotError
from bot.store.core import tables_with
from bot.store.database import open_database
from bot.store.decisions import audit, corrections
from bot.store.results import triages
from bot.store.tracker import inbox, issues, repositories, search
from bot.store.tracker.inbox import Filters
from bot.store.tracker.issues import Saved
from classifiers.issue_format import thread_from_json, thread_to_json
from classifiers.thread import Comment, Thread

REPO = "acme/widgets"


@pytest.fixture
def db(database_url):
    with open_database(database_url) as opened:
        yield opened


def issue(number=1, **fields):
    return thread_from_json({"repo": REPO, "number": number, "title": "It breaks", **fields})


def triage(db, number, action="unsure", **summary):
    triages.save_triage(db, REPO, number, {}, triages.Summary(action, "bug", **summary))


def repos_in_tables(db):
    with db.begin() as connection:
        return {row.repo for t in tables_with("repo") for row in connection.execute(t.select())}


def test_saving_again_changes_nothing_and_an_update_keeps_what_it_leaves_out(db):
    full = issue(body="old", labels=["bug"], comments=[{"body": "me too"}], duplicate_of=7)
    assert issues.save_threads(db, [full]) == Saved(added=1)
    before = issues.revision(db, REPO)
    assert issues.save_threads(db, [full, issue()]) == Saved(unchanged=2)
    assert issues.revision(db, REPO) == before

    assert issues.save_threads(db, [issue(body="new", comments=3, labels=[])]) == Saved(updated=1)
    assert issues.get_thread(db, REPO, 1) == replace(full, body="new", labels=())


def test_issues_without_numbers_are_kept_apart_and_come_last_by_date(db):
    late, early = (issue(None, created_at=f"202{year}-01-01") for year in (4, 1))
    undated = [issue(None, body=body) for body in "zab"]
    for _ in range(2):
        issues.save_threads(db, [*undated, late, issue(10), early, issue(9)])
    assert list(issues.iter_threads(db, REPO)) == [issue(9), issue(10), early, late, *undated]
    assert issues.issue_numbers(db, REPO) == [9, 10]


def test_nul_and_half_surrogates_can_be_stored_and_searched_for(db):
    thread = Thread(REPO, 1, "a\0b \ud83d", "c\0d", "\0", (Comment("\udc00"),), ("x\0",))
    issues.save_threads(db, [thread])
    triage(db, 1, error="E: \0\ud83d")
    audit.record(db, REPO, 1, "maya", "said", "\0\ud83d")
    stored = issues.get_thread(db, REPO, 1)
    assert (stored.title, stored.body, stored.labels) == ("a\0b \ufffd", "c\0d", ("x\0",))
    search.index_issues(db, REPO)
    assert list(
        inbox.numbers_by_action(db, REPO, Filters("a\0b \0"), with_held=True)["unsure"]
    ) == [1]
    assert repositories.find_repository(db, "\0") is None


def test_changes_since_a_revision_include_edits_and_deletions(db):
    issues.save_threads(db, [issue(1), issue(2), issue(3)])
    triage(db, 3)
    seen = issues.revision(db, REPO)
    issues.save_threads(db, [issue(2, body="more")])
    issues.delete_issue(db, REPO, 3)
    changes = issues.changed_since(db, REPO, seen)
    assert ([t.number for t in changes.threads], changes.deleted) == ([2], (3,))
    assert triages.get_triage(db, REPO, 3) is None
    assert issues.changed_since(db, REPO, changes.revision).threads == ()

    issues.save_threads(db, [issue(3)])
    assert issues.changed_since(db, REPO, seen).deleted == ()


def test_writers_at_once_lose_none_of_each_others_fields(db):
    updates = [{"body": "b"}, {"labels": ["l"]}, {"state": "closed"}, {"duplicate_of": 9}]
    with ThreadPoolExecutor(4) as pool:
        batches = [[issue(n, **update) for n in range(30)] for update in updates]
        list(pool.map(lambda batch: issues.save_threads(db, batch), batches))
    wanted = {key: value for update in updates for key, value in update.items()}
    stored = [thread_to_json(thread) for thread in issues.iter_threads(db, REPO)]
    assert stored == [thread_to_json(issue(n, **wanted)) for n in range(30)]


def test_rename_and_delete_reach_every_table(db):
    issues.save_threads(db, [issue(), replace(issue(5), repo="acme/gadgets")])
    triage(db, 1)
    repositories.save_repository(db, REPO, private=True, labels=["bug"])
    repositories.save_repository(db, REPO, installation_id=4)
    corrections.correct_duplicate(db, REPO, 1, 2, accepted=True, actor="maya")
    before = issues.revision(db, REPO)

    repositories.rename_repository(db, REPO, "acme/gadgets")
    repositories.rename_repository(db, REPO, "acme/gadgets")  # a redelivery
    assert repos_in_tables(db) == {"acme/gadgets"}
    assert list(issues.iter_threads(db, "acme/gadgets")) == [replace(issue(), repo="acme/gadgets")]
    assert corrections.get_duplicate_corrections(db, "acme/gadgets")[0].other_repo == "acme/gadgets"
    moved = repositories.require_repository(db, "ACME/Gadgets")
    assert (moved.private, moved.labels, moved.installation_id) == (True, ("bug",), 4)
    with pytest.raises(ReprobotError, match="stored: acme/gadgets"):
        repositories.require_repository(db, REPO)

    repositories.delete_repository(db, "acme/gadgets")
    assert repos_in_tables(db) == set()
    issues.save_threads(db, [replace(issue(), repo="acme/gadgets")])
    assert issues.revision(db, "acme/gadgets") > before


def test_the_last_word_on_a_label_stands_in_any_case(db):
    corrections.correct_label(db, REPO, 1, "Éclair", accepted=True, actor="maya")
    corrections.correct_label(db, REPO, 1, "éclair", accepted=False, actor="omar")
    [only] = corrections.get_label_corrections(db, REPO)
    assert (only.accepted, only.actor) == (False, "omar")
    corrections.add_bot_labels(db, REPO, 1, ["Bug", "gpu"])
    corrections.remove_bot_labels(db, REPO, 1, ["bug"])
    assert corrections.bot_labels_by_issue(db, REPO) == {1: {"gpu"}}

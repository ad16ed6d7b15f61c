import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.store.database import open_database
from bot.store.decisions import actions, corrections, holds
from bot.store.decisions.replies import save_reply
from bot.store.results import triages
from bot.store.tracker import inbox, issues, repositories, search
from bot.store.tracker.inbox import Filters
from classifiers.thread import Comment, Thread

REPO = "acme/widgets"


@pytest.fixture
def db(database_url):
    with open_database(database_url) as opened:
        yield opened


def triage(db, number, action="unsure", **summary):
    triages.save_triage(db, REPO, number, {}, triages.Summary(action, "bug", **summary))


def found(db, words="", repo=REPO, with_held=True, **filters):
    search.index_issues(db, repo)
    groups = inbox.numbers_by_action(db, repo, Filters(words, **filters), with_held=with_held)
    return sorted(int(number) for group in groups.values() for number in group)


def test_search_reads_bodies_and_phrases_in_any_case_and_script(db):
    comments = (Comment("Seen on a Raspberry Pi", "sam"), Comment("Reproduced", "reprobot[bot]"))
    issues.save_threads(
        db,
        [
            Thread(REPO, 1, "100% CPU", "The pool is\nexhausted: KeyError", "ann-marie", comments),
            Thread(REPO, 2, "1000 threads", "An exhausted pool is in np.float32, since 1 May"),
            Thread(REPO, 3, "ÜBER_Größe **", "Ошибка при загрузке. 模型无法加载。Cafe\u0301"),
            Thread("rival/tools", 4, "The pool is exhausted"),
        ],
    )
    for words, numbers in {
        "pool exhausted": [1, 2],
        '"pool is exhausted"': [1],
        "“exhausted pool” threads": [2],
        '"exhausted pool': [2],
        '"pool is exhaust"': [],
        "exhaust": [1, 2],
        "error": [1],
        "hread": [2],
        "np.float32": [2],
        "float32.np": [],
        "über GRÖSSE": [3],
        "ОШИБКА café": [3],
        "无法加": [3],
        "加无": [],
        "100%": [1],
        "**": [3],
        "Ann-Marie raspberry": [1],
        "reproduced": [],
        "#1": [1],
        "3": [3],
        "9999999999": [],
        "pool NOT OR": [],
    }.items():
        assert found(db, words) == numbers, words


def test_search_follows_edits_deletions_and_renames(db):
    issues.save_threads(db, [Thread(REPO, 1, "T", "apple"), Thread(REPO, 2, "T", "apple")])
    assert found(db, "apple") == [1, 2] and search.is_indexed(db, REPO)
    issues.save_threads(db, [Thread(REPO, 1, "T", "pear")])
    issues.delete_issue(db, REPO, 2)
    issues.save_threads(db, [Thread(REPO, 3, "T", "plum")])
    assert not search.is_indexed(db, REPO)
    assert (found(db, "apple"), found(db, "pear")) == ([], [1])
    repositories.rename_repository(db, REPO, "acme/gadgets")
    assert found(db, "plum", repo="acme/gadgets") == [3]


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(
    st.text(st.sampled_from("aZ9'\\:*&|!()^-_ é字\0") | st.characters(codec="utf-8"), max_size=12)
)
def test_any_text_finds_the_issue_whose_body_it_is(db, text):
    text = "x" + "".join(c for c in text if c not in '"“”„«»')
    issues.save_threads(db, [Thread(REPO, 1, "T", text)])
    assert found(db, f'"{text}"') == [1]
    assert found(db, text) in ([], [1])


def test_filters(db):
    issues.save_threads(db, [Thread(REPO, n, "T", labels=(f"Größe{n}",)) for n in (1, 2, 3)])
    for number in (1, 2):
        triage(db, number, verdict="reproduced" if number == 2 else None, labels=("bug",))
    corrections.correct_label(db, REPO, 1, "BUG", accepted=False, actor="maya")
    save_reply(db, REPO, 3, posted=True)
    actions.add_action(db, REPO, 1, "post", "comment", "maya", state="failed")
    assert found(db, verdict="reproduced") == found(db, label="BUG") == [2]
    assert [row.suggested_labels for row in inbox.rows(db, REPO, [1, 2])] == [[], ["bug"]]
    assert found(db, label="GRÖSSE3") == found(db, posting="posted") == [3]
    assert (found(db, posting="failed"), found(db, posting="unposted")) == ([1], [1, 2])
    assert found(db, label="größe") == found(db, label="%") == found(db, state="closed") == []


def test_an_issue_marked_done_returns_only_when_it_is_held(db):
    issues.save_threads(db, [Thread(REPO, 1, "T"), Thread(REPO, 2, "T")])
    triage(db, 1, "waiting")
    for number in (1, 2):
        actions.set_dismissed(db, REPO, number, True)
        triage(db, number, "reproduced")
    assert (found(db), found(db, state="done")) == ([], [1, 2])
    holds.place_hold(db, REPO, 1, "report", "reprobot")
    assert inbox.open_counts(db, REPO, with_held=True) == {"held": 1}
    assert found(db, "#1", state="all", with_held=False) == []

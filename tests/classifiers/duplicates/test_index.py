from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.triage.knowledge.starters import kind_starter, link_starter
from classifiers.duplicates.index import Index
from classifiers.duplicates.ranker_training import earlier_duplicates, fit_ranker, replay_history
from classifiers.duplicates.records import entry_of
from classifiers.duplicates.search import Query, find_candidates
from classifiers.duplicates.text import find_template, read_text
from classifiers.thread import Thread
from tests.invented_history import FORM, REPO, invented


def build(threads):
    return Index.build([entry_of(thread) for thread in threads], (), link_starter().background)


@pytest.fixture(scope="module")
def index():
    return build(invented(40))


def test_text_that_many_issues_share_is_ignored():
    template = find_template([read_text(t.title, t.body) for t in invented(40)])
    assert len(read_text("", f"{FORM}zebra stripes").without(template).prose) == 2


def test_a_forms_text_is_ignored_before_any_issue_has_used_it():
    assert not len(read_text("", FORM).without(find_template([], [FORM])).prose)


def test_issues_added_one_by_one_score_as_if_added_together(index):
    entries = [entry_of(thread) for thread in invented(30, first=41)]
    grown = index
    for entry in entries:
        grown = grown.updated([entry], ())
    query = entries[7].text.without(index.lexicon.template)
    assert len(grown.segments) <= 4
    assert grown.similarities(query) == pytest.approx(
        index.updated(entries, ()).similarities(query)
    )
    assert grown.numbers[grown.similarities(query)[:, 0].argmax()] == 48


def test_a_stored_index_scores_the_same(index):
    query = read_text("glaze crashes", "pigment")
    stored = Index.from_arrays(index.to_arrays())
    assert stored.similarities(query) == pytest.approx(index.similarities(query), abs=1e-3)


@given(st.text(max_size=60), st.text(max_size=300))
def test_any_text_can_be_indexed_and_searched_for(index, title, body):
    thread = Thread(REPO, 50, title, body)
    grown = index.updated([entry_of(thread)], ())
    found = find_candidates(grown, Query(replace(thread, number=51), None, (), 0.5))
    chances = link_starter().ranker.chances(found)
    assert ((chances >= 0) & (chances <= 1)).all()


def test_marks_join_issues_through_chains_and_circles():
    assert earlier_duplicates([(9, 5), (5, 2), (2, 9), (7, 8)]) == {5: {2}, 9: {2, 5}, 8: {7}}


def test_a_ranker_learns_from_marked_duplicates():
    threads = invented(100)
    threads += [replace(t, number=t.number + 100, body=t.body[:-30]) for t in threads[:25]]
    marks = [(number + 100, number) for number in range(1, 26)]
    replays = replay_history(
        build(threads), marks, lambda numbers: [threads[n - 1] for n in numbers], kind_starter()
    )
    ranker = fit_ranker(replays)
    marked = [replay for replay in replays if replay.same.any()]
    assert len(marked) == 25
    assert all(r.same[np.argmax(ranker.chances(r.candidates))] for r in marked)

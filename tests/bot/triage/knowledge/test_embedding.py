"""The optional sentence model, which is downloaded on first use."""

from dataclasses import replace

import pytest

from bot.config import Config
from bot.history.train import train_repository
from bot.store.tracker.issues import save_threads
from bot.triage.assess import assess
from bot.triage.knowledge import Knowledge, model_cache
from bot.triage.knowledge.embedding import VARIABLE, embedding_problem
from bot.triage.knowledge.starters import link_starter
from bot.triage.values import Project
from classifiers.thread import Thread
from tests.bot.triage.knowledge.test_linking import related, shown
from tests.invented_history import REPO, failing, invented


@pytest.fixture
def sentence_model(monkeypatch):
    def turn_on():
        monkeypatch.setenv(VARIABLE, "on")
        if problem := embedding_problem():
            pytest.skip(problem)

    return turn_on


def test_it_finds_the_same_complaint_in_other_words(db, sentence_model):
    titles = [
        "Editor crashes immediately when launched",
        "The editor needs a purple icon on its toolbar",
    ]
    save_threads(db, [Thread(REPO, number, title) for number, title in enumerate(titles, 1)])
    new = Thread(REPO, 3, "The editor dies on startup")
    assert related(db, new)[0].number == 2
    sentence_model()
    assert related(db, new)[0].number == 1


def test_training_calibrates_it_and_evidence_still_decides(db, sentence_model):
    sentence_model()
    save_threads(db, [*invented(120), failing(121)])
    train_repository(db, REPO, Config())
    assert model_cache.current_catalogue(db, REPO).meaning_ranker != link_starter().meaning_ranker
    assert shown(db, failing(122))[121] == "duplicate"


def test_a_model_that_cannot_be_loaded_costs_no_link(db, monkeypatch, tmp_path):
    monkeypatch.setenv(VARIABLE, str(tmp_path / "absent"))
    save_threads(db, [failing(1)])
    assert shown(db, failing(2)) == {1: "duplicate"}
    assert "absent" in Knowledge(db).notes(REPO)[0].reason


def test_labels_learned_with_it_are_only_suggested_without_it(db, sentence_model, monkeypatch):
    def applied():
        new = replace(invented(1, first=500)[0], labels=())
        return {g.name for g in assess(new, Project(), Knowledge(db)).labels if g.apply}

    sentence_model()
    save_threads(db, invented(80))
    train_repository(db, REPO, Config())
    right = set(invented(1, first=500)[0].labels)
    assert applied() == right
    monkeypatch.delenv(VARIABLE)
    assert applied() == set()
    assert VARIABLE in Knowledge(db).notes(REPO)[0].reason
    train_repository(db, REPO, Config())
    assert applied() == right

from dataclasses import replace

from bot.config import Config, Labels
from bot.history.train import train_repository
from bot.store.results.models import save_model
from bot.store.tracker.issues import save_threads
from bot.triage.assess import assess
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project
from classifiers.thread import Thread
from tests.invented_history import REPO, failing, invented

BUG = failing(500, title="fire crashes with ValueError", says="It fails on kiln 2.4.1.")
OVEN = Thread(REPO, 500, "Thermostat crashes with burner", "It fails when the chimney is cooling.")
RULE = "{id: cone, title: Cone, errors: cone must be, explanation: x, advice: x, labels: [oven]}"


def labels(db, thread, have=None, **settings):
    config = Config(package="kiln", labels=Labels(**settings))
    guesses = assess(thread, Project(config, have, {"a.yaml": RULE}), Knowledge(db)).labels
    return {guess.name: guess.apply for guess in guesses}


def test_the_starters_kind_takes_the_repositorys_own_name(db):
    assert labels(db, BUG, ("Type: Bug", "Type: Question", "stale")) == {"Type: Bug": True}


def test_no_label_is_invented_unless_configured(db):
    assert labels(db, BUG, ("stale",)) == {}
    assert labels(db, BUG, ("stale",), create=True) == {"bug": True}
    assert labels(db, BUG, ("Broken",), map={"bug": "broken"}) == {"Broken": True}


def test_the_starter_applies_nothing_at_a_precision_that_it_never_reached(db):
    assert labels(db, BUG, ("bug",), precision=1) == {"bug": False}


def test_a_kind_that_a_person_gave_is_not_contradicted(db):
    assert labels(db, replace(BUG, labels=("question",)), ("bug", "question")) == {"bug": False}


def test_the_version_label_comes_by_rule(db):
    have = ("kiln 2.3", "kiln 2.4")
    assert labels(db, BUG, have) == {"kiln 2.4": True}
    assert labels(db, BUG, have, version="newest_reproducing") == {"kiln 2.4": False}


def test_a_version_label_is_only_suggested_where_people_label_another_version(db):
    def learn(every):
        named = ((n, "kiln 2.3" if n % every == 0 else "kiln 2.4") for n in range(1, 41))
        save_threads(db, [replace(BUG, number=n, labels=(label,)) for n, label in named])
        train_repository(db, REPO, Config(package="kiln"))

    have = ("kiln 2.3", "kiln 2.4")
    learn(every=40)
    assert labels(db, BUG, have) == {"kiln 2.4": True}
    learn(every=4)
    assert labels(db, BUG, have) == {"kiln 2.4": False}
    assert labels(db, BUG, have, precision=0.6) == {"kiln 2.4": True}


def test_a_rules_label_is_applied_only_by_its_exact_or_mapped_name(db):
    assert labels(db, BUG, ("comp:oven",)) == {"comp:oven": False}
    assert labels(db, BUG, ("comp:oven",), map={"oven": "comp:oven"}) == {"comp:oven": True}
    assert labels(db, BUG, ("Oven",)) == {"Oven": True}


def test_training_is_noticed_and_dropped_labels_are_not_given(db):
    save_threads(db, invented(120))
    assert "comp:oven" not in labels(db, OVEN)
    assert "reprobot train" in Knowledge(db).notes(REPO)[0].reason
    train_repository(db, REPO, Config())
    assert labels(db, OVEN)["comp:oven"]
    assert Knowledge(db).notes(REPO) == ()
    assert not labels(db, replace(OVEN, labels=("comp:wheel",)))["comp:oven"]
    assert labels(db, OVEN, ("type:bug",)) == {"type:bug": True}


def test_the_starter_serves_when_the_stored_model_cannot_be_read(db):
    save_model(db, REPO, "labels", b"junk")
    assert labels(db, BUG, ("bug",)) == {"bug": True}
    assert "damaged" in Knowledge(db).notes(REPO)[0].reason

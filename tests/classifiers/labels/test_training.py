import random
from dataclasses import replace

import numpy as np
import pytest

from bot.resources import resource
from bot.triage.knowledge.starters import kind_starter
from classifiers.labels.calibration import NEVER, TrackRecord
from classifiers.labels.model import BASELINE, LabelModel
from classifiers.labels.ridge import fit_ridge
from classifiers.labels.starter import Starter
from classifiers.labels.starter_training import fit_starter
from classifiers.labels.training import Example, fit_label_model
from classifiers.packing import UnreadableModelError, pack
from classifiers.thread import Thread
from tests.invented_history import REPO, invented

NEW = Thread(REPO, 999, "Thermostat crashes with burner", "It fails when the chimney is cooling.")


def fit(threads):
    found = fit_label_model([Example(t, frozenset(t.labels)) for t in threads], kind_starter())
    return found and found.model


@pytest.fixture(scope="module")
def model():
    return fit(invented(150))


def test_families_are_found_and_workflow_labels_left_out(model):
    assert {(f.name, f.exclusive) for f in model.families} == {("type", True), ("comp", True)}
    assert "stale" not in model.labels


def test_sure_labels_are_applied_and_explained(model):
    applied = {g.name: g.why for g in model.guess(NEW, kind_starter(), 0.9) if g.apply}
    assert set(applied) == {"type:bug", "comp:oven"}
    assert '"thermostat"' in applied["comp:oven"]


def test_labels_that_text_cannot_tell_are_only_suggested():
    pick = random.Random(0)
    model = fit([replace(t, labels=(f"team:{pick.choice('xyz')}",)) for t in invented(150)])
    guesses = model.guess(NEW, kind_starter(), 0.9)
    assert guesses
    assert not any(guess.apply for guess in guesses)


def test_too_little_history_gives_no_model():
    assert fit(invented(20)) is None


def test_a_stored_model_guesses_the_same(model):
    ours = model.guess(NEW, kind_starter(), 0.9)
    theirs = LabelModel.from_bytes(model.to_bytes()).guess(NEW, kind_starter(), 0.9)
    assert [(g.name, g.apply) for g in theirs] == [(g.name, g.apply) for g in ours]
    assert [g.score for g in theirs] == pytest.approx([g.score for g in ours], abs=0.002)


@pytest.mark.parametrize(("data", "why"), [(b"junk", "damaged"), (pack(99, {}, {}), "format 99")])
def test_an_unreadable_model_says_why(data, why):
    with pytest.raises(UnreadableModelError, match=why):
        LabelModel.from_bytes(data)


def ridge_inputs():
    numbers = np.random.default_rng(0)
    points = numbers.random((30, 8), np.float32)
    return points @ points.T, numbers.random((30, 2)) > 0.5, np.ones((30, 2), bool)


def test_a_replayed_score_knows_nothing_of_its_own_or_later_labels():
    kernel, truth, known = ridge_inputs()
    flipped = np.concatenate([truth[:20], ~truth[20:]])
    before, after = (fit_ridge(kernel, labels, known)[1] for labels in (truth, flipped))
    assert after[:21] == pytest.approx(before[:21], abs=1e-4)
    assert after[21:] != pytest.approx(before[21:], abs=1e-2)


def test_an_unconfirmed_label_has_no_influence():
    kernel, truth, known = ridge_inputs()
    known[:10, 0] = False
    flipped = truth ^ ~known
    one, other = ((kernel + BASELINE) @ fit_ridge(kernel, t, known)[0] for t in (truth, flipped))
    assert np.array_equal(one, other)


def test_a_higher_precision_needs_a_higher_score_and_a_bad_label_is_never_applied():
    scores = np.linspace(1, 0.5, 220, dtype=np.float32)
    labels = (np.arange(220) % 55 == 30).astype(np.int32)
    record = TrackRecord(labels, scores, (scores > 0.7) & (labels == 0))
    (strict, bad), (lax, _) = (record.thresholds(np.zeros(2, int), p) for p in (0.95, 0.7))
    assert 0.65 <= lax < 0.9 <= strict < 1
    assert bad == NEVER


def test_the_starter_can_be_trained_again():
    extra = {"question": "How do I clean the {}?", "docs": "Typo in the guide to the {}"}
    threads = []
    for thread in invented(400):
        thread = replace(
            thread, repo=f"acme/{thread.number % 5}", title=f"{thread.title} {thread.number}"
        )
        threads.append(thread)
        if thread.number % 8 == 0:
            threads += [
                replace(thread, title=title.format(thread.number), body="", labels=(label,))
                for label, title in extra.items()
            ]
    starter = Starter.from_bytes(fit_starter(threads).to_bytes("invented"))
    assert starter.chances(NEW)["bug"] > 0.8
    assert starter.chances(Thread(REPO, 1, "How do I clean the oven?"))["question"] > 0.8


def test_the_shipped_models_are_under_five_megabytes():
    assert 0 < sum(path.stat().st_size for path in resource("data/starter").iterdir()) < 5e6


@pytest.mark.parametrize(
    ("question", "answer", "label"),
    [("Issue type", "Feature Request", "type:feature"), ("Component", "Wheel", "comp:wheel")],
)
def test_a_new_forms_answer_counts_before_any_issue_has_used_it(model, question, answer, label):
    thread = Thread(REPO, 999, "About the shelves", f"### {question}\n\n{answer}\n\n### More\n\nHi")
    guess = next(g for g in model.guess(thread, kind_starter(), 0.9) if g.name == label)
    assert guess.score > 0.6
    assert guess.why.startswith("the form's answer")

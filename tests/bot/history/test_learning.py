"""Training, recurring errors, rule drafts and the backtest, on an invented tracker."""

import json
import random
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bot.cli.main import main
from bot.config import Config, Skip
from bot.history.backtest import latest_backtest, run_backtest
from bot.history.known_fixes import known_fixes
from bot.history.recurring import recurring_errors
from bot.history.rule_drafts import draft_rules
from bot.history.train import needs_training, train_repository
from bot.settings import Settings
from bot.store.database import open_database
from bot.store.decisions.corrections import add_bot_labels, correct_label
from bot.store.results import models
from bot.store.tracker.issues import save_threads
from bot.store.tracker.repositories import save_repository
from bot.triage.rulebook import load_rulebook
from bot.triage.values import Project
from classifiers.reading.report import read_report
from classifiers.thread import Comment
from tests.invented_history import KINDS, PARTS, REPO, date, failing, invented

FIX = (Comment("Replace `cone=12` with `cone=10`.", "helper"), Comment("That worked!", "user1"))


@pytest.fixture
def db():
    with open_database(Settings.from_environment().database_url) as opened:
        yield opened


def reprobot(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def test_the_bots_own_labels_are_learned_only_once_people_accept_them(db):
    threads = [replace(t, labels=(*t.labels, "size:x", "Robot")) for t in invented(60)]
    save_threads(db, threads)
    for thread in threads:
        add_bot_labels(db, REPO, thread.number, ["robot"])
    assert "Robot" not in train_repository(db, REPO, Config()).model.labels
    for number in range(1, 21):
        correct_label(db, REPO, number, "Robot", accepted=number > 5, actor="ann")
    model = train_repository(db, REPO, Config()).model
    assert model.truth[:, model.labels.index("Robot")].sum() == 15


def test_skipped_issues_are_not_learned_from(db):
    save_threads(db, [*invented(10), failing(11, author="ci[bot]"), failing(12, title="Nightly")])
    training = train_repository(db, REPO, Config(skip=Skip(titles=("^nightly",))))
    assert (training.indexed, training.outcome) == (10, "too_little")


def test_a_worse_model_does_not_replace_the_old_one(db):
    save_threads(db, invented(80))
    train_repository(db, REPO, Config())
    stamp, pick = models.freshness(db, REPO).stamps.get("labels"), random.Random(0)
    muddled = (
        replace(t, labels=(pick.choice([*KINDS]), pick.choice([*PARTS]))) for t in invented(80)
    )
    save_threads(db, muddled)
    assert train_repository(db, REPO, Config()).outcome == "kept"
    save_threads(db, invented(30, first=81))
    assert "kept the old model" in reprobot("train", REPO).stdout
    assert models.freshness(db, REPO).stamps.get("labels") == stamp
    assert "learned from 110 issues" in reprobot("train", REPO, "--force").stdout


def test_training_is_due_after_much_change_or_a_day_after_any(db, monkeypatch):
    assert not needs_training(db, REPO)
    save_threads(db, invented(5))
    assert needs_training(db, REPO)
    train_repository(db, REPO, Config())
    save_threads(db, invented(1, first=6))
    assert not needs_training(db, REPO)
    save_threads(db, invented(30, first=7))
    assert needs_training(db, REPO)
    monkeypatch.setattr(models, "now", lambda: date(0))
    train_repository(db, REPO, Config())
    assert not needs_training(db, REPO)
    correct_label(db, REPO, 1, "type:bug", accepted=False, actor="ann")
    assert needs_training(db, REPO)


@pytest.fixture
def errors(db):
    steady = [failing(n, created_at=date(50 * n), says="kiln 1.2.0") for n in range(1, 7)]
    steady[0] = replace(steady[0], comments=FIX, state="closed", state_reason="completed")
    sudden = [failing(n, f"shelf {n} is too full", created_at=date(390 + n)) for n in (7, 8, 9)]
    save_threads(db, [*steady, *sudden, failing(10, "only once ever seen", created_at=date(400))])
    save_repository(db, REPO, config_text="package: kiln")


def test_recurring_errors_put_a_sudden_rise_first_and_carry_their_fixes(db, errors):
    found = recurring_errors(db, REPO)
    steady, sudden = found.groups
    assert (sudden.rising, sudden.numbers) == (True, (9, 8, 7))
    assert found.trends.over_time(sudden.numbers)[-1] == 3
    assert (steady.rising, steady.count, steady.open_count) == (False, 6, 5)
    assert (steady.versions, steady.resolutions) == ((("1.2.0", 6),), (("completed", 1),))
    [fix] = known_fixes(db, REPO, steady)
    assert (fix.number, fix.summary) == (1, "Replace cone=12 with cone=10")
    save_threads(db, [failing(11, "only once ever seen", created_at=date(401))])
    assert len(recurring_errors(db, REPO).groups) == 3


def test_a_script_posted_again_is_no_known_fix(db):
    script = "```python\nimport kiln\nkiln.fire(cone=12)\n```"
    again = (Comment(f"Here it is:\n{script}", "user1"), Comment("Thanks, that helped.", "maya"))
    save_threads(db, [failing(n, says=script, comments=again) for n in (1, 2)])
    [group] = recurring_errors(db, REPO).groups
    assert (group.has_fix, known_fixes(db, REPO, group)) == (False, [])


def test_a_drafted_rule_loads_matches_and_is_not_drafted_again(db, errors):
    draft, _ = draft_rules(db, REPO, 5, 3)
    files, new = {draft.file_name: draft.text}, failing(20, "cone must be between 3 and 4")
    assert load_rulebook(files).match(new, read_report(new)).id == draft.file_name[:-5]
    assert "cone=10" in draft.text
    save_repository(db, REPO, rule_files=files)
    assert [draft.error.count for draft in draft_rules(db, REPO, 5, 3)] == [3]


def test_suggest_never_overwrites_a_file(errors, tmp_path):
    arguments = ("rules", "suggest", REPO, "--count", 1, "--output", tmp_path / "rules")
    assert "6 reports" in reprobot(*arguments).stdout
    (path,) = (tmp_path / "rules").iterdir()
    path.write_text("mine")
    assert "already there" in reprobot(*arguments).stdout
    assert path.read_text() == "mine"


def test_the_backtest_measures_labels_duplicates_and_comments(db):
    marked = failing(122, state="closed", duplicate_of=121, title="[red]Loud\x1b[2J")
    distinct = [
        replace(thread, title=f"{thread.title} {thread.number}") for thread in invented(120)
    ]
    save_threads(db, [*distinct, failing(121), marked])
    result = json.loads(reprobot("backtest", REPO, "--issues", 30, "--rounds", 2, "--json").stdout)
    assert (result["issues"], result["first_number"], result["precision"]) == (30, 93, 1)
    assert result["coverage"] > 0.8
    assert result["duplicates"]["recall_at_1"] == result["duplicates"]["called_right"] == 1
    assert [sample["number"] for sample in result["samples"]] == [121, 122]
    assert latest_backtest(db, REPO).commented == result["commented"] > 0
    assert models.freshness(db, REPO).stamps.get("labels") is None
    shown = reprobot("backtest", REPO, "--issues", 2, "--rounds", 1).stdout
    assert "#122 [red]Loud[2J" in shown


def test_the_backtest_knows_nothing_of_the_future(db):
    later = [replace(t, labels=("comp:new",)) for t in invented(58, first=62)]
    fixed_later = failing(
        61,
        created_at=date(61),
        state="closed",
        closed_at=date(300),
        comments=(Comment("Fixed in 1.0.", created_at=date(300)),),
    )
    save_threads(db, [*invented(60), fixed_later, *later, failing(120, created_at=date(120))])
    result = run_backtest(db, REPO, Project(), count=59, rounds=1, samples=60)
    new = next(label for label in result.labels if label.name == "comp:new")
    assert (new.given, new.applied) == (58, 0)
    assert "#61" in result.samples[-1].comment
    assert "closed" not in result.samples[-1].comment


@pytest.mark.parametrize("command", [["train"], ["backtest"], ["rules", "suggest"]])
def test_an_unknown_repository_is_named(command):
    result = reprobot(*command, "acme/nothing")
    assert result.exit_code == 1
    assert "nothing is stored for acme/nothing" in result.stderr

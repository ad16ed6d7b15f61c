"""Learns a repository's labels, habits and index from its stored issues."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Literal

from bot.config import Config
from bot.history.train_examples import PeoplesLabels, corrected_marks
from bot.store.core import Database
from bot.store.decisions.corrections import get_duplicate_corrections, get_label_corrections
from bot.store.results import models
from bot.store.tracker import issues
from bot.triage.knowledge import catalogue, model_cache
from bot.triage.knowledge.embedding import embedder
from bot.triage.knowledge.starters import kind_starter
from classifiers.duplicates.ranker_training import adapt_ranker, replay_history
from classifiers.habits import Habits
from classifiers.labels.comparison import Comparison, compare_models
from classifiers.labels.model import FORMAT, LabelModel
from classifiers.labels.training import MOST_EXAMPLES, Example, fit_label_model
from classifiers.labels.versions import JUDGED_ON, agrees_with_people
from classifiers.labels.vocabulary import version_of
from classifiers.thread import Thread

_LAST_TRAINING = "training"
_FORMATS = [FORMAT, catalogue.FORMAT, model_cache.HABITS_FORMAT]
_REST = timedelta(hours=20)
_GROWTH = 0.1  # of the history, changed, that calls for training however lately it ran
_LEAST_GROWTH = 25

Outcome = Literal["trained", "kept", "too_little"]


@dataclass(frozen=True)
class Training:
    repo: str
    issues: int
    indexed: int
    marked_duplicates: int
    labelled: int
    outcome: Outcome  # for labels; "kept" is the old model, as the new one was worse
    model: LabelModel | None  # the one now in use
    comparison: Comparison | None
    habits: Habits


def train_repository(
    db: Database,
    repo: str,
    config: Config,
    progress: Callable[[str], None] | None = None,
    *,
    force: bool = False,
) -> Training:
    """Trains and stores the models. `force` takes the new label model even if it is worse."""
    say = progress or (lambda _: None)
    total, seen, labelled = issues.count_issues(db, repo), 0, 0
    people = PeoplesLabels.of(db, repo)
    examples: deque[Example] = deque(maxlen=MOST_EXAMPLES)
    marks: set[tuple[int, int]] = set()
    habits = Habits()
    versioned: deque[tuple[Thread, set[str]]] = deque(maxlen=JUDGED_ON)

    def visit(thread: Thread) -> None:
        nonlocal seen, labelled
        if seen % 500 == 0:
            say(f"Reading issues: {seen:,} of {total:,}")
        seen += 1
        given = people.divided(thread)[0]
        habits.add(thread, given)
        if any(map(version_of, given)):
            versioned.append((thread, given))
        if example := people.example(thread):
            examples.append(example)
            labelled += 1
        if thread.number and thread.duplicate_of:
            marks.add((thread.number, thread.duplicate_of))

    built = catalogue.build_catalogue(db, repo, config, visit)
    say("Learning from marked duplicates")
    marks = corrected_marks(db, repo, marks)
    catalogue.save_catalogue(db, repo, _adapted(db, repo, built, marks))

    say(f"Learning labels from {len(examples):,} issues")
    outcome, model, comparison = _train_labels(db, repo, list(examples), force)
    names = sorted(people.spellings.values())
    agreed = (agrees_with_people(*each, names, config.package) for each in versioned)
    habits.label_reported_version = [each for each in agreed if each is not None]
    model_cache.save_habits(db, repo, habits)
    summary = {"revision": built.revision, "issues": total, "formats": _FORMATS}
    models.save_model(db, repo, _LAST_TRAINING, summary=summary)
    indexed = len(built.index.records)
    return Training(
        repo,
        seen,
        indexed,
        len(marks),
        labelled,
        outcome,
        model,
        comparison,
        habits,
    )


def was_trained(db: Database, repo: str) -> bool:
    return models.load_summary(db, repo, _LAST_TRAINING) is not None


def needs_training(db: Database, repo: str) -> bool:
    """Whether to train: at once after many changes, and about daily after any."""
    last = models.load_summary(db, repo, _LAST_TRAINING)
    if last is None or last.facts["formats"] != _FORMATS:
        return issues.count_issues(db, repo) > 0
    changed = issues.count_issues(db, repo, changed_after=last.facts["revision"])
    if changed >= max(_LEAST_GROWTH, _GROWTH * last.facts["issues"]):
        return True
    if datetime.now(UTC) - datetime.fromisoformat(last.saved_at) < _REST:
        return False
    corrected = [correction.at for correction in get_label_corrections(db, repo)]
    corrected += [correction.at for correction in get_duplicate_corrections(db, repo)]
    moved = issues.revision(db, repo) != last.facts["revision"]
    return moved or max(corrected, default="") >= last.saved_at


def _adapted(
    db: Database, repo: str, built: catalogue.Catalogue, marks: set[tuple[int, int]]
) -> catalogue.Catalogue:
    def load(numbers: list[int]) -> Iterable[Thread]:
        return issues.get_threads(db, repo, numbers).values()

    replay = partial(replay_history, built.index, marks, load, kind_starter())
    built = replace(built, ranker=adapt_ranker(built.ranker, replay()))
    if meaning := built.meaning(db, repo):
        ranker = adapt_ranker(built.meaning_ranker, replay(meaning=meaning))
        built = replace(built, meaning_ranker=ranker)
    return built


def _train_labels(
    db: Database, repo: str, examples: list[Example], force: bool
) -> tuple[Outcome, LabelModel | None, Comparison | None]:
    old, starter, embed = model_cache.label_model(db, repo), kind_starter(), embedder()
    fit = fit_label_model(examples, starter, embed)
    if fit is None:
        if old and not force:
            return "kept", old, None
        models.delete_model(db, repo, model_cache.LABEL_MODEL)
        return "too_little", None, None
    comparison = compare_models(old, fit, examples, starter, embed) if old else None
    stranded = old and old.meanings and not embed
    if comparison and comparison.new_is_worse and not (force or stranded):
        return "kept", old, comparison
    models.save_model(db, repo, model_cache.LABEL_MODEL, fit.model.to_bytes())
    return "trained", fit.model, comparison

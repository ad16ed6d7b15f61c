"""Keeps each repository's models in memory, and notices when the store has newer ones."""

import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter

from bot.store.core import Database
from bot.store.results import models
from bot.store.tracker import issues
from bot.triage.knowledge import catalogue
from bot.triage.knowledge.catalogue import Catalogue
from bot.triage.records import stored_project
from classifiers.habits import Habits
from classifiers.labels.model import LabelModel
from classifiers.packing import UnreadableModelError

LABEL_MODEL = "labels"
HABITS_FORMAT = 2
_HABITS = "habits"
_HABITS_JSON = TypeAdapter(Habits)
_MOST_REPOSITORIES = 32
_WORTH_SAVING = 1000  # issues; a smaller index is built again in a second or two


@dataclass
class _RepoModels:
    """One repository's. Labels have their own lock, so that indexing never holds them up."""

    label_lock: threading.Lock = field(default_factory=threading.Lock)
    index_lock: threading.Lock = field(default_factory=threading.Lock)
    stamps: dict[str, str | None] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    label_model: LabelModel | None = None
    habits: Habits = field(default_factory=Habits)
    catalogue: Catalogue | None = None
    used_labels: tuple[int, tuple[str, ...]] = (0, ())


_caches: WeakKeyDictionary[Database, OrderedDict[str, _RepoModels]] = WeakKeyDictionary()
_caches_lock = threading.Lock()


def label_model(db: Database, repo: str) -> LabelModel | None:
    cached, stamp = _cached(db, repo), models.freshness(db, repo).stamps.get(LABEL_MODEL)
    with cached.label_lock:
        if stamp != cached.stamps.get(LABEL_MODEL):
            cached.faults.pop(LABEL_MODEL, None)
            try:
                data = models.load_model(db, repo, LABEL_MODEL)
                cached.label_model = LabelModel.from_bytes(data) if data else None
            except UnreadableModelError as error:
                cached.label_model, cached.faults[LABEL_MODEL] = None, str(error)
            cached.stamps[LABEL_MODEL] = stamp
        return cached.label_model


def habits(db: Database, repo: str) -> Habits:
    """Empty until the repository has been trained."""
    cached, stamp = _cached(db, repo), models.freshness(db, repo).stamps.get(_HABITS)
    with cached.label_lock:
        if stamp != cached.stamps.get(_HABITS):
            stored = models.load_summary(db, repo, _HABITS)
            known = stored.facts if stored and stored.facts["format"] <= HABITS_FORMAT else {}
            cached.habits = _HABITS_JSON.validate_python(known.get("habits", {}))
            cached.stamps[_HABITS] = stamp
        return cached.habits


def save_habits(db: Database, repo: str, learned: Habits) -> None:
    facts = {"format": HABITS_FORMAT, "habits": _HABITS_JSON.dump_python(learned)}
    models.save_model(db, repo, _HABITS, summary=facts)


def current_catalogue(db: Database, repo: str) -> Catalogue | None:
    """With every issue stored so far, trained or not. None if no issue was ever stored."""
    cached = _cached(db, repo)
    with cached.index_lock:
        fresh = models.freshness(db, repo)
        if not fresh.revision:
            return None
        stamp = fresh.stamps.get(catalogue.NAME)
        if stamp != cached.stamps.get(catalogue.NAME):
            cached.faults.pop(catalogue.NAME, None)
            try:
                data = models.load_model(db, repo, catalogue.NAME)
                cached.catalogue = Catalogue.from_bytes(data) if data else None
            except UnreadableModelError as error:
                cached.catalogue, cached.faults[catalogue.NAME] = None, str(error)
            cached.stamps[catalogue.NAME] = stamp
        if cached.catalogue is None or cached.catalogue.revision != fresh.revision:
            cached.catalogue = _refreshed(db, repo, cached)
        return cached.catalogue


def used_labels(db: Database, repo: str) -> tuple[str, ...]:
    cached, revision = _cached(db, repo), models.freshness(db, repo).revision
    with cached.label_lock:
        since, labels = cached.used_labels
        if since != revision:
            newer = models.labels_in_use(db, repo, changed_after=since)
            cached.used_labels = revision, tuple(sorted({*labels, *newer})) if revision else ()
        return cached.used_labels[1]


def faults(db: Database, repo: str) -> dict[str, str]:
    """Why a stored model could not be read, by its name."""
    return dict(_cached(db, repo).faults)


def _refreshed(db: Database, repo: str, cached: _RepoModels) -> Catalogue:
    config, old = stored_project(db, repo).config, cached.catalogue
    if old and cached.stamps.get(catalogue.NAME) and catalogue.NAME not in cached.faults:
        # A stored one lasts until the next training.
        return catalogue.caught_up(db, repo, config, old)
    stored = issues.count_issues(db, repo)
    if old and stored < 1.5 * len(old.index.segments[0]):
        level = catalogue.caught_up(db, repo, config, old)
        if level.index.alive.sum() <= stored:  # else the repository was deleted and stored anew
            return level
    built = catalogue.build_catalogue(db, repo, config)
    if len(built.index.records) >= _WORTH_SAVING and not db.read_only:
        cached.stamps[catalogue.NAME] = catalogue.save_catalogue(db, repo, built)
        cached.faults.pop(catalogue.NAME, None)
    return built


def _cached(db: Database, repo: str) -> _RepoModels:
    with _caches_lock:
        caches = _caches.setdefault(db, OrderedDict())
        cached = caches.setdefault(repo, _RepoModels())
        caches.move_to_end(repo)
        if len(caches) > _MOST_REPOSITORIES:
            caches.popitem(last=False)
        return cached

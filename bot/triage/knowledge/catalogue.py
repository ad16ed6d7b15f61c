"""A repository's search index, built from the store and kept level with it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from bot.config import Config, skip_reason
from bot.store.core import Database
from bot.store.results import models
from bot.store.tracker import issues
from bot.store.tracker.repositories import get_repository
from bot.triage.knowledge.embedding import embedder
from bot.triage.knowledge.starters import link_starter
from classifiers.duplicates.index import Index
from classifiers.duplicates.meaning import Meaning
from classifiers.duplicates.ranker import Ranker
from classifiers.duplicates.records import Entry, entry_of
from classifiers.packing import pack, unpack
from classifiers.reading.distributions import canonical
from classifiers.thread import Thread

NAME = "index"
FORMAT = 2


@dataclass(frozen=True)
class Catalogue:
    index: Index
    ranker: Ranker
    revision: int  # of the store, that it is level with
    meaning_ranker: Ranker  # the starter's, unless it was trained with the sentence model on

    def to_bytes(self) -> bytes:
        rankers = {"ranker": self.ranker.to_json(), "meaning": self.meaning_ranker.to_json()}
        facts = {**rankers, "revision": self.revision}
        return pack(FORMAT, facts, self.index.to_arrays())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Catalogue":
        facts, arrays = unpack(data, FORMAT, 1)
        ranker, meaning = (Ranker.from_json(facts[name]) for name in ("ranker", "meaning"))
        if facts["format"] == 1:
            ranker, meaning = _widened(ranker), _widened(meaning)
        return cls(Index.from_arrays(arrays), ranker, facts["revision"], meaning)

    def meaning(self, db: Database, repo: str) -> Meaning | None:
        """None unless the operator has turned the sentence model on."""
        embed, template = embedder(), self.index.lexicon.template
        if embed is None:
            return None
        return Meaning(
            embed, template, self.ranker, lambda ns: issues.get_threads(db, repo, ns).values()
        )


def _widened(ranker: Ranker) -> Ranker:
    """A ranker of format 1, with no weight on the signals that it did not know."""
    pair = ranker.pair_weights
    return replace(ranker, pair_weights=(*pair[:9], 0, 0, *pair[9:]))


def build_catalogue(
    db: Database, repo: str, config: Config, visit: Callable[[Thread], None] | None = None
) -> Catalogue:
    """`visit` sees each stored issue that the configuration does not skip."""
    revision = issues.revision(db, repo)
    entries = list(_entries(issues.iter_threads(db, repo), config, visit))
    repository = get_repository(db, repo)
    starter = link_starter()
    index = Index.build(
        entries, repository.forms.values() if repository else (), starter.background
    )
    return Catalogue(index, starter.ranker, revision, starter.meaning_ranker)


def caught_up(db: Database, repo: str, config: Config, catalogue: Catalogue) -> Catalogue:
    changes = issues.changed_since(db, repo, catalogue.revision)
    stale = [*changes.deleted, *(thread.number or 0 for thread in changes.threads)]
    index = catalogue.index.updated(list(_entries(changes.threads, config)), stale)
    return replace(catalogue, index=index, revision=changes.revision)


def save_catalogue(db: Database, repo: str, catalogue: Catalogue) -> str:
    return models.save_model(db, repo, NAME, catalogue.to_bytes())


def _entries(
    threads: Iterable[Thread], config: Config, visit: Callable[[Thread], None] | None = None
) -> Iterator[Entry]:
    for thread in threads:
        if skip_reason(config, thread):
            continue
        if visit:
            visit(thread)
        if thread.number is not None:
            yield entry_of(thread, config.package and canonical(config.package))

"""Training examples from people's labels and duplicate marks, without the bot's own."""

from collections import defaultdict
from dataclasses import dataclass, replace

from bot.store.core import Database
from bot.store.decisions.corrections import (
    LabelCorrection,
    bot_labels_by_issue,
    get_duplicate_corrections,
    get_label_corrections,
)
from bot.store.tracker.repositories import get_repository
from classifiers.labels.training import Example
from classifiers.labels.vocabulary import is_learnable
from classifiers.thread import Thread


@dataclass(frozen=True)
class PeoplesLabels:
    by_bot: dict[int, set[str]]
    corrections: dict[int, list[LabelCorrection]]
    spellings: dict[str, str]  # GitHub's labels ignore case

    @classmethod
    def of(cls, db: Database, repo: str) -> "PeoplesLabels":
        corrections = defaultdict(list)
        for correction in get_label_corrections(db, repo):
            corrections[correction.number].append(correction)
        repository = get_repository(db, repo)
        listed = (repository and repository.labels) or ()
        spellings = {label.casefold(): label for label in listed}
        return cls(bot_labels_by_issue(db, repo), dict(corrections), spellings)

    def example(self, thread: Thread) -> Example | None:
        """None for an issue to which people gave no label that can be learned."""
        given, unconfirmed = self.divided(thread)
        if not any(map(is_learnable, given)):
            return None
        return Example(replace(thread, comments=()), frozenset(given), frozenset(unconfirmed))

    def divided(self, thread: Thread) -> tuple[set[str], set[str]]:
        """The labels that people gave or accepted, and the bot's that nobody has confirmed."""
        present = set(map(self._spelled, thread.labels))
        unconfirmed = present & set(map(self._spelled, self.by_bot.get(thread.number or 0, ())))
        given = present - unconfirmed
        for correction in self.corrections.get(thread.number or 0, ()):
            label = self._spelled(correction.label)
            unconfirmed.discard(label)
            (given.add if correction.accepted else given.discard)(label)
        return given, unconfirmed

    def _spelled(self, label: str) -> str:
        return self.spellings.setdefault(label.casefold(), label)


def corrected_marks(db: Database, repo: str, marks: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """Pairs of a duplicate and its original, with those that people accepted or rejected since."""
    said = [c for c in get_duplicate_corrections(db, repo) if c.other_repo == repo]
    accepted = {(c.number, c.other_number) for c in said if c.accepted}
    return (marks | accepted) - {(c.number, c.other_number) for c in said if not c.accepted}

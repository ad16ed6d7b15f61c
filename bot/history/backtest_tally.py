"""Sets what the bot would have done beside what people did."""

from collections import Counter
from dataclasses import dataclass, field

from bot.history.backtest_result import (
    Activity,
    Backtest,
    DuplicateResult,
    LabelResult,
    SampleComment,
)
from bot.masking import masked
from bot.store.core import now
from bot.triage.values import Triage
from classifiers.habits import answers, asks_for_details, has_waiting_label
from classifiers.labels.model import LabelModel
from classifiers.labels.vocabulary import is_learnable, is_workflow, kind_of, version_of
from classifiers.thread import Thread

_RANKS = (1, 3, 10)


@dataclass
class Tally:
    originals: dict[int, set[int]]  # of each marked duplicate
    samples: int
    numbers: list[int] = field(default_factory=list)
    comments: list[SampleComment] = field(default_factory=list)
    given: Counter[str] = field(default_factory=Counter)
    applied: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)

    def add(
        self, thread: Thread, given: set[str], triage: Triage, model: LabelModel | None
    ) -> None:
        """`given` holds people's labels, and `model` is the one that `triage` used."""
        number = thread.number or 0
        self.numbers.append(number)
        if triage.comment:
            self.comments.append(SampleComment(number, masked(thread.title), triage.comment))
        self._add_activity(thread, given, triage)
        self._add_labels({label for label in given if not is_workflow(label)}, triage, model)
        originals, links = self.originals.get(number, set()), triage.assessment.related
        shown = {link.number for link in links if link.relation != "candidate"}
        called = {link.number for link in links if link.relation == "duplicate"}
        self.counts.update(
            marked=bool(originals),
            caught=bool(shown & originals),
            linked=bool(shown),
            called=len(called),
            called_right=len(called & originals),
        )
        for rank in _RANKS:
            self.counts[f"at {rank}"] += any(link.number in originals for link in links[:rank])

    def _add_activity(self, thread: Thread, given: set[str], triage: Triage) -> None:
        waiting = triage.assessment.waiting_label
        theirs = answers(thread)
        asked = any(map(asks_for_details, theirs))
        labelled = waiting in given or has_waiting_label(given)
        self.counts.update(
            bot_asked=bool(triage.asked),
            bot_waited=bool(triage.asked and waiting),
            discussed=bool(thread.comments),
            people_answered=bool(theirs),
            people_asked=asked,
            people_waited=labelled,
            both_asked=bool(triage.asked) and (asked or labelled),
        )

    def _add_labels(self, given: set[str], triage: Triage, model: LabelModel | None) -> None:
        applied = {
            label.name
            for label in triage.assessment.labels
            if label.apply and _can_judge(label.name, given, model)
        }
        self.given.update(given)
        self.applied.update(applied)
        self.right.update(applied & given)
        self.counts.update(
            labelled=any(map(is_learnable, given)), covered=any(map(is_learnable, applied & given))
        )

    def result(self, repo: str, wanted_precision: float) -> Backtest:
        given, applied, right, counts = self.given, self.applied, self.right, self.counts
        names = sorted({*given, *applied}, key=lambda name: (-applied[name], -given[name], name))
        learned = [name for name in names if is_learnable(name)]
        step = max(len(self.comments) // max(self.samples, 1), 1)
        at_1, at_3, at_10 = (_share(counts[f"at {rank}"], counts["marked"]) for rank in _RANKS)
        marked, caught, linked, called, called_right = (
            int(counts[name]) for name in ("marked", "caught", "linked", "called", "called_right")
        )
        answered, asked = (
            int(counts[name]) if counts["discussed"] else None
            for name in ("people_answered", "people_asked")
        )
        return Backtest(
            repo=repo,
            made_at=now(),
            issues=len(self.numbers),
            first_number=self.numbers[0],
            last_number=self.numbers[-1],
            wanted_precision=wanted_precision,
            precision=_share(sum(right[n] for n in learned), sum(applied[n] for n in learned)),
            coverage=_share(counts["covered"], counts["labelled"]),
            labels=tuple(
                LabelResult(
                    name,
                    given[name],
                    applied[name],
                    right[name],
                    _share(right[name], applied[name]),
                    _share(right[name], given[name]),
                )
                for name in names
            ),
            duplicates=DuplicateResult(
                marked, at_1, at_3, at_10, caught, linked, called, called_right
            ),
            commented=len(self.comments),
            samples=tuple(self.comments[::step][: self.samples]),
            by_bot=Activity(
                len(self.comments), int(counts["bot_asked"]), int(counts["bot_waited"])
            ),
            by_people=Activity(answered, asked, int(counts["people_waited"])),
            asked_by_both=int(counts["both_asked"]),
        )


def _can_judge(label: str, given: set[str], model: LabelModel | None) -> bool:
    """A missing label proves nothing, unless people chose another where they usually choose."""
    if version_of(label):
        return any(map(version_of, given))
    family = next((f for f in model.families if label in f.labels), None) if model else None
    if family and family.customary:
        return not given.isdisjoint(family.labels)
    return any(map(kind_of if kind_of(label) and not family else is_learnable, given))


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None

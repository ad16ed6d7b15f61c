"""Decides which labels to add and remove. People win every disagreement."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from bot.config import Labels
from bot.triage.values import Triage
from classifiers.labels.vocabulary import family_of, kind_of

_STILL_LIKELY = 0.5  # a label is not taken back just because a new model is a little less sure


@dataclass(frozen=True)
class LabelState:
    """The sets and `corrections` hold names in lower case, since GitHub's labels ignore case."""

    present: tuple[str, ...]
    available: tuple[str, ...]
    own: frozenset[str] = frozenset()  # the bot put them there
    removed_by_others: frozenset[str] = frozenset()
    corrections: Mapping[str, bool] = field(default_factory=dict)
    cleared: bool = False

    def assuming(self, own: Iterable[str]) -> "LabelState":
        return replace(self, own=self.own | folded(own))


@dataclass(frozen=True)
class LabelPlan:
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.add or self.remove)


def folded(labels: Iterable[str | None]) -> frozenset[str]:
    return frozenset(label.casefold() for label in labels if label)


def status_labels(triage: Triage) -> frozenset[str]:
    """The labels that follow from facts, and so come off as soon as the facts change."""
    verdicts = triage.assessment.config.labels.verdicts.model_dump().values()
    return folded([triage.assessment.waiting_label, *verdicts])


def plan_labels(triage: Triage, state: LabelState, *, settled: bool) -> LabelPlan:
    """The labels to add and remove. Verdict labels are left until the triage is `settled`."""
    config = triage.assessment.config
    add = _additions(triage, state, config.labels)
    remove = [name for name in state.present if _outdated(triage, state, name, settled)]
    standing = folded([*state.present, *add]) - status_labels(triage)
    labelled = standing & folded(guess.name for guess in triage.labels if guess.apply)
    if labelled and config.stages.labels and not state.cleared:
        remove += [
            name for name in state.present if name.casefold() in folded([config.labels.clear])
        ]
    return LabelPlan(add, tuple(dict.fromkeys(remove)))


def _additions(triage: Triage, state: LabelState, config: Labels) -> tuple[str, ...]:
    spelling = {name.casefold(): name for name in state.available}
    rejected = {name for name, accepted in state.corrections.items() if not accepted}
    barred = folded([*state.present, config.clear]) | state.removed_by_others | rejected
    theirs = [name for name in state.present if name.casefold() not in state.own]
    additions = (
        spelling.get(guess.name.casefold(), guess.name)
        for guess in triage.labels
        if guess.apply
        and guess.name.casefold() not in barred
        and (config.create or guess.name.casefold() in spelling)
        and not any(_contradict(guess.name, name) for name in theirs)
    )
    return tuple(dict.fromkeys(additions))


def _contradict(ours: str, theirs: str) -> bool:
    kinds = {kind_of(ours), kind_of(theirs)}
    return len(kinds) == 2 and None not in kinds and family_of(ours) == family_of(theirs)


def _outdated(triage: Triage, state: LabelState, label: str, settled: bool) -> bool:
    name, assessment = label.casefold(), triage.assessment
    guesses = [guess for guess in triage.labels if guess.name.casefold() == name]
    if name not in state.own or state.corrections.get(name) or any(g.apply for g in guesses):
        return False
    if name in folded([assessment.waiting_label]):
        return True
    if name in status_labels(triage):
        return settled and triage.evidence is not None
    replaced = any(guess.apply and _contradict(guess.name, label) for guess in triage.labels)
    unlikely = bool(guesses) and all(guess.score < _STILL_LIKELY for guess in guesses)
    return (
        settled
        and assessment.config.stages.labels
        and (replaced or unlikely or _superseded(triage, label))
    )


def _superseded(triage: Triage, label: str) -> bool:
    """It has dropped out of the guesses, and another of its family is now to be set."""
    family = family_of(label)
    siblings = [guess for guess in triage.labels if family and family_of(guess.name) == family]
    return any(g.apply for g in siblings) and label.casefold() not in folded(
        g.name for g in siblings
    )

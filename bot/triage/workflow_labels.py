"""Labels that follow from the state of a triage, and not from a model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.config import Config
from bot.repro.evidence import Evidence
from bot.triage.values import Assessment
from classifiers.labels.guess import LabelGuess
from classifiers.labels.versions import version_label
from classifiers.labels.vocabulary import is_waiting
from classifiers.reading.findings import Detail


def waiting_label(config: Config, labels: Sequence[str]) -> str | None:
    """The configured one, else the one that the repository already has."""
    return config.labels.waiting or next(filter(is_waiting, labels), None)


def all_labels(
    assessment: Assessment, evidence: Evidence | None, asked: Sequence[Detail]
) -> tuple[LabelGuess, ...]:
    guesses = assessment.labels
    if not assessment.config.stages.labels:
        guesses = tuple(replace(guess, apply=False) for guess in guesses)
    earned = list(_earned(assessment, evidence))
    if asked:
        earned.insert(0, (assessment.waiting_label, "asked for: " + ", ".join(asked)))
    certain = [LabelGuess(name, 1.0, True, why) for name, why in earned if name]
    taken = {label.name.lower() for label in certain}
    return (*(guess for guess in guesses if guess.name.lower() not in taken), *certain)


def _earned(assessment: Assessment, evidence: Evidence | None) -> Iterator[tuple[str | None, str]]:
    config = assessment.config
    if evidence is None or evidence.verdict != "reproduced" or not config.stages.labels:
        return
    if evidence.deliberate:  # it is no confirmed bug
        return
    verdicts = config.labels.verdicts
    yield verdicts.reproduced, f"reproduced on {evidence.version}"
    if evidence.broke_in:
        yield (
            verdicts.regression,
            f"passes on {evidence.last_working}, fails on {evidence.broke_in}",
        )
    if evidence.standing == "fixed":
        yield verdicts.fixed_in_newest, f"passes on {evidence.latest_version}"
    still_fails = evidence.latest_version if evidence.status == "present" else None
    newest = still_fails or evidence.last_reproducing or evidence.version
    if config.labels.version == "newest_reproducing" and newest and evidence.package:
        label = version_label(newest, evidence.package, assessment.repository_labels)
        yield label, f"{newest} is the newest release on which it was reproduced"

"""What a run is judged against, and what judging it finds."""

from dataclasses import dataclass, field
from typing import Literal

from bot.repro.reasons import Obstacle, Reason
from bot.repro.verdicts.values import Reader
from classifiers.reading.findings import Failure
from classifiers.reading.quotes import Quote
from classifiers.reading.report import Report
from classifiers.reading.workspace import Workspace

Verdict = Literal["reproduced", "not_reproduced", "different_error", "not_runnable", "no_code"]


@dataclass(frozen=True)
class Symptom:
    """Something that a statement did, and that the post shows as what happened."""

    kind: Literal["error", "printed_error", "warning", "result", "hang"]
    index: int  # of the top-level statement
    statement: str
    error: Failure | None = None
    shown: str = ""  # the result or the warning, as the run gave it
    display: int | None = None  # which of the value's displays showed it; None for output
    quote: Quote | None = None  # where the post shows the result
    expected: tuple[Quote, ...] = ()  # where it shows what the result should be
    unordered: bool = False  # two runs gave it in different orders
    status: str | None = None  # a command's exit status


@dataclass(frozen=True)
class Baseline:
    """A run that showed the problem. Later runs are compared with it, and not with the post."""

    symptoms: tuple[Symptom, ...]
    statements: tuple[str, ...]


@dataclass(frozen=True)
class Claim:
    """What is said to go wrong when the workspace runs."""

    report: Report
    text: str
    workspace: Workspace
    quotes: tuple[Quote, ...] = ()
    reader: Reader = field(default_factory=Reader)
    baseline: Baseline | None = None


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    why: Reason
    error: Failure | None = None
    symptoms: tuple[Symptom, ...] = ()  # where it reproduced
    focus: tuple[int, ...] = ()  # the statements that the verdict rests on

    @property
    def reason(self) -> str:
        return str(self.why)

    @property
    def obstacle(self) -> Obstacle | None:
        return self.why.obstacle


def no_verdict(code: str, detail: str = "", error: Failure | None = None) -> Judgement:
    return Judgement("not_runnable", Reason(code, detail), error)


def reproduced(*symptoms: Symptom, detail: str = "") -> Judgement:
    first, focus = symptoms[0], tuple(symptom.index for symptom in symptoms)
    return Judgement("reproduced", Reason(first.kind, detail), first.error, symptoms, focus)

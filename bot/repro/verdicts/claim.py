"""What a run is judged against, and what judging it finds."""

from dataclasses import dataclass, field, replace
from typing import Literal

from bot.repro.reasons import Obstacle, Reason, Status, Verdict, status_of
from bot.repro.verdicts.values import Reader
from classifiers.reading.code.syntax import statement_sources
from classifiers.reading.distributions import distributions_of
from classifiers.reading.findings import Failure
from classifiers.reading.quotes import Quote
from classifiers.reading.report import Report
from classifiers.reading.workspace import Workspace


@dataclass(frozen=True)
class Symptom:
    """A statement, what it did, and what the post wanted of it, if it says."""

    kind: Literal["error", "printed_error", "warning", "result", "hang"]
    index: int  # of the top-level statement
    statement: str
    error: Failure | None = None
    shown: str = ""  # the result or the warning, as the run gave it
    display: int | None = None  # which of the value's displays showed it; None for output
    quote: Quote | None = None  # where the post shows the result
    expected: tuple[Quote, ...] = ()  # where it shows what the result should be
    expected_error: str | None = None  # the class that it should raise, or "" for any refusal
    unordered: bool = False  # two runs gave it in different orders
    layout: bool = False  # its spacing counts
    status: str | None = None  # a command's exit status
    file: str | None = None  # that the command wrote, where its text is the result
    path: tuple[str, ...] = ()  # the nested statements that the error came through, outermost first

    @property
    def gave(self) -> str:
        return self.error.line if self.error else self.shown.strip("\n")

    @property
    def is_acceptance(self) -> bool:
        """All that is wrong is that the statement raises nothing."""
        return self.kind == "result" and not self.shown and self.expected_error is not None


@dataclass(frozen=True)
class Baseline:
    """All that later runs are judged against. It holds none of the post's prose."""

    symptoms: tuple[Symptom, ...]  # the likeliest first
    statements: tuple[str, ...]  # of the script that showed them
    transcript: bool = False  # its statements were typed one by one, and may fail alone
    doubt: Reason | None = None  # why a run without the symptom would show nothing

    @classmethod
    def at_end_of(cls, script: str, symptom: Symptom) -> "Baseline":
        """For another script, whose last statement stands in for the symptom's."""
        sources = statement_sources(script) or [""]
        moved = replace(symptom, index=len(sources) - 1, statement=sources[-1])
        return cls((moved,), tuple(sources))


@dataclass(frozen=True)
class Claim:
    """What is said to go wrong when the workspace runs. A baseline takes the post's place."""

    report: Report
    text: str
    workspace: Workspace
    quotes: tuple[Quote, ...] = ()
    reader: Reader = field(default_factory=Reader)
    baseline: Baseline | None = None
    modules: frozenset[str] = frozenset()  # the library's, and the checkout's

    def is_ours(self, libraries: set[str]) -> bool:
        """Whether the library or the checkout is among these distributions."""
        return not libraries.isdisjoint({self.report.package, *distributions_of(self.modules)})

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0]

    @property
    def body(self) -> str:
        return self.text.partition("\n")[2]


@dataclass(frozen=True)
class Judgement:
    why: Reason
    error: Failure | None = None
    symptoms: tuple[Symptom, ...] = ()  # where they are present
    focus: tuple[int, ...] = ()  # the statements that it rests on
    gave: str = ""  # the result of the first of them, where that decided it
    was: tuple[str, str] | None = None  # of several wrong results, that statement and its old one

    @property
    def verdict(self) -> Verdict:
        return self.why.verdict

    @property
    def status(self) -> Status:
        return status_of(self.verdict, self.why.code)

    @property
    def reason(self) -> str:
        return str(self.why)

    @property
    def obstacle(self) -> Obstacle | None:
        return self.why.obstacle


def because(code: str, detail: str = "", error: Failure | None = None) -> Judgement:
    return Judgement(Reason(code, detail), error)


def reproduced(*symptoms: Symptom, detail: str = "") -> Judgement:
    first, focus = symptoms[0], tuple(symptom.index for symptom in symptoms)
    code = "as_before" if first.kind == "result" and first.quote is None else first.kind
    why = Reason("accepted" if first.is_acceptance else code, detail)
    return Judgement(why, first.error, symptoms, focus, first.shown)

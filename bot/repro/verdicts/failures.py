"""The failures in a run, each with the statement that it struck."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bot.repro.reasons import Reason
from bot.repro.runs import Observation, Raised, Run
from bot.repro.verdicts.claim import Symptom
from bot.repro.verdicts.errors import failure_of, failure_raised
from bot.repro.verdicts.obstacles import obstacle_in
from classifiers.reading.code.syntax import statement_at, statements
from classifiers.reading.findings import Failure


@dataclass(frozen=True)
class Failed:
    """A statement's exception, or the crash that ended the run in it."""

    seen: Observation
    error: Failure
    raised: Raised | None = None

    def obstacle(self, code: str, installed: Mapping[str, str], reported: bool) -> Reason | None:
        """What the sandbox or the code lacks, if that explains it."""
        message = self.raised.message if self.raised else self.error.message
        return obstacle_in(self.error, message, code, installed, reported)

    def as_symptom(self, script: str) -> Symptom:
        lines = [f.line for f in self.raised.frames if f.origin == "script"] if self.raised else []
        steps = (statement_at(script, line) for line in lines)
        nested = (step for step in steps if step and step not in statements(script))
        path = tuple(dict.fromkeys(map(heading, nested)))
        return Symptom("error", self.seen.index, self.seen.source, self.error, path=path)


def heading(statement: ast.stmt) -> str:
    """A statement in one spelling, without its block."""
    return ast.unparse(statement).partition("\n")[0]


def failures_in(run: Run) -> Iterator[Failed]:
    for seen in run.trace:
        if seen.raised:
            yield Failed(seen, failure_raised(seen.raised), seen.raised)
    stopped = next((seen for seen in run.trace if seen.reached and not seen.finished), None)
    never_began = run.raised and not any(seen.reached for seen in run.trace)
    if (run.signal or never_began) and (error := failure_of(run)):
        last = run.trace[-1 if run.signal else 0] if run.trace else Observation(0, "", 1)
        yield Failed(stopped or last, error, None if run.signal else run.raised)


def unshowable(run: Run) -> list[Failed]:
    """Statements whose value raised when it was shown, as it would have at a prompt."""
    return [
        Failed(seen, failure_raised(seen.display_error), seen.display_error)
        for seen in run.trace
        if seen.display_error and not all(seen.values[:1])
    ]


def is_stuck(run: Run) -> bool:
    """Whether a run that timed out had stopped starting lines, as a healthy loop never does."""
    return run.outcome == "timed_out" and run.idle_seconds > run.seconds / 2

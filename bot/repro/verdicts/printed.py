"""Failures that a run only prints: warnings, and errors in a thread, a child or a handler."""

import re

from bot.repro.runs import Run
from bot.repro.verdicts.errors import same_failure, same_message
from classifiers.reading.findings import Failure
from classifiers.reading.tracebacks import read_failures

_WARNING = re.compile(r"\b([A-Z]\w{0,60}Warning): (.{8,400})")


def reported_warnings(text: str) -> list[tuple[str, str]]:
    """Class and message, where the title says that a warning is the problem."""
    return _WARNING.findall(text)[:10] if "warn" in text.partition("\n")[0].lower() else []


def warns(run: Run, warnings: list[tuple[str, str]]) -> bool:
    return any(
        kind == seen_kind and same_message(message, seen)
        for seen_kind, seen in _WARNING.findall(run.stderr)[:200]
        for kind, message in warnings
    )


def prints_failure(run: Run, failure: Failure | None) -> bool:
    if failure is None or failure.type.startswith("SIG"):
        return False
    output = f"{run.stdout}\n{run.stderr}"
    bare_message = len(failure.message) > 20 and failure.message[:80] in output
    return bare_message or any(same_failure(failure, seen) for seen in read_failures(output))

"""What running a report showed. Every claim in a comment rests on one of these runs."""

from dataclasses import dataclass
from typing import Literal

from classifiers.reading.findings import Failure
from classifiers.reading.suggestion import Suggestion

Verdict = Literal["reproduced", "not_reproduced", "different_error", "not_runnable", "no_code"]
Purpose = Literal["reported", "repeat", "latest", "search", "nightly", "legacy", "fix", "example"]
Obstacle = Literal[
    "accelerator",
    "platform",
    "network",
    "files",
    "module",
    "fragment",
    "limit",
    "environment",
    "sandbox",
    "inconclusive",
]


@dataclass(frozen=True)
class Observation:
    """One run, and how it was judged."""

    purpose: Purpose
    package: str
    version: str
    python: str
    verdict: Verdict
    reason: str = ""
    error: Failure | None = None
    output: str = ""
    seconds: float = 0


@dataclass(frozen=True)
class Fix:
    suggestion: Suggestion
    verified: bool
    tested_on: Literal["report", "example"] | None
    diff: str
    nature: Literal["usage", "workaround", "library", "environment"] = "workaround"
    passed_on: tuple[str, ...] = ()
    failure: str | None = None  # why it is not verified


@dataclass(frozen=True)
class Evidence:
    verdict: Verdict
    reason: str = ""
    obstacle: Obstacle | None = None  # set with not_runnable
    version: str | None = None
    python: str | None = None
    error: Failure | None = None
    script: str | None = None  # with PEP 723 metadata
    repairs: tuple[str, ...] = ()
    latest: Verdict | None = None
    latest_version: str | None = None
    fixed_in: str | None = None
    broke_in: str | None = None
    example: Observation | None = None  # the known error's own example
    fixes: tuple[Fix, ...] = ()
    runs: tuple[Observation, ...] = ()

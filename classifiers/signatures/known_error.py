"""A rule's match with one report."""

from dataclasses import dataclass
from typing import Literal

from classifiers.reading.findings import Frame
from classifiers.reading.suggestion import Rewrite


@dataclass(frozen=True)
class Example:
    """A minimal failing script, and the change to its code, pins or variables that mends it."""

    package: str
    code: str
    versions: tuple[str, ...]  # proven releases; first, those that word the error as reported
    error_patterns: tuple[str, ...]  # one must be found in "Type: message" of the failing run
    requirements: tuple[str, ...] = ()
    fixed_code: str | None = None
    fixed_requirements: tuple[str, ...] = ()
    fixed_variables: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class KnownError:
    id: str
    title: str
    explanation: str  # Markdown
    advice: str  # Markdown; untested unless there is an example
    cause: Literal["usage", "library", "environment"]
    labels: tuple[str, ...] = ()
    example: Example | None = None
    rewrites: tuple[Rewrite, ...] = ()
    frame: Frame | None = None  # the reporter's own line, where the evidence points to one
    rewritten_line: str | None = None
    needs_hardware: bool = False

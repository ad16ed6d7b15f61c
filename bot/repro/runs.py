"""What goes into the sandbox and what comes out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Progress = Callable[[str], None]
CHECKOUT_MB = 1024
WARNING = re.compile(r"\b[A-Z]\w{0,60}Warning: \s*\S.{0,400}")

Outcome = Literal[
    "passed",
    "raised",
    "exited",  # with a status other than 0
    "signalled",
    "timed_out",
    "over_limit",  # memory, processes, disk or output
]


@dataclass(frozen=True)
class Limits:
    seconds: int = 60
    memory_mb: int = 4096


@dataclass(frozen=True)
class Watch:
    """Asks for a trace. A watched script goes on after a statement raises."""

    displays: tuple[str, ...] = ("repr({value})", "str({value})")
    stop_at: tuple[str, ...] = ()  # exception types that do end it
    lines: bool = False  # also record the lines and library files that run, which is slow


@dataclass(frozen=True)
class Recording(Watch):
    """Also has a helper module `start()` before each statement, and keeps what `stop()` gives."""

    recorder: str = ""  # its path, without .py


@dataclass(frozen=True)
class Program:
    script: str
    arguments: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    checkout: Path | None = None  # mounted read-only and importable
    checkout_edits: dict[str, str] = field(default_factory=dict)  # new text by relative path
    library_edits: dict[str, str] = field(default_factory=dict)  # the same, under site-packages
    helpers: dict[str, str] = field(default_factory=dict)  # files beside the script
    watch: Watch | None = None


@dataclass(frozen=True)
class RaisedFrame:
    origin: Literal["script", "checkout", "library", "other"]
    path: str  # relative to the checkout or to site-packages
    line: int
    function: str


@dataclass(frozen=True)
class Raised:
    """An uncaught exception, as the interpreter saw it and not as the script printed it."""

    type: str
    message: str
    frames: tuple[RaisedFrame, ...] = ()  # outermost first
    causes: tuple[tuple[str, str], ...] = ()  # type and message of each chained exception


@dataclass(frozen=True)
class Observation:
    """What one top-level statement did."""

    index: int
    source: str
    line: int
    reached: bool = False
    finished: bool = False  # False if the run ended inside it
    values: tuple[str, ...] = ()  # its value, or the one that it assigns, in each of the displays
    stdout: str = ""
    stderr: str = ""
    warnings: tuple[str, ...] = ()  # each as "Class: message"
    raised: Raised | None = None
    display_error: Raised | None = None  # showing the value raised
    figures: tuple[int, ...] = ()  # the number of axes in each open figure
    lines: tuple[int, ...] = ()  # of the script, with Watch.lines
    files: tuple[str, ...] = ()  # of libraries or the checkout, with Watch.lines
    recorded: str = ""  # with a Recording


Trace = tuple[Observation, ...]


@dataclass(frozen=True)
class Run:
    outcome: Outcome
    seconds: float
    stdout: str = ""
    stderr: str = ""
    raised: Raised | None = None
    signal: str | None = None  # such as SIGSEGV
    exit_status: int | None = None
    limit: str | None = None  # which one was hit, in words
    last_line: int | None = None  # of the script, when a signal or time-out ended it, if known
    trace: Trace = ()  # of a watched run; `raised` is then its first exception
    idle_seconds: float = 0  # since a line of the script last began, with Watch.lines

"""What the readers find in a thread's text."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["bug", "feature", "question", "docs", "other"]
Detail = Literal["version", "python", "os", "hardware", "code", "traceback"]
Topic = Literal[
    "accelerator",  # the failure is specific to a GPU or TPU, not merely seen beside one
    "platform",  # specific to Windows, macOS, a phone or another processor
    "install",  # installing, building or loading the library
    "performance",  # speed or memory
    "hang",
    "crash",  # the process dies
    "vulnerability",  # speaks of one, or of memory corruption
    "regression",
    "flaky",
]


@dataclass(frozen=True)
class Frame:
    path: str
    line: int | None = None
    function: str = ""
    code: str = ""
    library: str | None = None  # top-level module, or "python"; None in the reporter's own files


@dataclass(frozen=True)
class Failure:
    """An exception or native crash, whether pasted in a report or raised by a run."""

    type: str  # a bare class name, or a signal such as SIGABRT
    message: str  # the core message, out of wrappers such as "in user code:"
    signature: str  # equal for the same error, whatever the names, shapes and addresses in it
    frames: tuple[Frame, ...] = ()  # outermost first

    @property
    def line(self) -> str:
        """The error as a traceback's last line shows it."""
        return f"{self.type}: {self.message}" if self.message else self.type


@dataclass(frozen=True)
class Platform:
    os: str | None = None
    gpu: str | None = None
    driver: str | None = None
    cuda: str | None = None
    cudnn: str | None = None


@dataclass(frozen=True)
class CodeLink:
    url: str
    kind: Literal["gist", "github_file", "attachment", "drive"]

"""Turns what came out of the sandbox into a Run. None of it is trusted to be well formed."""

import os
import re
import signal
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from bot.repro.runs import Raised, RaisedFrame, Run
from bot.repro.sandbox.bubblewrap import DISK_MB
from bot.repro.sandbox.meter import MOST_TASKS
from bot.repro.sandbox.staging import CHECKOUT

SCRIPT_NAME = "repro.py"
WORKING_FOLDER = "/tmp/work"
SCRIPT = f"{WORKING_FOLDER}/{SCRIPT_NAME}"
OUTPUT_MB = 16
KEPT_AT_EACH_END = 32 << 10

_SCRIPT_LINE = re.compile(rf'File "{re.escape(SCRIPT)}", line (\d{{1,9}}) in ')


class Output:
    """The head and tail of a stream."""

    def __init__(self) -> None:
        self.size = 0
        self._kept = bytearray()

    def add(self, data: bytes) -> None:
        self.size += len(data)
        self._kept += data
        del self._kept[KEPT_AT_EACH_END:-KEPT_AT_EACH_END]

    def text(self) -> str:
        kept = self._kept.copy()
        if left_out := self.size - len(kept):
            kept[KEPT_AT_EACH_END:KEPT_AT_EACH_END] = b"\n[%d bytes left out]\n" % left_out
        return kept.decode("utf-8", "replace").replace("\0", "\ufffd")


class Ending(BaseModel):
    """The supervisor's account of a script."""

    status: int | None  # as from wait(); None if the script was stopped
    disk_full: bool = False
    stack: str = ""
    raised: str = ""
    trace: str = ""
    idle: float = 0


class RecordedException(BaseModel):
    type: str
    message: str
    frames: list[tuple[str, int, str]]
    causes: list[tuple[str, str]]


def conclude(run: Run, ending: Ending, site_packages: str, memory_mb: int) -> Run:
    """Completes `run`, which holds the output and any limit that the host enforced."""
    raised = _read_exception(ending.raised, site_packages) or run.raised
    run = replace(run, raised=raised)
    if ending.disk_full and ending.status != 0:
        return replace(run, outcome="over_limit", limit=f"{DISK_MB} MB of disk, or too many files")
    if ending.status is None:
        return replace(run, last_line=_last_line(ending.stack))
    run = replace(run, limit=None)
    if os.WIFSIGNALED(ending.status):
        name = _signal_name(os.WTERMSIG(ending.status))
        last_line = _last_line(ending.stack or run.stderr)
        return replace(run, outcome="signalled", signal=name, last_line=last_line)
    run = replace(run, exit_status=os.WEXITSTATUS(ending.status))
    if raised is None:
        return replace(run, outcome="exited" if run.exit_status else "passed")
    limit = _limit_behind(raised, memory_mb)
    return replace(run, outcome="over_limit" if limit else "raised", limit=limit)


def _read_exception(record: str, site_packages: str) -> Raised | None:
    try:
        return raised_from(RecordedException.model_validate_json(record), site_packages)
    except ValidationError:
        return None


def raised_from(found: RecordedException, site_packages: str) -> Raised:
    frames = tuple(frame_at(*frame, site_packages) for frame in found.frames)
    return Raised(found.type, found.message, frames, tuple(found.causes))


def frame_at(path: str, line: int, function: str, site_packages: str) -> RaisedFrame:
    if path == SCRIPT:
        return RaisedFrame("script", SCRIPT_NAME, line, function)
    if path.startswith(f"{CHECKOUT}/"):
        return RaisedFrame("checkout", path.removeprefix(f"{CHECKOUT}/"), line, function)
    if path.startswith(f"{site_packages}/"):
        return RaisedFrame("library", path.removeprefix(f"{site_packages}/"), line, function)
    return RaisedFrame("other", path.removeprefix(f"{WORKING_FOLDER}/"), line, function)


def _limit_behind(raised: Raised, memory_mb: int) -> str | None:
    """The limit, in words, if the exception is how the kernel enforced one."""
    if raised.type in ("MemoryError", "_ArrayMemoryError") or "[Errno 12]" in raised.message:
        return f"{memory_mb} MB of memory"
    if raised.type == "OSError" and raised.message.startswith(("[Errno 27]", "[Errno 28]")):
        return f"{DISK_MB} MB of disk"
    forking = raised.type == "BlockingIOError" and raised.message.startswith("[Errno 11]")
    if forking or raised.message == "can't start new thread":
        return f"{MOST_TASKS} processes and threads"
    return None


def _last_line(stack: str) -> int | None:
    """The innermost line of the script, in the thread that was running if it has one."""
    current = stack.partition("Current thread")[2]
    found = _SCRIPT_LINE.search(current) or _SCRIPT_LINE.search(stack)
    return int(found[1]) if found else None


def _signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"SIG{number}"

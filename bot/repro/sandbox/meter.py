"""Measures a sandbox's time, memory and processes from outside, where a script can't interfere."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

import psutil

from bot.repro.runs import Limits

# Threads count too, and some libraries start a few for every core of the machine.
MOST_TASKS = 512 + 4 * (os.cpu_count() or 1)  # each worker of a TensorFlow cluster has about 100
# How far a busy machine may stretch the time limit.
PATIENCE = 6

_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)", re.MULTILINE)
_PROPORTIONAL = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)", re.MULTILINE)


class Meter:
    def __init__(self, pid: int, limits: Limits) -> None:
        self._pid = pid
        self._limits = limits
        self._started = self._sampled = time.monotonic()
        self._schedules: dict[str, tuple[float, float]] = {}
        self._charged = 0.0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def out_of_time(self) -> bool:
        return self._charged >= self._limits.seconds

    def sample(self) -> str | None:
        """Takes a reading. Returns the limit that was passed, in words, if any."""
        processes = self._processes()
        tasks = [task for process in processes for task in _tasks(process)]
        self._charge(tasks)
        if len(tasks) > MOST_TASKS:
            return f"{MOST_TASKS} processes and threads"
        if _uses_more_than(processes, self._limits.memory_mb << 10):
            return f"{self._limits.memory_mb} MB of memory"
        if self.out_of_time:
            return f"{self._limits.seconds} seconds"
        if self.seconds > self._limits.seconds * PATIENCE:
            return f"{self._limits.seconds * PATIENCE} seconds on a machine too busy to run it"
        return None

    def _processes(self) -> list[Path]:
        try:
            children = psutil.Process(self._pid).children(recursive=True)
        except psutil.Error:
            return []
        return [Path(f"/proc/{child.pid}") for child in children]

    def _charge(self, tasks: list[Path]) -> None:
        """Charges the time since the last reading, less any wait for a core held by others."""
        now = time.monotonic()
        ran = waited = 0.0
        schedules = {}
        for task in tasks:
            fields = _read(task / "schedstat").split()
            if len(fields) >= 2:
                schedules[task.name] = running, waiting = int(fields[0]) / 1e9, int(fields[1]) / 1e9
                ran_before, waited_before = self._schedules.get(task.name, (0, 0))
                ran += running - ran_before
                waited = max(waited, waiting - waited_before)
        elapsed = now - self._sampled
        if self._schedules:
            # The kernel reports a wait when it ends, so a long one refunds earlier readings. A
            # script that had a core's worth was waiting only for its own threads.
            self._charged += elapsed if ran >= elapsed else elapsed - min(waited, self._charged + 1)
        else:
            self._charged += elapsed
        self._schedules, self._sampled = schedules, now


def _tasks(process: Path) -> list[Path]:
    with suppress(OSError):
        return list((process / "task").iterdir())
    return []


def _uses_more_than(processes: list[Path], kilobytes: int) -> bool:
    resident = [_kilobytes(process, "status", _RESIDENT) for process in processes]
    if sum(resident) <= kilobytes:
        return False
    # Forked processes share pages. Counting each once is slow, so it is left until it matters.
    shares = (_kilobytes(process, "smaps_rollup", _PROPORTIONAL) for process in processes)
    return sum(share or whole for share, whole in zip(shares, resident, strict=True)) > kilobytes


def _kilobytes(process: Path, file: str, fields: re.Pattern[bytes]) -> int:
    amounts = fields.findall(_read(process / file))
    if not amounts:
        # A process whose first thread has ended shows its memory only under the others.
        amounts = next(filter(None, (fields.findall(_read(t / file)) for t in _tasks(process))), [])
    return sum(map(int, amounts))


def _read(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""

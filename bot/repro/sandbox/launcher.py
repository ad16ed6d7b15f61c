"""Lays out a sandbox for an interpreter and its packages, and starts it."""

import re
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bot.repro.runs import Limits, Program, Run
from bot.repro.sandbox import bubblewrap
from bot.repro.sandbox.bubblewrap import Mount, hand_to_sandbox
from bot.repro.sandbox.cache import Cache
from bot.repro.sandbox.errors import SandboxUnavailable
from bot.repro.sandbox.graphviz import GRAPHVIZ
from bot.repro.sandbox.pythons import PREFIX, Python
from bot.repro.sandbox.session import Session, Stop
from bot.repro.sandbox.staging import RUNNER, stage_library_edits, stage_runner

VARIABLES = {
    "HOME": "/tmp/home",
    "USER": "nobody",
    "LANG": "C.UTF-8",
    "MPLBACKEND": "Agg",
    "PYTHONUNBUFFERED": "1",  # or a crash would lose what was printed
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONNOUSERSITE": "1",
}
_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,200}")
# These would change the supervisor as well as the script.
_RESERVED = re.compile(r"HOME|LD_(PRELOAD|AUDIT)|PYTHON(PATH|HOME|INSPECT|SAFEPATH|PLATLIBDIR)")


@dataclass(frozen=True)
class Layout:
    """What a sandbox holds besides the program."""

    python: Python
    site_packages: Path | None = None
    mounts: tuple[Mount, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Sandbox:
    cache: Cache
    bubblewrap: Path

    def run(
        self, layout: Layout, program: Program, limits: Limits, stop: Stop | None = None
    ) -> Run:
        with self.open(layout, limits, program) as session:
            return session.run(program, stop)

    @contextmanager
    def open(
        self, layout: Layout, limits: Limits, program: Program, preload: Sequence[str] = ()
    ) -> Iterator[Session]:
        """A sandbox with the variables and library edits of `program`, waiting for scripts."""
        ours, theirs = socket.socketpair()
        with ours, theirs, self.cache.scratch() as stage:
            mounts = _mounts(stage, layout, program)
            hand_to_sandbox(stage)
            command = [layout.python.executable, f"{RUNNER}/supervisor.py", str(theirs.fileno())]
            variables = _variables(layout.python, layout.variables + program.variables)
            try:
                process = bubblewrap.start(
                    self.bubblewrap, self.cache, command, mounts, variables, theirs.fileno()
                )
            except OSError as error:
                raise SandboxUnavailable(f"The sandbox did not start: {error.strerror}") from error
            theirs.close()
            with process:
                try:
                    session = Session(process, ours, stage, layout.python.site_packages, limits)
                    session.prepare(preload)
                    yield session
                finally:
                    _stop(process, ours)


def _stop(process: subprocess.Popen[bytes], channel: socket.socket) -> None:
    """Ends the sandbox by hanging up first, since killing it would orphan the supervisor."""
    try:
        with suppress(OSError, subprocess.TimeoutExpired):
            channel.shutdown(socket.SHUT_RDWR)
            process.wait(timeout=5)
    finally:
        process.kill()


def _mounts(stage: Path, layout: Layout, program: Program) -> list[Mount]:
    mounts = [Mount(layout.python.folder, PREFIX), *stage_runner(stage), *layout.mounts]
    if layout.site_packages:
        target = layout.python.site_packages
        mounts.append(Mount(layout.site_packages, target))
        mounts += stage_library_edits(stage, layout.site_packages, target, program.library_edits)
    return mounts


def _variables(python: Python, wanted: Sequence[tuple[str, str]]) -> dict[str, str]:
    path = f"{PREFIX}/bin:{python.site_packages}/bin:/usr/bin:/bin:{GRAPHVIZ}/bin"
    usual = VARIABLES | {"PATH": path}
    return usual | {
        name: value
        for name, value in wanted
        if _VARIABLE_NAME.fullmatch(name) and not _RESERVED.fullmatch(name) and value.isprintable()
    }

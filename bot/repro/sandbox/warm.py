"""Runs many variants of a script, forking each from a process that has imported the library."""

import re
from collections.abc import Sequence
from contextlib import ExitStack

from bot.repro.runs import Limits, Program, Run
from bot.repro.sandbox.errors import SandboxUnavailable
from bot.repro.sandbox.launcher import Layout, Sandbox
from bot.repro.sandbox.session import Session, Stop

# What such a script does before its imports would come too late.
_ACTS_BEFORE_IMPORT = re.compile(r"\b(environ|putenv|sys\.modules|sys\.path)\b")


class WarmServer:
    """Forks one issue's runs, for one thread. A program that a fork would alter runs afresh."""

    def __init__(
        self, sandbox: Sandbox, layout: Layout, limits: Limits, preload: Sequence[str]
    ) -> None:
        self._sandbox = sandbox
        self._layout = layout
        self._limits = limits
        self._preload = preload
        self._exits = ExitStack()
        self._session: Session | None = None
        self._can_preload = True

    def run(self, program: Program, stop: Stop | None = None) -> Run:
        session = self._started() if self._suits_a_fork(program) else None
        if session:
            run = session.run(program, stop)
            if session.alive:
                return run
            self.close()
        return self._sandbox.run(self._layout, program, self._limits, stop)

    def close(self) -> None:
        self._session = None
        self._exits.close()

    def _suits_a_fork(self, program: Program) -> bool:
        texts = (program.script, *program.helpers.values())
        return not (
            program.variables
            or program.library_edits
            or any(_ACTS_BEFORE_IMPORT.search(text) for text in texts)
            or self._shadows_preloaded(program)
        )

    def _shadows_preloaded(self, program: Program) -> bool:
        own = {name.split("/")[0].removesuffix(".py") for name in program.helpers}
        if program.checkout:
            found = [*program.checkout.glob("*"), *program.checkout.glob("src/*")]
            own |= {path.stem for path in found}
        return any(name.split(".")[0] in own for name in self._preload)

    def _started(self) -> Session | None:
        if self._session is None and self._can_preload:
            opening = self._sandbox.open(self._layout, self._limits, Program(""), self._preload)
            try:
                self._session = self._exits.enter_context(opening)
            except SandboxUnavailable:
                self._can_preload = False  # the import itself fails, which a fresh run will show
        return self._session

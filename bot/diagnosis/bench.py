"""The failing program with its judge, on which variants are tried."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from bot.repro.evidence import Evidence
from bot.repro.fixes.changes import SCRIPT, Change, Target
from bot.repro.fixes.testing import FixTester
from bot.repro.probe import look
from bot.repro.runner import Attempt, Runner
from bot.repro.runs import Program, Recording, Run
from bot.repro.verdicts.claim import Symptom
from classifiers.reading.code.syntax import statement_sources

_FOLDER = ".recorder"  # hidden, so that no tool under test takes it for the reporter's
_IN_CHILD = "import call_recorder\ncall_recorder.start_in_child()\n"
_SLOWDOWN = 4
_SPARE_SECONDS = 5


@dataclass(frozen=True)
class Variant:
    """One change to the failing program."""

    change: Change
    says: str  # completes "It does not happen ..."


@dataclass(frozen=True)
class Bench:
    runner: Runner
    start: Attempt  # of the plain script, on the reported release
    evidence: Evidence

    @property
    def symptom(self) -> Symptom:
        assert self.start.claim.baseline
        return self.start.claim.baseline.symptoms[0]

    @property
    def script(self) -> str:
        return self.start.program.script

    @cached_property
    def tester(self) -> FixTester:
        return FixTester(self.runner, Target(self.start), "report")

    def with_script(self, script: str, says: str) -> Variant:
        return Variant(Change({SCRIPT: (self.script, script)}), says)

    def attempt(self, change: Change) -> Attempt | None:
        """Judges a change in a fork. None if it is unsafe, or only dodges the failing call."""
        if self.tester.hazard(change):
            return None
        spec, program = self.tester.spec(change), self.tester.program(change)
        claim, sources = self.start.claim, statement_sources(program.script)
        assert claim.baseline
        if len(sources) == len(claim.baseline.statements):  # however much a statement has changed
            claim = replace(claim, baseline=replace(claim.baseline, statements=tuple(sources)))
        seconds = _SLOWDOWN * self.evidence.seconds_to_fail + _SPARE_SECONDS
        return look(self.runner, program, spec, claim, spec != self.start.spec, seconds)

    def recorded(self, program: Program, recorder: str) -> Run:
        """A run in which one of the recorders in `inside` watches each statement."""
        files = {
            f"{recorder}.py": (Path(__file__).with_name("inside") / f"{recorder}.py").read_text(),
            "settings.json": json.dumps(sorted(self.start.claim.modules)),
        } | ({"sitecustomize.py": _IN_CHILD} if recorder == "call_recorder" else {})
        helpers = program.helpers | {f"{_FOLDER}/{name}": text for name, text in files.items()}
        stop_at = (self.symptom.error.type,) if self.symptom.error else ()
        watch = Recording((), stop_at, recorder=f"{_FOLDER}/{recorder}")
        watched = replace(program, helpers=helpers, watch=watch)
        return self.runner.run(self.start.spec, watched, fresh=False)[1]

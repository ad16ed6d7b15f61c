"""Makes a whole program smaller: its script, its files, its arguments and its variables."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from bot.repro.minimise.edits import parts
from bot.repro.minimise.reducer import ALL_PASSES, SAFE_PASSES, Accepts, Reducer, reduce_lines
from bot.repro.minimise.source import text_of, tree_of
from bot.repro.minimise.subject import Subject
from bot.repro.runner import OutOfTime
from bot.repro.runs import Program
from classifiers.reading.code.syntax import parse

STEP_HELPERS = ("run_command.py", "send_request.py")
BY_CHANCE = re.compile(r"(?i)rand(?!om_state|om\.(set_)?seed)|shuffle|\.sample\(")

_SEED = re.compile(r"(?i)seed|random_?state|default_rng\(\d")
_SLOWDOWN = 5
_SPARE_SECONDS = 10


class Search:
    def __init__(self, subject: Subject) -> None:
        self.accepted: list[Program] = []  # each smaller than the one before
        self.tried = 0
        self.out_of_time = False
        self._subject = subject
        self._answers: dict[str, bool] = {}
        self._passes = SAFE_PASSES if subject.is_fragile else ALL_PASSES

    @property
    def best(self) -> Program:
        return self.accepted[-1] if self.accepted else self._subject.program

    def run(self) -> None:
        self.out_of_time = True
        with suppress(OutOfTime):
            self._shrink()
            self.out_of_time = False

    def _shrink(self) -> None:
        subject, tree = self._subject, tree_of(self.best.script)
        reducer = tree and Reducer(tree, self._as_script, subject.failing_lines, self._passes)
        if reducer and reducer.cut(subject.lines_run):
            self._drop_inputs()
            reducer.search()
        elif not self.accepts(self.best):
            return
        elif not subject.is_fragile:
            reduce_lines(self.best.script, self._as_script)
        self._drop_inputs()
        for name in () if subject.is_fragile else list(self.best.helpers):
            if name not in STEP_HELPERS:
                self._shrink_file(name)
        self._drop_inputs()

    def _drop_inputs(self) -> None:
        if self._subject.is_fragile:
            return
        while any(map(self.accepts, _with_fewer_inputs(self.best))):
            pass

    def _shrink_file(self, name: str) -> None:
        def accepts(text: str) -> bool:
            return self.accepts(replace(self.best, helpers=self.best.helpers | {name: text}))

        tree = tree_of(self.best.helpers[name]) if name.endswith(".py") else None
        if tree and accepts(text_of(tree)):
            Reducer(tree, accepts).search()
        else:
            reduce_lines(self.best.helpers[name], _if_it_parses(accepts) if tree else accepts)

    def _as_script(self, script: str) -> bool:
        is_unseeded = _SEED.search(self.best.script) and not _SEED.search(script)
        if parse(script) is None or (is_unseeded and BY_CHANCE.search(script)):
            return False
        return self.accepts(replace(self.best, script=script))

    def accepts(self, program: Program) -> bool:
        """Whether it does on every build what the reporter's did. If so, it becomes the best."""
        key = repr(program)
        if key not in self._answers:
            self.tried += 1
            self._answers[key] = self.holds(program)
        if self._answers[key]:
            self.accepted.append(program)
        return self._answers[key]

    def holds(self, program: Program) -> bool:
        subject = self._subject
        seconds = _SLOWDOWN * subject.run.seconds + _SPARE_SECONDS
        return all(subject.try_on(build, program, seconds=seconds) for build in subject.builds)


def _with_fewer_inputs(program: Program) -> Iterator[Program]:
    for variables in parts(program.variables):
        yield replace(program, variables=tuple(v for v in program.variables if v not in variables))
    for places in parts(range(len(program.arguments))):
        kept = (word for place, word in enumerate(program.arguments) if place not in places)
        yield replace(program, arguments=tuple(kept))
    files = [name for name in program.helpers if name not in STEP_HELPERS]
    files += [n for n in program.helpers if n in STEP_HELPERS and n[:-3] not in program.script]
    for names in parts(files):
        yield replace(program, helpers={n: t for n, t in program.helpers.items() if n not in names})


def _if_it_parses(accepts: Accepts) -> Accepts:
    return lambda text: parse(text) is not None and accepts(text)

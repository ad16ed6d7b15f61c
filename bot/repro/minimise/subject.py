"""Runs the reporter's script once more, to learn what a smaller one has to keep."""

import ast
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace

from bot.errors import ReprobotError
from bot.repro.evidence import Evidence, Reproduction
from bot.repro.minimise.builds import Build, Tester, other_builds
from bot.repro.minimise.source import text_of, tree_of
from bot.repro.probe import look
from bot.repro.runner import Attempt
from bot.repro.runs import Observation, Program, Run, Watch
from bot.repro.verdicts.claim import Symptom
from bot.repro.verdicts.shown import shown_by
from bot.repro.verdicts.values import Reader
from bot.repro.workspace.claims import claim_for
from classifiers.reading.code.syntax import (
    called_names,
    last_line,
    nodes,
    statement_sources,
    statements,
)
from classifiers.reading.findings import Failure
from classifiers.reading.quotes import Quote

_BRANCHES = ast.If | ast.ClassDef | ast.FunctionDef | ast.Try


class NotMinimised(ReprobotError):  # noqa: N818
    """No example or test can be made. The message says why, as a clause."""


@dataclass(frozen=True)
class Subject:
    tester: Tester
    program: Program  # up to the statement that shows the problem
    run: Run  # of the whole script, on the reported release
    symptom: Symptom  # as the post has it
    sharpened: Symptom  # down to the lines that tell the builds apart
    builds: tuple[Build, ...]  # the reported release first
    answers: tuple[str, ...]  # on each, the code of the reason that the whole script got

    @property
    def reported(self) -> Build:
        return self.builds[0]

    @property
    def passing(self) -> list[Build]:
        return [build for build in self.builds if build.passes]

    @property
    def is_raised(self) -> bool:
        return self.symptom.kind == "error"

    @property
    def checks_itself(self) -> bool:
        """The error is the script's own assertion about a result."""
        error = self.symptom.error
        if not self.is_raised or error is None or error.type != "AssertionError":
            return False
        return place_of(error) is None or any("test" in f.path for f in error.frames if f.library)

    @property
    def is_fragile(self) -> bool:
        """No build would tell if a smaller script earned the symptom rightly, as by other input.

        A crash is never earned, and a result that another build changes can't be shrunk away.
        """
        is_told_apart = self.passing or "expected" in self.answers or self.run.signal
        return not is_told_apart

    @property
    def failing_lines(self) -> set[int]:
        frames = self.run.raised.frames if self.run.raised else ()
        lines = {frame.line for frame in frames if frame.origin == "script"}
        return lines | {self.run.trace[self.symptom.index].line, self.run.last_line or 0}

    @property
    def lines_run(self) -> set[int]:
        """None are known after a crash."""
        trace = self.run.trace[: self.symptom.index + 1]
        return {line for seen in trace for line in seen.lines} if trace[-1].finished else set()

    def try_on(
        self, build: Build, program: Program, fresh: bool = False, seconds: float | None = None
    ) -> Run | None:
        """A candidate's run, if it gets the whole script's answer and fails at the same place."""
        watched = not self.is_raised or (fresh and build.passes)
        program = replace(program, watch=Watch() if watched else None)
        run = self.tester.run(build, program, fresh, seconds)
        found = self.tester.answer(build, program, run, self.sharpened)
        is_clean = not watched or not any(seen.raised for seen in run.trace[:-1])
        if found.why.code != self.answers[self.builds.index(build)] or not is_clean:
            return None
        if build != self.reported:
            return run
        before, after = self.symptom.error, found.error
        if before and after and run.signal:  # there are no frames, so the call stands for the place
            return run if set() < _last_call(run) <= _last_call(self.run) else None
        if self.symptom.kind == "result" and not run.stdout + run.stderr:
            return None  # a bare expression has the value, but shows it to nobody
        ends_alike = not self.symptom.status or run.trace[-1].values[:1] == (self.symptom.status,)
        is_there = not before or (after and place_of(after) == place_of(before))
        return run if is_there and ends_alike else None


def study(tester: Tester, evidence: Evidence, reproduction: Reproduction) -> Subject:
    reported = Build(
        f"{reproduction.spec.package} {evidence.version}", reproduction.spec, "present"
    )
    first = _first_attempt(tester, evidence, reproduction)
    builds = (reported, *other_builds(tester.runner, first, evidence))
    symptom = sharpened = first.judgement.symptoms[0]
    if symptom.kind == "result":
        whole = replace(first.program, watch=Watch())
        differing = (build for build in builds if build.status != "present")
        other = next((tester.run(build, whole) for build in differing), first.run)
        symptom = _most_telling(first, other)
        old, new = (
            output_of(run.trace[symptom.index], tester.reader) for run in (first.run, other)
        )
        sharpened = _sharpened(symptom, old, new, tester.reader)
    end = last_line(statements(first.program.script)[symptom.index])
    script = "\n".join(first.program.script.split("\n")[:end]) + "\n"
    program = replace(first.program, script=script, watch=None, checkout=None)
    sharpened = sharpened if symptom.kind == "result" else replace(symptom, expected=(), path=())
    asked = replace(program, watch=None if symptom.kind == "error" else Watch())
    found = [tester.answer(b, asked, tester.run(b, asked), sharpened).why.code for b in builds]
    if found[0] != symptom.kind:
        raise NotMinimised("it did not fail in the same way when it was run again")
    return Subject(tester, program, first.run, symptom, sharpened, builds, tuple(found))


def place_of(error: Failure) -> Hashable:
    """Where the library was entered, its last two functions, and the line that raised."""
    frames = [frame for frame in error.frames if frame.library]
    if error.type == "RecursionError":  # it strikes anywhere in the cycle
        counts = Counter(frame.function for frame in frames)
        return frozenset(name for name, count in counts.items() if count > 5)
    functions = [(frame.path, frame.function) for frame in (*frames[:1], *frames[-2:])]
    return (*functions, frames[-1].line) if frames else None


def output_of(seen: Observation, reader: Reader) -> str:
    return next((each.text for each in shown_by(seen, reader) if each.display is None), "")


def telling_lines(
    symptom: Symptom, old: str, new: str, reader: Reader
) -> tuple[list[str], list[str]]:
    """The lines that only the old output has, the symptom's if any are; and only the new one."""

    def lines(text: str) -> dict[Hashable, str]:
        tokens = ((reader.tokens(line), line) for line in text.split("\n")[:600])
        return {tuple(sorted(t)) if symptom.unordered else t: line for t, line in tokens if t}

    shown, before, after = map(lines, (symptom.shown, old, new))
    gone = [key for key in before if key not in after]
    gone = [key for key in gone if key in shown] or gone
    return [before[key] for key in gone], [after[key] for key in after if key not in before]


def _sharpened(symptom: Symptom, old: str, new: str, reader: Reader) -> Symptom:
    """Only the lines that differ need stay. Where none does, the order or the layout is wrong."""
    gone, came = telling_lines(symptom, old, new, reader)
    is_layout = not (gone or came) and old != new
    expected = (Quote("\n".join(came) or new, "expected", "output"),) if came or is_layout else ()
    return replace(symptom, shown="\n".join(gone) or old, expected=expected, layout=is_layout)


def _last_call(run: Run) -> set[str]:
    """What the statement that was running calls."""
    running = (seen.source for seen in run.trace if seen.reached and not seen.finished)
    return set().union(*map(called_names, statements(next(running, ""))))


def _first_attempt(tester: Tester, evidence: Evidence, reproduction: Reproduction) -> Attempt:
    """Of the script as the reducer writes it; failing that, as it was, in a fresh sandbox."""
    program, baseline, runner = reproduction.program, reproduction.baseline, tester.runner
    tree, claim = tree_of(program.script), claim_for(runner, reproduction, evidence)
    lines = any(isinstance(node, _BRANCHES) for node in nodes(program.script))
    written = text_of(tree) if tree else program.script
    for script, fresh in ((written, False), (written, True), (program.script, True)):
        runner.may_fork &= not fresh
        tried = replace(program, script=script, watch=Watch(lines=lines), checkout=tester.checkout)
        moved = replace(baseline, statements=tuple(statement_sources(script)))
        attempt = look(runner, tried, reproduction.spec, replace(claim, baseline=moved), False)
        if attempt.judgement.why.code == baseline.symptoms[0].kind:
            return attempt
        lines = False
    raise NotMinimised("it did not fail in the same way when it was run again")


def _most_telling(first: Attempt, other: Run) -> Symptom:
    """Of several results that the post shows: one that another build changes."""
    reader = first.claim.reader

    def merit(symptom: Symptom) -> tuple[bool, bool, bool]:
        old, new = (output_of(run.trace[symptom.index], reader) for run in (first.run, other))
        return reader.tokens(old) != reader.tokens(new), old != new, bool(symptom.expected)

    return max(first.judgement.symptoms, key=merit)

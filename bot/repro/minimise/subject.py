"""Runs the reporter's script once more, to learn what a smaller one has to keep."""

import ast
import re
from dataclasses import dataclass, replace

from bot.errors import ReprobotError
from bot.repro.evidence import Evidence, Reproduction
from bot.repro.minimise.builds import Build, Tester, other_builds
from bot.repro.minimise.equivalence import (
    Holds,
    PrintedSymptom,
    is_own_check,
    keeps_verdict,
    output_of,
    same_error,
)
from bot.repro.minimise.source import text_of, tree_of
from bot.repro.runner import Attempt
from bot.repro.runs import Observation, Program, Run, Watch
from bot.repro.verdicts.claim import Symptom
from bot.repro.verdicts.errors import failure_of
from bot.repro.verdicts.judge import failures_in
from bot.repro.verdicts.rerun import judge_rerun
from bot.repro.verdicts.values import Reader
from bot.repro.workspace.first_attempt import claim_of
from classifiers.reading.code.syntax import last_line, nodes, statement_sources, statements
from classifiers.reading.workspace import Workspace

_BRANCHES = ast.If | ast.ClassDef | ast.FunctionDef | ast.Try
_ACTS_ON_IMPORT = re.compile(r"(?i)\bimport(s|ing)?\b")
_STEP_IS_MISSING = re.compile(
    r"(?i)(\bnot|n't|\bnever) (yet )?(been )?(built|fitted|initiali[sz]ed|compiled|called|ready)\b"
    r"|uninitiali[sz]ed|\bmust (first )?(call|compile|build|fit)\b|\bno gradients\b"
)


class NotMinimised(ReprobotError):  # noqa: N818
    """No example or test can be made. The message says why, as a clause."""


@dataclass(frozen=True)
class Subject:
    program: Program  # up to the statement that shows the problem
    run: Run  # of the whole script, on the reported release
    symptom: Symptom
    reader: Reader
    checks: tuple[tuple[Build, Holds], ...]  # the reported release first
    showing: PrintedSymptom | None = None  # None for an exception or a crash

    @property
    def reported(self) -> Build:
        return self.checks[0][0]

    @property
    def passing(self) -> list[Build]:
        return [build for build, _ in self.checks if build.passes]

    @property
    def watch(self) -> Watch | None:
        return Watch() if self.showing else None

    @property
    def checks_itself(self) -> bool:
        error = self.symptom.error
        return not self.showing and error is not None and is_own_check(error)

    @property
    def is_fragile(self) -> bool:
        """A smaller script could earn the same symptom rightly, and no build would tell.

        A wrong value may be the right one for other inputs, and "not built" is true of whatever
        has lost the step that builds it.
        """
        error = self.symptom.error
        lacks_step = error is not None and bool(_STEP_IS_MISSING.search(error.message[:2000]))
        is_result = self.symptom.kind == "result"
        return not self.passing and (is_result or self.checks_itself or lacks_step)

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


def study(tester: Tester, evidence: Evidence, reproduction: Reproduction) -> Subject:
    spec, symptoms = reproduction.spec, reproduction.baseline.symptoms
    reported = Build(f"{spec.package} {evidence.version}", spec, "reproduced")
    first = _first_attempt(tester, reported, reproduction)
    others, reader = other_builds(tester.runner, first, evidence), first.claim.reader
    guarded = any(build.passes for build in others)
    if symptoms[0].kind == "error":
        failed = next(failures_in(first.run))
        symptom = Symptom("error", failed.seen.index, failed.seen.source, failure_of(first.run))
        checks = [(reported, same_error(first.run, guarded))]
        checks += [(build, keeps_verdict(build.verdict, failed.error)) for build in others]
        return Subject(_up_to(first.program, symptom), first.run, symptom, reader, tuple(checks))
    program = replace(first.program, watch=Watch())
    runs = [(reported, first.run), *((build, tester.quick(build, program)) for build in others)]
    passed = next((run for build, run in runs if build.passes), None)
    symptom = _most_telling(first, passed)
    seen = [(build, _at(run, symptom)) for build, run in runs]
    right = _at(passed, symptom) if passed else None
    showing = PrintedSymptom(symptom, reader, seen[0][1])
    checks = [(build, showing.holds(each, build.passes, right)) for build, each in seen]
    return Subject(_up_to(program, symptom), first.run, symptom, reader, tuple(checks), showing)


def _first_attempt(tester: Tester, reported: Build, reproduction: Reproduction) -> Attempt:
    """Of the script as the reducer writes it; failing that, as it was, in a fresh sandbox."""
    program, baseline, runner = reproduction.program, reproduction.baseline, tester.runner
    error, tree = baseline.symptoms[0].error, tree_of(program.script)
    at_import = error and any(f.library and f.function == "<module>" for f in error.frames)
    title = runner.request.text.partition("\n")[0]
    may_fork = not at_import and not _ACTS_ON_IMPORT.search(title)
    watch = Watch(
        stop_at=(error.type,) if error else (),
        lines=any(isinstance(node, _BRANCHES) for node in nodes(program.script)),
    )
    written = text_of(tree) if tree else program.script
    for script, tester.may_fork in ((written, may_fork), (written, False), (program.script, False)):
        tried = replace(program, script=script, watch=watch, checkout=tester.checkout)
        run, environment = tester.quick(reported, tried), tester.environment(reported.spec)
        workspace = Workspace(script, files=tuple(program.helpers.items()))
        claim = claim_of(runner, workspace, reported.spec.package)
        claim = replace(
            claim, baseline=replace(baseline, statements=tuple(statement_sources(script)))
        )
        judgement = judge_rerun(run, claim, environment)
        kinds = {symptom.kind for symptom in judgement.symptoms}
        if baseline.symptoms[0].kind in kinds and ("error" not in kinds or failure_of(run)):
            return Attempt(reported.spec, environment, tried, claim, run, judgement)
        watch = replace(watch, lines=False)
    raise NotMinimised("it did not fail in the same way when it was run again")


def _most_telling(first: Attempt, passed: Run | None) -> Symptom:
    """Of several results that the post shows: one that the fix changes, and the title names."""
    reader, title = first.claim.reader, first.claim.text.partition("\n")[0]

    def merit(symptom: Symptom) -> tuple[bool, bool, int, bool]:
        runs = (first.run, passed or first.run)
        old, new = (output_of(_at(run, symptom), reader) for run in runs)
        named = set(reader.tokens(title)) & set(re.findall(r"\w{3,}", symptom.statement))
        differs = reader.tokens(old) != reader.tokens(new)
        return differs, old != new, len(named - {"print", "repr"}), bool(symptom.expected)

    return max(first.judgement.symptoms, key=merit)


def _at(run: Run, symptom: Symptom) -> Observation:
    return run.trace[symptom.index]


def _up_to(program: Program, symptom: Symptom) -> Program:
    end = last_line(statements(program.script)[symptom.index])
    script = "\n".join(program.script.split("\n")[:end]) + "\n"
    return replace(program, script=script, watch=None, checkout=None)

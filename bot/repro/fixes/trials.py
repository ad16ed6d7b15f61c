"""Tries each suggestion. A fix is verified when the failing program passes with it alone."""

import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Literal

from packaging.requirements import Requirement

from bot.repro.bench import Attempt, Bench
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.evidence import Fix, Nature
from bot.repro.fixes.changes import SCRIPT, Change, Target, changes_for, smaller
from bot.repro.fixes.dodging import MARK, dodge_in, with_marks
from bot.repro.fixes.screening import hazard_in
from bot.repro.lab import WarmServer
from bot.repro.preparing import companions_of
from bot.repro.runs import Program
from bot.repro.verdicts.judge import Claim, judge
from classifiers.reading.distributions import canonical
from classifiers.reading.suggestion import Suggestion

TestedOn = Literal["report", "example"]

_MOST_SUGGESTIONS = 10
_MOST_REDUCTIONS = 6
_SLOW_TO_IMPORT = ("tensorflow",)
_MARKED_LINE = re.compile(rf"{MARK} (\d+)\.\n")
_SOURCE_ORDER = ("thread", "related", "rule")


def try_fixes(
    bench: Bench, failing: Attempt, suggestions: Sequence[Suggestion], tested_on: TestedOn
) -> tuple[Fix, ...]:
    """Verified fixes first, the smallest of them first."""
    ranked = sorted(suggestions, key=lambda s: (_SOURCE_ORDER.index(s.source), -s.support))
    ranked = [
        s for place, s in enumerate(ranked) if place < _MOST_SUGGESTIONS or s.source == "rule"
    ]
    with ExitStack() as stack:
        trials = _Trials(bench, Target(failing), tested_on, stack)
        fixes = [fix for suggestion in ranked if (fix := trials.of(suggestion))]
    distinct = {fix.diff: fix for fix in reversed(fixes)}
    return tuple(sorted((f for f in fixes if distinct[f.diff] is f), key=_merit))


def _merit(fix: Fix) -> tuple[bool, bool, int]:
    return not fix.verified, fix.nature == "environment", fix.diff.count("\n")


def on_newest(
    bench: Bench, failing: Attempt, fixes: tuple[Fix, ...], newest: str
) -> tuple[Fix, ...]:
    """Try the best fix on the newest release too, where it is a change to the reporter's code."""
    best = fixes[0] if fixes else None
    if best is None or not best.verified or best.program is None:
        return fixes
    with suppress(EnvironmentUnavailable):
        spec = replace(failing.spec, version=newest, pins=())
        program = replace(best.program, checkout=failing.program.checkout)
        if _passed(bench.attempt("fix", spec, program, _claim_for(failing), best.diff)):
            best = replace(best, passed_on=(*best.passed_on, newest))
        else:
            best = replace(best, failed_on=(newest,))
    return (best, *fixes[1:])


def _claim_for(failing: Attempt) -> Claim:
    """Stand-in data cannot clear a report, but the same data failing and passing proves a fix."""
    claim = failing.onward_claim
    return replace(claim, snippet=replace(claim.snippet, stand_in=None))


def _passed(attempt: Attempt) -> bool:
    return attempt.verdict == "not_reproduced"


class _Trials:
    def __init__(self, bench: Bench, target: Target, tested_on: TestedOn, stack: ExitStack) -> None:
        self._bench = bench
        self._target = target
        self._failing = target.attempt
        self._tested_on = tested_on
        self._stack = stack
        self._tried: set[str] = set()

    def of(self, suggestion: Suggestion) -> Fix | None:
        """None where it does not apply to this code, or another source proposed it first."""
        changes = [c for c in changes_for(suggestion, self._target) if c.diff not in self._tried]
        self._tried |= {change.diff for change in changes}
        failed = []
        for change in changes:
            fix = self._trial(suggestion, change)
            if fix.verified:
                return fix
            failed.append(fix)
        return next((fix for fix in failed if fix.tested_on), failed[0] if failed else None)

    def _trial(self, suggestion: Suggestion, change: Change) -> Fix:
        fix = Fix(suggestion, False, None, change.diff, self._nature(change))
        # A rule's corrected example is the maintainers' own, and may rightly be restructured.
        screened = not (suggestion.source == "rule" and self._tested_on == "example")
        if screened and (refusal := self._refusal(change)):
            return replace(fix, failure=refusal)
        try:
            failure = self._screen_run(change) if screened else None
            if failure is None:
                change = self._reduced(change) if screened else change
                spec, program = self._spec(change), self._program(change)
                claim = _claim_for(self._failing)
                final = self._bench.attempt("fix", spec, program, claim, change.diff)
                failure = _failure(final)
        except EnvironmentUnavailable as trouble:
            return replace(fix, failure=f"it could not be installed. {trouble}")
        if failure:
            return replace(fix, tested_on=self._tested_on, failure=failure)
        portable = spec == self._failing.spec and not program.library_edits
        return replace(
            fix,
            verified=True,
            tested_on=self._tested_on,
            diff=change.diff,
            passed_on=(final.environment.version,),
            program=replace(program, checkout=None) if portable else None,
        )

    def _refusal(self, change: Change) -> str | None:
        dodges = (
            dodge_in(old, new, self._target.failing_lines(file), file == SCRIPT)
            for file, (old, new) in change.files.items()
            if file[0] != "library"
        )
        silenced = (
            dodge_in(old, new, (), False)
            for file, (old, new) in change.files.items()
            if file[0] == "library"
        )
        return hazard_in(change, self._failing) or next(filter(None, (*dodges, *silenced)), None)

    def _screen_run(self, change: Change) -> str | None:
        """A first, quick run, which also shows that the failing steps are still reached."""
        script = self._target.script
        changed = change.files.get(SCRIPT, (script, script))[1]
        marked, marks = with_marks(script, changed, self._target.failing_lines())
        spec, program = self._spec(change), replace(self._program(change), script=marked)
        if self._can_fork(spec, program):
            environment, run = self._failing.environment, self._server.run(program)
        else:
            environment, run = self._bench.run(spec, program)
        reached = set(_MARKED_LINE.findall(run.stdout))
        run = replace(run, stdout=_MARKED_LINE.sub("", run.stdout))
        claim = _claim_for(self._failing)
        judgement = judge(run, claim, environment)
        attempt = self._bench.record(
            "fix", Attempt(spec, environment, program, claim, run, judgement), change.diff
        )
        return _failure(attempt) or ("it skips the failing call" if len(reached) < marks else None)

    def _reduced(self, change: Change) -> Change:
        budget = _MOST_REDUCTIONS
        while budget > 0:
            for candidate in islice(smaller(change), budget):
                budget -= 1
                if not self._refusal(candidate) and not self._screen_run(candidate):
                    change = candidate
                    break
            else:
                break
        return change

    def _can_fork(self, spec: EnvironmentSpec, program: Program) -> bool:
        """A forked run has the library imported already, so nothing may need to come before."""
        sets_up = program.variables or program.library_edits or "environ" in program.script
        frames = self._failing.run.raised.frames if self._failing.run.raised else ()
        at_import = any(f.origin == "library" and f.function == "<module>" for f in frames)
        same_place = spec == self._failing.spec and spec.package in _SLOW_TO_IMPORT
        return same_place and not sets_up and not at_import

    @cached_property
    def _server(self) -> WarmServer:
        environment, limits = self._failing.environment, self._bench.request.limits
        warm = self._bench.lab.warm(environment, limits, preload=(environment.package,))
        return self._stack.enter_context(warm)

    def _spec(self, change: Change) -> EnvironmentSpec:
        spec = self._failing.spec
        for text in change.requirements:
            requirement = Requirement(text)
            name = canonical(requirement.name)
            if name == spec.package:
                spec = replace(spec, version=self._release(requirement), pins=())
            else:
                others = (r for r in spec.requirements if canonical(Requirement(r).name) != name)
                spec = replace(spec, requirements=(*others, text))
        imported = {name for _, new in change.files.values() for name in companions_of(new, spec)}
        added = (
            imported - set(self._failing.environment.installed) if SCRIPT in change.files else ()
        )
        return replace(spec, companions=(*spec.companions, *sorted(added)))

    def _release(self, requirement: Requirement) -> str:
        package, lab = self._failing.spec.package, self._bench.lab
        fitting = list(requirement.specifier.filter(lab.releases(package)))
        if not fitting:
            raise EnvironmentUnavailable(f"no release fits {requirement}")
        return (
            fitting[0] if any(s.operator[0] == ">" for s in requirement.specifier) else fitting[-1]
        )

    def _program(self, change: Change) -> Program:
        program = self._failing.program
        texts = {file: new for file, (_, new) in change.files.items()}
        return replace(
            program,
            script=texts.get(SCRIPT, program.script),
            variables=tuple((dict(program.variables) | dict(change.variables)).items()),
            checkout_edits={path: new for (kind, path), new in texts.items() if kind == "checkout"},
            library_edits={path: new for (kind, path), new in texts.items() if kind == "library"},
        )

    def _nature(self, change: Change) -> Nature:
        known = self._bench.request.known_error
        if any(file != SCRIPT for file in change.files):
            return "library"
        if not change.files:
            return "environment"
        return "usage" if known and known.cause == "usage" else "workaround"


def _failure(attempt: Attempt) -> str | None:
    error = attempt.judgement.error
    if attempt.verdict == "reproduced":
        return "it still fails the same way"
    if attempt.verdict == "different_error" and error:
        return f"it fails with {error.type} instead"
    return None if _passed(attempt) else attempt.judgement.reason

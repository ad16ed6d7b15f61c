"""Tries each suggestion. A fix is verified when the failing program passes with it alone."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Literal

from packaging.requirements import Requirement

from bot.repro.confirming import confirmed
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.evidence import Evidence, Fix, Nature
from bot.repro.findings import RunRecord
from bot.repro.fixes.changes import SCRIPT, Change, Target, changes_for, smaller
from bot.repro.fixes.evasion import MARK, changes_input, evasion_in, with_marks
from bot.repro.fixes.screening import hazard_in
from bot.repro.inquiry import Inquiry
from bot.repro.lab import BadProgram
from bot.repro.probe import probe, with_renamed_apis
from bot.repro.runner import NO_RUN, Attempt, OutOfTime, Runner
from bot.repro.runs import Program
from bot.repro.verdicts.claim import Baseline, Claim
from bot.repro.verdicts.errors import failure_of
from bot.repro.workspace.preparing import companions_of
from classifiers.reading.distributions import canonical
from classifiers.reading.suggestion import Suggestion

TestedOn = Literal["report", "example"]

STILL_FAILS = "it still fails the same way"
_MOST_SUGGESTIONS = 10
_MOST_REDUCTIONS = 6
_MARKED_LINE = re.compile(rf"{MARK} (\d+)\.\n")
_SOURCE_ORDER = ("thread", "related", "rule")


def fixes_for_report(inquiry: Inquiry) -> tuple[Fix, ...]:
    runner, failing, found = inquiry.runner, inquiry.start, inquiry.so_far
    if failing.claim.baseline:  # a fix for made-up data is still a fix
        baseline = replace(failing.claim.baseline, doubt=None)
        failing = replace(failing, claim=replace(failing.claim, baseline=baseline))
    fixes = try_fixes(runner, failing, runner.request.suggestions, "report")
    if fixes and found.latest_version != found.version and found.status == "present":
        return (on_newest_too(runner, failing, fixes[0], found), *fixes[1:])
    return fixes


def with_upgrade(evidence: Evidence) -> Evidence:
    """Adds upgrading as a fix, if the symptom is fixed on the newest release."""
    newest = evidence.latest_version
    if not newest or evidence.status != "fixed":
        return evidence
    release = evidence.fixed_in or newest
    pin = f"{evidence.package}=={release}"
    if any(fix.suggestion.requirements == (pin,) for fix in evidence.fixes):
        return evidence
    upgrade = Suggestion("upgrade", requirements=(pin,))
    diff = f"-{evidence.package}=={evidence.version}\n+{pin}"
    fix = Fix(upgrade, True, "report", diff, "library", tuple(dict.fromkeys((release, newest))))
    return replace(evidence, fixes=(*evidence.fixes, fix))


def try_fixes(
    runner: Runner, failing: Attempt, suggestions: Sequence[Suggestion], tested_on: TestedOn
) -> tuple[Fix, ...]:
    """Tests each suggestion, and returns the fixes: verified ones first, smallest first."""
    ranked = sorted(suggestions, key=lambda s: (_SOURCE_ORDER.index(s.source), -s.support))
    ranked = [
        s for place, s in enumerate(ranked) if place < _MOST_SUGGESTIONS or s.source == "rule"
    ]
    tester, fixes = FixTester(runner, Target(failing), tested_on), list[Fix]()
    with suppress(OutOfTime):
        for suggestion in ranked:
            fixes += filter(None, [tester.of(suggestion)])
    distinct = {fix.brief: fix for fix in reversed(fixes)}
    return tuple(sorted((f for f in fixes if distinct[f.brief] is f), key=_merit))


def _merit(fix: Fix) -> tuple[bool, bool, int]:
    return not fix.verified, fix.nature == "environment", fix.brief.count("\n")


def on_newest_too(runner: Runner, failing: Attempt, best: Fix, found: Evidence) -> Fix:
    """Tries a fix on the newest release, where it is a change to the reporter's code."""
    newest = found.latest_version
    if not (newest and best.verified and best.program):
        return best
    with suppress(*NO_RUN):
        spec = replace(failing.spec, version=newest, pins=())
        mended = replace(failing, program=replace(best.program, checkout=failing.program.checkout))
        script = with_renamed_apis(runner, mended, runner.environment(spec).installed)
        program = replace(mended.program, script=script)
        final = _final_run(runner, spec, program, failing.claim, best.brief)
        if not _failure(final):
            best = replace(best, passed_on=(*best.passed_on, newest))
        elif final.status != "unknown":
            best = replace(best, failed_on=(newest,))
    return best


def _final_run(
    runner: Runner, spec: EnvironmentSpec, program: Program, claim: Claim, change: str
) -> Attempt:
    """In a fresh sandbox, and on the plain script."""
    attempt = probe(runner, "fix", program, spec, claim, change)
    return attempt if _failure(attempt) else confirmed(runner, attempt)[0]


class FixTester:
    def __init__(self, runner: Runner, target: Target, tested_on: TestedOn) -> None:
        self._runner = runner
        self._target = target
        self._failing = target.attempt
        self._tested_on = tested_on
        self._tried: set[str] = set()

    def of(self, suggestion: Suggestion) -> Fix | None:
        """None where it does not apply to this code, or another source proposed it first."""
        changes = [c for c in changes_for(suggestion, self._target) if c.diff not in self._tried]
        self._tried |= {change.diff for change in changes}
        failed = []
        for change in changes:
            fix = self.trial(suggestion, change)
            if fix.verified:
                return fix
            failed.append(fix)
        return next((fix for fix in failed if fix.tested_on), failed[0] if failed else None)

    def trial(self, suggestion: Suggestion, change: Change) -> Fix:
        """Screens a change, cuts it down and runs it, the last time in a fresh sandbox."""
        patch, nature = self._target.patch(change), self._nature(change)
        fix = Fix(suggestion, False, None, patch, nature, summary=change.diff)
        # A rule's corrected example is the maintainers' own, and may rightly be restructured.
        screened = not (suggestion.source == "rule" and self._tested_on == "example")
        if screened and (refusal := self._refusal(change)):
            return replace(fix, failure=refusal)
        try:
            failure = self._screen_run(change) if screened else None
            if failure is None:
                change = self._reduced(change) if screened else change
                spec, program, claim = (
                    self.spec(change),
                    self.program(change),
                    self._failing.claim,
                )
                if not screened and claim.baseline:
                    at_end = Baseline.at_end_of(program.script, claim.baseline.symptoms[0])
                    claim = replace(claim, baseline=at_end)
                final = _final_run(self._runner, spec, program, claim, change.diff)
                failure = _failure(final)
        except (EnvironmentUnavailable, BadProgram) as trouble:
            return replace(fix, failure=f"it could not be installed. {trouble}")
        if failure:
            last = [*self._runner.log.all(RunRecord)][-1]
            # Another result may be the right one, where the post does not say which is.
            is_open = (
                last.code == "other_result" and not self._failing.judgement.symptoms[0].expected
            )
            unclear = last.verdict == "not_runnable" or is_open
            return replace(fix, tested_on=self._tested_on, failure=failure, inconclusive=unclear)
        portable = spec == self._failing.spec and not program.library_edits
        return replace(
            fix,
            verified=True,
            tested_on=self._tested_on,
            diff=self._target.patch(change),
            summary=change.diff,
            passed_on=(final.environment.version,),
            program=replace(program, checkout=None) if portable else None,
        )

    def hazard(self, change: Change) -> str | None:
        return hazard_in(change, self._failing)

    def _refusal(self, change: Change) -> str | None:
        dodges = (
            evasion_in(old, new, self._target.failing_lines(file), file == SCRIPT)
            for file, (old, new) in change.files.items()
            if file[0] != "library"
        )
        silenced = (
            evasion_in(old, new, (), False)
            for file, (old, new) in change.files.items()
            if file[0] == "library"
        )
        texts = change.files.get(SCRIPT) if self._nature(change) == "workaround" else None
        other_input = "it changes the input" if texts and changes_input(*texts) else None
        reasons = filter(None, (*dodges, *silenced, other_input))
        return self.hazard(change) or next(reasons, None)

    def _screen_run(self, change: Change) -> str | None:
        """A first, quick run, which also shows that the failing steps are still reached."""
        script = self._target.script
        changed = change.files.get(SCRIPT, (script, script))[1]
        marked, marks = with_marks(script, changed, self._target.failing_lines())
        spec, program = self.spec(change), replace(self.program(change), script=marked)
        fresh = spec != self._failing.spec or not self._runner.is_slow(spec)
        attempt = probe(self._runner, "fix", program, spec, self._failing.claim, change.diff, fresh)
        reached = set(_MARKED_LINE.findall(attempt.run.stdout))
        skips = len(reached) < marks and attempt.run.outcome == "passed"
        return "it skips the failing call" if skips else _failure(attempt)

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

    def spec(self, change: Change) -> EnvironmentSpec:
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
        package, lab = self._failing.spec.package, self._runner.lab
        fitting = list(requirement.specifier.filter(lab.releases(package)))
        if not fitting:
            raise EnvironmentUnavailable(f"no release fits {requirement}")
        return (
            fitting[0] if any(s.operator[0] == ">" for s in requirement.specifier) else fitting[-1]
        )

    def program(self, change: Change) -> Program:
        program = self._failing.program
        texts = {file: new for file, (_, new) in change.files.items()}
        return replace(
            program,
            script=texts.get(SCRIPT, program.script),
            variables=tuple((dict(program.variables) | dict(change.variables)).items()),
            helpers=program.helpers
            | {path: new for (kind, path), new in texts.items() if kind == "file"},
            checkout_edits={path: new for (kind, path), new in texts.items() if kind == "checkout"},
            library_edits={path: new for (kind, path), new in texts.items() if kind == "library"},
        )

    def _nature(self, change: Change) -> Nature:
        known = self._runner.request.known_error
        if any(kind in ("checkout", "library") for kind, _ in change.files):
            return "library"
        if not change.files:
            return "environment"
        return "usage" if known and known.cause == "usage" else "workaround"


def _failure(attempt: Attempt) -> str | None:
    """Why this is no fix: the symptom must be fixed, and nothing else in the script may fail."""
    found, error = attempt.judgement, failure_of(attempt.run)
    if attempt.status == "present":
        return STILL_FAILS
    if error and not found.obstacle and found.why.code != "expected":
        return f"it fails with {error.type} instead"
    return None if attempt.status == "fixed" else found.reason

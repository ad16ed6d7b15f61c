"""Runs the proposers in the order of what they tell, within one time budget."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from bot.diagnosis import patches, workarounds
from bot.diagnosis.bench import Bench, Variant
from bot.diagnosis.conditions import conditions
from bot.diagnosis.coverage import Coverage, coverage_of
from bot.diagnosis.deliberate import deliberate
from bot.diagnosis.equivalents import equivalents
from bot.diagnosis.functions import Sources
from bot.diagnosis.right_value import passing_attempt
from bot.diagnosis.signals import Case
from bot.diagnosis.sites import calls_in, needed_statements, observe
from bot.diagnosis.suspects import case_of, suspects
from bot.diagnosis.variations import variations
from bot.repro.commits.opening import open_library
from bot.repro.evidence import Condition, Diagnosis, Evidence, Fix, Suspect
from bot.repro.fixes.testing import on_newest_too
from bot.repro.lab import Lab, SandboxUnavailable
from bot.repro.probe import look, on_release
from bot.repro.request import Request
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.runs import Program, Progress
from bot.repro.workspace.claims import claim_for, modules_under_test
from classifiers.reading.workspace import Workspace

_MOST_EQUIVALENTS = 30
_MOST_VARIATIONS = 50
_MOST_CONDITIONS = 3


def why_not_diagnosed(evidence: Evidence) -> str | None:
    """What rules a diagnosis out before any run."""
    if evidence.verdict != "reproduced" or evidence.reproduction is None:
        return "the report was not reproduced"
    if evidence.flaky:
        return "it fails only some of the time, so no variant's pass would prove anything"
    if evidence.reproduction.baseline.symptoms[0].kind == "hang":
        return "it hangs, so each variant would take the whole time limit"
    return None


def diagnose(
    request: Request,
    evidence: Evidence,
    lab: Lab,
    seconds: float = 120,
    checkout: Path | None = None,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Evidence:
    """The evidence with a diagnosis, and with any workaround or patch among its fixes.

    What is found within `seconds` is kept. A failure becomes a note; only Cancelled is raised.
    """
    if why_not_diagnosed(evidence):
        return evidence
    began = time.monotonic()
    with Runner(lab, request, progress, cancelled) as runner:
        runner.deadline = began + seconds
        try:
            bench = open_bench(runner, evidence, checkout)
            found = Findings(bench)
            found.search()
            diagnosis = found.diagnosis()
        except (SandboxUnavailable, NotAgain, *NO_RUN) as trouble:
            return replace(evidence, diagnosis=Diagnosis(note=str(trouble).rstrip(".")))
    took = round(time.monotonic() - began, 1)
    fixes = (*evidence.fixes, *found.fixes)
    return replace(evidence, fixes=fixes, diagnosis=replace(diagnosis, seconds=took))


class NotAgain(Exception):  # noqa: N818
    """The stored reproduction no longer shows the symptom."""


def open_bench(runner: Runner, evidence: Evidence, checkout: Path | None) -> Bench:
    """Runs the stored reproduction again: in a fork if it fails there too, which is quicker."""
    stored = evidence.reproduction
    assert stored
    importable = open_library(runner, checkout)
    program = replace(stored.program, checkout=importable if evidence.used_checkout else None)
    own = {name: text for name, text in program.helpers.items() if name not in _STEP_HELPERS}
    claim = replace(
        claim_for(runner, stored, evidence),
        workspace=Workspace(program.script, files=tuple(own.items())),
        modules=modules_under_test(runner, stored.spec, program.checkout),
    )
    for may_fork in dict.fromkeys((runner.may_fork, False)):
        runner.may_fork = may_fork
        start = look(runner, program, stored.spec, claim, fresh=False)
        if start.verdict == "reproduced":
            return Bench(runner, replace(start, program=program), evidence)
    raise NotAgain("it did not fail in the same way when it was run again")


_STEP_HELPERS = ("run_command.py", "send_request.py")


@dataclass
class Findings:
    bench: Bench
    fixes: list[Fix] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    passing: list[Program] = field(default_factory=list)  # variants without the failure
    tried: int = 0
    out_of_time: bool = False

    def __post_init__(self) -> None:
        start = self.bench.start
        roots = filter(None, (start.environment.site_packages, start.program.checkout))
        self.sources, self.failing = Sources(*roots), Coverage()
        self.reversal: patches.Reversal | None = None
        self.deliberate = deliberate(self.bench, self.sources)

    def search(self) -> None:
        bench = self.bench
        bench.runner.progress("Looking for the place, the conditions and a workaround")
        with self._share(1):
            self.failing = coverage_of(bench, bench.start.program, self.sources)
            self.reversal = patches.reversal_of(bench)
        if bench.evidence.stand_in:  # what holds of made-up data says little of the reporter's
            return
        wants_fix = not self.deliberate and not bench.evidence.has_own_fix
        right = passing_attempt(bench) if wants_fix or bench.symptom.kind == "result" else None
        with self._share(0.7):
            self._vary(right, wants_fix)
        if wants_fix:
            self._go_back(right)

    def case(self) -> Case:
        self.bench.runner.environment(self.bench.start.spec)
        return case_of(self.bench, self.sources, self.failing, self.passing[:_MOST_CONDITIONS])

    def diagnosis(self) -> Diagnosis:
        with self.bench.runner.until(time.monotonic() + 15):  # the place is worth a little more
            case = self.case()
        broken = patches.functions_changed(self.reversal, self.sources) if self.reversal else set()
        ranked = suspects(self.bench, case, self.sources, broken)
        return Diagnosis(
            tuple(map(self._with_link, ranked)),
            tuple(self.conditions),
            self.deliberate,
            self.tried,
            out_of_time=self.out_of_time,
        )

    def _vary(self, right: Attempt | None, wants_fix: bool) -> None:
        bench = self.bench
        calls = calls_in(needed_statements(bench.script, bench.symptom.index))
        seen, known = observe(bench, calls), list[Variant]()
        with self._share(0.6):
            variants = self._counted(equivalents(bench, calls, seen), _MOST_EQUIVALENTS * wants_fix)
            for variant, fix, attempt in islice(workarounds.workarounds(bench, variants, right), 1):
                self.fixes.append(fix)
                known.append(variant)
                self.conditions.append(Condition(variant.change.diff, fix.gave, variant.says, True))
                self._keep(attempt)
        variants = self._counted(variations(bench, calls, seen), _MOST_VARIATIONS)
        for condition, attempt in islice(
            conditions(bench, variants, right, known), _MOST_CONDITIONS
        ):
            self.conditions.append(condition)
            self._keep(attempt)

    def _go_back(self, right: Attempt | None) -> None:
        """Tries what was there before the bug, and what the reporter would put in its place."""
        bench, found = self.bench, self.bench.evidence
        with self._share(1):
            if self.fixes and found.status == "present" and found.latest_version != found.version:
                self.fixes[0] = on_newest_too(bench.runner, bench.start, self.fixes[0], found)
        with self._share(1):
            self._offer(workarounds.last_working_release(bench, right, not self.fixes))
        with self._share(1):
            self._offer(patches.posted_functions(bench, list(self.failing), self.sources, right))
        with self._share(1):
            if self.reversal and found.status != "fixed":
                self._offer(patches.revert(bench, self.reversal, right))
        with self._share(1):
            if found.pins_at_fault:
                right = on_release(bench.runner, "unpinned", bench.start, bench.start.spec.version)
            if found.pins_at_fault or found.last_working:
                self._offer(workarounds.last_working_dependency(bench, right))

    def _offer(self, fix: Fix | None) -> None:
        self.fixes += filter(None, [fix])

    def _keep(self, attempt: Attempt) -> None:
        if attempt.spec == self.bench.start.spec:
            self.passing.append(attempt.program)

    def _counted(self, variants: Iterable[Variant], most: int) -> Iterator[Variant]:
        seen: set[str] = {""}
        for variant in variants:
            if len(seen) > most:
                return
            if variant.change.diff not in seen:
                seen.add(variant.change.diff)
                self.tried += 1
                yield variant

    @contextmanager
    def _share(self, share: float) -> Iterator[None]:
        """Gives a step this share of the time that is left. Its failure costs only itself."""
        runner, now = self.bench.runner, time.monotonic()
        with runner.until(now + share * (runner.deadline - now)):
            with suppress(*NO_RUN):
                yield
            self.out_of_time |= runner.ran_out_of_time

    def _with_link(self, suspect: Suspect) -> Suspect:
        library, version = self.bench.runner.library, self.bench.start.environment.version
        with suppress(*NO_RUN):
            if library and (commit := library.commit_of(version)):
                files = library.snapshot(commit).files
                paths = (p for p in files if f"/{p}".endswith(f"/{suspect.file}"))
                if path := min(paths, key=len, default=None):
                    return replace(suspect, source=f"{library.tag_of(version)}/{path}")
        return suspect

"""One report's runs: builds their environments, judges each, and keeps the record and the time."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace

from bot.errors import ReprobotError
from bot.repro.commits.library import Library
from bot.repro.environments.spec import (
    Environment,
    EnvironmentSpec,
    EnvironmentUnavailable,
    IndexUnavailable,
)
from bot.repro.evidence import Purpose, RunRecord
from bot.repro.lab import BadProgram, Lab, WarmServer
from bot.repro.profiles import Profiles
from bot.repro.request import Request
from bot.repro.runs import Program, Progress, Run
from bot.repro.verdicts.claim import Claim, Judgement, Verdict
from bot.repro.verdicts.judge import judge
from bot.repro.verdicts.plain import inferred_trace
from bot.repro.verdicts.rerun import judge_rerun
from bot.repro.workspace.optional_packages import with_optional_packages
from classifiers.reading.distributions import modules_of

_KEPT_OUTPUT = 4000
_ROUNDS_OF_PACKAGES = 3


class OutOfTime(ReprobotError):  # noqa: N818
    """The report's time budget is spent."""


class Cancelled(ReprobotError):  # noqa: N818
    """The caller no longer wants the result."""


# Each costs one run, and leaves what earlier runs showed.
NO_RUN = (EnvironmentUnavailable, OutOfTime, BadProgram)


@dataclass(frozen=True)
class Attempt:
    spec: EnvironmentSpec
    environment: Environment
    program: Program
    claim: Claim
    run: Run
    judgement: Judgement
    record: RunRecord | None = None

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict


class Runner(ExitStack):
    """Runs and records one report's programs. Closing it ends warm servers and removes trees."""

    def __init__(
        self,
        lab: Lab,
        request: Request,
        progress: Progress | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> None:
        super().__init__()
        self.lab = lab.with_nightly_index(request.nightly_index) if request.nightly_index else lab
        self.request = request
        self.profiles = Profiles(request.profile)
        self.progress: Progress = progress or (lambda _: None)
        self.runs: list[RunRecord] = []
        self.deadline = time.monotonic() + request.budget_seconds
        self.ran_out_of_time = False
        self.outage: IndexUnavailable | None = None
        self._cancelled = cancelled or (lambda: False)
        self._warm: tuple[Environment, WarmServer] | None = None
        self._warming = self.enter_context(ExitStack())
        self.library: Library | None = None  # where the checkout is the library under test

    def environment(self, spec: EnvironmentSpec) -> Environment:
        library = self.library
        try:
            if library and spec.package == library.package and (spec.commit or library.from_tags):
                return library.environment(spec, self.progress)
            return self.lab.environment(spec, self.progress)
        except IndexUnavailable as outage:
            self.outage = outage
            raise

    def run(
        self, spec: EnvironmentSpec, program: Program, fresh: bool = True, needed: bool = False
    ) -> tuple[Environment, Run]:
        """Runs a program. The first run, and one `needed` to confirm, ignore the deadline."""
        timed = bool(self.runs) and not needed
        self.check_time(timed)
        environment = self.environment(spec)
        where = f"at {spec.commit[:12]}" if spec.commit else environment.version
        self.progress(f"Running on {environment.package} {where}")
        server = None if fresh else self._warm_server(environment)

        def stop() -> bool:
            return self._cancelled() or (timed and time.monotonic() > self.deadline)

        if server:
            run = server.run(program, stop)
        else:
            run = self.lab.run(environment, program, self.request.limits, stop)
        self.check_time(timed and run.outcome == "over_limit")
        return environment, run if run.trace else inferred_trace(run, program.script)

    def attempt(
        self,
        purpose: Purpose,
        spec: EnvironmentSpec,
        program: Program,
        claim: Claim,
        change: str = "",
        fresh: bool = True,
        needed: bool = False,
    ) -> Attempt:
        """Runs and judges a program, installing any allowed package that the library asks for."""
        claim = replace(claim, workspace=replace(claim.workspace, code=program.script))

        def judged(spec: EnvironmentSpec) -> Attempt:
            environment, run = self.run(spec, program, fresh, needed)
            if claim.baseline:
                judgement = judge_rerun(run, claim, environment, strict=purpose == "fix")
            else:
                judgement = judge(run, claim, environment)
            return Attempt(spec, environment, program, claim, run, judgement)

        attempt = judged(spec)
        with suppress(*NO_RUN):
            for _ in range(_ROUNDS_OF_PACKAGES if attempt.verdict != "reproduced" else 0):
                fuller = with_optional_packages(attempt.spec, attempt.environment, attempt.run)
                if fuller == attempt.spec or attempt.verdict == "reproduced":
                    break
                attempt = judged(fuller)
        return self.note(purpose, attempt, change)

    def note(self, purpose: Purpose, attempt: Attempt, change: str = "") -> Attempt:
        """Adds the attempt to `runs`, and returns it with its record."""
        environment, judgement, run = attempt.environment, attempt.judgement, attempt.run
        record = RunRecord(
            purpose=purpose,
            package=environment.package,
            version=environment.version,
            python=environment.python,
            verdict=judgement.verdict,
            reason=judgement.reason,
            error=judgement.error,
            output=(run.stdout[-_KEPT_OUTPUT:] + run.stderr[-_KEPT_OUTPUT:]).strip(),
            printed=run.stdout[-_KEPT_OUTPUT:].strip(),
            seconds=round(run.seconds, 2),
            obstacle=judgement.obstacle,
            change=change,
            code=judgement.why.code,
            outcome=run.outcome,
            commit=environment.commit,
        )
        self.runs.append(record)
        return replace(attempt, record=record)

    def set_aside(self, but: Attempt) -> None:
        """Marks the other runs of the reporter's code as readings that were not used."""
        self.runs = [
            run
            if run is but.record or run.purpose != "reported"
            else replace(run, purpose="reading")
            for run in self.runs
        ]

    def check_time(self, timed: bool = True) -> None:
        if self._cancelled():
            raise Cancelled("The run was cancelled.")
        if timed and time.monotonic() > self.deadline:
            self.ran_out_of_time = True
            raise OutOfTime("The time for this report ran out.")

    def _warm_server(self, environment: Environment) -> WarmServer | None:
        """One at a time, and none where the problem may lie in the import or the exit."""
        report = self.request.report
        error, title = report.error, self.request.text.partition("\n")[0].lower()
        at_import = error and any(f.library and f.function == "<module>" for f in error.frames)
        dies = (error and error.type.startswith("SIG")) or {"crash", "hang"} & set(report.topics)
        is_slow = self.profiles.of(environment.package).slow_import
        if not is_slow or environment.base or at_import or dies or "warn" in title:
            return None
        if self._warm is None or self._warm[0] != environment:
            self._warming.close()
            preload = modules_of(environment.package)[:1]
            opening = self.lab.warm(environment, self.request.limits, preload)
            self._warm = environment, self._warming.enter_context(opening)
            self._warming.callback(setattr, self, "_warm", None)
        return self._warm[1]

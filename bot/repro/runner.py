"""Executes one report's runs, fresh or forked, and keeps their log and their time."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace

from bot.errors import ReprobotError
from bot.repro.commits.library import Library
from bot.repro.environments.source_tree import modules_in
from bot.repro.environments.spec import (
    Environment,
    EnvironmentSpec,
    EnvironmentUnavailable,
    IndexUnavailable,
)
from bot.repro.findings import Log, Purpose, RunRecord
from bot.repro.lab import BadProgram, Lab, WarmServer
from bot.repro.profiles import Profiles
from bot.repro.reasons import Status, Verdict
from bot.repro.request import Request
from bot.repro.runs import Program, Progress, Run
from bot.repro.verdicts.claim import Claim, Judgement
from bot.repro.verdicts.plain import inferred_trace
from classifiers.reading.code.syntax import imported_modules
from classifiers.reading.distributions import modules_of

_KEPT_OUTPUT = 4000
_MOST_WARM = 4


class OutOfTime(ReprobotError):  # noqa: N818
    """The report's time budget is spent."""


class Cancelled(ReprobotError):  # noqa: N818
    """The caller no longer wants the result."""


# Each costs one run, and leaves what earlier runs showed.
NO_RUN = (EnvironmentUnavailable, OutOfTime, BadProgram)


@dataclass(frozen=True)
class Attempt:
    """A program, the build that it ran on, and how its run was judged."""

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

    @property
    def status(self) -> Status:
        return self.judgement.status


class Runner(ExitStack):
    """Closing it ends warm servers and removes source trees."""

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
        self.log = Log()
        self.deadline = time.monotonic() + request.budget_seconds
        self.ran_out_of_time = False
        self.outage: IndexUnavailable | None = None
        self.library: Library | None = None  # where the checkout is the library under test
        # A fork has already imported the library, and does not end as a process does.
        report = request.report
        at_import = any(f.library and f.function == "<module>" for f in report.frames)
        self.may_fork = not at_import and not {"crash", "hang"} & set(report.topics)
        self._cancelled = cancelled or (lambda: False)
        self._has_run = False
        self._environments: dict[EnvironmentSpec, Environment] = {}
        self._warm: dict[EnvironmentSpec, tuple[WarmServer, ExitStack]] = {}
        self.callback(self.cool)

    def environment(self, spec: EnvironmentSpec) -> Environment:
        """Builds it, or finds it. One for a commit holds until the next commit is asked for."""
        library = self.library
        try:
            if library and spec.package == library.package and (spec.commit or library.from_tags):
                return library.environment(spec, self.progress)
            if spec not in self._environments:
                self._environments[spec] = self.lab.environment(spec, self.progress)
            return self._environments[spec]
        except IndexUnavailable as outage:
            self.outage = outage
            raise

    def is_slow(self, spec: EnvironmentSpec) -> bool:
        """Whether the library's import takes so long that even a few runs repay forking."""
        return self.profiles.of(spec.package).slow_import

    def run(
        self,
        spec: EnvironmentSpec,
        program: Program,
        fresh: bool = True,
        seconds: float | None = None,
    ) -> tuple[Environment, Run]:
        """Runs a program. Raises OutOfTime at the deadline, which the first run ignores.

        One that need not be `fresh` may be forked from a process that has imported the library.
        `seconds` ends a program that has begun to loop.
        """
        timed, began = self._has_run, list[float]()
        self.check_time()
        environment = self.environment(spec)
        where = f"at {spec.commit[:12]}" if spec.commit else environment.version
        self.progress(f"Running on {environment.package} {where}")

        def stop() -> bool:
            began.append(time.monotonic())  # it is first asked once the library has loaded
            is_long = seconds is not None and began[-1] - began[0] > seconds
            return self._cancelled() or is_long or (timed and began[-1] > self.deadline)

        if fresh or not self.may_fork or environment.base:
            run = self.lab.run(environment, program, self.request.limits, stop)
        else:
            run = self._server(spec, program).run(program, stop)
        if run.outcome == "over_limit" or self._cancelled():
            self.check_time()
        self._has_run = True
        return environment, run if run.trace else inferred_trace(run, program.script)

    def note(self, purpose: Purpose, attempt: Attempt, change: str = "") -> Attempt:
        """Adds the attempt to the log, and returns it with its record."""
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
            gave=judgement.gave[:_KEPT_OUTPUT],
            was=judgement.was,
        )
        self.log.add(record)
        return replace(attempt, record=record)

    def check_time(self) -> None:
        if self._cancelled():
            raise Cancelled("The run was cancelled.")
        if self._has_run and time.monotonic() > self.deadline:
            self.ran_out_of_time = True
            raise OutOfTime("The time for this report ran out.")

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """Sets another deadline for a while. Reaching it does not use up the report's own."""
        before, self.deadline = (self.deadline, self.ran_out_of_time), deadline
        try:
            yield
        finally:
            self.deadline, self.ran_out_of_time = before

    def whatever_the_time(self) -> AbstractContextManager[None]:
        """For the runs that confirm or settle what was seen."""
        return self.until(math.inf)

    def cool(self) -> None:
        """Ends the warm servers."""
        while self._warm:
            self._warm.popitem()[1][1].close()

    def _server(self, spec: EnvironmentSpec, program: Program) -> WarmServer:
        if spec not in self._warm:
            if len(self._warm) >= _MOST_WARM:
                self._warm.pop(next(iter(self._warm)))[1].close()
            own, exits = modules_in(self.environment(spec)), ExitStack()
            used = [m for m in imported_modules(program.script) if m.partition(".")[0] in own]
            preload = [*modules_of(spec.package)[: self.is_slow(spec)], *used]
            opening = self.lab.warm(self.environment(spec), self.request.limits, preload)
            self._warm[spec] = exits.enter_context(opening), exits
        return self._warm[spec][0]

"""One report's runs: builds their environments, judges each, and keeps the record."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.spec import Environment, EnvironmentSpec, EnvironmentUnavailable
from bot.repro.evidence import Observation, Purpose, Verdict
from bot.repro.lab import Lab
from bot.repro.request import Request
from bot.repro.runs import Program, Run
from bot.repro.verdicts.judge import Claim, Judgement, judge
from classifiers.reading.distributions import distribution_of

Progress = Callable[[str], None]

_KEPT_OUTPUT = 4000
_MOST_OPTIONAL_PACKAGES = 2
_WANTED_PACKAGE = re.compile(
    r"(?:No module named|optional dependency|[Ii]nstall|requires|import) [`'\"]?(\w+)"
)


@dataclass(frozen=True)
class Attempt:
    spec: EnvironmentSpec
    environment: Environment
    program: Program
    claim: Claim
    run: Run
    judgement: Judgement
    observation: Observation | None = None  # once it is on record

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def onward_claim(self) -> Claim:
        """What runs on other releases, and runs of a fix, are judged against."""
        shown = self.verdict == "reproduced" and self.claim.baseline is None
        return replace(self.claim, baseline=self.run) if shown else self.claim


class Bench:
    def __init__(self, lab: Lab, request: Request, progress: Progress | None) -> None:
        self.lab = lab
        self.request = request
        self.progress: Progress = progress or (lambda _: None)
        self.runs: list[Observation] = []

    def environment(self, spec: EnvironmentSpec) -> Environment:
        return self.lab.environment(spec, self.progress)

    def attempt(
        self,
        purpose: Purpose,
        spec: EnvironmentSpec,
        program: Program,
        claim: Claim,
        change: str = "",
    ) -> Attempt:
        """If the library asks for an optional package that is allowed, it gets it."""
        environment, run = self.run(spec, program)
        judgement = judge(run, claim, environment)
        with suppress(EnvironmentUnavailable):
            for _ in range(_MOST_OPTIONAL_PACKAGES):
                wanted = (
                    _asked_for(run, spec, environment) if judgement.obstacle == "module" else None
                )
                if wanted is None:
                    break
                fuller = replace(spec, companions=(*spec.companions, wanted))
                environment, run = self.run(fuller, program)
                spec, judgement = fuller, judge(run, claim, environment)
        return self.record(
            purpose, Attempt(spec, environment, program, claim, run, judgement), change
        )

    def run(self, spec: EnvironmentSpec, program: Program) -> tuple[Environment, Run]:
        environment = self.environment(spec)
        self.progress(f"Running on {environment.package} {environment.version}")
        return environment, self.lab.run(environment, program, self.request.limits)

    def again(self, attempt: Attempt) -> Attempt:
        return self.attempt("repeat", attempt.spec, attempt.program, attempt.claim)

    def on_release(self, purpose: Purpose, first: Attempt, version: str) -> Attempt:
        """The same program on another release, with that release's own dependencies."""
        spec = replace(first.spec, version=version, pins=())
        claim = first.onward_claim
        claim = replace(claim, report=replace(claim.report, versions={}))
        return self.attempt(purpose, spec, first.program, claim)

    def record(self, purpose: Purpose, attempt: Attempt, change: str = "") -> Attempt:
        environment, judgement, run = attempt.environment, attempt.judgement, attempt.run
        observation = Observation(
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
        )
        self.runs.append(observation)
        return replace(attempt, observation=observation)


def _asked_for(run: Run, spec: EnvironmentSpec, environment: Environment) -> str | None:
    message = run.raised.message[:1000] if run.raised else ""
    named = map(distribution_of, _WANTED_PACKAGE.findall(message))
    present = {*environment.installed, *spec.companions}
    return next(
        (name for name in named if name not in present and is_allowed(name, spec.allow)), None
    )

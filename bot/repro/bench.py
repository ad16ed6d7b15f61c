"""One report's runs: builds their environments, judges each, and keeps the record."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bot.repro.environments.spec import Environment, EnvironmentSpec
from bot.repro.evidence import Observation, Purpose, Verdict
from bot.repro.lab import Lab
from bot.repro.request import Request
from bot.repro.runs import Program, Run
from bot.repro.verdicts.judge import Claim, Judgement, judge

Progress = Callable[[str], None]

_KEPT_OUTPUT = 4000


@dataclass(frozen=True)
class Attempt:
    spec: EnvironmentSpec
    environment: Environment
    program: Program
    claim: Claim
    run: Run
    judgement: Judgement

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
        environment, run = self.run(spec, program)
        judgement = judge(run, claim, environment)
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
        self.runs.append(
            Observation(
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
        )
        return attempt

"""One report's inquiry, as each stage after the first judgement sees it."""

from dataclasses import dataclass, replace

from bot.repro.conclusion import History, conclude
from bot.repro.evidence import Evidence
from bot.repro.findings import RunRecord
from bot.repro.runner import Attempt, Runner


@dataclass(frozen=True)
class Inquiry:
    """Stages propose builds and programs, and add what they find to the runner's log."""

    runner: Runner
    start: Attempt  # what other builds are asked: with the symptom, if one was found
    judged: Evidence  # the first judgement alone

    @property
    def releases(self) -> list[str]:
        return self.runner.lab.releases(self.start.spec.package)

    @property
    def history(self) -> History:
        return History(self.start.environment.version, self.runner.log, self.releases)

    @property
    def so_far(self) -> Evidence:
        return with_runs(conclude(self.judged, self.runner.log, self.releases), self.runner)


def with_runs(evidence: Evidence, runner: Runner) -> Evidence:
    runs = list(runner.log.all(RunRecord))
    return replace(
        evidence,
        runs=tuple(run for run in runs if not run.commit),
        commit_runs=tuple(run for run in runs if run.commit),
        out_of_time=runner.ran_out_of_time,
    )

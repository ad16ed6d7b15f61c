"""Tells whether a working tree, a pull request or the default branch fixes a report."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from bot.repro.commits import snapshots
from bot.repro.commits.findings import CommitRun
from bot.repro.commits.git import Clone
from bot.repro.commits.opening import open_library
from bot.repro.commits.running import on_commit, verdict_on
from bot.repro.commits.snapshots import WORKING_TREE
from bot.repro.confirming import confirmed
from bot.repro.environments.spec import IndexUnavailable
from bot.repro.evidence import Evidence
from bot.repro.lab import Lab, SandboxUnavailable
from bot.repro.reproduce import on_reported_release
from bot.repro.request import Request
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.runs import Progress
from bot.repro.versions.other_release import run_again
from bot.repro.workspace.first_attempt import claim_of
from classifiers.reading.workspace import Workspace

State = Literal["passes", "fails", "unknown"]

_SOMETIMES = "it did not fail this time, but it fails only sometimes"
_OTHER_NEEDS = "it changes the requirements, and I ran it only with the reporter's versions"


@dataclass(frozen=True)
class Verification:
    state: State
    reason: str
    code: str = ""  # of the reason
    reproduced_on: str | None = None  # the release or commit that showed the problem
    commit: str | None = None  # that was judged


def verify_working_tree(
    request: Request,
    lab: Lab,
    checkout: Path,
    progress: Progress | None = None,
    known: Evidence | None = None,
) -> Verification:
    """Compared with the reported release, or with the post where that does not show the problem.

    `known` is the report's stored evidence, whose minimal example may spare slow runs.
    """
    pasted = request.report.snippet
    readings = [each for each in (pasted, *pasted.alternatives) if not each.flaw] if pasted else []
    if not readings:
        why = f"its code is not valid Python ({pasted.flaw})" if pasted else "it holds no code"
        return Verification("unknown", why)
    with Runner(lab, request, progress) as runner:
        try:
            lab.check()
            importable = open_library(runner, checkout)
            if known and known.quick_reproduction and runner.library:
                run = _commit_runner(runner, known, Clone(checkout))(WORKING_TREE)
                return _verification(run, _doubt(False, known.stand_in), known.version)
            watched = on_reported_release(runner, importable, readings)[0]
            first, flaky = confirmed(runner, watched)
            if runner.library is None:  # it has just been run with the checkout importable
                return _judged(_run_of(first, WORKING_TREE), first, bool(flaky), None)
            shown = first.verdict == "reproduced"
            run = verdict_on(runner, "commit", first if shown else watched, WORKING_TREE)[0]
        except (SandboxUnavailable, *NO_RUN) as trouble:
            return Verification("unknown", str(trouble).rstrip("."))
    return _judged(run, first, bool(flaky), first.environment.version if shown else None)


def verify_commit(
    request: Request,
    evidence: Evidence,
    lab: Lab,
    clone: Path,
    head: str,
    base: str | None = None,
    *,
    trusted: bool = True,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Verification:
    """Runs the stored reproduction on `head`, and first on where that parts from `base`.

    An outage of the index or the sandbox raises, since it says nothing of the change.
    """
    with Runner(lab, request, progress, cancelled) as runner:
        try:
            lab.check()
            open_library(runner, clone)
            if runner.library and not trusted:
                runner.library.untrusted.add(head)
            run_on = _commit_runner(runner, evidence, Clone(clone))
            before = run_on(Clone(clone).merge_base(base, head)) if base else None
            if before and before.verdict != "reproduced":
                passes = before.verdict == "not_reproduced"
                what = "does not have the problem" if passes else "gives no result"
                return Verification("unknown", f"its base {what}: {before.reason}", commit=head)
            run = run_on(head)
            if run.verdict == "reproduced" and before and runner.library is None:
                needs = (_requirements(Clone(clone), each) for each in (before.commit, head))
                if len(set(needs)) > 1:
                    return Verification("unknown", _OTHER_NEEDS, commit=head)
        except IndexUnavailable:
            raise
        except NO_RUN as trouble:
            return Verification("unknown", str(trouble).rstrip("."), commit=head)
    doubt = _doubt(bool(evidence.flaky), evidence.stand_in)
    return _verification(run, doubt, before.commit if before else evidence.version)


def _requirements(clone: Clone, commit: str) -> frozenset[str]:
    return frozenset(snapshots.of_commit(clone, commit).packaging().requirements)


def _commit_runner(runner: Runner, evidence: Evidence, clone: Clone) -> Callable[[str], CommitRun]:
    stored = evidence.reproduction
    assert stored
    workspace = runner.request.report.snippet or Workspace(stored.program.script)
    workspace = replace(workspace, code=stored.program.script)
    claim = replace(claim_of(runner, workspace, stored.spec.package), baseline=stored.baseline)
    if runner.library and (quick := evidence.quick_reproduction):
        spec, small = replace(stored.spec, commit=None), replace(claim, baseline=quick.baseline)
        example = run_again(runner, "minimal", spec, quick.program, small)
        original = replace(example, program=stored.program, claim=claim)
        return partial(_by_example, runner, example, original)
    if runner.library:
        start = run_again(
            runner, "reported", replace(stored.spec, commit=None), stored.program, claim
        )
        return lambda commit: verdict_on(runner, "commit", start, commit)[0]

    def with_code_of(commit: str) -> CommitRun:
        """For a repository that uses the library, and whose own code the script imports."""
        snapshot = snapshots.of_commit(clone, commit)
        with runner.lab.scratch() as folder:
            snapshot.write_visible(folder)
            program = replace(stored.program, checkout=folder)
            attempt = run_again(runner, "commit", stored.spec, program, claim)
            return _run_of(confirmed(runner, attempt)[0], commit)

    return with_code_of


def _by_example(runner: Runner, example: Attempt, original: Attempt, commit: str) -> CommitRun:
    """One run of the slow original is enough where the minimal example agrees with it."""
    verdict = verdict_on(runner, "minimal", example, commit)[0].verdict
    if verdict in ("reproduced", "not_reproduced"):
        attempt = on_commit(runner, "commit", original, commit)
        if attempt.verdict == verdict:
            return _run_of(attempt, commit)
    return verdict_on(runner, "commit", original, commit)[0]


def _run_of(attempt: Attempt, commit: str) -> CommitRun:
    judgement = attempt.judgement
    return CommitRun(judgement.verdict, commit, None, judgement.reason, judgement.why.code)


def _judged(run: CommitRun, first: Attempt, flaky: bool, release: str | None) -> Verification:
    return _verification(run, _doubt(flaky, first.claim.workspace.stand_in), release)


def _doubt(flaky: bool, stand_in: str | None) -> str | None:
    return _SOMETIMES if flaky else f"it passed, but with my {stand_in}" if stand_in else None


def _verification(run: CommitRun, doubt: str | None, reproduced_on: str | None) -> Verification:
    states: dict[str, State] = {"reproduced": "fails", "not_reproduced": "passes"}
    state, reason = states.get(run.verdict, "unknown"), run.reason
    if state == "passes" and doubt:
        state, reason = "unknown", doubt
    return Verification(state, reason, run.code, reproduced_on, run.commit)

"""Tells whether a working tree, a pull request or the default branch fixes a report."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from bot.repro.commits import snapshots
from bot.repro.commits.git import Clone
from bot.repro.commits.opening import open_library
from bot.repro.commits.running import answer_on, commit_run, on_commit
from bot.repro.commits.snapshots import WORKING_TREE
from bot.repro.confirming import confirmed
from bot.repro.environments.spec import IndexUnavailable
from bot.repro.evidence import Evidence
from bot.repro.findings import CommitRun
from bot.repro.first_judgement import first_judgement
from bot.repro.lab import Lab, SandboxUnavailable
from bot.repro.probe import probe
from bot.repro.request import Request
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.runs import Progress
from bot.repro.workspace.claims import claim_for

State = Literal["passes", "fails", "unknown"]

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
    why = f"its code is not valid Python ({pasted.flaw})" if pasted else "it holds no code"
    if not request.has_code:
        return Verification("unknown", why)
    with Runner(lab, request, progress) as runner:
        try:
            lab.check()
            importable = open_library(runner, checkout)
            if known and known.quick_reproduction and runner.library:
                run = _commit_runner(runner, known, Clone(checkout))(WORKING_TREE)
                return _verification(run, known, known.version)
            inquiry = first_judgement(runner, importable)
            if inquiry is None:
                return Verification("unknown", why)
            judged = inquiry.judged
            if runner.library is None:  # it has just been run with the checkout importable
                run = CommitRun(judged.verdict, WORKING_TREE, None, judged.reason, judged.code)
                return _verification(run, judged, None)
            run = answer_on(runner, "commit", inquiry.start, WORKING_TREE)[0]
        except (SandboxUnavailable, *NO_RUN) as trouble:
            return Verification("unknown", str(trouble).rstrip("."))
    return _verification(run, judged, judged.version if judged.symptom else None)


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
            if before and before.status != "present":
                what = (
                    "gives no result" if before.status == "unknown" else "does not have the problem"
                )
                return Verification("unknown", f"its base {what}: {before.reason}", commit=head)
            run = run_on(head)
            if run.status == "present" and before and runner.library is None:
                needs = (_requirements(Clone(clone), each) for each in (before.commit, head))
                if len(set(needs)) > 1:
                    return Verification("unknown", _OTHER_NEEDS, commit=head)
        except IndexUnavailable:
            raise
        except NO_RUN as trouble:
            return Verification("unknown", str(trouble).rstrip("."), commit=head)
    return _verification(run, evidence, before.commit if before else evidence.version)


def _requirements(clone: Clone, commit: str) -> frozenset[str]:
    return frozenset(snapshots.of_commit(clone, commit).packaging().requirements)


def _commit_runner(runner: Runner, evidence: Evidence, clone: Clone) -> Callable[[str], CommitRun]:
    stored = evidence.reproduction
    assert stored
    spec, claim = replace(stored.spec, commit=None), claim_for(runner, stored, evidence)
    if runner.library and (quick := evidence.quick_reproduction):
        example = probe(runner, "minimal", quick.program, spec, claim_for(runner, quick, evidence))
        original = replace(example, program=stored.program, claim=claim)
        return partial(_by_example, runner, example, original)
    if runner.library:
        start = probe(runner, "reported", stored.program, spec, claim)
        return lambda commit: answer_on(runner, "commit", start, commit)[0]

    def with_code_of(commit: str) -> CommitRun:
        """For a repository that uses the library, and whose own code the script imports."""
        with runner.lab.scratch() as folder:
            snapshots.of_commit(clone, commit).write_visible(folder)
            attempt = probe(runner, "commit", replace(stored.program, checkout=folder), spec, claim)
            return commit_run(confirmed(runner, attempt)[0], commit)

    return with_code_of


def _by_example(runner: Runner, example: Attempt, original: Attempt, commit: str) -> CommitRun:
    """One run of the slow original is enough where the minimal example agrees with it."""
    status = answer_on(runner, "minimal", example, commit)[0].status
    if status != "unknown":
        attempt = on_commit(runner, "commit", original, commit)
        if attempt.status == status:
            return commit_run(attempt, commit)
    return answer_on(runner, "commit", original, commit)[0]


def _verification(run: CommitRun, report: Evidence, reproduced_on: str | None) -> Verification:
    """Another result fails where the post expects a certain one. Otherwise a person must judge."""
    is_wrong = run.code == "other_result" and report.symptom and report.symptom.expected
    state: State = "fails" if run.status == "present" or is_wrong else "unknown"
    reason = (
        f"it now gives {run.gave[:200]}" if run.code == "other_result" and run.gave else run.reason
    )
    state = "passes" if run.status == "fixed" else state
    return Verification(state, reason, run.code, reproduced_on, run.commit)

"""Runs the open backlog against the newest release. It stores results and posts nothing."""

import hashlib
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

from bot.errors import ReprobotError
from bot.history.sweep_approval import run_mark
from bot.history.sweep_outcome import result_of, still_valid
from bot.repro.environments.spec import IndexUnavailable
from bot.repro.evidence import Evidence
from bot.repro.lab import EnvironmentUnavailable, Lab
from bot.repro.minimise.shortcuts import still_failing
from bot.repro.reproduce import reproduce
from bot.repro.request import Request
from bot.store.core import Database, now
from bot.store.decisions import audit
from bot.store.results import sweeps
from bot.store.results.sweeps import Sweep
from bot.store.tracker import issues
from bot.store.tracker.removals import has_lost_text
from bot.triage.assess import assess
from bot.triage.causes import record_cause
from bot.triage.compose import compose
from bot.triage.holds import check_thread, check_triage
from bot.triage.knowledge import Knowledge
from bot.triage.records import load_triage, to_document
from bot.triage.values import Assessment, Project, Triage
from classifiers.thread import Thread


class RunsOffError(ReprobotError):
    def __init__(self, repo: str) -> None:
        super().__init__(f"stages.run is off in the configuration of {repo}")


def start_sweep(
    db: Database,
    repo: str,
    minutes: float,
    by: str,
    package: str | None = None,
    bisect: bool = False,
) -> None:
    """Starts a sweep. Results that are still valid are kept, so starting again resumes."""
    before = sweeps.get_sweep(db, repo)
    sweep = Sweep(repo, "running", now(), minutes * 60, package, bisect)
    if before:
        sweep = replace(sweep, package=before.package, release=before.release)
    sweeps.save_sweep(db, sweep)
    audit.record(db, repo, None, by, "started a sweep", f"for up to {minutes:g} minutes")


@dataclass(frozen=True)
class Sweeper:
    db: Database
    project: Project
    knowledge: Knowledge
    lab: Lab
    progress: Callable[[str], None]
    checkout: Callable[[Request], AbstractContextManager[Path | None]]
    interrupted: Callable[[], bool] = lambda: False
    cancelled: Callable[[], bool] | None = None
    wait_for_index: bool = False  # an outage raises, so that the caller can carry on later
    _releases: dict[str, str | None] = field(default_factory=dict)

    def advance(self, repo: str, seconds: float = float("inf")) -> bool:
        """Carries the started sweep on for about `seconds`. True if it has further to go.

        An issue that has been begun is finished, so time can overrun by one issue's runs.
        """
        sweep = sweeps.get_sweep(self.db, repo)
        if sweep is None or sweep.state != "running":
            return False
        if not self.project.config.stages.run:  # else every issue would seem to hold no code
            sweeps.update_sweep(self.db, repo, state="paused")
            raise RunsOffError(repo)
        self.lab.check()
        try:
            return self._advance(sweep, seconds)
        finally:
            sweeps.update_sweep(self.db, repo, progress=None)

    def _advance(self, sweep: Sweep, seconds: float) -> bool:
        repo, began = sweep.repo, time.monotonic()
        numbers = issues.issue_numbers(self.db, repo, "open")[::-1]
        for place, number in enumerate(numbers, 1):
            if sweep.reached is not None and number >= sweep.reached:
                continue
            worked = self._sweep_issue(sweep, number, f"{place:,} of {len(numbers):,}, #{number}")
            if self.interrupted():
                return True
            if not worked:
                continue
            spent = time.monotonic() - began
            current = sweeps.get_sweep(self.db, repo)
            if not current or (current.state, current.started_at) != ("running", sweep.started_at):
                self._note_release(sweep)
                return bool(current and current.state == "running")  # stopped, or begun anew
            left = sweep.seconds_left - spent
            sweeps.update_sweep(self.db, repo, reached=number, seconds_left=left)
            if place < len(numbers) and (left <= 0 or spent >= seconds):
                self._note_release(sweep, state="running" if left > 0 else "paused")
                return left > 0
        self._note_release(sweep, state="finished")
        return False

    def newest(self, package: str | None) -> str | None:
        if package and package not in self._releases:
            try:
                self._releases[package] = next(reversed(self.lab.releases(package)), None)
            except EnvironmentUnavailable:
                self._releases[package] = None
        return self._releases.get(package or "")

    def _report(self, sweep: Sweep, text: str) -> None:
        sweeps.update_sweep(self.db, sweep.repo, progress=text[:300], progress_at=time.time())
        self.progress(text)

    def _note_release(self, sweep: Sweep, **changes: str) -> None:
        commonest = sweeps.commonest_release(self.db, sweep.repo)
        package = self._project(sweep).config.package or (commonest[0] if commonest else None)
        release = self.newest(package)
        sweeps.update_sweep(self.db, sweep.repo, package=package, release=release, **changes)

    def _project(self, sweep: Sweep) -> Project:
        package = sweep.package_override or self.project.config.package
        config = self.project.config.model_copy(update={"package": package})
        return replace(self.project, config=config)

    def _sweep_issue(self, sweep: Sweep, number: int, where: str) -> bool:
        """False if there was nothing to do."""
        thread = issues.get_thread(self.db, sweep.repo, number)
        if thread is None:
            return False
        project = self._project(sweep)
        inputs = self._inputs(thread, project, sweep)
        before = sweeps.get_result(self.db, sweep.repo, number)
        mark = run_mark(self.db, sweep.repo, number)
        same = (
            before
            and before.inputs == inputs
            and (before.run_mark == mark or before.outcome != "fixed")
        )
        if before and same and still_valid(before, self.newest):
            return False
        self._report(sweep, where)
        triage = self._triage(
            thread, project, sweep, lambda doing: self._report(sweep, f"{where}: {doing}")
        )
        if self.interrupted():
            return False  # the signal may have ended a run, too
        present = issues.get_thread(self.db, sweep.repo, number)
        if present is None or has_lost_text(thread, present):
            return True  # the result may quote what has gone since; the next sweep makes another
        if triage.evidence and triage.evidence.obstacle == "index":
            if self.wait_for_index:
                raise IndexUnavailable(triage.evidence.reason)
            if before and before.inputs == inputs:
                return True  # the earlier result stands
        if triage.assessment.request:  # else the sweep has nothing to make public
            check_thread(self.db, thread)
            check_triage(self.db, triage)
        result = replace(result_of(number, triage, inputs, self.newest), run_mark=mark)
        if before and before.outcome == result.outcome:
            result = replace(result, approved_by=before.approved_by)
        document = None if result.cause == "no_code" else to_document(triage)
        sweeps.save_result(self.db, sweep.repo, result, document)
        record_cause(self.db, sweep.repo, number, "sweep", triage.evidence)
        return True

    def _inputs(self, thread: Thread, project: Project, sweep: Sweep) -> str:
        config = project.config
        parts = (thread.digest, config.package, config.run, config.stages.run, sweep.bisect)
        rules = sorted(project.rule_files.items())
        return hashlib.sha256(repr((*parts, *rules)).encode()).hexdigest()

    def _triage(
        self, thread: Thread, project: Project, sweep: Sweep, progress: Callable[[str], None]
    ) -> Triage:
        assert thread.number is not None
        stored = load_triage(self.db, thread.repo, thread.number)
        if stored and _describes(stored.assessment, thread, project):
            if stored.evidence and still_valid(result_of(0, stored, "", self.newest), self.newest):
                return stored
            if current := self._by_minimal_script(stored, progress):
                return compose(stored.assessment, current)
            assessment = stored.assessment  # it may hold code that was fetched from a link
        else:
            assessment = assess(thread, project, self.knowledge)
        return compose(assessment, self._run(assessment, sweep, progress))

    def _by_minimal_script(
        self, stored: Triage, progress: Callable[[str], None]
    ) -> Evidence | None:
        request, evidence = stored.assessment.request, stored.evidence
        release = self.newest(evidence.package) if evidence else None
        if not (request and evidence and release):
            return None
        return still_failing(request, evidence, self.lab, release, progress, self.cancelled)

    def _run(
        self, assessment: Assessment, sweep: Sweep, progress: Callable[[str], None]
    ) -> Evidence | None:
        if assessment.request is None:
            return None
        # Only the reporter's own code can show that their issue is fixed.
        request = replace(
            assessment.request, known_error=None, try_fixes=False, nightly=None, bisect=sweep.bisect
        )
        with self.checkout(request) as checkout:
            return reproduce(request, self.lab, checkout, progress, self.cancelled)


def _describes(assessment: Assessment, thread: Thread, project: Project) -> bool:
    package = project.config.package
    return (
        assessment.thread_digest == thread.digest
        and assessment.config.run == project.config.run
        and (package is None or package in (assessment.config.package, assessment.report.package))
    )

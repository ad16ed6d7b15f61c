"""Runs a report on one commit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from packaging.version import Version

from bot.repro.commits.library import Library
from bot.repro.commits.overlay import NeedsCompiling
from bot.repro.confirming import confirmed
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable, IndexUnavailable
from bot.repro.findings import CommitRun, Purpose
from bot.repro.lab import BadProgram
from bot.repro.probe import on_build
from bot.repro.reasons import Reason
from bot.repro.runner import Attempt, OutOfTime, Runner


def library_of(runner: Runner) -> Library:
    assert runner.library
    return runner.library


def on_commit(
    runner: Runner, purpose: Purpose, start: Attempt, commit: str, releases: Sequence[str] = ()
) -> Attempt:
    """Probes a commit, over the first of `releases` that suits it: by default, those around it."""
    library = library_of(runner)
    releases = releases or [*filter(None, library.releases_around(commit))]
    specs = [
        _spec(runner, start, version)
        for version in releases or runner.lab.releases(library.package)[-1:]
    ]
    *others, last = _by_fit(runner, specs, commit)
    for spec in others:
        with suppress(NeedsCompiling):
            return on_build(runner, purpose, start, replace(spec, commit=commit))
    return on_build(runner, purpose, start, replace(last, commit=commit))


def answer_on(
    runner: Runner, purpose: Purpose, start: Attempt, commit: str, name: str | None = None
) -> tuple[CommitRun, Attempt | None]:
    """The confirmed answer on a commit, and its attempt if that is steady.

    A build that can't be had gives `unknown`. Only an outage of the index raises.
    """
    try:
        attempt, flaky = confirmed(runner, on_commit(runner, purpose, start, commit))
    except IndexUnavailable:
        raise
    except (OutOfTime, EnvironmentUnavailable, BadProgram) as trouble:
        code = "deadline" if isinstance(trouble, OutOfTime) else "no_environment"
        why = str(Reason(code, str(trouble))).rstrip(".")
        return CommitRun("not_runnable", commit, name, why, code), None
    return commit_run(attempt, commit, name), None if flaky else attempt


def commit_run(attempt: Attempt, commit: str, name: str | None = None) -> CommitRun:
    found = attempt.judgement
    detail = f" ({found.error.line[:200]})" if found.error and found.verdict != "reproduced" else ""
    why, gave = (found.reason + detail, found.why.code), found.gave[:1000]
    return CommitRun(found.verdict, commit, name, *why, gave=gave, was=found.was)


def _spec(runner: Runner, start: Attempt, version: str) -> EnvironmentSpec:
    """The reporter's pins belong to the reporter's release."""
    nightly = runner.request.nightly if version in library_of(runner).nightlies else None
    spec = replace(start.spec, commit=None, distribution=nightly)
    return spec if version == spec.version else replace(spec, version=version, pins=())


def _by_fit(runner: Runner, specs: list[EnvironmentSpec], commit: str) -> list[EnvironmentSpec]:
    """First the one that has what the commit requires, so that nothing need be installed."""
    library = library_of(runner)
    for spec in specs if len(specs) > 1 else ():
        with suppress(EnvironmentUnavailable):
            if not library.unmet(commit, library.base(spec, runner.progress)):
                return [spec, *(other for other in specs if other != spec)]
    return sorted(specs, key=lambda spec: Version(spec.version), reverse=True)

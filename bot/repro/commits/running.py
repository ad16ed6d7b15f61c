"""Runs a report on one commit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from packaging.version import Version

from bot.repro.commits.findings import CommitRun
from bot.repro.commits.library import Library
from bot.repro.commits.overlay import NeedsCompiling
from bot.repro.confirming import confirmed
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable, IndexUnavailable
from bot.repro.evidence import Purpose
from bot.repro.lab import BadProgram
from bot.repro.reasons import Reason
from bot.repro.runner import Attempt, OutOfTime, Runner
from bot.repro.versions.other_release import in_environment


def library_of(runner: Runner) -> Library:
    assert runner.library
    return runner.library


def on_commit(
    runner: Runner, purpose: Purpose, start: Attempt, commit: str, releases: Sequence[str] = ()
) -> Attempt:
    """Runs on a commit, over the first of `releases` that suits it: by default, those around it."""
    library = library_of(runner)
    releases = releases or [*filter(None, library.releases_around(commit))]
    specs = [
        _spec(runner, start, version)
        for version in releases or runner.lab.releases(library.package)[-1:]
    ]
    *others, last = _by_fit(runner, specs, commit)
    for spec in others:
        with suppress(NeedsCompiling):
            return in_environment(runner, purpose, start, replace(spec, commit=commit))
    return in_environment(runner, purpose, start, replace(last, commit=commit))


def verdict_on(
    runner: Runner, purpose: Purpose, start: Attempt, commit: str, name: str | None = None
) -> tuple[CommitRun, Attempt | None]:
    """The verdict on a commit, confirmed by a second run. Any failure becomes its reason."""
    try:
        attempt, flaky = confirmed(runner, on_commit(runner, purpose, start, commit))
    except IndexUnavailable:
        raise
    except OutOfTime:
        return CommitRun("not_runnable", commit, name, str(Reason("deadline")), "deadline"), None
    except (EnvironmentUnavailable, BadProgram) as trouble:
        why = Reason("no_environment", str(trouble))
        return CommitRun("not_runnable", commit, name, str(why).rstrip("."), why.code), None
    judgement = attempt.judgement
    if broken := import_failure(attempt):
        why_not = f"the library can't be imported there ({broken})"
        return CommitRun("not_runnable", commit, name, why_not, "import_fails"), None
    reason = judgement.reason
    if attempt.verdict == "different_error" and judgement.error:
        reason += f" ({judgement.error.line[:200]})"
    return CommitRun(
        attempt.verdict, commit, name, reason, judgement.why.code
    ), None if flaky else attempt


def import_failure(attempt: Attempt) -> str | None:
    """The error, if it came from loading one of the library's modules and is not the report's."""
    raised, error = attempt.run.raised, attempt.judgement.error
    if raised is None or error is None or attempt.verdict in ("reproduced", "not_reproduced"):
        return None
    loading = any(f.origin == "library" and f.function == "<module>" for f in raised.frames)
    unparsed = raised.type in ("SyntaxError", "IndentationError") and any(
        seen.raised and seen.source.startswith(("import ", "from ")) for seen in attempt.run.trace
    )
    return error.line[:200] if loading or unparsed else None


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

"""The builds of the library that a smaller script is tried on, and the way to run it on each."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bot.repro.commits.running import on_commit
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.evidence import Evidence, Fix
from bot.repro.fixes.patches import apply_hunk, read_hunks
from bot.repro.probe import with_renamed_apis
from bot.repro.reasons import Status
from bot.repro.repository_code import read_source
from bot.repro.runner import Attempt, Runner
from bot.repro.runs import Program, Run
from bot.repro.verdicts.answer import answer
from bot.repro.verdicts.claim import Baseline, Judgement, Symptom
from bot.repro.verdicts.values import Reader


@dataclass(frozen=True)
class Build:
    name: str  # such as "attrs 24.1.0"
    spec: EnvironmentSpec
    status: Status  # of the reporter's script
    adapt: Callable[[Program], Program] = lambda program: program

    @property
    def passes(self) -> bool:
        return self.status == "fixed"


def other_builds(runner: Runner, first: Attempt, evidence: Evidence) -> list[Build]:
    """The newest release, and the release and commit that fixed it; else anything that passes."""

    def release(version: str, status: Status) -> Build:
        spec = replace(first.spec, version=version, pins=())
        return _moved(runner, first, f"{spec.package} {version}", spec, status)

    found, newest = [], evidence.latest_version
    if newest and evidence.on_newest != "unknown" and newest != evidence.version:
        found.append(release(newest, evidence.on_newest))
    if evidence.fixed_in not in (None, newest):
        found.append(release(str(evidence.fixed_in), "fixed"))
    on_main = evidence.main.commit if evidence.main and evidence.on_main == "fixed" else None
    if evidence.fixed_by or not any(build.passes for build in found):
        commit = evidence.fixed_by.commit if evidence.fixed_by else on_main
        found += _at_commit(runner, first, commit) if commit and runner.library else []
    if not any(build.passes for build in found):
        earlier = [release(v, "fixed") for v in filter(None, [evidence.last_working])]
        found += [*_patched(first, evidence), *earlier][:1]
    return found


def _at_commit(runner: Runner, first: Attempt, commit: str) -> list[Build]:
    """None where the commit can't be run here, though it was where the report was reproduced."""
    with suppress(EnvironmentUnavailable):
        spec = on_commit(runner, "commit", first, commit).spec
        return [_moved(runner, first, f"{spec.package} at {commit[:12]}", spec, "fixed")]
    return []


def _moved(
    runner: Runner, first: Attempt, name: str, spec: EnvironmentSpec, status: Status
) -> Build:
    installed = cache(lambda: runner.environment(spec).installed)

    def adapt(program: Program) -> Program:
        script = with_renamed_apis(runner, replace(first, program=program), installed())
        return replace(program, script=script)

    return Build(name, spec, status, adapt)


def _patched(first: Attempt, evidence: Evidence) -> Iterator[Build]:
    name = f"{evidence.package} {evidence.version} with the patch from the thread"
    root, checkout = first.environment.site_packages, first.program.checkout
    for fix in evidence.fixes:
        if fix.verified and fix.nature == "library" and fix.tested_on == "report":
            library, own = _edits(fix, root), _edits(fix, checkout) if checkout else {}
            if library or own:
                yield Build(name, first.spec, "fixed", _with_edits(library, own))


def _with_edits(library: dict[str, str], own: dict[str, str]) -> Callable[[Program], Program]:
    return lambda program: replace(program, library_edits=library, checkout_edits=own)


def _edits(fix: Fix, root: Path) -> dict[str, str]:
    """The files under the root, as the fix leaves them."""
    texts: dict[str, str] = {}
    for hunk in read_hunks(fix.diff):
        source = texts.get(hunk.path) or read_source(root, hunk.path) if hunk.path else None
        if hunk.path and source and (patched := apply_hunk(hunk, source)):
            texts[hunk.path] = patched
    return texts


@dataclass(frozen=True)
class Tester:
    """Runs candidate scripts on builds, and asks the judge about their last statement."""

    runner: Runner
    checkout: Path | None
    reader: Reader

    def run(
        self, build: Build, program: Program, fresh: bool = False, seconds: float | None = None
    ) -> Run:
        """A fresh run is made even after the deadline. Any other raises OutOfTime there."""
        program = build.adapt(replace(program, checkout=self.checkout))
        with self.runner.whatever_the_time() if fresh else nullcontext():
            return self.runner.run(build.spec, program, fresh, seconds)[1]

    def answer(self, build: Build, program: Program, run: Run, symptom: Symptom) -> Judgement:
        script = build.adapt(program).script
        baseline, installed = Baseline.at_end_of(script, symptom), self.installed(build)
        return answer(run, replace(program, script=script), baseline, self.reader, installed)

    def installed(self, build: Build) -> dict[str, str]:
        return self.runner.environment(build.spec).installed

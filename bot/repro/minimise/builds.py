"""The builds of the library that a smaller script is tried on, and the way to run it on each."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bot.repro.commits.running import on_commit
from bot.repro.environments.spec import Environment, EnvironmentSpec, EnvironmentUnavailable
from bot.repro.evidence import Evidence, Fix
from bot.repro.fixes.patches import apply_hunk, read_hunks
from bot.repro.lab import WarmServer
from bot.repro.repository_code import read_source
from bot.repro.runner import Attempt, Cancelled, OutOfTime, Runner
from bot.repro.runs import Program, Run
from bot.repro.verdicts.claim import Verdict
from bot.repro.verdicts.plain import inferred_trace
from bot.repro.versions.other_release import with_renamed_apis
from classifiers.reading.code.syntax import imported_modules
from classifiers.reading.distributions import modules_of


@dataclass(frozen=True)
class Build:
    name: str  # such as "attrs 24.1.0"
    spec: EnvironmentSpec
    verdict: Verdict  # of the reporter's script
    adapt: Callable[[Program], Program] = lambda program: program

    @property
    def passes(self) -> bool:
        return self.verdict == "not_reproduced"


def other_builds(runner: Runner, first: Attempt, evidence: Evidence) -> list[Build]:
    """The newest release, and the release and commit that fixed it; else anything that passes."""

    def release(version: str, verdict: Verdict) -> Build:
        spec = replace(first.spec, version=version, pins=())
        return _moved(runner, first, f"{spec.package} {version}", spec, verdict)

    found, newest = [], evidence.latest_version
    if evidence.latest and evidence.latest != "not_runnable" and newest != evidence.version:
        found += [release(newest, evidence.latest)] if newest else []
    if evidence.fixed_in not in (None, newest):
        found.append(release(str(evidence.fixed_in), "not_reproduced"))
    main = evidence.main
    on_main = main.commit if main and main.verdict == "not_reproduced" and not main.behind else None
    if evidence.fixed_by or not any(build.passes for build in found):
        commit = evidence.fixed_by.commit if evidence.fixed_by else on_main
        found += _at_commit(runner, first, commit) if commit and runner.library else []
    if not any(build.passes for build in found):
        earlier = [release(v, "not_reproduced") for v in filter(None, [evidence.last_working])]
        found += [*_patched(first, evidence), *earlier][:1]
    return found


def _at_commit(runner: Runner, first: Attempt, commit: str) -> list[Build]:
    """None where the commit can't be run here, though it was where the report was reproduced."""
    with suppress(EnvironmentUnavailable):
        spec = on_commit(runner, "commit", first, commit).spec
        return [_moved(runner, first, f"{spec.package} at {commit[:12]}", spec, "not_reproduced")]
    return []


def _moved(
    runner: Runner, first: Attempt, name: str, spec: EnvironmentSpec, verdict: Verdict
) -> Build:
    installed = cache(lambda: runner.environment(spec).installed)

    def adapt(program: Program) -> Program:
        script = with_renamed_apis(runner, replace(first, program=program), installed())
        return replace(program, script=script)

    return Build(name, spec, verdict, adapt)


def _patched(first: Attempt, evidence: Evidence) -> Iterator[Build]:
    name = f"{evidence.package} {evidence.version} with the patch from the thread"
    root, checkout = first.environment.site_packages, first.program.checkout
    for fix in evidence.fixes:
        if fix.verified and fix.nature == "library" and fix.tested_on == "report":
            library, own = _edits(fix, root), _edits(fix, checkout) if checkout else {}
            if library or own:
                yield Build(name, first.spec, "not_reproduced", _with_edits(library, own))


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


class Tester(ExitStack):
    """Runs candidate scripts on builds, keeping a warm server for each until it is closed."""

    def __init__(self, runner: Runner, checkout: Path | None) -> None:
        super().__init__()
        self.runner = runner
        self.checkout = checkout
        self.may_fork = True
        self._servers: dict[EnvironmentSpec, WarmServer] = {}
        self._environments: dict[EnvironmentSpec, Environment] = {}

    def environment(self, spec: EnvironmentSpec) -> Environment:
        """One from a source tree is asked for each time, as commits share the tree."""
        if spec not in self._environments or self._environments[spec].base:
            self._environments[spec] = self.runner.environment(spec)
        return self._environments[spec]

    def quick(self, build: Build, program: Program, seconds: float | None = None) -> Run:
        """Raises OutOfTime at the deadline. `seconds` ends a script that has begun to loop."""
        runner, program = self.runner, self._for(build, program)
        runner.check_time()
        environment, began = self.environment(build.spec), list[float]()

        def stop() -> bool:
            began.append(time.monotonic())  # it is first asked once the library has loaded
            with suppress(OutOfTime, Cancelled):
                runner.check_time()
                return seconds is not None and began[-1] - began[0] > seconds
            return True

        if self.may_fork and not environment.base:
            run = self._server(build.spec, program).run(program, stop)
        else:
            run = runner.lab.run(environment, program, runner.request.limits, stop)
        runner.check_time(run.outcome == "over_limit")
        return run if run.trace else inferred_trace(run, program.script)

    def fresh(self, build: Build, program: Program) -> Run:
        """Runs in a new sandbox, even after the deadline."""
        return self.runner.run(build.spec, self._for(build, program), needed=True)[1]

    def _for(self, build: Build, program: Program) -> Program:
        return build.adapt(replace(program, checkout=self.checkout))

    def _server(self, spec: EnvironmentSpec, program: Program) -> WarmServer:
        if spec not in self._servers:
            own = "|".join(modules_of(spec.package))
            used = [m for m in imported_modules(program.script) if re.match(rf"({own})\b", m)]
            preload = [*modules_of(spec.package)[:1], *used] if used else []
            limits = self.runner.request.limits
            opening = self.runner.lab.warm(self.environment(spec), limits, preload)
            self._servers[spec] = self.enter_context(opening)
            self.callback(self._servers.pop, spec)
        return self._servers[spec]

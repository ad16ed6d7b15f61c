"""Runs a library's own tests with a patch and without, and names those that it breaks."""

import json
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter

from bot.repro.commits.snapshots import Snapshot
from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.evidence import SuiteResult
from bot.repro.runner import Attempt, Runner
from bot.repro.runs import Program
from bot.repro.workspace.metadata import declared_by
from bot.review.choosing import Group, choose_tests
from bot.review.patch import Patch
from classifiers.reading.distributions import distribution_of, install_name

_SCRIPT = "from run_suite import run_suite\nrun_suite()\n"
_SECONDS_FOR_ONE = 12.0
_ROUNDS = 4  # on each side. A test that fails at random must agree with itself every time.
# Plug-ins that only report, or that would run the tests elsewhere or in another order.
_NEEDLESS = re.compile("cov|xdist|random|sugar|html|bench|profil|rerun|split|forked|flake|mypy")


class NoTests(Exception):  # noqa: N818
    """They can't be run. The message completes "I ran none of its tests: "."""


@dataclass(frozen=True)
class _Printed:
    """By `inside/run_suite.py`. It comes from hostile code."""

    ran: int = 0
    done: int = 0  # groups
    outcomes: dict[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()  # modules
    trouble: str = ""


def run_tests(
    runner: Runner, patch: Patch, before: Attempt, after: Attempt, seconds: float
) -> SuiteResult:
    """The base's tests judge the patch, so that removing or skipping one hides nothing."""
    chosen, own = choose_tests(patch, before.program.script), [*patch.own_tests().items()]
    changes_tests = len(patch.texts) > len(patch.code)
    if not chosen and not own:
        return SuiteResult(0, changes_tests=changes_tests)
    suite = _Suite(runner, patch, after, seconds)
    old = suite.run(after, patch.base, chosen) if chosen else _Printed()
    new = suite.run(after, patch.head, own, each=True) if own else _Printed()
    passing = [name for name, outcome in new.outcomes.items() if outcome == "passed"]
    proving = suite.only_on(after, before, patch.head, dict.fromkeys(passing, "passed"))
    broken = suite.only_on(before, after, patch.base, old.outcomes)
    if not old.ran and not new.ran and not broken:
        raise NoTests(old.trouble or new.trouble or "pytest found none to run")
    failed = {name: "failed" for name, outcome in new.outcomes.items() if outcome == "failed"}
    failing = [name for name in suite.failing(after, patch.head, failed) if "::" in name]
    # A test that it rewrites for the new behaviour is its own.
    rewritten = {name.partition("[")[0] for name in proving}
    broken = [name for name in broken if name.partition("[")[0] not in rewritten]
    return SuiteResult(
        old.ran + new.ran,
        tuple(broken),
        tuple(name for name in proving if "::" in name),
        tuple(n for n in failing if n not in old.outcomes and not suite.lacked_packages),
        changes_tests,
        out_of_time=old.done < len(chosen),
    )


class _Suite:
    def __init__(self, runner: Runner, patch: Patch, after: Attempt, seconds: float) -> None:
        self.runner, self.patch, self.after, self.seconds = runner, patch, after, seconds
        needs = patch.base.packaging().development if runner.request.trust_packaging else ()
        plugins = (name for name in needs if re.match("pytest-", name))
        self.allow = (*runner.request.allow, *needs)
        self.packages = {"pytest", *(name for name in plugins if not _NEEDLESS.search(name))}
        self.lacked_packages = False
        self._folders: dict[tuple[int, int], Path] = {}

    def only_on(
        self, good: Attempt, bad: Attempt, tests: Snapshot, outcomes: dict[str, str]
    ) -> list[str]:
        """Those of the tests that always pass on one side, and always fail on the other."""
        passing = self._steady(good, tests, outcomes, ("passed",), haste=4)
        return self.failing(bad, tests, {name: outcomes[name] for name in passing})

    def failing(self, side: Attempt, tests: Snapshot, outcomes: dict[str, str]) -> list[str]:
        return self._steady(side, tests, outcomes, ("failed", "late"))

    def _steady(
        self,
        side: Attempt,
        tests: Snapshot,
        outcomes: dict[str, str],
        wanted: tuple[str, ...],
        haste: int = 1,
    ) -> list[str]:
        """One that ran out of time must be `haste` times quicker here, or it was merely slow."""
        late = [name for name, outcome in outcomes.items() if outcome == "late"]
        groups = [(*g, _SECONDS_FOR_ONE) for g in _grouped(outcomes.keys() - set(late))]
        groups += [(*g, _SECONDS_FOR_ONE / haste) for g in _grouped(late)]
        found = self._once(side, tests, groups * _ROUNDS, True, self.seconds).outcomes
        # Where a file can't be imported, none of its tests has an outcome.
        broken_files = {name for name in found if found[name] == "failed"}
        absent = {name: "failed" for name in outcomes if name.partition("::")[0] in broken_files}
        return [name for name in outcomes if (absent | found).get(name) in wanted]

    def run(
        self, side: Attempt, tests: Snapshot, groups: list[Group], each: bool = False
    ) -> _Printed:
        """As many as there is time for, after installing what the first of them import."""
        timed, total, left = [(*g, _SECONDS_FOR_ONE) for g in groups], _Printed(), self.seconds
        while total.done < len(groups) and left > 1:
            self.runner.environment(self._spec(side))  # which takes none of the tests' time
            began = time.monotonic()
            part = self._once(side, tests, timed[total.done :], each, left)
            left -= time.monotonic() - began
            if self._adds_packages(side, part.missing):
                total, left = _Printed(), self.seconds
            elif not part.done:
                break
            else:
                ran, done = total.ran + part.ran, total.done + part.done
                outcomes = total.outcomes | part.outcomes
                total = _Printed(ran, done, outcomes, trouble=total.trouble or part.trouble)
        return total

    def _adds_packages(self, side: Attempt, modules: Iterable[str]) -> bool:
        allow = (*side.spec.allow, *self.allow)
        needs = (*self.allow, *declared_by(side.environment))
        lacking = {install_name(distribution_of(module)) for module in modules}
        self.lacked_packages = bool(lacking)
        # The allow-list holds far more than the tests should be made to wait for.
        new = {
            name for name in lacking - self.packages if name in needs and is_allowed(name, allow)
        }
        if len(self.packages) > 12 or any(self.runner.profiles.of(n).slow_import for n in new):
            return False
        self.packages |= new
        return bool(new)

    def _spec(self, side: Attempt) -> EnvironmentSpec:
        companions = sorted({*side.spec.companions, *self.packages} - {side.spec.package})
        return replace(
            side.spec, companions=tuple(companions), allow=(*side.spec.allow, *self.allow)
        )

    def _once(
        self,
        side: Attempt,
        tests: Snapshot,
        groups: list[tuple[str, list[str], float]],
        each: bool,
        seconds: float,
    ) -> _Printed:
        if not groups:
            return _Printed()
        plan = {
            "groups": groups,
            "each": each,
            "seconds": min(seconds, 0.85 * self.runner.request.limits.seconds),
            "root": self.patch.root,
            "modules": sorted(self.patch.modules or ()),
        }
        source = (Path(__file__).with_name("inside") / "run_suite.py").read_text("utf-8")
        program = Program(
            _SCRIPT,
            checkout=self._folder(tests, side),
            library_edits=side.program.library_edits,
            helpers={"run_suite.py": source, "plan.json": json.dumps(plan)},
        )
        run = self.runner.run(self._spec(side), program)[1]
        try:
            return TypeAdapter(_Printed).validate_json(run.stdout.strip().rpartition("\n")[2])
        except ValueError:
            why = (
                f"they went over the limit on {run.limit}" if run.limit else "pytest did not start"
            )
            raise NoTests(why) from None

    def _folder(self, tests: Snapshot, side: Attempt) -> Path:
        """The tests and their settings; and the side's code too, if no environment has it."""
        patch, key = self.patch, (id(tests), id(side))
        if key not in self._folders:
            folder = self._folders[key] = self.runner.enter_context(self.runner.lab.scratch())
            visible = (path for path in tests.files if not re.search(r"(^|/)\.", path))
            paths = [
                p for p in visible if patch.is_for_tests(p) or not ("/" in p or patch.is_code(p))
            ]
            tests.write(folder / "tree", paths)
            if patch.modules is None:
                code = patch.head if side is self.after else patch.base
                code.write(folder / "tree", [path for path in code.files if patch.is_code(path)])
        return self._folders[key]


def _grouped(names: Iterable[str]) -> list[Group]:
    groups: dict[str, list[str]] = {}
    for path, _, name in (each.partition("::") for each in sorted(names)):
        groups.setdefault(path, []).extend([name] if name else [])
    return [*groups.items()]

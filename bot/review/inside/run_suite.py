"""Runs groups of a library's tests, each in a fork, and prints what came of them as JSON."""

import importlib
import json
import os
import re
import shutil
import signal
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

TREE = Path("/tmp/tree")
EVENTS, OUTPUT = TREE.with_name("events"), TREE.with_name("output")
OPTIONS = ["-q", "--tb=line", "--assert=plain", "--maxfail=0", "-p", "no:cacheprovider"]
USAGE_ERROR = 4
MOST_FAILURES = 100
_MISSING = re.compile(r"No module named '(\w+)|could not import '(\w+)")


def run_suite() -> None:
    """Each group is a file, the names of its tests to run, and the seconds that each may take."""
    plan = json.loads(Path("plan.json").read_text("utf-8"))
    deadline = time.monotonic() + plan["seconds"]
    _lay_out(plan["root"], plan["modules"])
    outcomes: dict[str, str] = {}
    done, options, missing, trouble = 0, OPTIONS, set(), ""
    for group in plan["groups"]:
        if time.monotonic() > deadline or [*outcomes.values()].count("failed") > MOST_FAILURES:
            break
        status = _in_fork(group, options, deadline)
        if status == USAGE_ERROR and options is OPTIONS:  # for a plug-in that is not installed
            options = [*OPTIONS, "-o", "addopts=", "-W", "default"]
            status = _in_fork(group, options, deadline)
        found = dict(map(json.loads, EVENTS.read_text("utf-8").split("\n")[:-1]))
        if status is not None:  # the process died in a test that is still "started"
            found = {
                group[0]: "failed",
                **{n: o.replace("started", "failed") for n, o in found.items()},
            }
        for name, outcome in (pair for pair in found.items() if pair[1] != "started"):
            outcomes[name] = outcome if outcomes.get(name, outcome) == outcome else "flaky"
        said = OUTPUT.read_text("utf-8", "replace")
        missing |= {a or b for a, b in _MISSING.findall(said)}
        trouble = trouble or "".join(re.findall(r"\w*(?:Error|error): .*", said)[-1:])[:200]
        done += 1
    ran = sum("::" in name and outcome != "skipped" for name, outcome in outcomes.items())
    shown = {n: o for n, o in outcomes.items() if plan["each"] or o in ("failed", "late")}
    result = {"ran": ran, "done": done, "missing": sorted(missing)[:20], "trouble": trouble}
    print("\n" + json.dumps(dict(result, outcomes=shown)))


def _lay_out(root: str, modules: "list[str]") -> None:
    """The tests, with the installed library linked in where the repository has its source."""
    shutil.copytree("/checkout/tree", TREE)
    for spec in filter(None, map(find_spec, modules)):
        for place in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
            for source in (path for path in (place, *place.rglob("*")) if path.is_file()):
                link = TREE / root / source.relative_to(place.parent)
                if "tests" not in link.parts:
                    link.parent.mkdir(parents=True, exist_ok=True)
                    with suppress(FileExistsError):
                        link.symlink_to(source)
    os.chdir(TREE)
    sys.path[:0] = [str(TREE / root), str(TREE)]
    for module in ("pytest", *modules):
        with suppress(Exception):
            importlib.import_module(module)


def _in_fork(group: Any, options: "list[str]", deadline: float) -> "int | None":
    """pytest's exit status; None if it was stopped at the deadline."""
    EVENTS.write_text("")
    child = os.fork()
    if not child:
        status = 1
        try:
            os.setsid()
            output = os.open(OUTPUT, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            os.dup2(output, 1), os.dup2(output, 2)
            pytest = importlib.import_module("pytest")
            status = int(pytest.main([group[0], *options], plugins=[_Watcher(*group)]))
            sys.stdout.flush()
        finally:
            os._exit(status)
    while time.monotonic() < deadline:
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            return status >> 8
        time.sleep(0.01)
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)
    OUTPUT.touch()
    return None


class _Watcher:
    def __init__(self, path: str, names: "list[str]", seconds: float) -> None:
        self.path, self.names, self.seconds = path, names, seconds
        self.collected, self.outcome = "passed", ""

    def pytest_collectreport(self, report: Any) -> None:
        self.collected = self.collected if report.passed else report.outcome

    def pytest_collection_modifyitems(self, items: "list[Any]") -> None:
        starts = tuple(
            f"{self.path}::{name}{end}" for name in self.names for end in (":", "[", " ")
        )
        wanted = (item for item in items if f"{self._name(item.nodeid)} ".startswith(starts))
        items[:] = [item for item in wanted if "slow" not in item.keywords]
        self._note(self.path, self.collected)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.outcome = "passed"
        self._note(self._name(nodeid), "started")
        signal.signal(signal.SIGALRM, self._too_long)
        signal.setitimer(signal.ITIMER_REAL, self.seconds, 1)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.outcome = report.outcome if self.outcome == "passed" else self.outcome
        if report.when != "setup":
            signal.setitimer(signal.ITIMER_REAL, 0)
        if report.when == "teardown":
            self._note(self._name(report.nodeid), self.outcome)

    def _too_long(self, *_: object) -> None:
        self.outcome = "late"
        raise TimeoutError

    def _name(self, nodeid: str) -> str:
        return f"{self.path}::{nodeid.partition('::')[2].replace('::()', '')}"

    def _note(self, name: str, outcome: str) -> None:
        with EVENTS.open("a", encoding="utf-8") as file:
            file.write(json.dumps([name, outcome]) + "\n")

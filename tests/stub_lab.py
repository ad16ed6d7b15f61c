"""A lab with no sandbox and no index, for a made-up library `shop`. A run takes a millisecond.

It runs scripts in this process, so it is only for scripts that the tests themselves hold.
"""

import ast
import io
import sys
import traceback
import warnings
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from datetime import date
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import patch

from bot.config import Config
from bot.repro.environments.spec import Environment, EnvironmentUnavailable
from bot.repro.reproduce import reproduce
from bot.repro.request import Request
from bot.repro.runs import Observation, Run
from bot.repro.sandbox.results import SCRIPT, RecordedException, raised_from
from bot.triage.compose import compose
from bot.triage.values import Assessment
from classifiers.reading.code.syntax import first_line, statement_sources
from classifiers.reading.report import read_report
from classifiers.thread import Comment, Thread

SITE = "/stub/site-packages"


class StubLab:
    """`history` has the source of `shop` for each release, or None if it can't be installed."""

    def __init__(self, history):
        self.history, self.ran = history, []

    def check(self):
        pass

    def releases(self, package):
        return list(self.history)

    def resolve(self, package, named):
        return named if named in self.history else None

    def release_date(self, package, version):
        return date(2024, 1, 1)

    def environment(self, spec, progress=None):
        if self.history[spec.version] is None:
            raise EnvironmentUnavailable("It has no wheel.")
        installed = {"shop": spec.version, **dict(spec.pins)}
        return Environment("shop", spec.version, "3.11", installed, Path(SITE))

    @contextmanager
    def warm(self, environment, limits, preload):
        yield SimpleNamespace(run=lambda program, stop: self.run(environment, program, limits))

    def run(self, environment, program, limits, stop=None):
        self.ran.append(environment.version)
        shop = ModuleType("shop")
        shop.INSTALLED = environment.installed
        exec(compile(self.history[environment.version], f"{SITE}/shop.py", "exec"), vars(shop))
        with patch.dict(sys.modules, shop=shop):
            return _run(program)


def _run(program):
    watch, names, status = program.watch, {"__name__": "__main__"}, None
    body, sources = ast.parse(program.script).body, statement_sources(program.script)
    trace = [Observation(n, sources[n], first_line(node)) for n, node in enumerate(body)]
    for index, node in enumerate(body):
        trace[index], status = _observe(trace[index], node, names, watch)
        raised = trace[index].raised
        if status is not None or (raised and (not watch or raised.type in watch.stop_at)):
            break
    raised = next((seen.raised for seen in trace if seen.raised), None)
    return Run(
        "raised" if raised else "exited" if status else "passed",
        0,
        "".join(seen.stdout for seen in trace),
        "".join(seen.stderr for seen in trace),
        raised,
        exit_status=status,
        trace=tuple(trace) if watch else (),
    )


def _observe(seen, node, names, watch):
    out, err, lines, files, status = io.StringIO(), io.StringIO(), set(), set(), None

    def on_line(frame, event, _):
        path = frame.f_code.co_filename
        lines.update([frame.f_lineno] * (path == SCRIPT and event == "line"))
        files.update([path.removeprefix(f"{SITE}/")] * path.startswith(SITE))
        return on_line if path == SCRIPT else None

    is_value, tracer = isinstance(node, ast.Expr), sys.gettrace()
    tree = ast.Expression(node.value) if is_value else ast.Module([node], [])
    code = compile(tree, SCRIPT, "eval" if is_value else "exec")
    with redirect_stdout(out), redirect_stderr(err), warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        sys.settrace(on_line if watch and watch.lines else tracer)
        try:
            value = eval(code, names)
            if isinstance(node, ast.Assign) and isinstance(node.targets[-1], ast.Name):
                value = names[node.targets[-1].id]
            shown = () if value is None else (repr(value), str(value))
            seen = replace(seen, values=shown[: 1 + is_value])
        except SystemExit as end:
            status = end.code or 0
        except Exception as error:
            stack = traceback.extract_tb(error.__traceback__)[1:]
            frames = [(frame.filename, frame.lineno, frame.name) for frame in stack]
            found = {"type": type(error).__name__, "message": str(error), "frames": frames}
            seen = replace(seen, raised=raised_from(RecordedException(**found, causes=[]), SITE))
        finally:
            sys.settrace(tracer)
    said = tuple(f"{each.category.__name__}: {each.message}" for each in warned)
    outputs = {"stdout": out.getvalue(), "stderr": err.getvalue() + "\n".join(said)}
    ran = {"lines": tuple(lines), "files": tuple(files), "warnings": said}
    return replace(seen, reached=True, finished=True, **outputs, **ran), status


def releases(changes, count=10):
    """1.0 to 1.9, where each has the source of the last change up to it."""
    history, source = {}, None
    for minor in range(count):
        source = history[f"1.{minor}"] = changes.get(f"1.{minor}", source)
    return history


def triage(lab, body, *comments, title="It is off", reported="1.5", **options):
    """The triage of a report, on a StubLab or on a history's changes."""
    lab = lab if isinstance(lab, StubLab) else StubLab(releases(lab))
    posts = tuple(Comment(text, f"user{n}") for n, text in enumerate(comments))
    said = f"shop {reported}, " * bool(reported)
    thread = Thread("o/shop", 1, title, f"{body}\n\n{said}Python 3.11, Linux", "ann", posts)
    report = read_report(thread, "shop")
    request = Request(report, f"{title}\n{thread.body}", None, report.suggestions, ("shop",))
    request = replace(request, **options)
    assessment = Assessment("o/shop", 1, title, "", Config(), "bug", report, request=request)
    return compose(assessment, reproduce(request, lab))

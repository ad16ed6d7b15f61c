"""Runs a program in this process, and reports it as the sandbox would. For the stub lab."""

import ast
import io
import os
import sys
import tempfile
import threading
import traceback
import warnings
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from bot.repro.runs import Observation, Run
from bot.repro.sandbox.results import (
    SCRIPT,
    WORKING_FOLDER,
    RecordedException,
    frame_at,
    raised_from,
)
from bot.repro.sandbox.staging import CHECKOUT, relative_path
from classifiers.reading.code.syntax import first_line, statement_sources

SITE = "/stub/site-packages"

# In place of pytest, for a regression test that takes no fixture.
_RUN_TEST = """
import importlib, pytest

def run_test(path):
    names = vars(importlib.import_module(path.removesuffix(".py")))
    [test] = [value for name, value in names.items() if name.startswith("test_")]
    try:
        test()
    except pytest.fail.Exception as failure:
        raise failure.__context__
"""


def files_under(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def run_here(environment, program):
    """A library can read the versions around it from the global INSTALLED."""
    helpers = {str(relative_path(name)): text for name, text in program.helpers.items()}
    own = files_under(program.checkout) if program.checkout else {}
    roots = {
        SITE: files_under(environment.site_packages) | program.library_edits,
        CHECKOUT: own | program.checkout_edits,
        WORKING_FOLDER: helpers | {"run_test.py": _RUN_TEST},
    }
    importer = _Importer(roots, {"INSTALLED": environment.installed})
    with (
        importer.installed(),
        patch.object(sys, "argv", [SCRIPT, *program.arguments]),
        patch.dict(os.environ, program.variables),
        _recorder(program) as recorder,
    ):
        return _run(program, recorder)


@contextmanager
def _recorder(program):
    """The real one that the program asks for, if any."""
    path = getattr(program.watch, "recorder", "")
    if not path:
        yield None
        return
    tracer, settings = threading.gettrace(), str(Path(path).with_name("settings.json"))
    with tempfile.TemporaryDirectory() as folder, patch.object(sys, "path", [*sys.path, SITE]):
        Path(folder, "settings.json").write_text(program.helpers[settings])
        names = {"__file__": f"{folder}/recorder.py"}
        exec(program.helpers[f"{path}.py"], names)
        yield SimpleNamespace(**names)
    threading.settrace(tracer)


class _Importer:
    """Imports from texts, under the paths that they have in the sandbox. A later root wins."""

    def __init__(self, roots, names):
        self._names, self._modules = names, {}
        for root, files in roots.items():
            for path in (path for path in files if path.endswith(".py")):
                module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
                self._modules[module] = f"{root}/{path}", files[path]

    @contextmanager
    def installed(self):
        hidden = {name: sys.modules.pop(name) for name in self._modules if name in sys.modules}
        try:
            with patch.object(sys, "meta_path", [self, *sys.meta_path]):
                yield
        finally:
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)

    def find_spec(self, name, *_):
        return ModuleSpec(name, self, is_package=True) if name in self._modules else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        path, source = self._modules[module.__name__]
        vars(module).update(self._names)
        exec(compile(source, path, "exec"), vars(module))


def _run(program, recorder):
    watch, names, status = program.watch, {"__name__": "__main__"}, None
    body, sources = ast.parse(program.script).body, statement_sources(program.script)
    trace = [Observation(n, sources[n], first_line(node)) for n, node in enumerate(body)]
    for index, node in enumerate(body):
        trace[index], status = _observe(trace[index], node, names, watch, recorder)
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


def _observe(seen, node, names, watch, recorder):
    out, err, lines, files, status = io.StringIO(), io.StringIO(), set(), set(), None

    def on_line(frame, event, _):
        path = frame.f_code.co_filename
        lines.update([frame.f_lineno] * (path == SCRIPT and event == "line"))
        place = frame_at(path, 0, "", SITE)
        if place.origin in ("library", "checkout") and frame.f_code.co_name != "<module>":
            files.add(place.path)
        return on_line if path == SCRIPT else None

    is_value, tracer = isinstance(node, ast.Expr), sys.gettrace()
    tree = ast.Expression(node.value) if is_value else ast.Module([node], [])
    code = compile(tree, SCRIPT, "eval" if is_value else "exec")
    with redirect_stdout(out), redirect_stderr(err), warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        sys.settrace(on_line if watch and watch.lines else tracer)
        if recorder:
            recorder.start()
        try:
            value = eval(code, names)
            if isinstance(node, ast.Assign) and isinstance(node.targets[-1], ast.Name):
                value = names[node.targets[-1].id]
            if watch and value is not None:
                displays = watch.displays[: None if is_value else 1]
                shown = (eval(each.replace("{value}", "v"), {"v": value}) for each in displays)
                seen = replace(seen, values=tuple(map(str, shown)))
        except SystemExit as end:
            status = end.code or 0
        except Exception as error:
            stack = traceback.extract_tb(error.__traceback__)[1:]
            own = (f for f in stack if f.filename != __file__ and "<frozen" not in f.filename)
            frames = [(frame.filename, frame.lineno, frame.name) for frame in own]
            found = {"type": type(error).__name__, "message": str(error), "frames": frames}
            seen = replace(seen, raised=raised_from(RecordedException(**found, causes=[]), SITE))
        finally:
            seen = replace(seen, recorded=recorder.stop() if recorder else "")
            sys.settrace(tracer)
    said = tuple(f"{each.category.__name__}: {each.message}" for each in warned)
    outputs = {"stdout": out.getvalue(), "stderr": err.getvalue() + "\n".join(said)}
    ran = {"lines": tuple(lines), "files": tuple(files), "warnings": said}
    return replace(seen, reached=True, finished=True, **outputs, **ran), status

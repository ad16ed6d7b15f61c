"""Runs a script one top-level statement at a time, and logs what each one does."""

# Importing ast, pathlib or typing would slow every run.

import _ast
import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from mmap import mmap
    from typing import Any

CLOCK_BYTES = 32  # at the log's start: when a line of the script last began
VALUE_LENGTH = 4000
MOST_ITEMS = 5000
MOST_FILES = 400
SECONDS_FOR_VALUES = 3.0
NO_STATEMENT = -1
FUTURE_FLAGS = 0x1FF0000


class Watcher:
    def __init__(
        self,
        path: str,
        watch: "dict[str, Any]",
        log: "mmap",
        describe: "Callable[[BaseException], object]",
    ) -> None:
        self.path = path
        self.watch = watch
        self.log = log
        self.describe = describe
        self.pid = os.getpid()
        self.flags = 0
        self.seconds_left = SECONDS_FOR_VALUES
        self.lines: set[int] = set()
        self.files: set[str] = set()
        self.recorded = ""
        folder, _, name = watch.get("recorder", "").rpartition("/")
        sys.path += [f"{os.getcwd()}/{folder}"] if name else []  # noqa: PTH109
        self.recorder = __import__(name) if name else None
        log.write(b" " * CLOCK_BYTES)

    def run(self, source: bytes, namespace: "dict[str, Any]") -> int:
        """Returns 1 if a statement raised. Later ones still run, as at a prompt."""
        tree: Any = compile(source, self.path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        status = 0
        for index, node in enumerate(list(tree.body)):
            self._write({"index": index})
            entry: dict[str, Any] = {"index": index, "finished": True}
            try:
                entry.update(self._values(node, self._execute(index, node, tree, namespace)))
            except SystemExit:
                self._write(dict(entry, recorded=self.recorded))
                raise
            except BaseException as error:
                _drop_own_frames(error)
                entry["raised"] = self.describe(error)
                sys.excepthook(type(error), error, error.__traceback__)
                status = 1
            entry.update(figures=_figures(), lines=sorted(self.lines), recorded=self.recorded)
            self._write(dict(entry, files=sorted(self.files)[:MOST_FILES]))
            self.lines, self.files = set(), set()
            if "raised" in entry and entry["raised"]["type"] in self.watch["stop_at"]:
                break
        return status

    def _execute(self, index: int, node: "Any", tree: "Any", namespace: "dict[str, Any]") -> object:
        """The statement's value, or the one that it gives to a single name."""
        _mark_output(index)
        tree.body = [node]
        if isinstance(node, _ast.Expr):
            code = compile(_ast.Expression(node.value), self.path, "eval", self.flags, True)
        else:
            code = compile(tree, self.path, "exec", self.flags, True)
        self.flags |= code.co_flags & FUTURE_FLAGS
        if self.watch["lines"]:
            sys.settrace(self._on_call)
        if self.recorder:
            self.recorder.start()
        try:
            value = eval(code, namespace)
        finally:
            self.recorded = self.recorder.stop() if self.recorder else ""
            if self.watch["lines"]:
                sys.settrace(None)
        if index == 0 and isinstance(value, str):
            namespace["__doc__"] = value
        if isinstance(node, _ast.Assign) and isinstance(node.targets[-1], _ast.Name):
            return namespace.get(node.targets[-1].id)
        return value

    def _values(self, node: object, value: object) -> "dict[str, Any]":
        """Each way that the value is shown. Nothing is iterated over."""
        if value is None or self.seconds_left < 0:
            return {}
        if type(value) in (list, tuple, str, bytes):
            value = value[:MOST_ITEMS]  # type: ignore[index]
        elif type(value) in (dict, set) and len(value) > MOST_ITEMS:  # type: ignore[arg-type]
            return {}
        _mark_output(NO_STATEMENT)
        started = time.monotonic()
        found: dict[str, Any] = {"values": []}
        for display in self.watch["displays"][: None if isinstance(node, _ast.Expr) else 1]:
            try:
                text = str(eval(display.replace("{value}", "value"), {"value": value}))
            except Exception as error:
                _drop_own_frames(error)
                found.setdefault("display_error", self.describe(error))
                text = ""
            found["values"].append(text[:VALUE_LENGTH].encode("utf-8", "replace").decode())
        self.seconds_left -= time.monotonic() - started
        return found

    def _on_call(self, frame: "Any", event: str, _: object) -> "Any":
        code = frame.f_code
        if code.co_filename != self.path:
            if code.co_name != "<module>":
                self.files.add(code.co_filename)
            return None
        if event == "line":
            self.lines.add(frame.f_lineno)
            self.log[:CLOCK_BYTES] = b"%32f" % time.monotonic()
        return self._on_call

    def _write(self, entry: "dict[str, Any]") -> None:
        data = json.dumps(entry).encode() + b"\n"
        if os.getpid() == self.pid and self.log.tell() + len(data) < len(self.log):
            self.log.write(data)


def _drop_own_frames(error: BaseException) -> None:
    entry = error.__traceback__
    while entry and entry.tb_frame.f_code.co_filename in (__file__, "<string>"):
        entry = entry.tb_next
    error.__traceback__ = entry


def _mark_output(index: int) -> None:
    """Tells the host whose output follows, on both streams."""
    for descriptor, stream in ((1, sys.stdout), (2, sys.stderr)):
        try:
            stream.flush()
            os.write(descriptor, b"\x1e%d\x1e" % index)
        except Exception:
            pass  # the script has closed or replaced it


def _figures() -> "list[int]":
    """How many axes each open figure has."""
    try:
        managers = sys.modules["matplotlib._pylab_helpers"].Gcf.get_all_fig_managers()
        return [len(manager.canvas.figure.axes) for manager in managers[:20]]
    except Exception:
        return []

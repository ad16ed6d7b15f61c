"""Records which of the library's functions and lines run, here and in child processes."""

# Importing pathlib or typing would slow every run.
# ruff: noqa: PTH107, PTH118, PTH120, PTH123, PTH208

import atexit
import json
import os
import sys
import threading
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = os.path.dirname(__file__)
SECONDS = 15.0  # of one statement. It then runs on unrecorded.
CALLS_WITH_LINES = 100  # of one function; later calls seldom reach a new line
MOST_VALUES = 100000

with open(os.path.join(FOLDER, "settings.json")) as file:
    MODULES = json.load(file)

_functions: "dict[int, Any]" = {}  # by the id of their code; None for what is not the library's
_codes: "list[object]" = []  # kept, so that no id is used twice
_returners: "dict[int, Any]" = {}  # by a value's id: the value, then the functions that gave it
_state: "dict[str, Any]" = {"tick": 0, "depth": 0, "imports": 0, "until": 0.0, "result": None}


def start() -> None:
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if FOLDER not in paths:
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [FOLDER, *paths]))
    _state.update(depth=0, imports=0, until=time.monotonic() + SECONDS, result=None)
    threading.settrace(_on_call)
    sys.settrace(_on_call)


def stop() -> str:
    """What ran since `start`, as JSON."""
    found = _taken()
    for name in (name for name in os.listdir(FOLDER) if name.endswith(".calls")):
        with open(os.path.join(FOLDER, name)) as file:
            found += json.loads(file.read() or "[]")
        os.remove(os.path.join(FOLDER, name))
    return json.dumps(found)


def start_in_child() -> None:
    """Records until the process ends, and leaves that for the parent."""

    def save() -> None:
        found = _taken()
        with open(os.path.join(FOLDER, f"{os.getpid()}.calls"), "w") as file:
            json.dump(found, file)

    def exit_at_once(status: int, leave: "Any" = os._exit) -> None:
        save()
        leave(status)

    atexit.register(save)
    vars(os)["_exit"] = exit_at_once
    start()


def _taken() -> "list[Any]":
    sys.settrace(None)
    for place, function in enumerate(_returners.get(_state["result"], [None])[1:]):
        function["gave_result"] = function["gave_result"] or place + 1
    found = [dict(f, lines=sorted(f["lines"])) for f in list(_functions.values()) if f]
    _functions.clear()
    _returners.clear()
    return found


def _new(frame: "Any") -> "dict[str, Any] | None":
    path = frame.f_code.co_filename
    roots = [root for root in sys.path if root and path.startswith(root + "/")]
    file = path[len(max(roots, key=len)) + 1 :] if roots else ""
    _codes.append(frame.f_code)
    if file.partition("/")[0].partition(".")[0] not in MODULES:
        return None
    counts = dict.fromkeys(("calls", "last", "gave_none", "gave_result", "at_import"), 0)
    return dict(counts, file=file, line=frame.f_code.co_firstlineno, depth=999, lines=set())


def _on_call(frame: "Any", event: str, _: object) -> "Any":
    key = id(frame.f_code)
    if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
        _state["imports"] += 1
        return _in_import
    if key not in _functions:
        _functions[key] = _new(frame)
    function = _functions[key]
    if function is None:
        return None
    if _state["imports"]:
        function["at_import"] = 1
        return None
    _state["tick"] += 1
    if not _state["tick"] % 1000 and time.monotonic() > _state["until"]:
        sys.settrace(None)
    function["calls"] += 1
    function["depth"] = min(function["depth"], _state["depth"])
    _state["depth"] += 1
    if function["calls"] > CALLS_WITH_LINES and hasattr(frame, "f_trace_lines"):
        frame.f_trace_lines = False
    return _in_function


def _in_import(frame: "Any", event: str, _: object) -> "Any":
    _state["imports"] -= event == "return"
    return _in_import


def _in_function(frame: "Any", event: str, value: object) -> "Any":
    function = _functions.get(id(frame.f_code))
    if function and event == "line":
        function["lines"].add(frame.f_lineno)
    elif function and event == "return":
        _state["depth"] -= 1
        function["last"] = _state["tick"]
        if value is None:
            function["gave_none"] = _state["tick"]
        elif len(_returners) < MOST_VALUES and not isinstance(value, bool):
            returners = _returners.setdefault(id(value), [value])
            returners += [function] * (len(returners) < 12)
            _state["result"] = id(value) if _state["depth"] == 0 else _state["result"]
    return _in_function

"""Runs one script as `__main__` in a freshly forked process, and records what it raised."""

# Importing pathlib or typing would slow every run.
# ruff: noqa: PTH103, PTH118, PTH120, PTH123

import atexit
import builtins
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mmap import mmap
    from typing import Any

    from bot.repro.sandbox.inside import statement_watcher
else:
    import statement_watcher

MESSAGE_LENGTH = 20000
FRAMES_AT_EACH_END = 60
CAUSES = 8

# Replacing sys.modules["__main__"] would otherwise free the supervisor's globals.
_supervisor = sys.modules["__main__"]


def run_script(request: "dict[str, Any]", record: "mmap", log: "mmap") -> int:
    """Returns the exit status that `python script.py` would have had."""
    path = request["script"]
    _write_files(request["files"], os.path.dirname(path))
    main = type(sys)("__main__")
    main.__dict__.update(__file__=path, __builtins__=builtins, __cached__=None)
    sys.modules["__main__"] = main
    sys.argv = [path, *request["arguments"]]
    sys.path[:1] = [os.path.dirname(path), *request["import_paths"]]
    sys.path_importer_cache.pop(os.path.dirname(path), None)
    if request["import_paths"]:
        os.environ["PYTHONPATH"] = os.pathsep.join(request["import_paths"])
    own_pid = os.getpid()
    try:
        with open(path, "rb") as file:
            source = file.read()
        if request["watch"]:
            watcher = statement_watcher.Watcher(path, request["watch"], log, _describe)
            return watcher.run(source, main.__dict__)
        exec(compile(source, path, "exec", dont_inherit=True), main.__dict__)
    except SystemExit as request_to_exit:
        return _exit_status(request_to_exit.code)
    except BaseException as error:
        if error.__traceback__:
            error.__traceback__ = error.__traceback__.tb_next
        if os.getpid() == own_pid:
            record.write(json.dumps(_describe(error)).encode() + b"\n")
        sys.excepthook(type(error), error, error.__traceback__)
        return 1
    return 0


def exit_without_teardown(status: int) -> None:
    """Does what a script can observe of an exit. Unloading TensorFlow takes longer than a run."""
    threading = sys.modules.get("threading")
    try:
        if threading:
            threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


def _write_files(files: "dict[str, str]", folder: str) -> None:
    for name, text in files.items():
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8", errors="replace", newline="") as file:
            file.write(text)
    os.chdir(folder)


def _exit_status(code: object) -> int:
    if code is None or isinstance(code, int):
        return (code or 0) & 0xFF
    print(code, file=sys.stderr)
    return 1


def _describe(error: BaseException) -> "dict[str, object]":
    frames = []
    entry = error.__traceback__
    while entry:
        code = entry.tb_frame.f_code
        frames.append((code.co_filename[:300], entry.tb_lineno or 0, code.co_name[:200]))
        entry = entry.tb_next
    if isinstance(error, SyntaxError) and not frames:
        frames.append((str(error.filename)[:300], error.lineno or 0, "<module>"))
    del frames[FRAMES_AT_EACH_END:-FRAMES_AT_EACH_END]
    causes: list[tuple[str, str]] = []
    cause = _cause_of(error)
    while cause is not None and len(causes) < CAUSES:
        causes.append((type(cause).__name__[:200], _message(cause)))
        cause = _cause_of(cause)
    return {
        "type": type(error).__name__[:200],
        "message": _message(error),
        "frames": frames,
        "causes": causes,
    }


def _cause_of(error: BaseException) -> "BaseException | None":
    if error.__cause__ is not None or error.__suppress_context__:
        return error.__cause__
    return error.__context__


def _message(error: BaseException) -> str:
    try:
        text = str(error.msg if isinstance(error, SyntaxError) and error.msg else error)
    except Exception:
        return "<exception str() failed>"
    if len(text) > MESSAGE_LENGTH:
        text = text[: MESSAGE_LENGTH // 2] + "\n...\n" + text[-MESSAGE_LENGTH // 2 :]
    return text.encode("utf-8", "replace").decode()

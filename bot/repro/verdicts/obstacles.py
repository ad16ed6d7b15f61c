"""Recognises failures that come from the sandbox's lacks, and so say nothing about the report."""

import re
from collections.abc import Mapping

from bot.repro.reasons import Reason
from classifiers.reading.distributions import distribution_of
from classifiers.reading.findings import Failure

# By reason. Each explains a failure even when the report shows the same words.
_LACKS = {
    "network": r"URL fetch failure|urlopen error|name resolution|Network is unreachable"
    r"|Name or service|Max retries exceeded|Could(n't| not) (resolve host|connect)"
    r"|Connection ?(refused|Error)|gaierror|failed to connect",
    "display": r"(?-i:\bDISPLAY\b)|no display name|connect to (display|X server)|headless"
    r"|platform plugin|interactive framework|cannot open display",
    "program": r"\b(latex|dvipng|ffmpeg|ghostscript|graphviz|pandoc|java|gcc|compiler|executable)\b"
    r".{0,60}(not (be )?found|not installed|unavailable|No such file)"
    r"|(Failed to (find|execute|process string with)|No such file or directory:?)"
    r" '?(tex|latex|dot)\b"
    r"|(unable to execute|command) '?(gcc|g\+\+|cc|gfortran)\b"
    r"|cannot open shared object|\bTensorRT\b|libnvinfer",
}
_NO_FILE = re.compile(
    r"(?i)FileNotFoundError|No such file or directory|(file|path|directory)\b.{0,200}does not exist"
    r"|Unable to (synchronously )?open file|No file or directory found|File not found"
    r"|Could not open '|Could not find directory|No files matched|Failed to find any matching files"
    r"|\.\w+ not found\.|Read-only file system|PermissionError|file or directory not found"
)
_NO_ACCELERATOR = re.compile(
    r"(?i)(unknown|no|not find|invalid|Cannot assign a)\b.{0,60}\bdevice\b.{0,200}[GT]PU:"
    r"|[GT]PU:\d.{0,40}unknown device|\bTPU (Name|system|cores?|devices?)|\bno (\w+ )?[GT]PUs?\b"
    r"|not compiled with CUDA|no NVIDIA driver|GPU device not found|libcuda|\bNCCL\b"
    r"|(Unknown|Unable to initialize) backend:? '?(gpu|tpu|cuda)|not linked with support for"
    r"|while parsing the device spec"
)
_NO_ROOM = re.compile(r"No space left on device|Disk quota exceeded|File too large")
_MISSING_MODULE = re.compile(r"No module named '?([\w.]+)")
_OPTIONAL = re.compile(
    r"(?i)pip3? install|conda install|optional dependenc|(must|please|need to|consider) install"
    r"|(not|to be|must be) installed|installed (IO )?backends|additional dependencies"
)
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_WRITES = re.compile(r"(?i)save|dump|write|export|checkpoint|\.to_\w+\(")


def obstacle_in(
    seen: Failure, message: str, script: str, installed: Mapping[str, str], as_reported: bool
) -> Reason | None:
    """What the sandbox lacked, if that explains `seen`, the core of the whole `message`."""
    text = f"{seen.type}: {seen.message}"
    for code, pattern in _LACKS.items():
        if re.search(pattern, text, re.IGNORECASE):
            return Reason(code)
    if _NO_ROOM.search(text):
        return Reason("over_limit", "disk space")
    if _NO_ACCELERATOR.search(text) and not (as_reported and "CPU" in text):
        return Reason("accelerator")
    if _NO_FILE.search(text) and not (as_reported and _WRITES.search(script)):
        return Reason("files")
    if (module := _MISSING_MODULE.search(text)) and distribution_of(module[1]) not in installed:
        return Reason("module", re.sub(r"(?<!^google)\..*", "", module[1]))  # only a namespace
    return None if as_reported else _unfinished(seen, message, script)


def asks_for_package(kind: str, message: str) -> bool:
    is_import = kind in ("ImportError", "ModuleNotFoundError")
    wants = is_import and re.search(r"(?i)require|install|need", message)
    return bool(wants or _MISSING_MODULE.search(message) or _OPTIONAL.search(message))


def _unfinished(seen: Failure, message: str, script: str) -> Reason | None:
    name = _UNDEFINED.search(seen.message) if seen.type == "NameError" else None
    in_library = any(frame.library for frame in seen.frames)
    if name and re.search(rf"\b{name[1]}\b", script):
        return Reason("undefined", name[1])
    # A library may pass on the whole output of a build that it started.
    if asks_for_package(seen.type, message) and not _MISSING_MODULE.search(seen.message):
        return Reason("optional")
    if seen.type == "EOFError" and "input(" in script:
        return Reason("input")
    if re.search(r"(?i)ellipsis|instantiate abstract", seen.message) and "..." in script:
        return Reason("elided")
    if "MemoryError" in seen.type or "OOM when allocating" in seen.message:
        return Reason("over_limit", "memory")
    if seen.type in ("SyntaxError", "IndentationError") and not in_library:
        return Reason("invalid", "on this version")
    if seen.type in ("IndexError", "AssertionError", "KeyError") and not in_library:
        if re.search(r"(?i)gpu|cuda", script):
            return Reason("accelerator")
        if re.search(r"argv\[|environ\[", script) and seen.type != "AssertionError":
            return Reason("arguments")
    return None

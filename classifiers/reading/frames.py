"""Reads stack frames as CPython, IPython, Colab, pytest and AutoGraph print them."""

import re
import sys
from collections.abc import Sequence
from functools import lru_cache

from classifiers.reading.dialects import RAISED
from classifiers.reading.findings import Frame

# One pattern a format, each matched against a stripped line. To teach a new format, add it here,
# and see that the quick filter _LIKE_A_FRAME lets its lines through.
_FORMATS = tuple(
    re.compile(pattern)
    for pattern in (
        # CPython, and AutoGraph from TensorFlow 2.7
        r'File "(?P<path>[^"]*)", line (?P<line>\d{1,9})'
        r"(?:,? in (?P<function>\S+))?(?: +\*{1,2}(?!\S))?(?P<code>.*)",
        # IPython 8
        r"File (?P<path>.{1,400}?):(?P<line>\d{1,9})(?:, in (?P<function>[^\s(]+).*)?$",
        r"(?P<path>Cell In ?\[\d+\]), line (?P<line>\d{1,9})(?:, in (?P<function>[^\s(]+).*)?",
        r"Input (?P<path>In \[\d+\]),? in (?P<function><[^>]*>|[^\s(]+)",
        # Older IPython, and Colab with its links
        r"\[?(?P<path><[\w-]+>|(?:[A-Za-z]:|[~/\\.])[^\]]{0,400}?\.pyx?c?|\S{1,400}\.pyx?c?)"
        r"(?:\]\([^)]*\))? in (?P<function><[^>]*>|[^\s(]+)(?:\(.*)?$",
        # AutoGraph before TensorFlow 2.7, and pytest
        r"(?P<path><[\w-]+>|(?:[A-Za-z]:|[~/\\.]).{0,400}?\.py|\S{1,400}\.py):(?P<line>\d{1,9})"
        r"(?:: in| ) ?(?P<function>[\w<>.]+)(?: +\*{1,2})?$",
    )
)
_LIKE_A_FRAME = re.compile(r"File |Cell In|Input In|\.py|<[\w-]+>")
_MARKED_LINE = re.compile(r"-*> *(\d{1,9})(?: +(.*))?$")
_NUMBERED_LINE = re.compile(r"\d+(?: |$)|\(\.\.\.\)")
_CONTEXT_LINES = 30
_MAX_LINE = 2000

_INSTALLED = re.compile(r"(?:site|dist)-packages/(?:[^/]+\.egg/)?([^/]+)")
_STANDARD = re.compile(r"(?:^|/)(?:lib(?:64)?/python[\d.]+|lib)/([^/]+)", re.I)
_SOURCE_TREE = re.compile(r"(?:^|/)(tensorflow(?:_core)?)/(?:python|contrib|lite)/|/(keras)/src/")
_DEBUGGER = re.compile(r"/(ptvsd|debugpy|pydev)/")
_COMPILED = re.compile(r"(\w+)/[\w/]+\.(?:pyx|pxi|pxd)$")


def frame_at(lines: Sequence[str], index: int) -> tuple[Frame, int] | None:
    """The frame that starts at this stripped line, and the index of the line after it."""
    found = _match(lines[index])
    if found is None:
        return None
    parts = found.groupdict()
    number = int(parts["line"]) if parts.get("line") else None
    code, after = (parts.get("code") or "").strip(), index + 1
    if marked := _marked_line(lines, after):
        number, code, after = marked
    elif not code and number is not None and after < len(lines) and _is_code(lines[after]):
        code, after = lines[after], after + 1
    path = parts["path"]
    return Frame(path, number, parts.get("function") or "", code, library_of(path)), after


def read_frames(lines: Sequence[str]) -> tuple[Frame, ...]:
    """Every frame in these stripped lines, whichever stack it belongs to."""
    found = (frame_at(lines, index) for index in range(len(lines)))
    return tuple(each[0] for each in found if each)


@lru_cache(maxsize=4096)
def library_of(path: str) -> str | None:
    """The top-level module that a file belongs to, "python", or None for the reporter's own."""
    path = re.sub(r"[\\/]+", "/", path)
    if installed := _INSTALLED.findall(path):
        return _module_name(installed[-1])
    if source := _SOURCE_TREE.search(path):
        return _module_name(source[1] or source[2])
    if compiled := _COMPILED.match(path):
        return compiled[1]
    if debugger := _DEBUGGER.search(path):
        return debugger[1]
    if "__autograph_generated_file" in path:
        return "tensorflow"
    if path.startswith("<__array_function__"):
        return "numpy"
    standard = any(_module_name(top) in sys.stdlib_module_names for top in _STANDARD.findall(path))
    return "python" if standard or path.startswith("<frozen ") else None


def _module_name(file_name: str) -> str:
    name = file_name.partition(".")[0]
    return "tensorflow" if name == "tensorflow_core" else name


def _match(line: str) -> re.Match[str] | None:
    if len(line) > _MAX_LINE or not _LIKE_A_FRAME.search(line):
        return None
    return next(filter(None, (pattern.match(line) for pattern in _FORMATS)), None)


def _marked_line(lines: Sequence[str], start: int) -> tuple[int, str, int] | None:
    """IPython's arrow line: its number and code, and where the listing around it ends."""
    marked, end = None, start
    for line in lines[start : start + _CONTEXT_LINES]:
        if marked is None and (arrow := _MARKED_LINE.match(line)):
            marked = int(arrow[1]), (arrow[2] or "").strip()
        elif not _NUMBERED_LINE.match(line):
            break
        end += 1
    return (*marked, end) if marked else None


_NOT_CODE = re.compile(
    rf"```|{RAISED}|Traceback \(|Node: |\[Previous line"
    r"|(?:\w+\.)*_?[A-Z]\w*(?:: |$)|\w+\.(?:error|timeout):"
)


def _is_code(line: str) -> bool:
    return bool(line) and not _NOT_CODE.match(line) and _match(line) is None


def path_parts(path: str) -> list[str]:
    """The folders and file name of a path from any operating system."""
    return path.replace("\\", "/").split("/")

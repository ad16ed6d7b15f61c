"""Rewrites the tracebacks of pytest, Rich, Django and code comments as CPython would print them."""

import re
from collections.abc import Iterator, Sequence

RAISED = "raised> "  # marks a line that is known to start with an exception's class
_HEADER = "Traceback (most recent call last)"
_PYTEST_MARKED = re.compile(r"> {2,}(\S.*)")
_PYTEST_ERROR = re.compile(r"E(?: {2,}(.*)| ((?:\w+\.)*(?:[A-Z]\w+|error): .*|assert .*))?$")
_CLASS = re.compile(r"(?:\w+\.)*(?:[A-Z]\w*[a-z]\w*|error)(?::|$)")
_PYTEST_PLACE = re.compile(r"(\S{1,400}\.py):(\d{1,9}):(?: (\w+))?$")
_RICH_PLACE = re.compile(r"│ (\S{1,400}):(\d{1,9}) in (\S+) *│?$")
_RICH_MARKED = re.compile(r"│ +❱ +\d+ (.*)")


def in_plain_dialect(lines: list[str], text: str) -> list[str]:
    """Rewrites tracebacks in CPython's layout. `lines` are those of `text`, stripped."""
    if any(line.startswith(("E ", "> E ")) for line in lines):
        quoted = any(line.startswith("> E ") for line in lines)
        lines = list(
            _from_pytest([x[1:].strip() if quoted and x[:2] == "> " else x for x in lines])
        )
    if "#" in text and _HEADER in text:
        lines = list(_from_comments(lines))
    if "❱" in text:
        lines = list(_from_rich(lines))
    if "Exception Value:" in text:
        lines = list(_from_django(lines))
    return lines


def _from_pytest(lines: Sequence[str]) -> Iterator[str]:
    """pytest's long style gives the failing line, then the error, and only then the place."""
    code = ""
    error: list[str] = []
    for line in lines:
        if (part := _PYTEST_ERROR.match(line)) and (error or line != "E"):
            error.append(part[1] or part[2] or "")
        elif place := _PYTEST_PLACE.match(line):
            yield from (f'File "{place[1]}", line {place[2]}', code, *_named(error, place[3]))
            code, error = "", []
        elif line or not error:
            yield from (*_unplaced(error), *[""] * bool(error), line)
            marked = _PYTEST_MARKED.match(line)
            code, error = marked[1] if marked else code, []
    yield from _unplaced(error)


def _unplaced(error: list[str]) -> list[str]:
    """With no frame to show that a class was raised, its line says so."""
    lines = _named(error, None)
    return [RAISED + lines[0], *lines[1:]] if lines and _CLASS.match(lines[0]) else lines


def _named(error: list[str], name: str | None) -> list[str]:
    if error and error[0].startswith("assert "):
        return [f"AssertionError: {error[0]}", "", *error[1:]]
    return error or ([name] if name else [])


def _from_comments(lines: Sequence[str]) -> Iterator[str]:
    inside = False
    for line in lines:
        inside = line[:2] in ("#", "# ") and (inside or _HEADER in line)
        yield line[1:].strip() if inside else line


def _from_rich(lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        if place := _RICH_PLACE.match(line):
            yield f'File "{place[1]}", line {place[2]}, in {place[3]}'
        elif marked := _RICH_MARKED.match(line):
            yield marked[1].strip("│ ")
        elif _HEADER in line:
            yield f"{_HEADER}:"
        elif not line.startswith(("│", "╰")):
            yield line


def _from_django(lines: Sequence[str]) -> Iterator[str]:
    name = ""
    for line in lines:
        label, _, value = line.partition(":")
        if label == "Exception Type":
            name = value.strip().partition(" ")[0]
        else:
            yield f"{name}:{value}" if label == "Exception Value" and name else line

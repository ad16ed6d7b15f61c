"""Rewrites the tracebacks of pytest, Rich and Django's error page as CPython would print them."""

import re
from collections.abc import Iterator, Sequence

_PYTEST_MARKED = re.compile(r"> {2,}(\S.*)")
_PYTEST_ERROR = re.compile(r"E(?: {2,}(.*)| (\w+Error.*))?$")
_PYTEST_PLACE = re.compile(r"(\S{1,400}\.py):(\d{1,9}):(?: (\w+))?$")
_RICH_PLACE = re.compile(r"│ (\S{1,400}):(\d{1,9}) in (\S+) *│?$")
_RICH_MARKED = re.compile(r"│ +❱ +\d+ (.*)")


def in_plain_dialect(lines: list[str], text: str) -> list[str]:
    """`lines` are those of `text`, stripped."""
    if "E  " in text or "E A" in text:
        lines = list(_from_pytest(lines))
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
            yield from (*_named(error, None), *[""] * bool(error), line)
            marked = _PYTEST_MARKED.match(line)
            code, error = marked[1] if marked else code, []
    yield from _named(error, None)


def _named(error: list[str], name: str | None) -> list[str]:
    if error and error[0].startswith("assert "):
        return [f"AssertionError: {error[0]}", "", *error[1:]]
    return error or ([name] if name else [])


def _from_rich(lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        if place := _RICH_PLACE.match(line):
            yield f'File "{place[1]}", line {place[2]}, in {place[3]}'
        elif marked := _RICH_MARKED.match(line):
            yield marked[1].strip("│ ")
        elif "Traceback (most recent call last)" in line:
            yield "Traceback (most recent call last):"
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

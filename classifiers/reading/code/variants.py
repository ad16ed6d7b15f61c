"""Reporters often paste the version that works. These put back what the report says fails."""

import ast
import re
from collections.abc import Iterator

from classifiers.reading.code.edits import edits_in
from classifiers.reading.code.lines import indent_of, looks_like_code
from classifiers.reading.code.replacing import replace_all
from classifiers.reading.code.syntax import nodes, parse, squeezed, undefined_names
from classifiers.reading.findings import Failure
from classifiers.reading.workspace import Workspace

_SWITCH = re.compile(r"\b([A-Za-z_]\w{2,40}) ?= ?(True|False)\b")
_EXPECTS_ERROR = re.compile(r"^(\s*)with (?:\w+\.)?(?:raises|assertRaises\w*)\(.*\):")
_UNCOMMENT = re.compile(r"(?i)un-?comment")
_FAILS = re.compile(r"(?i)\b(fails?|error|crash\w*|raises?|throws?|(not|n't) work\w*)\b")


def variants(workspace: Workspace, error: Failure | None, text: str) -> Iterator[Workspace]:
    """Guesses at the failing version of the code. A guess can reproduce, but never clear."""
    if workspace.flaw or error is None:
        return
    lines = workspace.code.rstrip("\n").split("\n")
    for changed, repair in (
        *_failing_line(lines, error),
        *_unguarded(workspace.code),
        *_uncommented(lines),
        *_switched(lines, text),
        *_replaced(workspace.code, text),
    ):
        code = "\n".join(changed) + "\n"
        if parse(code) and set(undefined_names(code)) <= set(undefined_names(workspace.code)):
            yield workspace.guess(repair, code)


def _bare(line: str) -> str:
    return indent_of(line) + re.sub(r"^\s*#+ ?", "", line)


def _failing_line(lines: list[str], error: Failure) -> Iterator[tuple[list[str], str]]:
    line = next((f.code.strip() for f in error.frames if f.library is None and f.code), None)
    if line is None:
        return
    wanted = squeezed(line)
    holders = [place for place, text in enumerate(lines) if wanted in squeezed(text)]
    if not holders:
        yield [*lines, line], "added the line that fails in the traceback"
    elif all(lines[place].lstrip().startswith("#") for place in holders):
        place = holders[0]
        changed = [*lines[:place], _bare(lines[place]), *lines[place + 1 :]]
        yield changed, "uncommented the line that fails in the traceback"


def _unguarded(code: str) -> Iterator[tuple[list[str], str]]:
    """A handler may hide the very error that the report shows."""
    lines = code.rstrip("\n").split("\n")
    guards = [node for node in nodes(code) if isinstance(node, ast.Try) and node.handlers]
    for handler in sorted((h for g in guards for h in g.handlers), key=lambda h: -h.lineno):
        if (first := handler.body[0]).lineno > handler.lineno:
            lines.insert(first.lineno - 1, " " * first.col_offset + "raise")
    lines = [_EXPECTS_ERROR.sub(r"\1if True:", line) for line in lines]
    if guards or lines != code.rstrip("\n").split("\n"):
        yield lines, "let the errors that it catches through"


def _uncommented(lines: list[str]) -> Iterator[tuple[list[str], str]]:
    """Commented code beside, or just under, a remark that it is the failing part."""
    changed, marked = [], False
    for line in lines:
        is_comment = line.lstrip().startswith("#")
        is_code = is_comment and looks_like_code(_bare(line))
        remark = _bare(line).partition("#")[2] if is_code else line
        marked = is_comment and (marked or bool(_UNCOMMENT.search(remark) or _FAILS.search(remark)))
        changed.append(_bare(line) if marked and is_code else line)
    if changed != lines:
        yield changed, "uncommented the lines that are marked as failing"


def _switched(lines: list[str], text: str) -> Iterator[tuple[list[str], str]]:
    """A switch that the report's own words, and not its code, set the other way."""
    code = "\n".join(lines)
    in_code = set(_SWITCH.findall(code))
    for name, value in dict.fromkeys(_SWITCH.findall(text) if in_code else ()):
        other = str(value == "False")
        if (name, other) in in_code and (name, value) not in in_code:
            switched = re.sub(rf"\b({name} ?= ?){other}\b", rf"\g<1>{value}", code)
            yield switched.split("\n"), f"set `{name}` to {value}, as the report does"
            return


def _replaced(code: str, text: str) -> Iterator[tuple[list[str], str]]:
    """As in "if I replace A with B, it crashes"."""
    sentences = (line for line in text.split("\n") if len(line) < 1000 and "`" in line)
    for edit in (e for line in sentences if _FAILS.search(line) for e in edits_in(line)):
        if edit.replace and (changed := replace_all(code, *edit.replace)) != code:
            yield changed.rstrip("\n").split("\n"), "made the change that the report says fails"
            return

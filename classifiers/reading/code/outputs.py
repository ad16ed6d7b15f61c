"""Finds the output that a report calls wrong, and the output that it expected."""

import re

from classifiers.reading.code.lines import starts_output
from classifiers.reading.code.pieces import Piece
from classifiers.reading.code.shell import invocations

_LONGEST_OUTPUT = 5000
_INTRODUCES_OUTPUT = re.compile(
    r"\b(outputs?|prints?|printed|results?|returns?|returned|gives?|gets?|got|shows?|produces?"
    r"|yields?|actual\w*)\b|输出|结果"
)
_ABOUT_SETUP = re.compile(r"version|environment|freeze|conda list|system info")
_WRONG_COMMENT = re.compile(
    r"(?i)#\s*(?:actual(?:ly)?|prints?|outputs?|returns?|gives|got|->|=>):? +(.+?)"
    r"(?:[,;(]? +\(?(?:but )?(?:expected|should be):? +(.+?)\)?)?\s*$"
)
_EXPECTED_COMMENT = re.compile(r"(?i)#\s*(?:expected|should (?:be|print)):? +(.+?)\s*$")
_VALUE = r"`((?:[-\d\[{('\"]|True|False|None|nan|inf|array\()[^`\n]{0,200})`"
_SAID_WRONG = re.compile(
    rf"(?<!should )(?<!to )\b(?:prints|returns|outputs|gives|[Ii] get|got|yields)"
    rf"(?: me)?:? {_VALUE}"
)
_SAID_RIGHT = re.compile(
    rf"(?:[Ee]xpect(?:ed)?(?: it)?(?: to \w+)?|should \w+|instead of|rather than):? {_VALUE}"
)


def said_to_print(text: str) -> str | None:
    """From "it returns `-1`", where the report says so of one value only."""
    values = set(_SAID_WRONG.findall(text))
    return values.pop() if len(values) == 1 else None


def said_to_be_right(text: str) -> str | None:
    values = set(_SAID_RIGHT.findall(text))
    return values.pop() if len(values) == 1 else None


def wrong_output(used: list[Piece], following: list[Piece]) -> str | None:
    """`used` make up the script; `following` come after it and before any other code."""
    shown = "\n".join(filter(None, (_clean(piece.output) for piece in used)))
    for piece in following if not shown else ():
        runs = invocations(piece.output)
        introduced = piece.role == "failing" or _INTRODUCES_OUTPUT.search(piece.lead)
        if piece.role in ("expected", "working") or _ABOUT_SETUP.search(piece.lead):
            continue
        if runs or introduced or not piece.lead:
            shown = _clean(runs[0].output if runs else piece.output)
            break
    return shown or _from_comments(used, _WRONG_COMMENT, 1)


def expected_output(used: list[Piece], pieces: list[Piece]) -> str | None:
    for piece in pieces:
        if piece.role == "expected" and piece not in used:
            runs = invocations(piece.output)
            if shown := _clean(runs[0].output if runs else piece.output):
                return shown
    return _from_comments(used, _WRONG_COMMENT, 2) or _from_comments(used, _EXPECTED_COMMENT, 1)


def _clean(output: str) -> str:
    """Printed values only: no logs, and nothing where there is a traceback."""
    if len(output) > _LONGEST_OUTPUT or "Traceback" in output:
        return ""
    lines = [line for line in output.split("\n") if line.strip() and not starts_output(line)]
    return "\n".join(lines) if lines != ["_No response_"] else ""


def _from_comments(used: list[Piece], pattern: re.Pattern[str], group: int) -> str | None:
    lines = (line for piece in used for line in piece.code.split("\n") if len(line) < 300)
    found = (pattern.search(line) for line in lines if "#" in line)
    return "\n".join(match[group] for match in found if match and match[group]) or None

"""Finds code in prose: pasted without fences, in a code span, or flattened onto one line."""

import re
from collections.abc import Iterator

from classifiers.reading.code.lines import (
    FRAME,
    IMPORT,
    indent_of,
    looks_like_code,
    open_brackets,
    starts_output,
)
from classifiers.reading.code.sessions import is_session
from classifiers.reading.code.syntax import parse

_HEADING = re.compile(r"#{2,6} \w|\*\*\w|.{0,60}\b([Cc]ode|reproduce|[Ss]cript|[Ee]xample):\s*$")
_FLAT_START = re.compile(r"(?<![\w.`])(import \w|from [\w.]+ import |[A-Za-z_]\w* ?= ?[A-Za-z_])")
_QUOTES_CODE = re.compile(r"Error\b|Exception\b|Traceback|\.py\b|-> ?\d|^\s*\d")
_ENGLISH_TOO = ("and", "or", "is", "in")
_LONGEST_FLAT_LINE = 3000
_STATEMENT_START = re.compile(r"import |from |[A-Za-z_][\w.]*(, ?\w+)* ?=[^=]|[A-Za-z_][\w.]*\(")


def code_in_prose(prose: str) -> Iterator[tuple[str, str, str]]:
    """Yield the text that leads up to some code, the code, and how it had to be recovered.

    The last has no code: it is the text that is left.
    """
    lines = prose.split("\n")
    in_output, place, lead_start = False, 0, 0
    while place < len(lines):
        line = lines[place] = _without_span_marks(lines[place])
        in_output = _still_output(in_output, line, lines[place - 1] if place else "")
        end, code, repair = place + 1, "", ""
        if is_session(line):
            end = _end_of_session(lines, place)
            code = "\n".join(lines[place:end])
        elif not (in_output and _QUOTES_CODE.search(line)) and (code := unflatten(line)):
            repair = "put the line breaks back"
        elif not in_output and looks_like_code(line):
            end = _end_of_code(lines, place)
            code = "\n".join(lines[place:end]).rstrip().rstrip("`")
            # One line among prose is a mention, unless it is a whole program.
            if sum(map(looks_like_code, lines[place:end])) < 2 and ";" not in code:
                code = ""
        if code:
            yield "\n".join(lines[lead_start:place]), code, repair
            lead_start = end
        place = end
    yield "\n".join(lines[lead_start:]), "", ""


def _without_span_marks(line: str) -> str:
    bare = line.strip()
    if bare.startswith("`") and "`" not in bare.strip("`"):
        return bare.strip("`").strip()
    return line


def _still_output(in_output: bool, line: str, previous: str) -> bool:
    """Tracebacks and messages quote code, so only an import or a heading ends one."""
    if starts_output(line):
        return True
    if in_output and (IMPORT.match(line[:300]) or _HEADING.match(line[:200])):
        return bool(FRAME.match(previous[:500]))
    return in_output


def _end_of_session(lines: list[str], start: int) -> int:
    for place in range(start + 1, len(lines)):
        if not lines[place - 1].strip() and not is_session(lines[place]):
            return place
    return len(lines)


def _end_of_code(lines: list[str], start: int) -> int:
    margin = len(indent_of(lines[start]))
    end, brackets, in_string = start + 1, max(0, open_brackets(lines[start])), False
    for place in range(start + 1, len(lines)):
        line = lines[place] = _without_span_marks(lines[place])
        if not line.strip() or re.match(r"\s*#(?!#+ \w)", line):
            continue
        continues = brackets > 0 or in_string or lines[place - 1].endswith("\\")
        in_body = len(indent_of(line)) > margin
        if starts_output(line) or not (continues or in_body or _is_statement(line)):
            break
        in_string ^= line.count('"""') % 2 == 1
        brackets = max(0, brackets + open_brackets(line))
        end = place + 1
    return end


def _is_statement(line: str) -> bool:
    bare = line.strip()
    return looks_like_code(line) or (bool(re.match(r"\w+[.\[]\w", bare)) and bool(parse(bare)))


def unflatten(line: str) -> str:
    """Simple statements that were joined by spaces, a line each; "" unless there are two."""
    if not 25 < len(line) < _LONGEST_FLAT_LINE or "(" not in line:
        return ""
    start = _FLAT_START.search(line)
    if not start or open_brackets(line[: start.start()]) or looks_like_code(line[: start.start()]):
        return ""
    found: list[str] = []
    rest = line[start.start() :].strip().rstrip("`")
    while _STATEMENT_START.match(rest) and (statement := _leading_statement(rest)):
        found.append(statement)
        rest = rest[len(statement) :].lstrip()
    code = "\n".join(found)
    return code if len(found) >= 2 and "(" in code else ""


def _leading_statement(text: str) -> str:
    """The longest start of the text that is one statement."""
    longest, brackets, misses = "", 0, 0
    for word in re.finditer(r"\S+", text):
        brackets += open_brackets(word[0])
        if brackets:
            continue
        if word[0].startswith("#") or misses > 4 or (longest and word[0] in _ENGLISH_TOO):
            break
        if parse(text[: word.end()]):
            longest, misses = text[: word.end()], 0
        else:
            misses += 1
    return longest

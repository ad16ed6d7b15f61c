"""Cuts a post into pieces of code and pieces of output, each with what its author calls it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from classifiers.reading.blocks import split_blocks
from classifiers.reading.code.lines import FRAME, IMPORT, looks_like_code, starts_output
from classifiers.reading.code.mending import mend
from classifiers.reading.code.sessions import is_session, read_session
from classifiers.reading.code.shell import Invocation, invocations
from classifiers.reading.code.syntax import called_names, statements
from classifiers.reading.code.unfenced import code_in_prose, unflatten

Role = Literal["failing", "working", "expected", "quoted", "unknown"]

_MOST_PIECES = 24
_OTHER_LANGUAGE = re.compile(
    r"c|cc|cpp|c\+\+|cmake|java|kotlin|swift|js|javascript|jsx|tsx?|typescript|go|rust|lua|vim|"
    r"ruby|json|ya?ml|toml|ini|xml|html|css|sql|diff|patch|dockerfile|gradle|bazel|mlir"
)
_NOT_PYTHON = re.compile(r"(?m)^\s*(#include|//|(const|let|var|local|public|void) \w)|;\n.*;$")
_REPR = re.compile(r"\s*(tf\.Tensor|array|tensor|TensorShape|TensorSpec|dtype|Index|Timestamp)\(")
_ROLES: tuple[tuple[Role, re.Pattern[str]], ...] = (
    (
        "failing",
        re.compile(
            r"\b(fail(s|ed|ing)?|crash\w*|raises?|throws?|breaks?|reproduc\w*|repro|actual\w*"
            r"|(not|n't|never) work\w*|current\w*|instead,? (i|it|we)|observed|wrong)\b"
        ),
    ),
    (
        "working",
        re.compile(
            r"\b(work ?-?arounds?|works|worked|(runs|is|are) (fine|ok)|without (any )?"
            r"(error|problem|issue)s?|no error|fix(ed|es)?|solution|solved?|succeeds|passes"
            r"|avoids? (it|this))\b"
        ),
    ),
    ("expected", re.compile(r"\b(expect\w*|should (be|print|give|return|output)|desired)\b")),
    ("quoted", re.compile(r"/blob/\S+|\b(source code of|implementation|caused by|culprit)\b")),
)


@dataclass(frozen=True)
class Piece:
    """Code, output, or both where they were pasted together."""

    role: Role
    lead: str  # the last line of prose before it
    code: str = ""
    output: str = ""
    repairs: tuple[str, ...] = ()
    guessed: bool = False
    flaw: str | None = None

    @property
    def file_name(self) -> str | None:
        """As the line before it, or its own first line, gives it."""
        heading = f"{self.lead[-80:]} {self.code[:80].partition(chr(10))[0]}"
        name = re.search(r"\b\w+\.py\b", heading) if self.code else None
        return name[0] if name else None


def read_pieces(post: str) -> list[Piece]:
    return list(islice(_pieces(post), _MOST_PIECES))


def _pieces(post: str) -> Iterator[Piece]:
    prose = ""
    for block in split_blocks(post):
        if block.fenced:
            if not _OTHER_LANGUAGE.fullmatch(block.language):
                yield piece_from(block.text, prose)
            prose = ""
            continue
        prose = block.text
        for lead, code, repair in islice(code_in_prose(prose), _MOST_PIECES):
            piece = piece_from(code, lead, (repair,) if repair else ())
            if (piece.code and not piece.flaw) or "\n" in piece.code.strip():
                yield piece


def piece_from(text: str, prose: str = "", repairs: tuple[str, ...] = ()) -> Piece:
    lead, role = _lead_and_role(prose)
    if is_session(text):
        code, output, more = read_session(text)
    elif inline := _inline_program(text):
        code, output = inline.inline_code or "", inline.output
        more = ("took the code out of a `python -c` command",)
    else:
        code, output = _split_at_output(text)
        more = ("separated the code from its output",) if output.strip() else ()
    if "\n" not in code.strip() and (lines := unflatten(code)):
        code, more = lines, (*more, "put the line breaks back")
    if _mostly_python(code):
        mended = mend(code)
        if mended.flaw or _does_something(mended.code):
            repairs = (*repairs, *more, *mended.repairs)
            return Piece(role, lead, mended.code, output, repairs, mended.guessed, mended.flaw)
    return Piece(role, lead, output=text)


def _inline_program(text: str) -> Invocation | None:
    """A `python -c` line, unless it is only a notebook's shell escape among other code."""
    found = next((run for run in invocations(text) if run.inline_code), None)
    before_output = _split_at_output(text)[0].split("\n") if found else ()
    return None if any(IMPORT.match(line[:300]) for line in before_output) else found


def _lead_and_role(prose: str) -> tuple[str, Role]:
    """The words nearest to the block decide: in "this fails, but this works:" it works."""
    lines = [line for line in prose[-600:].lower().split("\n") if re.search(r"\w", line)]
    for line in reversed(lines[-2:]):
        ends = {
            role: found[-1].end() + (role == "failing")
            for role, pattern in _ROLES
            if (found := list(pattern.finditer(line)))
        }
        if ends:
            return lines[-1], max(ends, key=ends.__getitem__)
    return (lines[-1] if lines else ""), "unknown"


def _split_at_output(text: str) -> tuple[str, str]:
    lines = text.split("\n")
    in_string = False
    for place, line in enumerate(lines):
        if not in_string and (
            starts_output(line) or (place and _REPR.match(line) and line[0] != " ")
        ):
            if place == 1 and FRAME.match(line[:500]):  # a traceback whose head was cut off
                return "", text
            if place and not any(map(looks_like_code, lines[:place])):
                break
            return "\n".join(lines[:place]), "\n".join(lines[place:])
        in_string ^= (line.count('"""') + line.count("'''")) % 2 == 1
    else:
        return text, ""
    return "", text


def _mostly_python(code: str) -> bool:
    lines = [line for line in code.split("\n") if line.strip() and line.strip()[0] != "#"]
    if not lines or _REPR.match(lines[0]):
        return False
    if imports := [line for line in lines if IMPORT.match(line[:300].lstrip("0123456789 "))]:
        is_java = all(line.rstrip().endswith(";") for line in imports) and not statements(code)
        return not is_java
    share = sum(map(looks_like_code, lines)) / len(lines)
    if share == 0 or _NOT_PYTHON.search(code[:5000]):
        return False
    return share >= 0.5 or bool(statements(code))


def _does_something(code: str) -> bool:
    """Settings, printed values and a request for the version all parse, and are no program."""
    body = statements(code)
    imports = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    rest = [node for node in body if node not in imports]
    asks = len(rest) == 1 and isinstance(rest[0], ast.Expr)
    if asks and re.search(r"__version__|VERSION|show_versions", ast.unparse(rest[0])):
        return False
    return bool(imports) or any(
        called_names(node) or isinstance(node, ast.FunctionDef | ast.ClassDef) for node in rest
    )

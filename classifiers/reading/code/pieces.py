"""Cuts a post into pieces of code and pieces of output, each with what its author calls it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Literal

from classifiers.reading.blocks import plain_spaces, split_blocks
from classifiers.reading.code.lines import (
    FRAME,
    IMPORT,
    keeping_strings,
    looks_like_code,
    starts_output,
)
from classifiers.reading.code.sessions import is_session, read_session
from classifiers.reading.code.shell import Command, read_commands
from classifiers.reading.code.syntax import (
    called_names,
    defined_names,
    statement_sources,
    statements,
    unbound_names,
)
from classifiers.reading.code.syntax_repair import repair_syntax
from classifiers.reading.code.unfenced import code_in_prose, unflatten

Role = Literal["failing", "working", "expected", "quoted", "unknown"]

_MOST_PIECES = 24
_OTHER_LANGUAGE = re.compile(
    r"c|cc|cpp|c\+\+|cmake|java|kotlin|swift|js|javascript|jsx|tsx?|typescript|go|rust|lua|vim|"
    r"ruby|json|ya?ml|toml|ini|cfg|xml|html|jinja2?|rst|csv|css|sql|diff|patch|dockerfile|gradle|bazel|mlir"
)
_NOT_PYTHON = re.compile(r"(?m)^\s*(#include|//|(const|let|var|local|public|void) \w)|;\n.*;$")
_REPR = re.compile(r"\s*(tf\.Tensor|array|tensor|TensorShape|TensorSpec|dtype|Index|Timestamp)\(")
_OUTPUT_LABEL = re.compile(r"\A\s*(Out ?\[\d*\]:|(?i:output|result)s?:)")
_WARNED = re.compile(r".*\.py:\d+: \w*Warning: ")
_ASKS_VERSION = re.compile(r"__version__|VERSION|show_versions|\.version\b|platform\.platform")
# The block is the subject of a sentence that goes on below it.
_SAID_TO_FAIL = re.compile(
    r"\s*((it|which|that|then) )?(fails|crashes|raises|throws|does(n't| not) work)\b"
)
_CONTRAST = re.compile(r"\b(but|however|whereas|yet|on the other hand)\b")
_ROLES: tuple[tuple[Role, re.Pattern[str]], ...] = (
    (
        "failing",
        re.compile(
            r"\b(fail(s|ed|ing)?|crash\w*|raises?|throws?|breaks?|reproduc\w*|repro|actual\w*"
            r"|(not|n't|never) (work\w*( \w+)?( as expected)?|(\w+ ){0,3}expected( \w+)?)"
            r"|incorrect\w*|unexpected\w*|current\w*|instead,? (i|it|we)|observed|wrong)\b"
        ),
    ),
    (
        "working",
        re.compile(
            r"\b(work ?-?arounds?|works|worked|(runs|is|are) (fine|ok)|without (any )?"
            r"(error|problem|issue)s?|no error|fix(ed|es)?|solution|solved?|succeeds|passes"
            r"|(do|does|did)(n't| not)\W* (happen|occur)"
            r"|avoids? (it|this)|as (\w+ ){0,2}expect(ed)?|(is|are) correct)\b"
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
    answers: tuple[tuple[str, str], ...] = ()  # in a session: what was typed, and what came back
    is_session: bool = False
    text: str = ""  # as it was pasted
    prose: str = ""  # all that stands between it and the piece before
    language: str = ""  # as its fence names it, if that is not Python


def read_pieces(post: str, with_last_words: bool = False) -> list[Piece]:
    """`with_last_words` adds an empty piece, for the prose after the last one."""
    return [piece for piece in _read(post) if piece.text or with_last_words]


@lru_cache(maxsize=32)
def _read(post: str) -> tuple[Piece, ...]:
    """Some blocks can be told from code only by their neighbours."""
    pieces = list(islice(_pieces(post), _MOST_PIECES))
    wanted: set[str] = set()
    for place, piece in reversed(list(enumerate(pieces))):
        if place + 1 < len(pieces) and _SAID_TO_FAIL.match(pieces[place + 1].prose):
            pieces[place] = piece = replace(piece, role="failing")
        if not piece.code and wanted and defined_names(piece.text) & wanted:
            pieces[place] = replace(piece, code=piece.text.strip("\n"), output="")
        elif place and "print(" in pieces[place - 1].code and _is_formulas(piece):
            pieces[place] = replace(piece, code="", output=piece.text)
        elif place and piece.code:
            wanted = (wanted - defined_names(piece.code)) | set(unbound_names(piece.code))
    return tuple(pieces)


def _is_formulas(piece: Piece) -> bool:
    """Bare expressions with no more than a word or two before them, as a library may print."""
    body = [] if piece.is_session or len(piece.lead.split()) > 3 else statements(piece.code)
    calls = re.search(r"print|\w\.[a-z_]\w*\(", piece.code)
    return bool(body) and not calls and all(isinstance(node, ast.Expr) for node in body)


def _pieces(post: str) -> Iterator[Piece]:
    prose = ""
    for block in split_blocks(post):
        # An odd space inside a string may be what the report is about.
        text = block.text if block.raw == block.text else keeping_strings(block.raw, plain_spaces)
        if block.fenced and _OTHER_LANGUAGE.fullmatch(block.language):
            lead, role = _lead_and_role(prose)
            yield Piece(role, lead, output=text, text=text, prose=prose, language=block.language)
            prose = ""
        elif block.fenced:
            yield piece_from(text, prose)
            prose = ""
        else:
            for lead, code, repair in islice(code_in_prose(text), _MOST_PIECES):
                prose += lead
                piece = piece_from(code, prose, (repair,) if repair else ())
                if (piece.code and not piece.flaw) or "\n" in piece.code.strip():
                    yield piece
                    prose = ""
                else:
                    prose += f"\n{code}\n"
    yield Piece("unknown", "", prose=prose)


def piece_from(text: str, prose: str = "", repairs: tuple[str, ...] = ()) -> Piece:
    lead, role = _lead_and_role(prose)
    piece = Piece(role, lead, output=text, text=text, prose=prose)
    if is_session(text):
        return _from_session(piece, repairs)
    if inline := _inline_program(text):
        code, output = inline.inline_code or "", inline.output
        more: tuple[str, ...] = ("took the code out of a `python -c` command",)
    else:
        code, output = _split_at_output(text)
        more = ("separated the code from its output",) if output.strip() else ()
    if "\n" not in code.strip() and (lines := unflatten(code)):
        code, more = lines, (*more, "put the line breaks back")
    if not _mostly_python(code):
        return piece
    mended = repair_syntax(code)
    if not mended.flaw and not _does_something(mended.code):
        return piece
    return replace(
        piece,
        code=mended.code,
        output=_OUTPUT_LABEL.sub("", output, count=1),
        repairs=(*repairs, *more, *mended.repairs),
        guessed=mended.guessed,
        flaw=mended.flaw,
    )


def _from_session(piece: Piece, repairs: tuple[str, ...]) -> Piece:
    session = read_session(piece.text)
    if all(_ASKS_VERSION.search(s) or IMPORT.match(s) for s in statement_sources(session.code)):
        raised = any("Error" in answer for _, answer in session.answers)
        if not session.code or (_ASKS_VERSION.search(session.code) and not raised):
            return piece
    repairs = (*repairs, "removed the prompts and output of a pasted session")
    repairs += ("left out or mended lines of it that are not Python",) * (not session.complete)
    return replace(
        piece,
        code=session.code,
        output="",
        repairs=repairs,
        guessed=not session.complete,
        answers=session.answers,
        is_session=True,
    )


def _inline_program(text: str) -> Command | None:
    """A `python -c` line, unless it is only a notebook's shell escape among other code."""
    commands = read_commands(text) if " -c " in text else ()
    found = next((command for command in commands if command.inline_code), None)
    before_output = _split_at_output(text)[0].split("\n") if found else ()
    return None if any(IMPORT.match(line[:300]) for line in before_output) else found


def _lead_and_role(prose: str) -> tuple[str, Role]:
    """The words nearest to the block decide: in "this fails, but this works:" it works."""
    lines = [line for line in prose[-600:].lower().split("\n") if re.search(r"\w", line)]
    # After "if however I nest them:", the sentence before is about the previous block.
    turns = lines and _CONTRAST.search(lines[-1])
    for line in reversed(lines[-1 if turns else -2 :]):
        ends = {
            role: found[-1].end() + {"failing": 1, "working": 0.5}.get(role, 0)
            for role, pattern in _ROLES
            if (found := list(pattern.finditer(line)))
        }
        if ends:
            return lines[-1], max(ends, key=ends.__getitem__)
    return (lines[-1] if lines else ""), "unknown"


def _split_at_output(text: str) -> tuple[str, str]:
    lines = text.split("\n")
    if _WARNED.match(lines[0][:500]) and not any(IMPORT.match(line[:300]) for line in lines):
        return "", text  # a warning quotes the library's line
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
    lines = [x.removeprefix("> ") for x in code.split("\n") if x.strip() and x.strip()[0] != "#"]
    if not lines or _REPR.match(lines[0]):
        return False
    if imports := [line for line in lines if IMPORT.match(line[:300].lstrip("0123456789> "))]:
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
    if asks and _ASKS_VERSION.search(ast.unparse(rest[0])):
        return False
    return bool(imports) or any(
        called_names(node) or isinstance(node, ast.FunctionDef | ast.ClassDef) for node in rest
    )

"""Chooses the pieces that are meant as the reproduction, and joins them into one script."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from classifiers.reading.blocks import split_blocks
from classifiers.reading.code.entry_points import with_entry_point
from classifiers.reading.code.launches import after_earlier_script, with_peers
from classifiers.reading.code.outputs import (
    expected_output,
    said_to_be_right,
    said_to_print,
    wrong_output,
)
from classifiers.reading.code.pieces import Piece, piece_from, read_pieces
from classifiers.reading.code.sessions import echo_last
from classifiers.reading.code.shell import Invocation, invocations
from classifiers.reading.code.syntax import (
    defined_names,
    imported_modules,
    squeezed,
    statements,
    undefined_names,
)
from classifiers.reading.code.variants import variants
from classifiers.reading.findings import Failure
from classifiers.reading.snippet import Snippet
from classifiers.thread import Thread

_MOST_POSTS = 8
_MOST_ALTERNATIVES = 3
_READS_ARGUMENTS = re.compile(r"(?i)arg[sv]|opt|flags|cli|typer|fire|app\b|main|command|parse")
_ROLE_WEIGHT = {"failing": 2, "unknown": 0, "quoted": -4, "expected": -5, "working": -5}


def find_snippet(
    thread: Thread, error: Failure | None, linked_code: Sequence[str] = ()
) -> Snippet | None:
    """The likeliest script in the reporter's own posts and links, with other readings."""
    body, *replies = thread.reporter_posts[:_MOST_POSTS]
    pieces = read_pieces(body)
    # A reply that shows what works is a fix, not the reproduction.
    pieces += [p for reply in replies for p in read_pieces(reply) if p.role != "working"]
    for source in linked_code:
        pieces.append(piece_from(source, repairs=("fetched the code from the report's link",)))
    failing_lines = _own_lines(error)
    pieces = _with_modules_inlined(pieces)
    candidates = [piece for piece in pieces if piece.code and not _is_decoy(piece, error)]
    if not candidates:
        return None
    runs, text = _invocations(thread), f"{thread.title}\n{body}"
    readings: dict[tuple[str, tuple[str, ...]], Snippet] = {}
    for used in _selections(candidates, failing_lines):
        snippet = _joined(used, pieces, next(iter(runs), None), text, error is not None)
        earlier = [p for p in candidates[: candidates.index(used[-1])] if p not in used]
        staged = filter(None, [after_earlier_script(snippet, earlier, runs)])
        snippet = with_peers(snippet, runs)
        for reading in (snippet, *staged, *variants(snippet, error, text)):
            readings.setdefault((reading.code, reading.arguments), reading)
    first, *others = readings.values()
    sound = [other for other in others if not other.flaw] if error or first.flaw else []
    return replace(first, alternatives=tuple(sound[:_MOST_ALTERNATIVES]))


def _with_modules_inlined(pieces: list[Piece]) -> list[Piece]:
    """Where one block is a file that another imports from, the import goes and the two join."""
    for piece in pieces if len(pieces) > 1 else ():
        if name := piece.file_name:
            statement = re.compile(rf"(?m)^from {name.removesuffix('.py')} import [\w, ]+$")
            pieces = [
                replace(other, code=statement.sub("", other.code), guessed=True)
                if other is not piece and statement.search(other.code)
                else other
                for other in pieces
            ]
    return pieces


def _own_lines(error: Failure | None) -> list[str]:
    frames = error.frames if error else ()
    return [squeezed(f.code) for f in frames if f.library is None and len(f.code) > 5]


def _is_decoy(piece: Piece, error: Failure | None) -> bool:
    """Code that the error message or the traceback itself quotes."""
    if error is None or imported_modules(piece.code):
        return False
    quoted = squeezed(error.message + "".join(f.code for f in error.frames if f.library))
    return squeezed(piece.code) in quoted


def _selections(candidates: list[Piece], failing_lines: list[str]) -> Iterator[list[Piece]]:
    """Lists of pieces to join, the likeliest first."""
    if len(candidates) == 1:
        yield candidates
        return
    ranked = sorted(candidates, key=lambda piece: -_weight(piece, failing_lines))
    plain = [p for p in candidates if p.role in ("failing", "unknown") and not p.flaw]
    for main in ranked[:_MOST_ALTERNATIVES]:
        if main is not ranked[0] and main not in plain:
            continue
        needed = _with_definitions(main, candidates)
        sequels = _sequels(needed, plain[plain.index(main) + 1 :]) if main in plain else []
        if sequels and not _fails_in(main, failing_lines):
            yield needed + sequels
        yield needed
        yield needed + sequels
    if plain:
        yield plain


def _fails_in(piece: Piece, failing_lines: list[str]) -> bool:
    return bool(failing_lines) and failing_lines[0] in squeezed(piece.code)


def _weight(piece: Piece, failing_lines: list[str]) -> float:
    code = squeezed(piece.code)
    body = statements(piece.code)
    acts = any(not isinstance(node, _DECLARATIONS) for node in body)
    return (
        _ROLE_WEIGHT[piece.role]
        + 3 * any(line in code for line in failing_lines)
        + 3 * bool(re.search(r"(?m)^\s*(import|from) \w", piece.code))
        + 2 * acts
        + min(piece.code.count("\n"), 3) / 2
        - 2 * bool(piece.flaw)
    )


_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def _with_definitions(main: Piece, candidates: list[Piece]) -> list[Piece]:
    """The piece, after those that define the names that it uses."""
    place = candidates.index(main)
    nearest_first = [*reversed(candidates[:place]), *candidates[place + 1 :]]
    used, lacking = [main], set(undefined_names(main.code))
    for piece in nearest_first:
        defined = defined_names(piece.code)
        if wanted := lacking & defined:
            piece = _imports_only(piece, wanted) or piece
            used.insert(0, piece)
            lacking = (lacking - defined_names(piece.code)) | set(undefined_names(piece.code))
    return used


def _imports_only(piece: Piece, wanted: set[str]) -> Piece | None:
    """Just the piece's imports, where nothing else of it is needed."""
    imports = [s for s in statements(piece.code) if isinstance(s, ast.Import | ast.ImportFrom)]
    code = "\n".join(map(ast.unparse, imports))
    return Piece(piece.role, piece.lead, code) if wanted <= defined_names(code) else None


def _sequels(used: list[Piece], later: list[Piece]) -> list[Piece]:
    """Later pieces that go on with what these made."""
    known = set().union(*(defined_names(piece.code) for piece in used))
    sequels = []
    for piece in later:
        if piece not in used and known & set(undefined_names(piece.code)):
            sequels.append(piece)
            known |= defined_names(piece.code)
    return sequels


def _invocations(thread: Thread) -> list[Invocation]:
    runs = (run for block in split_blocks(thread.body) for run in invocations(block.text))
    return [run for run in runs if run.inline_code is None]


def _joined(
    used: list[Piece], pieces: list[Piece], run: Invocation | None, text: str, expects_error: bool
) -> Snippet:
    code = "\n\n".join(piece.code for piece in used)
    repairs = [repair for piece in used for repair in piece.repairs]
    if len(used) > 1:
        repairs.append(f"joined {len(used)} blocks of code")
    code, entry = with_entry_point(code)
    repairs += filter(None, [entry])
    arguments = run.arguments if run and _READS_ARGUMENTS.search(code) else ()
    if arguments:
        repairs.append("passed the arguments from the report's command line")
    if run and run.variables:
        repairs.append("set the variables from the report's command line")
    wrong = expected = None
    if not expects_error:
        after = pieces[pieces.index(used[-1]) + 1 :] if used[-1] in pieces else []
        following = takewhile(lambda p: not p.code or p.role == "expected", after)
        wrong, expected = wrong_output(used, list(following)), expected_output(used, pieces)
        wrong, expected = wrong or said_to_print(text), expected or said_to_be_right(text)
        if (wrong or expected) and not re.search(r"print|echo", code) and echo_last(code) != code:
            code = echo_last(code)
            repairs.append("printed the last value")
    return Snippet(
        code=code + "\n",
        repairs=tuple(dict.fromkeys(repairs)),
        arguments=arguments,
        variables=run.variables if run else (),
        wrong_output=wrong,
        expected_output=expected,
        flaw=next((piece.flaw for piece in used if piece.flaw), None),
        # Code that the reporter says works clears nothing by working.
        guessed=any(piece.guessed for piece in used) or used[-1].role == "working",
    )

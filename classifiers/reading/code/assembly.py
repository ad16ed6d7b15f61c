"""Chooses the pieces that are meant as the reproduction, and joins them into a workspace."""

import ast
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from classifiers.reading.code.command_lines import (
    after_earlier_scripts,
    commands_in,
    own_programs,
    with_peers,
)
from classifiers.reading.code.entry_points import with_entry_point, with_event_loop
from classifiers.reading.code.files import named_files
from classifiers.reading.code.pieces import Piece, piece_from
from classifiers.reading.code.posts import Posts
from classifiers.reading.code.shell import Command
from classifiers.reading.code.steps import with_requests
from classifiers.reading.code.syntax import (
    defined_names,
    imported_modules,
    squeezed,
    statements,
    unbound_names,
)
from classifiers.reading.code.tools import Shown, tool_readings
from classifiers.reading.findings import Failure
from classifiers.reading.workspace import Workspace

_MOST_SELECTIONS = 4
_NAME_IN_SPAN = re.compile(r"`(?:\w+\.)*([a-z_]\w{2,40})[`(]")
_READS_ARGUMENTS = re.compile(r"(?i)arg[sv]|opt|flags|cli|typer|fire|app\b|main|command|parse")
_STATES_EXPECTED = re.compile(
    r"(?i)(#.*|(?=[^`\n]{0,30}`))\b(expected|should (be|print)|instead of)"
)
_ROLE_WEIGHT = {"failing": 2, "unknown": 0, "quoted": -4, "expected": -5, "working": -5}


@dataclass(frozen=True)
class _Post:
    text: str
    commands: list[Command]
    files: dict[str, str]
    before_error: Piece | None  # the last code above the error


def find_workspace(posts: Posts) -> Workspace | None:
    """The likeliest reading of the reporter's own posts and links."""
    first = next(readings(posts), None)
    if first is None or posts.error:
        return first
    expects = any(piece.role == "expected" and piece.output for piece in posts.pieces)
    return replace(
        first, states_expected=expects or bool(_STATES_EXPECTED.search(posts.body[:20_000]))
    )


def readings(posts: Posts) -> Iterator[Workspace]:
    """Each way to put the posts' blocks and commands together, the likeliest first."""
    pieces, error, package = posts.pieces, posts.error, posts.package or ""
    if not pieces:
        return
    programs = own_programs(package, error) | posts.commands
    commands = commands_in(posts.body, programs)
    files, paths = named_files(pieces, commands, package)
    post = _Post(posts.text, commands, files, _code_before(error, pieces, paths))
    scripts = [c.script for c in commands if c.script in files and c.script not in paths.values()]
    pieces = [*pieces, *(piece_from(files[name]) for name in scripts if name)]  # shown with `cat`
    candidates = [piece for piece in pieces if piece.code and not _is_decoy(piece, error)]
    modules = [p for p in candidates if p in paths and _is_imported(paths[p], p, candidates)]
    candidates = [piece for piece in candidates if piece not in modules] or candidates
    as_scripts = _script_readings(candidates, post, error)
    by_tool: list[Workspace] = []
    if commands or any("test" in piece.code for piece in candidates):
        inputs = _tool_inputs(candidates, post, error)
        unnamed = [piece for piece in pieces if piece not in paths]
        by_tool = list(tool_readings(inputs, Shown(posts, files, unnamed, commands, programs)))
    sure = [each for each in by_tool if not (candidates and each.guessed)]
    yield from chain(sure, islice(as_scripts, 1), by_tool, as_scripts)


def _tool_inputs(candidates: list[Piece], post: _Post, error: Failure | None) -> list[Workspace]:
    """The code that a command may be given. Blocks that define the same are before and after."""
    together = next(_selections(candidates, error)) if candidates else []
    names = [name for piece in together for name in _definitions(piece)]
    alone = [[piece] for piece in candidates[:_MOST_SELECTIONS]]
    order = [*alone[:1], together, *alone] if len(names) > len({*names}) else [together, *alone]
    return [_joined(used, post, as_script=False) for used in order if used]


def _definitions(piece: Piece) -> set[str]:
    imports = (s for s in statements(piece.code) if isinstance(s, ast.Import | ast.ImportFrom))
    return defined_names(piece.code) - defined_names("\n".join(map(ast.unparse, imports)))


def _code_before(
    error: Failure | None, pieces: list[Piece], files: Container[Piece]
) -> Piece | None:
    shown = (n for n, piece in enumerate(pieces) if error and f"{error.type}:" in piece.output)
    above = pieces[: next(shown, -1) + 1]
    code = [p for p in above if p.code and p not in files and not _is_decoy(p, error)]
    return code[-1] if code else None


def _script_readings(
    candidates: list[Piece], post: _Post, error: Failure | None
) -> Iterator[Workspace]:
    for used in _selections(candidates, error) if candidates else ():
        workspace = _joined(used, post)
        if post.before_error and post.before_error not in used:  # so a pass clears nothing
            workspace = replace(workspace, guessed=True)
        staged = after_earlier_scripts(workspace, post.files, post.commands)
        workspace = with_peers(workspace, [c for c in post.commands if c.script])
        yield from (workspace, *filter(None, [staged]))


def _is_imported(path: str, piece: Piece, pieces: list[Piece]) -> bool:
    module = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
    statement = re.compile(rf"(?m)^\s*(from|import) .*\b{re.escape(module)}\b")
    return any(statement.search(other.code) for other in pieces if other is not piece)


def _own_lines(error: Failure | None) -> list[str]:
    frames = error.frames if error else ()
    return [squeezed(f.code) for f in frames if f.library is None and len(f.code) > 5]


def _is_decoy(piece: Piece, error: Failure | None) -> bool:
    """Code that the error message or the traceback itself quotes."""
    if error is None or imported_modules(piece.code):
        return False
    quoted = squeezed(error.message + "".join(f.code for f in error.frames if f.library))
    return squeezed(piece.code) in quoted


def _selections(candidates: list[Piece], error: Failure | None) -> Iterator[list[Piece]]:
    """Lists of pieces to join, the likeliest first."""
    if len(candidates) == 1:
        yield candidates
        return
    failing_lines = _own_lines(error)
    ranked = sorted(candidates, key=lambda piece: -_weight(piece, failing_lines))
    plain = [p for p in candidates if p.role in ("failing", "unknown") and not p.flaw]
    in_order = _all_in_order(plain, candidates)
    if in_order and error is None:  # nothing points to one block, and the others may show more
        yield in_order
    for main in ranked[:_MOST_SELECTIONS]:
        if main is not ranked[0] and main not in plain:
            continue
        needed = _with_definitions(main, candidates)
        sequels = _sequels(needed, plain[plain.index(main) + 1 :]) if main in plain else []
        if sequels and not _fails_in(main, failing_lines):
            yield needed + sequels
        yield needed
        yield needed + sequels
        if in_order:
            yield in_order


def _all_in_order(plain: list[Piece], candidates: list[Piece]) -> list[Piece]:
    """As cells of a notebook. A piece that only echoes an earlier one is left out."""
    used: dict[str, Piece] = {}
    for piece in plain:
        defined = defined_names("\n".join(used))
        lacks_nothing = set(unbound_names(piece.code)) <= defined
        for each in [piece] if lacks_nothing else _with_definitions(piece, candidates):
            if each is piece or not defined_names(each.code) <= defined:
                used.setdefault(each.code, each)
    return list(used.values())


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
    used, lacking = [main], set(unbound_names(main.code))
    for piece in nearest_first:
        defined = defined_names(piece.code)
        if wanted := lacking & defined:
            imports = _imports_only(piece, wanted)
            if (
                not imports
                and main.is_session
                and piece.is_session
                and place < candidates.index(piece)
            ):
                continue  # it had not been typed yet
            piece = imports or piece
            used.insert(0, piece)
            lacking = (lacking - defined_names(piece.code)) | set(unbound_names(piece.code))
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
        if piece not in used and known & set(unbound_names(piece.code)):
            sequels.append(piece)
            known |= defined_names(piece.code)
    return sequels


def _joined(used: list[Piece], post: _Post, as_script: bool = True) -> Workspace:
    code = "\n\n".join(piece.code for piece in used)
    repairs = [repair for piece in used for repair in piece.repairs]
    if len(used) > 1:
        repairs.append(f"joined {len(used)} blocks of code")
    if served := as_script and with_requests(code, post.commands, post.text):
        code = served
        repairs.append("sent the report's request to the app in the same process")
    elif as_script:
        code, entry = with_entry_point(code)
        code, loop = with_event_loop(code)
        repairs += filter(None, [entry, loop])
    # A command line that runs another of the post's files is not this script's.
    own = [c for c in post.commands if c.script and post.files.get(c.script, "").strip() in code]
    run = next(iter(own), None)
    arguments = run.arguments if run and _READS_ARGUMENTS.search(code) else ()
    if arguments:
        repairs.append("passed the arguments from the report's command line")
    if run and run.variables:
        repairs.append("set the variables from the report's command line")
    files = _files_for(code, post.files)
    if files:
        repairs.append("saved " + ", ".join(f"`{name}`" for name in files) + " beside it")
    return Workspace(
        code=code + "\n",
        repairs=tuple(dict.fromkeys(repairs)),
        arguments=arguments,
        variables=run.variables if run else (),
        files=tuple(files.items()),
        transcript=len(used) > 1 or used[0].is_session,
        flaw=next((piece.flaw for piece in used if piece.flaw), None),
        # Code that the reporter says works clears nothing by working.
        guessed=any(piece.guessed for piece in used)
        or used[-1].role == "working"
        or bool(served and not any(command.tool == "curl" for command in post.commands))
        or _has_step_in_prose(used),
    )


def _has_step_in_prose(used: list[Piece]) -> bool:
    """The words between two blocks name something that neither holds."""
    code = "\n".join(piece.code for piece in used)
    named = (name for piece in used[1:] for name in _NAME_IN_SPAN.findall(piece.prose))
    return any(name not in code for name in named)


def _files_for(code: str, files: dict[str, str]) -> dict[str, str]:
    """Those that the script names, or that the files that it names do."""
    used: dict[str, str] = {}
    for _ in range(3):
        said = "\n".join([code, *used.values()])
        for path, text in files.items():
            name = path.partition("/")[0].removesuffix(".py")
            is_script = path.endswith(".py") and text.strip() and text.strip() in code
            start = r"^\s*(?:from|import) .*\b" if path.endswith(".py") else r"\b"
            if not is_script and re.search(rf"(?m){start}{re.escape(name)}\b", said):
                used[path] = text
    return used

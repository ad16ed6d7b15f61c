"""Parses untrusted Python, and answers simple questions about the tree."""

import ast
import builtins
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache

from pyflakes import messages
from pyflakes.checker import Checker

MAX_CODE_CHARACTERS = 100_000
_MAX_DEPTH = 80
_WARNING_FILTERS = threading.Lock()
# Syntax of Python 3.12, which a reporter may use and the bot's own interpreter may lack.
_TYPE_PARAMETERS = re.compile(r"(?m)^([ \t]*(?:(?:async )?def|class|type) \w+)\[[^\]\n]*\]")
_TYPE_ALIAS = re.compile(r"(?m)^([ \t]*)type (?=\w+ *=)")


@lru_cache(maxsize=48)  # trees are many objects, which lengthen the collector's pauses
def _parse(code: str) -> ast.Module | SyntaxError:
    if len(code) > MAX_CODE_CHARACTERS:
        return SyntaxError(f"it is longer than {MAX_CODE_CHARACTERS:,} characters")
    try:
        with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except SyntaxError as error:
        older = _TYPE_ALIAS.sub(r"\1", _TYPE_PARAMETERS.sub(r"\1", code))
        retried = _parse(older) if older != code else error
        return retried if isinstance(retried, ast.Module) else error.with_traceback(None)
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError("the parser refuses it")
    return SyntaxError("it is nested too deeply") if _too_deep(code, tree) else tree


def _too_deep(code: str, tree: ast.Module) -> bool:
    """Every later step recurses over the tree."""
    level: list[ast.AST] = [tree] if len(code) > _MAX_DEPTH else []
    for _ in range(_MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return False
    return True


def parse(code: str) -> ast.Module | None:
    """The tree, which is shared and must not be changed; None if this is not Python."""
    result = _parse(code)
    return result if isinstance(result, ast.Module) else None


def syntax_error(code: str) -> SyntaxError | None:
    result = _parse(code)
    return result if isinstance(result, SyntaxError) else None


def nodes(code: str) -> Iterator[ast.AST]:
    tree = parse(code)
    return ast.walk(tree) if tree else iter(())


def statements(code: str) -> list[ast.stmt]:
    tree = parse(code)
    return tree.body if tree else []


def first_line(statement: ast.stmt) -> int:
    """Where a statement starts, its decorators included."""
    return min([statement.lineno, *(d.lineno for d in getattr(statement, "decorator_list", ()))])


def last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


def statement_sources(code: str) -> list[str]:
    """The text of each top-level statement."""
    lines = code.encode("utf-8", "replace").split(b"\n")  # the parser counts columns in bytes
    sources = []
    for node in statements(code):
        own = lines[first_line(node) - 1 : last_line(node)] or [b""]
        own[-1] = own[-1][: node.end_col_offset]
        own[0] = own[0][node.col_offset :]
        sources.append(b"\n".join(own).decode("utf-8", "replace"))
    return sources


def statement_at(code: str, line: int) -> ast.stmt | None:
    """The innermost statement that holds the line."""
    holding = [
        node
        for node in nodes(code)
        if isinstance(node, ast.stmt) and first_line(node) <= line <= last_line(node)
    ]
    return holding[-1] if holding else None


def dotted(node: ast.AST) -> str:
    """`a.b.c` for a chain of attributes; the trailing names alone where it starts otherwise."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def called_names(node: ast.AST) -> set[str]:
    """The last name of everything that is called in it."""
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
    return {dotted(call.func).rpartition(".")[2] for call in calls} - {""}


def imported_modules(code: str) -> list[str]:
    """Every absolute module named by an import, in full and in order."""
    found: list[str] = []
    for node in nodes(code):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found.append(node.module)
    return list(dict.fromkeys(found))


def defined_names(code: str) -> set[str]:
    """Names bound at the top level, or in its loops and branches."""
    names: set[str] = set()
    pending: list[ast.AST] = list(statements(code))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        else:
            pending += ast.iter_child_nodes(node)
    return names


@lru_cache(maxsize=128)
def undefined_names(code: str) -> tuple[str, ...]:
    """Names used and never bound, in order of use. A star import is taken to bind them all."""
    if parse(code) is None:
        return ()
    # pyflakes annotates the tree, so it gets one of its own.
    tree = _parse.__wrapped__(code)
    found = [m for m in Checker(tree).messages if isinstance(m, messages.UndefinedName)]
    found.sort(key=lambda message: (message.lineno, message.col))
    return tuple(dict.fromkeys(message.message_args[0] for message in found))


def unbound_names(code: str) -> tuple[str, ...]:
    """Like `undefined_names`, with those that only a star import could bind."""
    unstarred = re.sub(r"(?m)^(from [\w.]+ import )\*", r"\1_", code)
    return tuple(name for name in undefined_names(unstarred) if not hasattr(builtins, name))


def with_replaced(code: str, edits: Iterable[tuple[ast.expr, str]]) -> str:
    """The code with new text in place of each of these expressions, which must not overlap."""
    for node, new in sorted(edits, key=lambda edit: start_of(edit[0]), reverse=True):
        code = with_text(code, start_of(node), end_of(node), new)
    return code


def squeezed(text: str) -> str:
    """The code without spaces and with one kind of quote, for comparing."""
    return "".join(text.replace('"', "'").split())


def start_of(node: ast.expr | ast.keyword) -> tuple[int, int]:
    return node.lineno, node.col_offset


def end_of(node: ast.expr | ast.keyword) -> tuple[int, int]:
    return node.end_lineno or node.lineno, node.end_col_offset or 0


def with_text(source: str, start: tuple[int, int], end: tuple[int, int], text: str) -> str:
    lines = source.encode().split(b"\n")  # the parser counts columns in bytes
    head, tail = lines[start[0] - 1][: start[1]], lines[end[0] - 1][end[1] :]
    lines[start[0] - 1 : end[0]] = [head + text.encode() + tail]
    return b"\n".join(lines).decode()


def names_in(node: ast.AST) -> set[str]:
    """Every bare name in it, whether read or bound."""
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}

"""Fits a partial block of code into a script, where its author would have put it."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from bot.repro.names import Definition, Import
from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.lines import indent_of
from classifiers.reading.code.replacing import loosely
from classifiers.reading.code.syntax import (
    called_names,
    end_of,
    first_line,
    last_line,
    nodes,
    start_of,
    statement_at,
    statements,
    with_text,
)

_ALIKE = 0.6
_MOST_STATEMENTS = 400
_KEYWORD = re.compile(r"(\w+)=(\S.*)")


def overwritten(source: str, fix: str, failing: Sequence[int]) -> str | None:
    """The source with each statement of the fix replacing the most similar; None if none is."""
    own = [node for node in nodes(source) if isinstance(node, ast.stmt)][:_MOST_STATEMENTS]
    lines, fix_lines = source.split("\n"), fix.split("\n")
    imports: list[str] = []
    waiting: list[str] = []
    edits: list[tuple[ast.stmt, list[str]]] = []
    for statement in statements(fix)[:_MOST_STATEMENTS]:
        text = fix_lines[first_line(statement) - 1 : last_line(statement)]
        if isinstance(statement, Import):
            imports += [line for line in text if line not in lines]
            continue
        waiting += [*text, ""] if isinstance(statement, Definition) else text
        free = [node for node in own if not any(_overlap(node, taken) for taken, _ in edits)]
        if like := _like(statement, free, failing):
            edits.append((like, waiting))
            waiting = []
    if not edits:
        return None
    edits[-1][1].extend(waiting)
    for old, new in sorted(edits, key=lambda edit: -edit[0].lineno):
        indented = textwrap.indent("\n".join(new).rstrip(), indent_of(lines[old.lineno - 1]))
        lines[first_line(old) - 1 : last_line(old)] = [indented]
    return with_lines_on_top("\n".join(lines), imports, after_imports=True)


def _overlap(one: ast.stmt, other: ast.stmt) -> bool:
    return first_line(one) <= last_line(other) and first_line(other) <= last_line(one)


def _like(new: ast.stmt, candidates: list[ast.stmt], failing: Sequence[int]) -> ast.stmt | None:
    text = ast.unparse(new)[:400]
    best, best_score = None, _ALIKE
    for old in candidates:
        if type(old) is not type(new):
            continue
        score = SequenceMatcher(None, ast.unparse(old)[:400], text).ratio()
        if (name := binds(new)) is not None:
            score = score + 1 if name == binds(old) else 0
        elif isinstance(new, ast.Expr) and not called_names(new) & called_names(old):
            continue
        score += 0.2 * any(first_line(old) <= line <= last_line(old) for line in failing)
        if score > best_score:
            best, best_score = old, score
    return best


def binds(statement: ast.stmt) -> str | None:
    if isinstance(statement, Definition):
        return statement.name
    return ast.unparse(statement.targets[0]) if isinstance(statement, ast.Assign) else None


def inserted(source: str, fix: str, failing: Sequence[int], before: str | None) -> Iterator[str]:
    """The source with the fix before the named call, after the imports, or before the failure."""
    lines = source.split("\n")
    if before:
        call = before.partition("(")[0].rpartition(".")[2] + "(" if "(" in before else before
        named = loosely(call)
        failing = [n for n, line in enumerate(lines, 1) if named.search(line.partition("#")[0])]
        # Of several such calls, the one with the same arguments is meant.
        failing.sort(key=lambda n: not loosely(before).search(lines[n - 1]))
    else:
        yield with_lines_on_top(source, [fix], after_imports=True)
    if statement := statement_at(source, failing[0]) if failing else None:
        place = first_line(statement) - 1
        yield "\n".join(
            [*lines[:place], textwrap.indent(fix, indent_of(lines[place])), *lines[place:]]
        )


def with_keyword(source: str, fix: str, failing: Sequence[int]) -> str | None:
    """The source with a fix such as `axis=1` set where it is given, else on the failing call."""
    keyword = _KEYWORD.fullmatch(fix.strip())
    if not keyword:
        return None
    calls = [node for node in nodes(source) if isinstance(node, ast.Call)]
    failed = [
        call
        for call in calls
        if any(call.lineno <= line <= (call.end_lineno or 0) for line in failing[-1:])
        and ast.unparse(call.func) != "print"
    ]
    given = [k for call in (*failed, *calls) for k in call.keywords if k.arg == keyword[1]]
    if given:
        return with_text(source, start_of(given[0]), end_of(given[0]), keyword[0])
    if not failed:
        return None
    call = failed[0]
    arguments: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    if last := max(arguments, key=end_of, default=None):
        added = with_text(source, end_of(last), end_of(last), f", {keyword[0]}")
        if statements(added):
            return added
    # No argument to follow, or one whose own brackets are in the way.
    longer = ast.Call(
        call.func, call.args, [*call.keywords, ast.keyword(keyword[1], ast.Name(keyword[2]))]
    )
    return with_text(source, start_of(call), end_of(call), ast.unparse(longer))

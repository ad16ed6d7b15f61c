"""The calls that a symptom depends on, and what one run shows of their callees and arguments."""

import ast
import copy
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from bot.diagnosis.bench import Bench
from bot.repro.names import dependencies
from classifiers.reading.code.syntax import dotted, end_of, parse, start_of, statements, with_text

_SHOWS = ("print", "repr", "str", "pprint", "display", "super", "run_command", "send_request")
_MOST_CALLS = 40


@dataclass(frozen=True)
class Seen:
    types: tuple[str, ...] = ()
    doc: str = ""
    parameters: tuple[tuple[str, int], ...] = ()  # each name, with its `inspect` kind


_SEEN = TypeAdapter(dict[int, Seen])


def needed_statements(script: str, index: int) -> list[ast.stmt]:
    """The symptom's statement and those that it depends on, the nearest first.

    The other earlier ones follow, since they may have set the library's own state.
    """
    body, needed = statements(script), dependencies(script, index)
    places = sorted(range(index + 1), key=lambda place: (place in needed, place), reverse=True)
    return [body[place] for place in places]


def expressions_in(body: list[ast.stmt]) -> list[ast.expr]:
    """All but those in an f-string, whose place is unsure."""
    nodes = [node for statement in body for node in ast.walk(statement)]
    quoted = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in ast.walk(node)}
    return [node for node in nodes if isinstance(node, ast.expr) and node not in quoted]


def calls_in(body: list[ast.stmt]) -> list[ast.Call]:
    """Those that do some work."""
    calls = (node for node in expressions_in(body) if isinstance(node, ast.Call))
    return [call for call in calls if dotted(call.func) not in _SHOWS][:_MOST_CALLS]


def arguments_of(call: ast.Call) -> list[ast.expr]:
    plain = [each for each in call.args if not isinstance(each, ast.Starred)]
    return [*plain, *(keyword.value for keyword in call.keywords if keyword.arg)]


def text_of(script: str, node: ast.AST) -> str:
    return ast.get_source_segment(script, node) or ast.unparse(node)


def with_node(script: str, node: ast.expr | ast.keyword, text: str) -> str:
    return with_text(script, start_of(node), end_of(node), text)


def with_arguments(script: str, call: ast.Call, texts: list[str], callee: str = "") -> str:
    """The script with these as the call's arguments."""
    callee = callee or text_of(script, call.func)
    callee = callee if isinstance(call.func, ast.Name | ast.Attribute | ast.Call) else f"({callee})"
    return with_node(script, call, f"{callee}({', '.join(texts)})")


def observe(bench: Bench, calls: list[ast.Call]) -> dict[ast.expr, Seen]:
    """What each callee, receiver and argument was, the first time that it was used."""
    receivers = (call.func.value for call in calls if isinstance(call.func, ast.Attribute))
    parts = [*(part for call in calls for part in (call.func, *arguments_of(call))), *receivers]
    keys, tree = {part: key for key, part in enumerate(parts)}, parse(bench.script)
    if tree is None or not parts:
        return {}
    script = ast.unparse(_noting(tree, keys)) + "\n"
    run = bench.recorded(replace(bench.start.program, script=script), "argument_recorder")
    with suppress(ValueError):
        found = _SEEN.validate_json(next((s.recorded for s in run.trace[::-1] if s.recorded), ""))
        return {part: found[key] for part, key in keys.items() if key in found}
    return {}


def _noting(node: ast.AST, keys: dict[ast.expr, int]) -> ast.AST:
    new = copy.copy(node)
    for name, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            setattr(new, name, _noting(value, keys))
        elif isinstance(value, list):
            setattr(new, name, [_noting(v, keys) if isinstance(v, ast.AST) else v for v in value])
    if isinstance(node, ast.expr) and isinstance(new, ast.expr) and node in keys:
        return ast.Call(ast.Name("_noted"), [ast.Constant(keys[node]), new], [])
    return new

"""Proposes changes of one thing that the symptom depends on. Each may alter the meaning."""

import ast
import re
import shlex
from collections.abc import Iterator, Mapping
from itertools import chain

from bot.diagnosis.bench import Bench, Variant
from bot.diagnosis.equivalents import documented_choices
from bot.diagnosis.sites import (
    Seen,
    arguments_of,
    calls_in,
    expressions_in,
    needed_statements,
    text_of,
    with_arguments,
    with_node,
)
from bot.repro.fixes.changes import Change
from bot.repro.names import Definition, imported
from classifiers.reading.code.syntax import dotted, first_line, last_line, nodes, parse, statements

Edit = tuple[str, str]  # the new code, and words that complete "It does not happen ..."

_DTYPE = re.compile(r"(?:b?float|u?int|complex)\d+|bool_?|half|double")
_MISSING = re.compile(r"(?i)(?:\w+\.)?(?:nan|nat|na|inf|oo|none)|float\(.(?:nan|-?inf).\)")
_LONGEST = 50  # characters of code in a condition's words


def variations(
    bench: Bench, calls: list[ast.Call], seen: Mapping[ast.expr, Seen]
) -> Iterator[Variant]:
    """Options first, since they tell most; then the data; then whole steps."""
    script = bench.script
    body = needed_statements(script, bench.symptom.index)
    spared = {frame.function for frame in bench.symptom.error.frames} if bench.symptom.error else ()
    # Without one of its calls, a wrong result is merely not computed.
    wrapping = calls if bench.symptom.kind != "result" else []
    edits = chain(
        (edit for call in calls for edit in _of_options(script, call, seen.get(call.func, Seen()))),
        (edit for node in body for edit in _of_commands(script, node)),
        _of_values(script, body),
        _of_structure(script, body),
        (edit for call in wrapping for edit in _of_wrapping(script, call, body, set(spared))),
        _of_steps(script, body[1:]),
        _of_parts(script, body),
    )
    yield from (bench.with_script(code, says) for code, says in edits if parse(code))
    for name, text in bench.start.claim.workspace.files:
        for code, says in _of_file(name, text):
            yield Variant(Change({("file", name): (text, code)}), says)


def _of_file(name: str, text: str) -> Iterator[Edit]:
    if name.endswith(".py"):
        body = statements(text)
        options = (edit for call in calls_in(body) for edit in _of_options(text, call, Seen()))
        yield from (edit for edit in chain(options, _of_structure(text, body)) if parse(edit[0]))
    elif name.endswith((".ini", ".cfg", ".toml", "rc")):
        for setting in re.findall(r"(?m)^[\w-]+ ?=.*\n(?:[ \t]+\S.*\n)*", text)[:8]:
            yield (
                text.replace(setting, "", 1),
                f"without {_quoted(setting.split('=')[0])} in `{name}`",
            )


def _of_options(script: str, call: ast.Call, callee: Seen) -> Iterator[Edit]:
    parts: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    texts = [text_of(script, part) for part in parts]
    for place, keyword in enumerate(call.keywords, len(call.args)):
        if keyword.arg:
            rest = [*texts[:place], *texts[place + 1 :]]
            shown = texts[place] if len(texts[place]) <= _LONGEST else keyword.arg
            yield with_arguments(script, call, rest), f"without {_quoted(shown)}"
            for value in documented_choices(callee.doc, keyword.arg)[:3]:
                if value not in texts[place]:
                    setting = f'{keyword.arg}="{value}"'
                    yield with_node(script, keyword, setting), f"with `{setting}`"
    if len(call.args) > 1 and not call.keywords:
        name = dotted(call.func).rpartition(".")[2]
        says = f"without the argument {_quoted(texts[-1])}" + f" to `{name}`" * bool(name)
        yield with_arguments(script, call, texts[:-1]), says


def _of_commands(script: str, statement: ast.stmt) -> Iterator[Edit]:
    match statement:
        case ast.Expr(ast.Call(ast.Name("run_command"), [ast.Constant(str(line)) as node])):
            words = shlex.split(line)
            for place in (n for n, word in enumerate(words) if word[0] == "-" and word != "-m"):
                for end in (place + 1, place + 2)[: 1 + (place + 2 < len(words))]:
                    shorter = repr(shlex.join([*words[:place], *words[end:]]))
                    option = _quoted(" ".join(words[place:end]))
                    yield with_node(script, node, shorter), f"without {option}"


def _of_values(script: str, body: list[ast.stmt]) -> Iterator[Edit]:
    """Flags, dtypes, empty and missing values, and then numbers and sizes."""
    found = expressions_in(body)
    signed = {node.operand for node in found if isinstance(node, ast.UnaryOp)}
    keywords = (each for node in found if isinstance(node, ast.Call) for each in node.keywords)
    named = {each.value: f"{each.arg}=" for each in keywords if each.arg}
    values = [node for node in found if node not in signed]
    for others in (_of_kind, _of_size):
        for node in values:
            old, name = text_of(script, node), named.get(node, "")
            for new in others(node, old):
                yield (
                    with_node(script, node, new),
                    f"with {_quoted(name + new)} for {_quoted(name + old)}",
                )


def _of_kind(node: ast.expr, text: str) -> list[str]:
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        return [str(not node.value)]
    if isinstance(node, ast.Attribute | ast.Constant) and (
        dtype := _DTYPE.fullmatch(text.strip("'\"").rpartition(".")[2])
    ):
        return [
            text.replace(dtype[0], new)
            for new in ("float32", "float64", "int64")
            if new != dtype[0]
        ][:2]
    if _MISSING.fullmatch(text):
        return ["1"]
    return {"[]": ["[1]"], "()": ["(1,)"], "''": ["'a'"], '""': ['"a"']}.get(text, [])


def _of_size(node: ast.expr, text: str) -> list[str]:
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            return [ast.unparse(operand)]
        case ast.Constant(bool()):
            return []
        case ast.Constant(float(number)):
            return [str(int(number) or 1)]
        case ast.Constant(int(number)):
            return [str({0: 1, 1: 2, 2: 3}.get(number, 2))] + ["1"] * (number == 2)
        case ast.Constant(str(words)) if not words.isascii():
            return [repr(words.encode("ascii", "replace").decode().replace("?", "a"))]
        case ast.List(items, ast.Load()) | ast.Tuple(items, ast.Load()) if 0 < len(items) <= 6:
            other = type(node)(items[:-1] or items * 2, ast.Load())
            return [ast.unparse(other)]
    return []


def _of_structure(script: str, body: list[ast.stmt]) -> Iterator[Edit]:
    """Without a decorator, a base class, a method or a `with`."""
    lines = script.split("\n")

    def without(first: int, last: int, new: list[str]) -> str:
        return "\n".join([*lines[: first - 1], *new, *lines[last:]])

    for node in (node for statement in body for node in ast.walk(statement)):
        for each in node.decorator_list if isinstance(node, Definition) else ():
            yield (
                without(each.lineno, each.end_lineno or 0, []),
                f"without {_quoted('@' + text_of(script, each))}",
            )
        for each in node.bases if isinstance(node, ast.ClassDef) and len(node.bases) == 1 else ():
            yield (
                with_node(script, each, "object"),
                f"without the base {_quoted(text_of(script, each))}",
            )
        for method in node.body if isinstance(node, ast.ClassDef) and len(node.body) > 1 else ():
            if isinstance(method, Definition) and method.name.startswith("__"):
                yield without(first_line(method), last_line(method), []), f"without `{method.name}`"
        if isinstance(node, ast.With) and node.body[0].lineno > node.lineno:
            shift = node.body[0].col_offset - node.col_offset
            inner = [line[shift:] for line in lines[node.body[0].lineno - 1 : last_line(node)]]
            context = _quoted(text_of(script, node.items[0].context_expr))
            yield without(node.lineno, last_line(node), inner), f"outside {context}"


def _of_wrapping(
    script: str, call: ast.Call, body: list[ast.stmt], failing: set[str]
) -> Iterator[Edit]:
    """With a call's receiver or first argument in its place, unless it is the call that fails."""
    name, tree = dotted(call.func).rpartition(".")[2], parse(script)
    last = calls_in(body[:1])[:1]
    if tree is None or call in last or name in failing or not name:
        return
    is_method = isinstance(call.func, ast.Attribute) and dotted(call.func).split(".")[
        0
    ] not in imported(tree)
    inner = (
        [call.func.value]
        if is_method and isinstance(call.func, ast.Attribute)
        else arguments_of(call)[:1]
    )
    steps = {node.value for node in nodes(script) if isinstance(node, ast.Expr)}
    for node in inner if call not in steps else ():
        if not isinstance(node, ast.Constant):
            new = text_of(script, node)
            new = f"({new})" if isinstance(node, ast.BinOp) else new
            yield with_node(script, call, new), f"without the call of `{name}`"


def _of_parts(script: str, body: list[ast.stmt]) -> Iterator[Edit]:
    """Without a dictionary's last entry, a list's first, or an operand of what does not fail."""
    failing = getattr(body[0], "value", None)
    for node in expressions_in(body):
        others: list[ast.expr] = []
        if isinstance(node, ast.Dict) and node.keys and node.keys[-1]:
            shorter = ast.unparse(ast.Dict(node.keys[:-1], node.values[:-1]))
            key = _quoted(ast.unparse(node.keys[-1]))
            yield with_node(script, node, shorter), f"without the entry {key}"
        elif isinstance(node, ast.BinOp) and node is not failing:
            others = [e for e in (node.left, node.right) if not isinstance(e, ast.Constant)]
        elif isinstance(node, ast.List | ast.Tuple) and isinstance(node.ctx, ast.Load):
            others = [type(node)(node.elts[1:], node.ctx)] * (1 < len(node.elts) <= 6)
        for other in others:
            new, old = ast.unparse(other), text_of(script, node)
            code = with_node(script, node, f"({new})" if isinstance(other, ast.BinOp) else new)
            yield code, f"with {_quoted(new)} for {_quoted(old)}"


def _of_steps(script: str, earlier: list[ast.stmt]) -> Iterator[Edit]:
    """Without a statement that alters an object or a setting."""
    lines = script.split("\n")
    for node in earlier:
        targets = node.targets if isinstance(node, ast.Assign) else []
        is_step = isinstance(node, ast.Expr) and bool(calls_in([node]))
        if is_step or any(isinstance(each, ast.Attribute | ast.Subscript) for each in targets):
            rest = [*lines[: first_line(node) - 1], *lines[last_line(node) :]]
            yield "\n".join(rest), f"without {_quoted(text_of(script, node))}"


def _quoted(code: str) -> str:
    line = " ".join(code.replace("`", "'").split())
    return f"`{line if len(line) <= _LONGEST else line[: _LONGEST - 1] + '…'}`"

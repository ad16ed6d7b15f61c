"""The ways to make a script smaller. Each gives its edits, the largest first."""

import ast
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import TypeVar

from bot.repro.minimise.source import Changes, literals, string_literal
from bot.repro.minimise.unused import blocks, unused
from bot.repro.names import (
    Definition,
    Function,
    Import,
    binds,
    defines,
    imported,
    reads,
)
from classifiers.reading.code.syntax import dotted

Item = TypeVar("Item")

_ONLY_SHOWS = ("print", "pprint", "display", "summary", "show")
_ROUNDS = re.compile(r"(?i)epochs?$|steps|iters?$|iterations$|n_estimators")
_MOST_PARTS = 16
_SMALL_NUMBER = 4
_SHORT_STRING = 30


def parts(items: Sequence[Item], most: int = _MOST_PARTS) -> Iterator[Sequence[Item]]:
    """All of them, then halves, quarters and so on, each time from the end."""
    size = len(items)
    while size and len(items) <= size * most:
        yield from (items[max(end - size, 0) : end] for end in range(len(items), 0, -size))
        size = (size + 1) // 2 if size > 3 else int(size > 1)


def _without(items: Sequence[ast.AST], most: int = _MOST_PARTS) -> Iterator[Changes]:
    return (dict.fromkeys(part) for part in parts(items, most))


def _each(items: Sequence[ast.AST]) -> Iterator[Changes]:
    return ({item: None} for item in items)


def dead_code(tree: ast.Module, needed: set[ast.AST]) -> Iterator[Changes]:
    """Removes what nothing uses, and what only prints."""
    talk = [n for _, block in blocks(tree) for n in block if _only_shows(n) and n not in needed]
    dead = unused(tree, needed)
    yield dict.fromkeys([*dead, *talk])
    yield from _without(talk, len(talk))
    yield from _without(dead, len(dead))


def _only_shows(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(function)):
            return dotted(function).rpartition(".")[2] in _ONLY_SHOWS
        case ast.Expr(ast.Constant() | ast.Name()):
            return True
    return False


def rounds(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    """Lowers counts of epochs and steps, which makes each later run quicker."""
    found: dict[ast.AST, ast.AST] = {}
    for node in ast.walk(tree):
        match node:
            case ast.keyword(str(name), ast.Constant(int(count)) as value) | ast.Assign(
                [ast.Name(name)], ast.Constant(int(count)) as value
            ) if count > 1 and _ROUNDS.search(name):
                found[value] = _in_place_of(value, 1)
    yield dict(found.items())


def statements(tree: ast.Module, needed: set[ast.AST]) -> Iterator[Changes]:
    """Removes groups of statements. A name's first definition goes only with its last use."""
    used = set(reads(tree))
    for owner, block in blocks(tree):
        known = set(binds(owner.args)) if isinstance(owner, Function) else set()
        free, defining = list[ast.stmt](), list[ast.stmt]()
        for node in block:
            # Without its `return`, a function would be a mistake that may fail in the same way.
            if node not in needed and not isinstance(node, ast.Pass | ast.Return):
                is_first = (defines(node) - known) & used and not isinstance(owner, ast.ClassDef)
                (defining if is_first else free).append(node)
            known |= defines(node)
        yield from _without(free, len(free))
        yield from _each(defining[::-1])
        if len(block) > 1:
            yield from _each([n for n in block if isinstance(n, ast.Pass | ast.Return)])


def main_guard(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    guards = (n for n in tree.body if isinstance(n, ast.If) and "__name__" in reads(n.test))
    return ({node: node.body} for node in guards)


def nesting(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    """Replaces a compound statement with its block."""
    for node in ast.walk(tree):
        if isinstance(node, ast.If | ast.With | ast.Try | ast.While | ast.For):
            yield {node: node.body}
        if isinstance(node, ast.If) and node.orelse:
            yield {node: node.orelse}
        if isinstance(node, ast.For):
            for value in _loop_values(node.iter):
                once = ast.copy_location(ast.Assign([node.target], value), node.target)
                yield {node: [once, *node.body]}


def _loop_values(source: ast.expr) -> list[ast.expr]:
    match source:
        case ast.List(values) | ast.Tuple(values):
            return values[:4]
        case ast.Call(ast.Name("range"), [_]):
            return [_in_place_of(source, 0)]
    return []


def elements(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    """Removes elements of lists, sets and dictionaries, such as layers or rows of data."""
    for node in ast.walk(tree):
        if isinstance(node, ast.List | ast.Set | ast.Dict):
            items = node.values if isinstance(node, ast.Dict) else node.elts
            yield from (edit for edit in _without(items, 8) if len(edit) < len(items))


def columns(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    """Shortens lists of the same length together, since they often must stay equal."""
    by_length: dict[int, list[ast.List]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.List) and len(node.elts) > 1:
            by_length.setdefault(len(node.elts), []).append(node)
    for length, lists in sorted(by_length.items(), reverse=True):
        for places in parts(range(length), 4) if len(lists) > 1 else ():
            if len(places) < length:
                yield {each.elts[place]: None for each in lists for place in places}


def operands(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    """Replaces an operation with its operand: `x` for `Dense(8)(x)`."""
    modules = imported(tree)
    steps = {n.value for n in ast.walk(tree) if isinstance(n, ast.Expr)}
    called = {n.func for n in ast.walk(tree) if isinstance(n, ast.Call)}
    for node in ast.walk(tree):
        for inner in () if node in called else _operands_of(node):
            does_nothing = node in steps and isinstance(inner, ast.Name | ast.Constant)
            if dotted(inner).partition(".")[0] not in modules and not does_nothing:
                yield {node: inner}


def _operands_of(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Call(function, arguments):
            receiver = [function.value] if isinstance(function, ast.Attribute) else []
            first = arguments[:1]
            first = first[0].elts if first and isinstance(first[0], ast.List) else first
            worth_trying = ast.Name | ast.Call | ast.BinOp | ast.Subscript
            return [each for each in (*receiver, *first[:2]) if isinstance(each, worth_trying)]
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            return [left, right]
        case ast.BoolOp(_, values):
            return values
        case ast.Subscript(value, _, ast.Load()):
            return [value]
    return []


def arguments(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    """Removes keywords, then the last of several positional arguments, then a command's words."""
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for call in calls:
        yield from _without(call.keywords)
    for call in calls:
        if len(call.args) > 1:
            yield {call.args[-1]: None}
        match call:
            case ast.Call(ast.Name("run_command"), [ast.Constant(str(line)) as value]):
                words = shlex.split(line)
                for place in reversed(range(1, len(words))):
                    for end in (place + 1, place + 2):
                        shorter = shlex.join(words[:place] + words[end:])
                        yield {value: _in_place_of(value, shorter)}


def declarations(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    """Removes unread targets, decorators, bases, annotations and unused parameters."""
    used = reads(tree)
    for owner, block in blocks(tree):
        for node in block:
            if isinstance(node, ast.Assign) and not isinstance(owner, ast.ClassDef):
                names = [n for target in node.targets for n in ast.walk(target)]
                stores = [n for n in names if isinstance(n, ast.Attribute | ast.Subscript)]
                if not stores and not any(used[name] for name in binds(node)):
                    yield {node: ast.copy_location(ast.Expr(node.value), node)}
            if isinstance(node, Definition):
                yield from _without(node.decorator_list)
            if isinstance(node, ast.ClassDef):
                yield from _without([*node.bases, *node.keywords])
            if isinstance(node, Function):
                typed = [n.annotation for n in ast.walk(node.args) if isinstance(n, ast.arg)]
                yield dict.fromkeys(filter(None, [*typed, node.returns]))
                yield from _unused_parameters(tree, node)
            if isinstance(node, Import) and len(node.names) > 1:
                yield from _each(node.names)


def _unused_parameters(tree: ast.Module, function: Function) -> Iterator[Changes]:
    """Each with its default, and with what the callers pass for it."""
    used, signature = reads(function), function.args
    calls = [
        n for n in ast.walk(tree) if isinstance(n, ast.Call) and dotted(n.func) == function.name
    ]
    defaults = dict(zip(reversed(signature.args), reversed(signature.defaults), strict=False))
    for place, parameter in enumerate(signature.args):
        if not used[parameter.arg] and (calls or parameter in defaults):
            passed = [each for call in calls for each in call.args[place : place + 1]]
            named = [k for call in calls for k in call.keywords if k.arg == parameter.arg]
            yield dict.fromkeys(filter(None, [parameter, defaults.get(parameter), *passed, *named]))


def numbers(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    """Shrinks equal numbers together, since sizes must go on fitting one another."""
    by_value: dict[int, list[ast.Constant]] = {}
    for node in literals(tree):
        if isinstance(node.value, int) and node.value > _SMALL_NUMBER:
            by_value.setdefault(node.value, []).append(node)
    for values in parts(sorted(by_value)):
        for small in (1, 2) if len(values) == 1 else (2,):
            yield {node: _in_place_of(node, small) for value in values for node in by_value[value]}


def strings(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    for node in literals(tree):
        if isinstance(node.value, str) and len(node.value) > _SHORT_STRING:
            pieces = re.findall(r".*\n|.+" if "\n" in node.value else r"\s*\S+", node.value)
            for places in parts(range(len(pieces)), 8):
                rest = "".join(each for place, each in enumerate(pieces) if place not in places)
                shorter = _in_place_of(node, rest)
                vars(shorter)["spelling"] = string_literal(rest)
                yield {node: shorter} if rest else {}


def _in_place_of(node: ast.expr, value: int | str) -> ast.Constant:
    return ast.copy_location(ast.Constant(value), node)

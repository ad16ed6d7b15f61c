"""Edits that put a function's body, or a variable's value, where it is used."""

import ast
from collections.abc import Iterator

from bot.repro.minimise.source import Changes, rebuilt, text_of
from bot.repro.minimise.unused import blocks
from bot.repro.names import binds, reads
from classifiers.reading.code.syntax import dotted

_READABLE_LINE = 80


def functions(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    """Inlines functions that are called once, by a statement that does nothing else."""
    used = reads(tree)
    plain = {
        node.name: node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and used[node.name] == 1 and not node.decorator_list
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr | ast.Assign | ast.Return) and isinstance(
            node.value, ast.Call
        ):
            function = plain.get(dotted(node.value.func))
            if function and (body := _called(function, node.value, node)):
                yield {node: body, function: None}


def _called(function: ast.FunctionDef, call: ast.Call, caller: ast.stmt) -> list[ast.stmt] | None:
    """The parameters' assignments, the body, and the caller with what is returned."""
    signature, (*body, last) = function.args, function.body
    result = last.value if isinstance(last, ast.Return) else None
    body += [] if isinstance(last, ast.Return) else [last]
    leaves = ast.Return | ast.Yield | ast.YieldFrom
    own = (n for each in body if not isinstance(each, ast.FunctionDef) for n in ast.walk(each))
    if any(isinstance(node, leaves) for node in own) or caller in ast.walk(function):
        return None
    values = dict(zip(reversed(signature.args), reversed(signature.defaults), strict=False))
    values |= zip(signature.args, call.args, strict=False)
    values |= {p: k.value for p in signature.args for k in call.keywords if k.arg == p.arg}
    given: list[ast.stmt] = [
        ast.copy_location(ast.Assign([ast.Name(p.arg, ast.Store())], values[p]), p)
        for p in signature.args
        if p in values and dotted(values[p]) != p.arg and reads(function)[p.arg]
    ]
    is_same = (
        isinstance(caller, ast.Assign) and result and dotted(caller.targets[0]) == text_of(result)
    )
    ending = [] if result is None or is_same else [rebuilt(caller, {call: result})]
    return [*given, *body, *ending]


def variables(tree: ast.Module, _: set[ast.AST]) -> Iterator[Changes]:
    """Inlines constants and aliases together, then each value that only the next statement uses."""
    used, bound = reads(tree), binds(tree)
    loads = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    trivial: list[Changes] = []
    others: list[Changes] = []
    for owner, block in blocks(tree):
        for node, following in zip(block, [*block[1:], None], strict=True):
            match node:
                case ast.Assign([ast.Name(name)], value) if bound[name] == 1 and used[name]:
                    uses: Changes = {load: value for load in loads if load.id == name}
                    if isinstance(owner, ast.ClassDef):
                        continue
                    if _is_trivial(value) or (used[name] == 1 and _is_short_literal(value)):
                        trivial.append({node: None, **uses})
                    elif used[name] == 1 and following and _reads_well(following, name, uses):
                        others.append({node: None, **uses})
    yield {old: new for each in trivial for old, new in each.items()}
    yield from (*trivial, *others)


def _is_trivial(value: ast.expr) -> bool:
    return isinstance(value, ast.Name | ast.Constant) and len(text_of(value)) < 12


def _is_short_literal(value: ast.expr) -> bool:
    return not reads(value) and len(text_of(value)) < 30


def _reads_well(statement: ast.stmt, name: str, uses: Changes) -> bool:
    is_simple = isinstance(statement, ast.Expr | ast.Assign | ast.Return)
    if not is_simple or not reads(statement)[name]:
        return False
    text = text_of(rebuilt(statement, uses))
    return len(text) <= _READABLE_LINE and text.count("(") <= 4

"""Which names code binds and reads, and so which statements depend on which.

It goes by names alone, and ignores scopes unless a function says otherwise.
"""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from classifiers.reading.code.syntax import defined_names, dotted, names_in, statements
from classifiers.reading.distributions import distributions_of

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom

_ONLY_SHOWS = ("print", "pprint", "display", "repr", "type", "len", "draw_figures")


class Binding(NamedTuple):
    name: str
    imports: str | None = None  # the dotted name that an import gives it
    value: ast.expr | None = None  # what it is assigned, where that is one expression


def bindings(tree: ast.AST) -> Iterator[Binding]:
    """Each place where a name is bound. A star import binds `*`."""
    assigned: dict[ast.AST | None, ast.expr | None] = {}
    for node in ast.walk(tree):  # parents come first
        match node:
            case ast.Import(names):
                yield from (Binding(a.asname or a.name, a.name) for a in names)
                tops = (alias_name(a) for a in names if "." in a.name and not a.asname)
                yield from (Binding(top, top) for top in tops)
            case ast.ImportFrom(module, names):
                yield from (Binding(alias_name(a), f"{module}.{a.name}") for a in names)
            case ast.Assign(targets, value):
                assigned |= dict.fromkeys(targets, value)
            case ast.AnnAssign() | ast.NamedExpr():
                assigned[node.target] = node.value
            case ast.For() | ast.comprehension():
                assigned[node.target] = node.iter
            case ast.withitem(value, target):
                assigned[target] = value
            case ast.Name(name, ast.Store()) | ast.arg(name):
                yield Binding(name, value=assigned.get(node))
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield Binding(name)


def binds(node: ast.AST) -> Counter[str]:
    return Counter(each.name for each in bindings(node))


def imported(node: ast.AST) -> set[str]:
    return {each.name for each in bindings(node) if each.imports}


def alias_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def defines(statement: ast.stmt) -> set[str]:
    """The names that a statement gives to its own block."""
    return defined_names(ast.unparse(ast.fix_missing_locations(statement)))


def reads(node: ast.AST) -> Counter[str]:
    """Counts the names that are read. An attribute is listed with its dot."""
    found: Counter[str] = Counter()
    for each in ast.walk(node):
        if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Store):
            found[each.id] += 1
        elif isinstance(each, ast.Attribute) and not isinstance(each.ctx, ast.Store):
            found[f".{each.attr}"] += 1
        elif isinstance(each, ast.AugAssign) and isinstance(each.target, ast.Name):
            found[each.target.id] += 1
    return found


def dependencies(script: str, index: int) -> set[int]:
    """A top-level statement's place, and those of the ones that made or altered what it uses."""
    uses = _uses(script)
    if index >= len(uses):
        return set()
    modules = {name for node in statements(script) for name in imported(node)}
    needed, wanted = {index}, set(uses[index].reads)
    unbound = set(wanted)
    for place in reversed(range(index)):
        each = uses[place]
        starred = "*" in each.defines and not unbound <= vars(builtins).keys()
        if starred or each.defines & wanted or (each.alters - modules) & wanted:
            needed.add(place)
            wanted |= each.reads
            unbound = (unbound - each.defines) | each.reads
    # A function's body may use names that are bound after it is defined.
    return needed | {place for place in range(index) if uses[place].defines & wanted}


def libraries_behind(script: str, index: int) -> set[str]:
    """The distributions that a top-level statement's result comes through."""
    uses = [_uses(script)[place] for place in sorted(dependencies(script, index))]
    wanted = {"*"}.union(*(each.reads for each in uses), *(each.defines for each in uses[-1:]))
    found = (binding for each in uses for binding in each.imports)
    return distributions_of(str(b.imports) for b in found if b.name.partition(".")[0] in wanted)


class _Uses(NamedTuple):
    reads: set[str]
    defines: set[str]
    alters: set[str]  # objects that it may change in place
    imports: list[Binding]


@lru_cache(maxsize=32)
def _uses(script: str) -> list[_Uses]:
    return [
        _Uses(
            {name for name in reads(node) if name[0] != "."},
            defines(node),
            {name for part in ast.walk(node) for name in _altered_by(part, node)},
            [each for each in bindings(node) if each.imports],
        )
        for node in statements(script)
    ]


def _altered_by(node: ast.AST, statement: ast.stmt) -> set[str]:
    match node, statement:
        case ast.Attribute() | ast.Subscript(), _ if not isinstance(node.ctx, ast.Load):
            return names_in(node.value)
        case ast.Call(), ast.FunctionDef():
            return set()
        case ast.Call(), ast.Expr(step) if dotted(getattr(step, "func", step)) not in _ONLY_SHOWS:
            return names_in(node)
        case ast.Call(ast.Attribute() as method), _:
            return names_in(method)
    return set()

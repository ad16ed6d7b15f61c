"""Works out, from names alone, which earlier statements a statement depends on."""

import ast
from dataclasses import dataclass
from functools import lru_cache

from classifiers.reading.code.syntax import defined_names, names_in, statement_sources, statements
from classifiers.reading.distributions import distributions_of

_ONLY_SHOWS = ("print", "pprint", "display", "repr", "type", "len", "draw_figures")


@dataclass(frozen=True)
class _Names:
    reads: frozenset[str]
    binds: frozenset[str]
    changes: frozenset[str]  # objects that it may alter in place
    modules: frozenset[str]  # that it imports


def dependencies(script: str, index: int) -> set[int]:
    """The statement itself, and those that made or may have altered what it uses."""
    names = _names(script)
    if index >= len(names):
        return set()
    imported = {name for each in names if each.modules for name in each.binds}
    needed, wanted = {index}, set(names[index].reads)
    unbound = set(wanted)
    for place in reversed(range(index)):
        each = names[place]
        starred = "*" in each.binds and bool(unbound)
        if starred or each.binds & wanted or (each.changes - imported) & wanted:
            needed.add(place)
            wanted |= each.reads
            unbound = (unbound - each.binds) | each.reads
    # A function's body may use names that are bound after it is defined.
    return needed | {place for place in range(index) if names[place].binds & wanted}


def libraries_behind(script: str, index: int) -> set[str]:
    """The distributions that a statement's result comes through."""
    names = _names(script)
    modules = {module for place in dependencies(script, index) for module in names[place].modules}
    return distributions_of(modules)


@lru_cache(maxsize=32)
def _names(script: str) -> tuple[_Names, ...]:
    return tuple(map(_names_of, statements(script), statement_sources(script)))


def _names_of(statement: ast.stmt, source: str) -> _Names:
    reads, changes, modules = set(), set(), set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            reads |= {node.id} if isinstance(node.ctx, ast.Load) else set()
        elif isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            modules.add(node.module or "")
        elif isinstance(node, ast.AugAssign):
            reads |= names_in(node.target)
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            changes |= names_in(node.value)
        elif isinstance(node, ast.Call) and not isinstance(statement, ast.FunctionDef):
            is_step = isinstance(statement, ast.Expr) and not source.startswith(_ONLY_SHOWS)
            if is_step or isinstance(node.func, ast.Attribute):
                changes |= names_in(node if is_step else node.func)
    return _Names(*map(frozenset, (reads, defined_names(source), changes, modules)))

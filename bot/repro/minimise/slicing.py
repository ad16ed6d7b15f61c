"""Cuts that one run of the script justifies, and that are tried before any search."""

import ast
from collections.abc import Collection, Iterator

from bot.repro.minimise.source import Changes, rebuilt, text_of
from bot.repro.minimise.standalone import with_imports
from bot.repro.minimise.unused import blocks
from bot.repro.names import Function, dependencies, imported, reads
from classifiers.reading.code.syntax import first_line, last_line, unbound_names


def independent(tree: ast.Module, careful: bool) -> Changes:
    """The top-level statements that the last one does not depend on.

    If `careful`, those stay that act on a module, since they may set something up for all.
    """
    script, modules = text_of(tree), imported(tree)
    kept = [len(tree.body) - 1]
    for place, node in enumerate(tree.body if careful else ()):
        acts = isinstance(node, ast.Expr | ast.With) and "print" not in reads(node)
        sets = any(
            isinstance(n, ast.Attribute | ast.Subscript) for n in getattr(node, "targets", ())
        )
        kept += [place] if (acts or sets) and modules & set(reads(node)) else []
    needed = set().union(*(dependencies(script, place) for place in kept))
    return {node: None for place, node in enumerate(tree.body) if place not in needed}


def never_run(tree: ast.Module, lines: Collection[int], whole_functions: bool) -> Changes:
    """Removes code that did not run. Functions that AutoGraph rewrote run, but show no lines."""

    def ran(block: list[ast.stmt]) -> bool:
        return any(n in lines for n in range(first_line(block[0]), last_line(block[-1]) + 1))

    changes: dict[ast.AST, list[ast.stmt] | None] = {}
    for owner, block in blocks(tree):
        for node in block if ran(block) else ():
            is_method = isinstance(node, Function) and isinstance(owner, ast.ClassDef)
            if not ran([node]) and not isinstance(node, ast.Global | ast.Nonlocal):
                changes[node] = None
            elif isinstance(node, ast.If) and not ran(node.body):
                changes[node] = node.orelse
            elif isinstance(node, Function) and is_method and not ran(node.body):
                changes |= {node: None} if whole_functions else {}
    return dict(changes.items())


def with_plain_imports(tree: ast.Module) -> ast.Module:
    """Replaces the `__import__` calls of a profile's displays with import statements."""
    changes: dict[ast.AST, ast.AST] = {}
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Call(ast.Name("__import__"), [ast.Constant(str(name))]) as call):
                changes[call] = ast.copy_location(ast.Name(name, ast.Load()), call)
    return with_imports(rebuilt(tree, dict(changes.items())), *map(text_of, changes.values()))


def without_stars(tree: ast.Module) -> Iterator[ast.Module]:
    """With the names spelt out, as if they all came from one of the starred modules."""
    stars = [n for n in tree.body if isinstance(n, ast.ImportFrom) and n.names[0].name == "*"]
    names = sorted(unbound_names(text_of(tree))) if stars else []
    for star in stars[:3]:
        aliases = [ast.copy_location(ast.alias(name), star) for name in names]
        named = ast.copy_location(ast.ImportFrom(star.module, aliases, star.level), star)
        yield rebuilt(tree, {each: named if each is star else None for each in stars})

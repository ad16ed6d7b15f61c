"""Finds the definitions in a tree that nothing uses."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator

from bot.repro.names import Definition, Import, alias_name, reads


def blocks(tree: ast.AST) -> Iterator[tuple[ast.AST, list[ast.stmt]]]:
    """Each list of statements with its owner, the outermost first."""
    for node in ast.walk(tree):
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            if isinstance(block, list) and block:
                yield node, block


def unused(tree: ast.Module, spared: Collection[ast.AST] = ()) -> list[ast.AST]:
    """Imports, definitions and assignments that nothing reads, or only others of them."""
    offered = {node: names for node, names in _definitions(tree) if node not in spared}
    counts, found = reads(tree), list[ast.AST]()
    while dead := [node for node, names in offered.items() if not any(counts[n] for n in names)]:
        for node in dead:
            if node in offered:
                found.append(node)
                counts -= reads(node) - _reads_within(node, found)
                for inner in ast.walk(node):
                    offered.pop(inner, None)
    return found


def _reads_within(node: ast.AST, gone: list[ast.AST]) -> Counter[str]:
    inner = set(ast.walk(node)) - {node} if isinstance(node, Definition) else set()
    return sum((reads(each) for each in gone if each in inner), Counter())


def _definitions(tree: ast.Module) -> Iterator[tuple[ast.AST, set[str]]]:
    """Each definition with its names, less members and decorated ones, which are used unnamed."""
    for owner, block in blocks(tree):
        for node in () if isinstance(owner, ast.ClassDef) else block:
            if isinstance(node, Import) and getattr(node, "module", None) != "__future__":
                yield from ((each, {alias_name(each)}) for each in node.names if each.name != "*")
            elif isinstance(node, Definition) and not node.decorator_list:
                yield node, {node.name}
            elif isinstance(node, ast.Assign) and (names := _assigned(node.targets)):
                yield node, names


def _assigned(targets: list[ast.expr]) -> set[str] | None:
    """The names that the targets bind; None if one changes an object other than `self`."""
    names: set[str] = set()
    for target in targets:
        match target:
            case ast.Name(name):
                names.add(name)
            case ast.Attribute(ast.Name("self"), name):
                names.add(f".{name}")
            case ast.Tuple(parts) | ast.List(parts) if inner := _assigned(parts):
                names |= inner
            case _:
                return None
    return names

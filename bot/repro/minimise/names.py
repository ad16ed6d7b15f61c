"""Which names a tree reads and binds, and which of its definitions nothing uses."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom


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


def binds(node: ast.AST) -> Counter[str]:
    """Counts the names that are bound, in any scope."""
    found: Counter[str] = Counter()
    for each in ast.walk(node):
        if isinstance(each, Definition):
            found[each.name] += 1
        elif isinstance(each, ast.alias):
            found[alias_name(each)] += 1
        elif isinstance(each, ast.arg):
            found[each.arg] += 1
        elif isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store):
            found[each.id] += 1
    return found


def defines(statement: ast.stmt) -> set[str]:
    """The names that it gives to its own block."""
    return {statement.name} if isinstance(statement, Definition) else set(binds(statement))


def alias_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def imported(tree: ast.AST) -> set[str]:
    return {alias_name(node) for node in ast.walk(tree) if isinstance(node, ast.alias)}


def api_names(tree: ast.AST) -> set[str]:
    """What the code uses of libraries: imported names, attributes and keywords."""
    used = reads(tree)
    keywords = {node.arg for node in ast.walk(tree) if isinstance(node, ast.keyword) and node.arg}
    return {name[1:] for name in used if name[0] == "."} | (imported(tree) & set(used)) | keywords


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
    """A class's members, and whatever a decorator may register, are used without being named."""
    for owner, block in blocks(tree):
        for node in () if isinstance(owner, ast.ClassDef) else block:
            if isinstance(node, Import) and getattr(node, "module", None) != "__future__":
                yield from ((each, {alias_name(each)}) for each in node.names if each.name != "*")
            elif isinstance(node, Definition) and not node.decorator_list:
                yield node, {node.name}
            elif isinstance(node, ast.Assign) and (names := _assigned(node.targets)):
                yield node, names


def _assigned(targets: list[ast.expr]) -> set[str] | None:
    """None if it changes an object other than `self`."""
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

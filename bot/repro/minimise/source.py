"""Python source as a tree that can be edited, and written back as a reader would want it."""

import ast
import copy
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ruff import find_ruff_bin

from classifiers.reading.code.syntax import parse, statements

Changes = Mapping[ast.AST, ast.AST | Sequence[ast.stmt] | None]  # None removes the node
Node = TypeVar("Node", bound=ast.AST)

LINE_LENGTH = 100
_SECONDS_TO_FORMAT = 20


def tree_of(code: str) -> ast.Module | None:
    """Parses code into a tree whose literals keep their spelling: raw, triple-quoted or 1e-5."""
    shared = parse(code)
    if shared is None:
        return None
    tree, lines = rebuilt(shared, {}), code.encode("utf-8", "replace").split(b"\n")
    for node in literals(tree):
        own = lines[node.lineno - 1 : node.end_lineno] or [b""]
        own[-1] = own[-1][: node.end_col_offset]
        own[0] = own[0][node.col_offset :]
        spelling = b"\n".join(own).decode("utf-8", "replace")
        if spelling != repr(node.value):
            alone = [ast.dump(each) for each in statements(spelling)]
            if alone == [ast.dump(ast.Expr(node))]:
                vars(node)["spelling"] = spelling
    return tree


def statements_of(code: str) -> list[ast.stmt]:
    tree = tree_of(code)
    return tree.body if tree else []


def literals(node: ast.AST) -> list[ast.Constant]:
    """The tree's constants, without the parts of f-strings."""
    if isinstance(node, ast.Constant):
        return [node]
    children = () if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node)
    return [each for child in children for each in literals(child)]


def text_of(node: ast.AST) -> str:
    spelt = {n: ast.Name(vars(n)["spelling"]) for n in literals(node) if "spelling" in vars(n)}
    text = ast.unparse(ast.fix_missing_locations(rebuilt(node, dict(spelt.items()))))
    return text + "\n" * isinstance(node, ast.Module)


def rebuilt(node: Node, changes: Changes) -> Node:
    """A copy with the changes made. Each node keeps its place in the original text."""
    replacement: Any = changes.get(node, node)
    if replacement is not node:
        if not isinstance(replacement, ast.AST):
            return replacement  # type: ignore[no-any-return]
        # It may be one of the node's own parts, or hold the node.
        changes = {old: new for old, new in changes.items() if old is not node}
        return rebuilt(replacement, changes)  # type: ignore[return-value]
    new = copy.copy(node)
    for name, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            setattr(new, name, rebuilt(value, changes))
        elif isinstance(value, list):
            setattr(new, name, _rebuilt_list(value, changes))
    if isinstance(node, ast.Dict) and isinstance(new, ast.Dict):
        kept = (changes.get(value, value) is not None for value in node.values)
        new.keys = [key for key, stays in zip(new.keys, kept, strict=True) if stays]
    if not isinstance(new, ast.Module) and vars(new).get("body") == []:
        vars(new)["body"] = [ast.Pass()]
    return new


def _rebuilt_list(items: list[Any], changes: Changes) -> list[Any]:
    found = []
    for item in items:
        new = changes.get(item, item) if isinstance(item, ast.AST) else item
        if not isinstance(item, ast.AST):
            found.append(item)
        elif isinstance(new, Sequence):
            rest = {old: each for old, each in changes.items() if old is not item}
            found += _rebuilt_list(list(new), rest)
        elif new is not None:
            found.append(rebuilt(item, changes))
    return [each for each in found if getattr(each, "names", None) != []]  # an emptied import


def string_literal(text: str) -> str:
    """The text as Python source, triple-quoted where it has several lines."""
    if text.count("\n") < 2 or not text.replace("\n", "").isprintable():
        return repr(text)
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'"""\\\n{escaped}"""' if not text.endswith('"') else repr(text)


def formatted(code: str) -> str:
    """Formats the code, or returns it unchanged if the formatter refuses it."""
    options = ["--isolated", "--no-cache", f"--line-length={LINE_LENGTH}", "--target-version=py37"]
    try:
        return subprocess.run(
            [find_ruff_bin(), "format", *options, "-"],
            input=code,
            capture_output=True,
            encoding="utf-8",
            timeout=_SECONDS_TO_FORMAT,
            check=True,
        ).stdout
    except (subprocess.SubprocessError, UnicodeError):
        return code


def count_lines(*texts: str) -> int:
    """Counts the lines that are neither blank nor comments."""
    lines = (line.strip() for text in texts for line in text.split("\n"))
    return sum(bool(line) and not line.startswith("#") for line in lines)

"""Follows a module's imports and assignments, to tell what an expression stands for."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from bot.repro.names import bindings
from classifiers.reading.code.syntax import names_in

UNKNOWN = "?"  # the name of an expression that has none
_MOST_STEPS = 4
_SCRATCH = frozenset(
    {"io.BytesIO", "io.StringIO", "sys.stdout", "sys.stderr", "tempfile.mkdtemp"}
    | {"tempfile.TemporaryDirectory", "tempfile.TemporaryFile", "tempfile.NamedTemporaryFile"}
)
_JOINS = frozenset({"os.path.join", "pathlib.Path", "str"})


class Bindings:
    """What each name of a module is ever bound to, whatever the scope or the order."""

    def __init__(self, tree: ast.AST) -> None:
        self._imports: dict[str, set[str]] = defaultdict(set)
        self._values: dict[str, list[ast.expr | None]] = defaultdict(list)  # None if unknown
        self._resolved: dict[tuple[str, int], set[str]] = {}
        for name, imports, value in bindings(tree):
            if imports:
                self._imports[name].add(imports)
            else:
                self._values[name].append(value)

    def names(self, node: ast.AST | None, steps: int = _MOST_STEPS) -> set[str]:
        """Its possible dotted names, such as `os.rename` for `mv`, or `pathlib.Path().unlink`."""
        match node:
            case ast.Name(name):
                return self._names_of(name, steps)
            case ast.Attribute(value, name) | ast.Call(
                ast.Name("getattr"), [value, ast.Constant(str(name)), *_]
            ):
                return {f"{owner}.{name}" for owner in self.names(value, steps)}
            case ast.Call(function):
                return {f"{name}()" for name in self.names(function, steps)}
            case ast.BinOp(left, ast.Div()):
                return {f"{name}()" for name in self.names(left, steps)}
        return {UNKNOWN}

    def _names_of(self, name: str, steps: int) -> set[str]:
        if (name, steps) not in self._resolved:
            found = set(self._imports.get(name) or [name])
            found |= {star[:-1] + name for star in self._imports.get("*", ())}
            values = self._values.get(name, ()) if steps else ()
            aliases = {each for value in values for each in self.names(value, steps - 1)}
            self._resolved[name, steps] = found | set(sorted(aliases, key=len)[:20])
        return self._resolved[name, steps]

    def is_variable(self, name: str) -> bool:
        return name == UNKNOWN or (name in self._values and name not in self._imports)

    def values(self, node: ast.expr) -> list[ast.expr | None]:
        """What a variable is assigned; any other expression is its own value."""
        return self._values.get(node.id, [None]) if isinstance(node, ast.Name) else [node]

    def sources(self, node: ast.expr) -> Iterator[ast.expr]:
        """The expression, and whatever is assigned to the variables that it depends on."""
        pending = [node]
        seen: set[str] = set()
        while pending:
            yield (source := pending.pop())
            names = names_in(source) - seen
            seen |= names
            pending += (v for name in sorted(names) for v in self._values.get(name, ()) if v)

    def is_scratch(self, node: ast.expr | None, steps: int = _MOST_STEPS) -> bool:
        """Whether it is a buffer, a standard stream or a place in a new temporary folder."""
        match node:
            case ast.Name() if steps:
                values = self.values(node)
                return len(values) < 10 and all(self.is_scratch(v, steps - 1) for v in values)
            case ast.Attribute(value, "name"):
                return self.is_scratch(value, steps)
            case ast.BinOp(left, ast.Add() | ast.Div() as operator, right):
                inside = _stays_inside(right, joined=isinstance(operator, ast.Div))
                return inside and self.is_scratch(left, steps)
            case ast.JoinedStr([ast.FormattedValue(first), rest]):
                return _stays_inside(rest, joined=False) and self.is_scratch(first, steps)
            case ast.Call(function, [first, *rest]) if self.names(function) & _JOINS:
                inside = all(_stays_inside(part, joined=True) for part in rest)
                return inside and self.is_scratch(first, steps)
            case ast.Call(named) | (ast.Attribute() as named):
                return bool(self.names(named) & _SCRATCH)
        return False


def _stays_inside(part: ast.expr, joined: bool) -> bool:
    if not isinstance(part, ast.Constant) or not isinstance(part.value, str):
        return False
    return ".." not in part.value and not (joined and part.value.startswith("/"))

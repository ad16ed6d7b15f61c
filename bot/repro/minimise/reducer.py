"""Searches for the smallest text that a judge accepts, in as few runs as it can."""

import ast
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence

from bot.repro.minimise import edits, inlining
from bot.repro.minimise.slicing import independent, never_run, with_plain_imports, without_stars
from bot.repro.minimise.source import Changes, rebuilt, text_of
from bot.repro.minimise.unused import unused
from bot.repro.names import reads
from classifiers.reading.code.syntax import first_line, last_line, parse, undefined_names

Accepts = Callable[[str], bool]
Pass = Callable[[ast.Module, set[ast.AST]], Iterator[Changes]]

# In the order of the lines that each tends to save for one run.
ALL_PASSES: tuple[Pass, ...] = (
    edits.dead_code,
    edits.rounds,
    edits.main_guard,
    edits.statements,
    inlining.functions,
    edits.nesting,
    edits.elements,
    edits.arguments,
    edits.operands,
    edits.declarations,
    edits.columns,
    edits.numbers,
    inlining.variables,
    edits.strings,
)
# These leave alone whatever the last statement computes.
SAFE_PASSES: tuple[Pass, ...] = (edits.dead_code, edits.main_guard)


class Reducer:
    """Shrinks `tree` to the last text that `accepts` took. That may raise to end the search."""

    def __init__(
        self,
        tree: ast.Module,
        accepts: Accepts,
        failing_lines: Collection[int] = (),
        passes: Sequence[Pass] = ALL_PASSES,
    ) -> None:
        self.tree = tree
        self._accepts = accepts
        self._failing_lines = failing_lines
        self._passes = passes
        self._undefined = set(undefined_names(text_of(tree)))
        self._asked: set[str] = set()
        self._refused: list[frozenset[Hashable]] = []

    def cut(self, lines_run: Collection[int] = ()) -> bool:
        """Drops at once what never ran, and what the last statement does not depend on."""
        kinds = (True, False) if lines_run else ()
        trees = [self._collected(never_run(self.tree, lines_run, whole)) for whole in kinds]
        careful = self._passes == SAFE_PASSES
        sliced = (rebuilt(tree, independent(tree, careful)) for tree in (*trees, self.tree))
        return any(map(self._take, [*sliced, *trees, self.tree]))

    def search(self) -> None:
        """Applies edits until none is accepted, then gives refused statements a second chance.

        Each then goes alone, in case a definition that went with it was needed for its effect.
        """
        self._name_imports()
        self._exhaust()
        self._name_imports()
        if self._passes != SAFE_PASSES:
            self._refused = [key for key in self._refused if not _drops_statement(key)]
            self._exhaust(collecting=False)

    def _name_imports(self) -> None:
        any(map(self._take, without_stars(self.tree)))
        if "__import__" in reads(self.tree):
            self._take(with_plain_imports(self.tree))

    def _exhaust(self, collecting: bool = True) -> None:
        while any(self._try(edit, collecting) for edit in self._edits()):
            pass

    def _edits(self) -> Iterator[Changes]:
        needed = self._needed(self.tree)
        return (edit for each in self._passes for edit in each(self.tree, needed))

    def _try(self, changes: Changes, collecting: bool) -> bool:
        """Whether the edit was taken. A removal that holds a refused one is not even run."""
        key = frozenset((_identity(old), _identity(new)) for old, new in changes.items())
        removes = not any(changes.values())
        if not key or any(each <= key if removes else each == key for each in self._refused):
            return False
        if self._take(self._collected(changes) if collecting else rebuilt(self.tree, changes)):
            return True
        self._refused.append(key)
        return False

    def _collected(self, changes: Changes) -> ast.Module:
        """The tree with the changes made, and without the definitions that they leave unused."""
        tree = rebuilt(self.tree, changes)
        before = set(map(_identity, unused(self.tree)))
        spared = {node for node in ast.walk(tree) if _identity(node) in before}
        return rebuilt(tree, dict.fromkeys(unused(tree, spared | self._needed(tree))))

    def _take(self, tree: ast.Module) -> bool:
        text = text_of(tree)
        if text in self._asked:
            return False
        self._asked.add(text)
        is_sound = parse(text) and set(undefined_names(text)) <= self._undefined
        if not is_sound or not self._accepts(text):
            return False
        self.tree = tree
        return True

    def _needed(self, tree: ast.Module) -> set[ast.AST]:
        """The statements that the failure passed through."""
        return {
            node
            for node in ast.walk(tree)
            if isinstance(node, ast.stmt) and hasattr(node, "lineno")
            if any(first_line(node) <= line <= last_line(node) for line in self._failing_lines)
        }


def _identity(node: object) -> Hashable:
    """The same for each copy of a node, whatever has been done to its parts."""
    if isinstance(node, list):
        return tuple(map(_identity, node[:1]))
    if not isinstance(node, ast.AST):
        return None
    place = tuple(vars(node).get(name) for name in node._attributes)
    value = node.value if isinstance(node, ast.Constant) else vars(node).get("name")
    return type(node).__name__, isinstance(node, ast.stmt), place, value


def _drops_statement(key: frozenset[Hashable]) -> bool:
    match list(key):
        case [((_, True, _, _), None)]:
            return True
    return False


def reduce_lines(text: str, accepts: Accepts) -> None:
    """Drops lines while `accepts` agrees: for text that is not Python, or whose layout counts."""
    lines = text.splitlines(keepends=True)
    kept = set(range(len(lines)))
    for part in edits.parts(range(len(lines)), len(lines)):
        rest = kept - set(part)
        if rest != kept and accepts("".join(lines[place] for place in sorted(rest))):
            kept = rest

"""What a patch changes: which of the library's functions, and which tests."""

import ast
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from bot.repro.commits.snapshots import Snapshot
from bot.repro.fixes.effects import syntax_tree

_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests|unittest_[^/]*)\.py$")
_IN_THE_LIBRARY = re.compile(r"(^|/)(tests/|conftest\.py$)")  # and yet for its tests
_BESIDE_THE_LIBRARY = re.compile(r"(test|doc|example|benchmark)\w*/")


@dataclass(frozen=True)
class Patch:
    base: Snapshot
    head: Snapshot
    modules: (
        Collection[str] | None
    )  # the library's top-level ones; None where the repository uses it

    @cached_property
    def root(self) -> str:
        if self.modules is None:
            return "src/" * any(path.startswith("src/") for path in self.base.files)
        return self.base.root_of(self.modules) or ""

    @cached_property
    def test_files(self) -> set[str]:
        """A module may be named like one, so it must hold a test."""
        sides = (self.base, self.head)
        texts = (texts_in(side, [*filter(_TEST_FILE.search, side.files)]) for side in sides)
        return {path for each in texts for path, text in each.items() if "def test" in text}

    def is_code(self, path: str) -> bool:
        """Whether the file is a part of what is tested."""
        name = path.removeprefix(self.root)
        if _IN_THE_LIBRARY.search(path) or not path.startswith(self.root) or self._is_test(path):
            return False
        if self.modules is None or self.root:
            return not _BESIDE_THE_LIBRARY.match(name)
        return re.split("[/.]", name)[0] in self.modules

    def is_for_tests(self, path: str) -> bool:
        in_folder = _IN_THE_LIBRARY.search(path) or re.search(r"(^|/)test\w*/", path)
        return not self.is_code(path) and bool(in_folder or self._is_test(path))

    def _is_test(self, path: str) -> bool:
        return bool(_TEST_FILE.search(path)) and path in self.test_files

    @cached_property
    def texts(self) -> dict[str, tuple[str, str]]:
        """Each changed file of code or tests, before and after. Line endings make no change."""
        differing = {path for path, _ in self.base.files.items() ^ self.head.files.items()}
        paths = sorted(
            path
            for path in differing
            if (self.is_code(path) or self.is_for_tests(path)) and not re.search(r"(^|/)\.", path)
        )
        old, new = texts_in(self.base, paths), texts_in(self.head, paths)
        pairs = {path: (old.get(path, ""), new.get(path, "")) for path in paths}
        return {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}

    @property
    def code(self) -> dict[str, tuple[str, str]]:
        return {path: pair for path, pair in self.texts.items() if self.is_code(path)}

    def changed_names(self) -> set[str]:
        """Of the functions and constants that differ, and of the classes around them."""
        pairs = (pair for path, pair in self.code.items() if path.endswith(".py"))
        return {part for pair in pairs for name in _differing(*pair) for part in name.split("::")}

    def own_tests(self) -> dict[str, list[str]]:
        """By file, the tests that it adds or alters; all, where it alters what they share."""
        found = {}
        for path, (old, new) in self.texts.items():
            tests = [name for name in dict(_parts(new)) if _is_test(name)] * self._is_test(path)
            changed = _differing(old, new) if tests else set()
            if names := [name for name in tests if name in changed] or tests * bool(changed):
                found[path] = names
        return found


def texts_in(snapshot: Snapshot, paths: Collection[str]) -> dict[str, str]:
    contents = snapshot.read([path for path in paths if path in snapshot.files])
    return {p: data.decode(errors="replace").replace("\r\n", "\n") for p, data in contents.items()}


def _is_test(name: str) -> bool:
    return name.rpartition("::")[2].startswith("test")


def _differing(old: str, new: str) -> set[str]:
    return {name for name, _ in set(_parts(old)) ^ set(_parts(new))}


def _parts(code: str) -> Iterator[tuple[str, str]]:
    """Each function and assignment, named as in `Cart::pay`, with its tree as text."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        pending: list[tuple[str, ast.stmt]] = [("", node) for node in syntax_tree(code).body]
        for owner, node in pending:
            if isinstance(node, ast.ClassDef):
                yield owner + node.name, "".join(map(ast.dump, node.bases))
                pending += ((f"{owner}{node.name}::", each) for each in node.body)
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                yield owner + node.name, ast.dump(node)
            elif isinstance(node, ast.Assign):
                yield owner + ast.unparse(node.targets[0]), ast.dump(node)

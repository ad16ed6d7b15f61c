"""How a library's own README, docstrings and tests import things and make their objects."""

import ast
import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import islice
from pathlib import Path

from bot.repro.environments.source_tree import modules_in
from bot.repro.environments.spec import Environment
from bot.repro.names import bindings
from bot.repro.repository_code import read_source
from bot.repro.workspace.metadata import description_of
from classifiers.reading.code.syntax import parse, undefined_names

_MOST_FILES = 4000
IN_EXAMPLE = 5  # times as much as a line of a test
_LINE = re.compile(
    r"(?m)^[ \t]*(>>> )?(import [\w., ]+|from \w[\w.]* import \w[\w, ]*"
    r"|(?P<names>\w+(?:, \w+)*) = \w[\w.]*\(.{0,200}\))[ \t]*$"
)
_PRIVATE = re.compile(r"[ .](_|tests?\b|conftest)")


class Usage:
    """For each name, the statements that bind it, and how often."""

    def __init__(self) -> None:
        self.imports: dict[str, Counter[str]] = defaultdict(Counter)
        self.objects: dict[str, Counter[str]] = defaultdict(Counter)

    def read(self, text: str, is_example: bool, is_readme: bool = False) -> None:
        """Assignments count in examples and at prompts only: elsewhere they are internals."""
        for line in _LINE.finditer(text):
            weight = IN_EXAMPLE if line[1] or is_readme else 1
            if not line["names"]:
                for name, statement in _imports_in(line[2]):
                    self.imports[name][statement] += weight
            elif line[1] or is_example:
                for name in line["names"].split(", "):
                    self.objects[name][line[2]] += weight

    def usual_imports(self, name: str) -> list[str]:
        return [statement for statement, _ in self.imports.get(name, Counter()).most_common(3)]

    def usual_objects(self, name: str) -> list[str]:
        """Code that makes the name as the examples do, and needs no other object."""
        found = []
        for statement, _ in self.objects.get(name, Counter()).most_common(20):
            imports = [self.usual_imports(each)[:1] for each in undefined_names(statement)]
            if parse(statement) and all(imports):
                found.append("\n".join([*(each[0] for each in imports), statement]))
        return found


@lru_cache(maxsize=4096)
def _imports_in(line: str) -> list[tuple[str, str]]:
    """Each public name that the line binds, with a statement for that name alone."""
    tree = parse(line)
    found = []
    for node in tree.body if tree and not _PRIVATE.search(line) else ():
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            head = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
            statement = f"{head}import {ast.unparse(alias)}"
            found.append(([*bindings(ast.parse(statement))][-1].name, statement))
    return found


def usage_in(environment: Environment) -> Usage:
    modules = tuple(sorted(modules_in(environment)))
    return _usage(environment.site_packages, modules, description_of(environment))


@lru_cache(maxsize=2)
def _usage(folder: Path, modules: tuple[str, ...], description: str) -> Usage:
    usage = Usage()
    usage.read(description, is_example=True, is_readme=True)
    paths = (p for name in modules for p in (folder / f"{name}.py", *(folder / name).rglob("*.py")))
    for path in sorted(islice(paths, _MOST_FILES)):
        name = path.relative_to(folder).as_posix()
        usage.read(read_source(folder, name) or "", bool(re.search("test|example", name)))
    return usage

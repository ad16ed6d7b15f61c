"""An environment whose library can be swapped for another commit's, with no install."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from bot.repro.environments.build_steps import compile_bytecode, loaded_files
from bot.repro.environments.installer import bytecode_of, link_package, recorded_files
from bot.repro.environments.spec import Environment, EnvironmentUnavailable
from bot.repro.sandbox.cache import make_folder, write_shared
from bot.repro.sandbox.launcher import Layout, Sandbox
from bot.repro.sandbox.pythons import fetch_python
from classifiers.reading.distributions import canonical, modules_of

BASE = "/opt/base"  # where the sandbox has the environment that a tree borrows from

Read = Callable[[Collection[str]], dict[str, bytes]]

_WORTH_COMPILING = 8  # files. Fewer cost a run less than another sandbox would.
_TOO_MANY_TO_COMPILE = 60


class SourceTree:
    """A site-packages folder: hard links to the library's files, symbolic links to the rest."""

    def __init__(
        self, sandbox: Sandbox, folder: Path, base: Environment, library: Path, record: str
    ) -> None:
        """`library` is where it is installed, and `record` is its .dist-info folder there."""
        self.folder, self.base, self.library = folder, base, library
        self._sandbox = sandbox
        self._python = fetch_python(sandbox.cache, base.python)
        names = (name for name, _, _ in recorded_files(library, record))
        self.own_files = {name for name in names if (library / name).is_file()}
        self.top_level = _top_level(self.own_files)
        self.has_extensions = any(re.search(r"\.so(\.|$)", name) for name in self.own_files)
        self._changes: dict[str, str | None] = {}
        self._uncompiled: set[str] = set()
        self._loaded: set[str] | None = None
        link_package(library, record, folder, base.python)
        _link_the_rest(base.site_packages, folder, BASE)

    def swap(self, changes: Mapping[str, str | None], read: Read) -> None:
        """Makes the tree the wheel's files with `changes`, writing only what the last swap lacks.

        `changes` has a checksum for each file that differs, or None for one that is absent.
        """
        stale = {name for name, _ in self._changes.items() ^ changes.items()}
        stale = {name for name in stale if self._is_ours(name)}
        contents = read([name for name in stale if changes.get(name)])
        self._changes |= dict.fromkeys(stale, "unknown")  # if this fails half-way
        for name in stale:
            self._remove(name)
        for name in stale:
            if name in contents:
                write_shared(self.folder / name, contents[name], 0o755)
            elif name not in changes and name in self.own_files:
                self._restore(name)
        self._changes = dict(changes)
        self._uncompiled = (self._uncompiled - stale) | {n for n in contents if n.endswith(".py")}
        self._compile()

    def _is_ours(self, name: str) -> bool:
        """Whether the path may be changed: it is not under a link to another package."""
        parents = PurePosixPath(name).parents
        return not any((self.folder / parent).is_symlink() for parent in parents)

    def _remove(self, name: str) -> None:
        """Unlinks a file and its bytecode. Writing in place would change the cache's copy."""
        path = self.folder / name
        for each in (path, self.folder / bytecode_of(name, self.base.python)):
            with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
                each.unlink()
        # An empty folder would be imported as a namespace package.
        for folder in (path.parent / "__pycache__", *path.parents[: name.count("/")]):
            with suppress(OSError):
                folder.rmdir()

    def _restore(self, name: str) -> None:
        for each in (name, bytecode_of(name, self.base.python)):
            if (self.library / each).exists():
                make_folder((self.folder / each).parent)
                os.link(self.library / each, self.folder / each)

    def _compile(self) -> None:
        """Compiles the swapped files, if that pays. Their bytecode outlasts later swaps."""
        names = self._uncompiled
        if len(names) > _TOO_MANY_TO_COMPILE and self.library == self.base.site_packages:
            if self._loaded is None:
                layout = Layout(self._python, self.library, variables=self.base.variables)
                self._loaded = loaded_files(self._sandbox, layout, self.base.package)
            names = names & self._loaded if len(self._loaded) > _TOO_MANY_TO_COMPILE else names
        if len(names) >= _WORTH_COMPILING:
            compile_bytecode(self._sandbox, self._python, self.folder, names)
            self._uncompiled = self._uncompiled - names


def modules_in(environment: Environment) -> set[str]:
    """The library's top-level modules: those that it is known for, and those that it installed."""
    folder, found = environment.site_packages, set(modules_of(environment.package))
    with suppress(EnvironmentUnavailable, OSError):
        files = recorded_files(folder, record_of(folder, environment.package))
        found |= _top_level(name for name, _, _ in files)
    return found


def _top_level(files: Iterable[str]) -> set[str]:
    python = (name for name in files if name.endswith(".py") and not name.startswith("bin/"))
    return {name.partition("/")[0].removesuffix(".py") for name in python}


def record_of(site_packages: Path, distribution: str) -> str:
    """The name of its .dist-info folder."""
    for record in site_packages.glob("*.dist-info"):
        if canonical(record.stem.rpartition("-")[0]) == canonical(distribution):
            return record.name
    raise EnvironmentUnavailable("The library's list of files is missing.")


def _link_the_rest(source: Path, target: Path, mounted_at: str) -> None:
    for entry in os.scandir(source):
        here = target / entry.name
        if entry.name == "__pycache__":
            continue
        if not here.exists():
            here.symlink_to(f"{mounted_at}/{entry.name}")
        elif entry.is_dir() and here.is_dir():
            _link_the_rest(Path(entry.path), here, f"{mounted_at}/{entry.name}")

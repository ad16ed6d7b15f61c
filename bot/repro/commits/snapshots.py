"""The files of a commit or of a working tree, and where a wheel puts them."""

import hashlib
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from bot.repro.checkout import Checkout, read_checkout
from bot.repro.commits.git import Clone
from bot.repro.environments.spec import EnvironmentUnavailable
from bot.repro.sandbox.cache import write_shared
from bot.repro.shared_files import shared_files

# These stand where a commit's hash would.
WORKING_TREE = "working tree"
PATCHED = "patch"

_PACKAGING = re.compile(r"pyproject\.toml|setup\.(cfg|py)|requirements[^/]*(/[^/]+)?\.(txt|in)")
_FOR_DEVELOPERS = re.compile(r"((doc|test)\w*/|[\w-]+)requirements[^/]*\.txt")
_COMPILED = re.compile(r"\.(c|cc|cpp|cxx|cu|h|hpp|pyx|pxd|pxi|rs|f|f90|pyf|proto)(\.(in|tp|src))?$")
_NOT_BUILT = re.compile(r"(^|/)(docs?|examples?|benchmarks?|tests?)/|_test\.\w+$")
_NOT_THE_LIBRARY = re.compile(r"(^|/)(\.|(docs?|examples?|tests?|build|_?vendor\w*|third_party)/)")


@dataclass(frozen=True)
class Snapshot:
    files: dict[str, str]  # the blob of each path
    read: Callable[[Collection[str]], dict[str, bytes]]  # the content of each of these paths
    submodules: Callable[[], dict[str, str]] | None = None  # the commit of each, where git knows

    def root_of(self, modules: Iterable[str]) -> str | None:
        """The folder that holds one of these top-level modules, such as "" or "src/"."""
        names = "|".join(re.escape(module.replace(".", "/")) for module in modules)
        for ending in (r"(/__init__)?\.py", r"/.+\.py"):  # the second is a namespace package
            pattern = re.compile(rf"((?:[^/]+/){{0,3}}?)(?:{names}){ending}")
            roots = {found[1] for path in self.files if (found := pattern.fullmatch(path))}
            if roots := {root for root in roots if self._can_be_root(root)}:
                return min(roots, key=lambda root: (root.count("/"), root))
        return None

    def _can_be_root(self, folder: str) -> bool:
        is_package = folder not in ("", "src/") and f"{folder}__init__.py" in self.files
        return not is_package and not _NOT_THE_LIBRARY.search(folder)

    @property
    def packaging_files(self) -> dict[str, str]:
        return {path: blob for path, blob in self.files.items() if is_packaging(path)}

    def packaging(self) -> Checkout:
        with tempfile.TemporaryDirectory() as folder:
            lists = filter(_FOR_DEVELOPERS.fullmatch, self.files)
            self.write(Path(folder), [*self.packaging_files, *lists])
            return read_checkout(Path(folder))

    def with_files(self, contents: Mapping[str, bytes | None]) -> "Snapshot":
        """With these in place of its own. None removes a file."""
        new = {path: data for path, data in contents.items() if data is not None}
        files = {path: blob for path, blob in self.files.items() if path not in contents}
        for path, data in new.items():
            digest = hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False)
            files[path] = digest.hexdigest()

        def read(paths: Collection[str]) -> dict[str, bytes]:
            own = self.read([path for path in paths if path not in new])
            return own | {path: new[path] for path in paths if path in new}

        return Snapshot(files, read, self.submodules)

    def write_visible(self, folder: Path) -> None:
        """Writes all but the hidden files, so that no `.gitignore` hides a file that git tracks."""
        self.write(folder, [path for path in self.files if not re.search(r"(^|/)\.", path)])

    def write(self, folder: Path, paths: Collection[str]) -> None:
        for path, content in self.read(paths).items():
            write_shared(folder / path, content, 0o755)


def of_commit(clone: Clone, commit: str) -> Snapshot:
    files = {path: blob for path, blob in clone.files(commit).items() if _stays_inside(path)}

    def read(paths: Collection[str]) -> dict[str, bytes]:
        contents = clone.read(files[path] for path in paths)
        return {path: contents[files[path]] for path in paths}

    return Snapshot(files, read, cache(lambda: clone.submodules(commit)))


def of_folder(folder: Path) -> Snapshot:
    """A working tree's files as they are now, without links or what a script may not see."""
    folder = folder.resolve()
    try:
        paths = {name: folder / name for name in shared_files(folder)}
        files = {name: blob_of(path) for name, path in paths.items() if path.resolve() == path}
    except OSError as error:
        raise EnvironmentUnavailable(f"The checkout can't be read: {error}.") from error
    submodules = cache(lambda: Clone(folder).submodules(None))
    return Snapshot(
        files,
        lambda wanted: {name: paths[name].read_bytes() for name in wanted},
        submodules if (folder / ".git").exists() else None,
    )


def blob_of(path: Path) -> str:
    """The name that git gives to a file's content."""
    start = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()


def is_packaging(path: str) -> bool:
    return bool(_PACKAGING.fullmatch(path))


def is_compiled(path: str) -> bool:
    """Whether this is the source of an extension module."""
    return bool(_COMPILED.search(path)) and not _NOT_BUILT.search(path)


def _stays_inside(path: str) -> bool:
    """Whether the path is safe to write. A tree that was made by hand can name any."""
    return not path.startswith("/") and not {"..", ".git"} & set(PurePosixPath(path).parts)

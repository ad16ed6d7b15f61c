"""Works out which of a wheel's files to replace, so that it holds another commit's code."""

import re
from collections.abc import Collection, Mapping

from bot.repro.commits.snapshots import Snapshot, blob_of, is_compiled
from bot.repro.environments.source_tree import SourceTree
from bot.repro.environments.spec import EnvironmentUnavailable

_GENERATED = re.compile(r"(^|/)_*(version|build_?info|config)_*\.py$")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"  # the wheel has the file itself
_NO_MODULE = re.compile(r"(tests?|testing|docs?|conftest\.py|setup\.py|.*[-.].*(?<!\.py))")


class NeedsCompiling(EnvironmentUnavailable):
    """The wheel's extension modules are not those of the commit."""


def lay_over(tree: SourceTree, wanted: Snapshot, released: Snapshot | None) -> None:
    """Applies the difference between the release's tag and `wanted`, so that what the build
    generated stays. Without a tag, it is the difference from the wheel's own Python files.
    """
    if tree.has_extensions:
        _check_compiled(wanted, released)
    paths = _shipped(wanted, tree.top_level)
    new = {name: wanted.files[path] for name, path in paths.items()}
    if released:
        old = {name: released.files[p] for name, p in _shipped(released, tree.top_level).items()}
        left_out = old.keys() - tree.own_files  # such as tests
    else:
        old, left_out = _as_installed(tree, new), set()
    changes = {
        name: new.get(name)
        for name in (old.keys() | new.keys()) - left_out
        if old.get(name) != new.get(name)
    }

    def read(names: Collection[str]) -> dict[str, bytes]:
        contents = wanted.read([paths[name] for name in names])
        return {name: contents[paths[name]] for name in names}

    data = read([name for name, blob in changes.items() if blob and not name.endswith(".py")])
    pointers = {name for name, content in data.items() if content.startswith(_LFS_POINTER)}
    tree.swap({name: blob for name, blob in changes.items() if name not in pointers}, read)


def _check_compiled(wanted: Snapshot, released: Snapshot | None) -> None:
    if released is None:
        raise NeedsCompiling(
            "The library has compiled code, and without its release's tag I can't tell whether "
            "that has changed."
        )
    differing = {path for path, _ in wanted.files.items() ^ released.files.items()}
    sources = set(filter(is_compiled, differing))
    # A working tree may have other line endings than its commit.
    old, new = (side.read(sources & side.files.keys()) for side in (released, wanted))
    same = {p for p in old.keys() & new.keys() if old[p].splitlines() == new[p].splitlines()}
    if wanted.submodules and released.submodules:
        moved = wanted.submodules().items() ^ released.submodules().items()
        sources |= {path for path, _ in moved if is_compiled(f"{path}/any.c")}
    if compiled := sorted(sources - same):
        more = f" and {len(compiled) - 1} more" * (len(compiled) > 1)
        raise NeedsCompiling(
            f"Its compiled code differs from the release's ({compiled[0]}{more}), "
            "and I don't build that."
        )


def _shipped(snapshot: Snapshot, top_level: Collection[str]) -> dict[str, str]:
    """The repository's path for each path under site-packages."""
    root = snapshot.root_of(top_level)
    if root is None:
        raise EnvironmentUnavailable(f"It has no module named {' or '.join(sorted(top_level))}.")
    found = {}
    for path in snapshot.files:
        if path.startswith(root):
            name = path.removeprefix(root)
            top = name.partition("/")[0]
            # A folder such as src/ holds nothing but the library, so a new module there counts.
            if top.removesuffix(".py") in top_level or (root and not _NO_MODULE.fullmatch(top)):
                found[name] = path
    return found


def _as_installed(tree: SourceTree, new: Mapping[str, str]) -> dict[str, str]:
    return {
        name: blob_of(tree.library / name)
        for name in tree.own_files
        if name in new or (name.endswith(".py") and not _GENERATED.search(name))
    }

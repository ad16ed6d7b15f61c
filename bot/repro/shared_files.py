"""Which of a checkout's files a stranger's script may see."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from bot.repro.commits.git import Clone, GitError

_Rules = tuple[tuple[Path, GitIgnoreSpec], ...]  # each file's, with its folder; innermost first


def shared_files(folder: Path) -> list[str]:
    """The relative paths of the files that git tracks or would add.

    Outside a clone, `.gitignore` files still count. Hidden files, where tokens live, virtual
    environments, and links to anything that is left out are never listed.
    """
    folder = folder.resolve()
    names = {name for name in _candidates(folder) if not any(map(_is_private, name.split("/")))}
    venvs = tuple(name.removesuffix("pyvenv.cfg") for name in names if name.endswith("/pyvenv.cfg"))
    paths = {folder / name: name for name in names if not name.startswith(venvs)}
    return sorted(
        name for path, name in paths.items() if path.is_file() and path.resolve() in paths
    )


def _is_private(name: str) -> bool:
    return name.startswith(".") or name in ("__pycache__", "node_modules")


def _candidates(folder: Path) -> Iterator[str]:
    listed: list[str] = []
    with suppress(GitError):
        listed = Clone(folder).working_files()
    # There is no clone, or one further up that ignores all of this folder.
    if not listed and folder.is_dir():
        found = _walk(folder, _rules_in(folder, ".git/info/exclude"))
        yield from (path.relative_to(folder).as_posix() for path in found)
    for name in listed:
        path = folder / name
        if path.is_symlink() or not path.is_dir():
            yield name
        elif (path / ".git").exists():  # a submodule, or a clone inside the clone
            yield from (f"{name.rstrip('/')}/{inner}" for inner in _candidates(path))


def _walk(folder: Path, outer: _Rules) -> Iterator[Path]:
    rules = (*_rules_in(folder, ".gitignore"), *outer)
    for path in folder.iterdir():
        is_folder = path.is_dir() and not path.is_symlink()
        answers = (
            spec.check_file(path.relative_to(top).as_posix() + "/" * is_folder).include
            for top, spec in rules
        )
        is_ignored = next((answer for answer in answers if answer is not None), False)
        if not is_ignored and not _is_private(path.name):
            yield from _walk(path, rules) if is_folder else [path]


def _rules_in(folder: Path, name: str) -> _Rules:
    path = folder / name
    if not path.is_file():
        return ()
    lines = os.fsdecode(path.read_bytes()).removeprefix("\ufeff").splitlines()
    return ((folder, GitIgnoreSpec.from_lines(lines)),)

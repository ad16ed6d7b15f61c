"""Copies what a run needs to where the sandbox's user can read it."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from bot.errors import ReprobotError
from bot.repro.runs import CHECKOUT_MB
from bot.repro.sandbox.bubblewrap import NOBODY, Mount
from bot.repro.sandbox.cache import make_folder, write_shared
from bot.repro.shared_files import shared_files

RUNNER = "/opt/reprobot"
CHECKOUT = "/checkout"

_RUNNER_FILES = ("supervisor.py", "script_runner.py", "statement_watcher.py")
_SYSTEM_FILES = {
    "passwd": f"nobody:x:{NOBODY}:{NOBODY}::/tmp/home:/bin/sh\n",
    "group": f"nogroup:x:{NOBODY}:\n",
    "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}


class BadProgram(ReprobotError):  # noqa: N818
    """A program's files can't be laid out as it asks."""


def relative_path(name: str) -> PurePosixPath:
    path = PurePosixPath(name)
    if path.is_absolute() or not path.parts or ".." in path.parts or "\0" in name:
        raise BadProgram(f"{name!r} is not a path inside the folder that it should change.")
    return path


def stage_runner(stage: Path) -> list[Mount]:
    for source in (Path(__file__).with_name("inside") / name for name in _RUNNER_FILES):
        write_shared(stage / "runner" / source.name, source.read_bytes())
    mounts = [Mount(stage / "runner", RUNNER), Mount(make_folder(stage / "checkout"), CHECKOUT)]
    for name, text in _SYSTEM_FILES.items():
        write_shared(stage / name, text.encode())
        mounts.append(Mount(stage / name, f"/etc/{name}"))
    return mounts


def stage_library_edits(
    stage: Path, site_packages: Path, mounted_at: str, edits: Mapping[str, str]
) -> list[Mount]:
    """Writes each edit to mount over its file. Its date and size differ, so bytecode is redone."""
    mounts = []
    for number, (name, text) in enumerate(edits.items()):
        original = site_packages / relative_path(name)
        if not os.path.isfile(original):  # noqa: PTH113 (this one survives a name that is too long)
            raise BadProgram(f"The library has no file {name}.")
        edited = stage / f"edit-{number}"
        write_shared(edited, text.encode("utf-8", "replace"))
        os.utime(edited, (original.stat().st_mtime + 2,) * 2)
        mounts.append(Mount(edited, f"{mounted_at}/{relative_path(name)}"))
    return mounts


def stage_checkout(stage: Path, checkout: Path | None, edits: Mapping[str, str]) -> list[str]:
    """Replaces the staged copy. Returns the folders to import from, as the sandbox sees them."""
    copy = stage / "checkout"
    for old in copy.iterdir():
        if old.is_dir():
            shutil.rmtree(old)
        else:
            old.unlink()
    if checkout is None:
        return []
    try:
        _copy(checkout.resolve(), copy)
        for name, text in edits.items():
            write_shared(copy / relative_path(name), text.encode("utf-8", "replace"))
    except OSError as error:
        raise BadProgram(f"The checkout could not be copied: {error.strerror}.") from error
    roots = [name for name in ("src", "lib", "python") if _holds_top_level_code(copy / name)]
    return [CHECKOUT, *(f"{CHECKOUT}/{name}" for name in roots)]


def _copy(checkout: Path, copy: Path) -> None:
    room = CHECKOUT_MB << 20
    for source in (checkout / name for name in shared_files(checkout)):
        room -= source.stat().st_size
        if room < 0:
            raise BadProgram(f"The checkout is larger than {CHECKOUT_MB} MB.")
        target = copy / source.relative_to(checkout)
        make_folder(target.parent)
        shutil.copyfile(source, target)
        target.chmod(0o755)


def _holds_top_level_code(folder: Path) -> bool:
    return folder.is_dir() and not (folder / "__init__.py").exists()

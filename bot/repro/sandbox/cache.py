"""The cache folder: where it is, and how several processes share it."""

import hashlib
import json
import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

if sys.platform != "win32":
    import fcntl

_LAYOUT = "v1"


def is_root() -> bool:
    return sys.platform == "linux" and os.geteuid() == 0


def default_cache_folder() -> Path:
    if chosen := os.environ.get("REPROBOT_CACHE"):
        return Path(chosen).expanduser().resolve()
    # Root's sandbox runs as another user, to whom root's home is closed.
    if is_root():
        return Path("/var/cache/reprobot")
    return platformdirs.user_cache_path("reprobot").resolve()


def make_folder(path: Path) -> Path:
    """Makes a folder that the sandbox's user can enter, whatever the umask."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(exist_ok=True)
        path.chmod(0o755)
    return path


def write_shared(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Writes a file, and its folders, that the sandbox's user can read, whatever the umask."""
    make_folder(path.parent)
    path.write_bytes(data)
    path.chmod(mode)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:20]


def write_atomically(path: Path, data: bytes) -> None:
    unfinished = make_folder(path.parent) / f".{uuid.uuid4().hex}"
    unfinished.write_bytes(data)
    unfinished.replace(path)


@dataclass(frozen=True)
class Cache:
    root: Path

    def path(self, *names: str) -> Path:
        return self.root.joinpath(_LAYOUT, *names)

    def folder(self, *names: str) -> Path:
        return make_folder(self.path(*names))

    @contextmanager
    def lock(self, name: str, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
        """Takes a lock between threads and processes, which is freed if its process dies.

        Raises BlockingIOError when the lock is taken and `wait` is false.
        """
        with _locked(self.folder("locks") / name, os.O_CREAT, shared=shared, wait=wait):
            yield

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder on the cache's disk, from which finished work is renamed in."""
        with self.lock("scratch", shared=True):
            path = self.folder("scratch", uuid.uuid4().hex)
            descriptor = os.open(path, os.O_RDONLY)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)
            os.close(descriptor)

    def made_once(self, folder: Path, lock: str, make: Callable[[Path], object]) -> Path:
        """Returns `folder`. If it is missing, `make` creates a draft, which is renamed to it."""
        if not folder.is_dir():
            with self.lock(lock), self.scratch() as work:
                if not folder.is_dir():
                    make(work / "draft")
                    (work / "draft").rename(make_folder(folder.parent) / folder.name)
        return folder

    def remove_abandoned_scratch(self) -> None:
        """Clears up after processes that were killed."""
        with self.lock("scratch"):
            paths = list(self.folder("scratch").iterdir())
        for path in paths:
            with suppress(OSError), _locked(path, 0, shared=False, wait=False):
                shutil.rmtree(path)


@contextmanager
def _locked(path: Path, flags: int, *, shared: bool, wait: bool) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY | flags, 0o600)
    try:
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(descriptor, kind if wait else kind | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)

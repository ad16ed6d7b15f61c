"""The built environments on disk: what each holds, which are in use, and which go first."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from bot.errors import ReprobotError
from bot.repro.sandbox.cache import Cache

DEFAULT_GB = 30
# A job holds no lock between asking for an environment and running in it.
SPARED_SECONDS = 5 * 60


@dataclass(frozen=True)
class Package:
    version: str
    record: str  # its .dist-info folder
    size: int
    origin: str  # the environment that downloaded it; later ones hold hard links
    reusable: bool = False  # no other package overwrote its files


@dataclass(frozen=True)
class Manifest:
    python: str
    packages: dict[str, Package]


MANIFEST = TypeAdapter(Manifest)


def size_cap() -> int:
    """The cache's size limit in bytes, from REPROBOT_CACHE_GB."""
    setting = os.environ.get("REPROBOT_CACHE_GB") or DEFAULT_GB
    with suppress(ValueError, OverflowError):
        if float(setting) > 0:
            return int(float(setting) * 1e9)
    raise ReprobotError(f"REPROBOT_CACHE_GB must be a positive number, not {setting!r}.")


@dataclass(frozen=True)
class EnvironmentCache:
    """The built environments. Each folder is complete, as it comes and goes by one rename."""

    cache: Cache

    def folder(self, key: str) -> Path:
        return self.cache.path("environments", key)

    def site_packages(self, key: str) -> Path:
        return self.folder(key) / "site-packages"

    def manifests(self) -> dict[str, Manifest]:
        found = {}
        for path in self.cache.path("environments").glob("*/manifest.json"):
            with suppress(OSError, ValueError):
                found[path.parent.name] = MANIFEST.validate_json(path.read_bytes())
        return found

    def touch(self, key: str) -> bool:
        """Marks an environment as just used. False if it isn't here."""
        with self.hold(key) as present:
            if present:
                os.utime(self.folder(key))
            return present

    @contextmanager
    def hold(self, key: str) -> Iterator[bool]:
        """Keeps an environment from being evicted. Yields whether it is here."""
        with self.cache.lock(f"use-{key}", shared=True):
            yield self.folder(key).is_dir()

    def evict(self, cap: int) -> None:
        """Removes the least recently used until the rest fit, sparing those in use."""
        # Deleting is slow, and a build needn't wait while another process does it.
        with suppress(BlockingIOError), self.cache.lock("evict", wait=False):
            self.cache.remove_abandoned_scratch()
            kept = self.manifests()
            for key in sorted(kept, key=self._last_used):
                if total_size(kept) <= cap:
                    break
                if self._remove(key):
                    del kept[key]

    def _last_used(self, key: str) -> float:
        return self.folder(key).stat().st_mtime

    def _remove(self, key: str) -> bool:
        with (
            suppress(BlockingIOError),
            self.cache.scratch() as bin_,
            self.cache.lock(f"use-{key}", wait=False),
        ):
            if time.time() - self._last_used(key) > SPARED_SECONDS:
                self.folder(key).rename(bin_ / key)
                return True
        return False


def total_size(manifests: dict[str, Manifest]) -> int:
    """The bytes that the environments take, counting a shared package once."""
    sizes = {
        (name, package.origin): package.size
        for manifest in manifests.values()
        for name, package in manifest.packages.items()
    }
    return sum(sizes.values())

"""The interface to releases, environments and the sandbox."""

import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from packaging.version import InvalidVersion, Version

from bot.repro.environments.builder import Builder
from bot.repro.environments.environment_cache import EnvironmentCache, size_cap, total_size
from bot.repro.environments.from_source import Source, build_wheel, install_source
from bot.repro.environments.index import Index
from bot.repro.environments.installer import Installer
from bot.repro.environments.planner import Planner
from bot.repro.environments.releases import Release, nearest_release
from bot.repro.environments.resolver import Resolver
from bot.repro.environments.source_tree import BASE, SourceTree
from bot.repro.environments.spec import Environment, EnvironmentSpec, EnvironmentUnavailable
from bot.repro.environments.uv import Uv
from bot.repro.runs import Limits, Program, Progress, Run
from bot.repro.sandbox.bubblewrap import Mount
from bot.repro.sandbox.cache import Cache, default_cache_folder
from bot.repro.sandbox.canaries import proven_sandbox, require_linux
from bot.repro.sandbox.errors import SandboxUnavailable
from bot.repro.sandbox.graphviz import graphviz_mounts
from bot.repro.sandbox.launcher import Layout, Sandbox
from bot.repro.sandbox.pythons import fetch_python, fetched_pythons
from bot.repro.sandbox.session import Stop
from bot.repro.sandbox.staging import BadProgram
from bot.repro.sandbox.warm import WarmServer
from classifiers.reading.distributions import install_name

__all__ = [
    "BadProgram",
    "EnvironmentUnavailable",
    "Health",
    "Lab",
    "SandboxUnavailable",
    "WarmServer",
]


@dataclass(frozen=True)
class CachedEnvironment:
    python: str
    package: str  # its largest
    version: str
    size: int  # in bytes, counting what it shares with others


@dataclass(frozen=True)
class Health:
    sandbox_problem: str | None  # None when the canaries hold
    cache: Path
    pythons: tuple[str, ...]
    environments: tuple[CachedEnvironment, ...]
    cache_bytes: int
    cap_bytes: int
    free_bytes: int


class Lab:
    """Builds environments and runs programs. Threads may share one, and processes its cache."""

    def __init__(self, cache: Path | None = None) -> None:
        self._cache = Cache(cache.resolve() if cache else default_cache_folder())
        self._uv = Uv(self._cache)
        self._index = Index(self._cache, self._uv)
        self._built = EnvironmentCache(self._cache)
        self._proving = threading.Lock()
        self._proven: Sandbox | None = None
        self._nightly_index: Index | None = None
        self._unpublished: dict[str, list[Release]] = {}
        self.last_day = date.max

    def check(self) -> None:
        """Raises SandboxUnavailable, with the reason, unless the sandbox passes its canaries."""
        self._sandbox()

    def releases(self, package: str) -> list[str]:
        """Final releases that can be installed here, oldest first."""
        return [
            str(release.version)
            for release in self._releases(package)
            if not release.version.is_prerelease and not release.yanked and release.pythons
        ]

    def published(self, package: str) -> list[str]:
        """Every version on the index, whether or not it can be installed here."""
        return [str(release.version) for release in self._releases(package)]

    def release_date(self, package: str, version: str) -> date | None:
        with suppress(InvalidVersion):
            wanted = Version(version)
            return next((r.day for r in self._releases(package) if r.version == wanted), None)
        return None

    def resolve(self, package: str, reported: str) -> str | None:
        """The release that "2.4", "2.2.0rc1" or a nightly's version stands for."""
        release = nearest_release(self._releases(package), reported)
        return str(release.version) if release else None

    def nightly(self, distribution: str) -> str | None:
        """The newest build of a distribution such as tf-nightly, final or not."""
        return next(reversed(self.nightlies(distribution)), None)

    def nightlies(self, distribution: str) -> list[str]:
        """Its builds that can be installed here, oldest first."""
        return [str(r.version) for r in self._builds(distribution) if r.pythons and not r.yanked]

    def nightly_date(self, distribution: str, version: str) -> date | None:
        return next((r.day for r in self._builds(distribution) if str(r.version) == version), None)

    def as_of(self, day: date) -> "Lab":
        """This lab, knowing no release or nightly that came after that day."""
        lab = copy(self)
        lab.last_day = day
        return lab

    def with_nightly_index(self, url: str) -> "Lab":
        """This lab, taking nightly builds from another index."""
        lab = copy(self)
        lab._nightly_index = Index(self._cache, self._uv, url)
        return lab

    def environment(self, spec: EnvironmentSpec, progress: Progress | None = None) -> Environment:
        """Builds it, or finds it in the cache. Raises EnvironmentUnavailable, with the reason."""
        with _disk_trouble():
            return self._builder().environment(spec, progress or (lambda _: None))

    def with_releases(self, package: str, releases: list[Release]) -> "Lab":
        """This lab, knowing the releases of a library that no index has."""
        lab = copy(self)
        lab._unpublished = {install_name(package): releases}
        return lab

    def install_source(
        self, spec: EnvironmentSpec, source: Source, python: str, progress: Progress
    ) -> Path:
        with _disk_trouble():
            return install_source(self._builder(), spec, source, python, progress)

    def dependencies(
        self, spec: EnvironmentSpec, python: str, released: date, progress: Progress
    ) -> Environment:
        with _disk_trouble():
            return self._builder().dependencies(spec, python, released, progress)

    def scratch(self) -> AbstractContextManager[Path]:
        return self._cache.scratch()

    @contextmanager
    def source_tree(self, base: Environment, library: Path, record: str) -> Iterator[SourceTree]:
        with (
            self._built.hold(base.site_packages.parent.name),
            self._cache.scratch() as folder,
        ):
            with _disk_trouble():
                tree = SourceTree(self._sandbox(), folder, base, library, record)
            yield tree

    def run(
        self,
        environment: Environment,
        program: Program,
        limits: Limits,
        stop: Stop | None = None,
    ) -> Run:
        """Runs in a fresh sandbox. Raises BadProgram if an edit names a file that isn't there."""
        with self._using(environment) as layout, _disk_trouble():
            return self._sandbox().run(layout, program, limits, stop)

    @contextmanager
    def warm(
        self, environment: Environment, limits: Limits, preload: Sequence[str] = ("tensorflow",)
    ) -> Iterator[WarmServer]:
        """Faster runs for one issue. Confirm with `run` whatever gets posted."""
        with (
            self._using(environment) as layout,
            closing(WarmServer(self._sandbox(), layout, limits, preload)) as server,
        ):
            yield server

    def health(self) -> Health:
        problem = None
        try:
            self.check()
        except SandboxUnavailable as error:
            problem = str(error)
        manifests = self._built.manifests()
        environments = []
        for manifest in manifests.values():
            name, largest = max(
                manifest.packages.items(), key=lambda item: (item[0] != "setuptools", item[1].size)
            )
            size = sum(package.size for package in manifest.packages.values())
            environments.append(
                CachedEnvironment(manifest.python, install_name(name), largest.version, size)
            )
        root = self._cache.root
        existing = next(folder for folder in (root, *root.parents) if os.path.exists(folder))  # noqa: PTH110
        return Health(
            problem,
            root,
            tuple(fetched_pythons(self._cache)),
            tuple(sorted(environments, key=lambda found: -found.size)),
            total_size(manifests),
            size_cap(),
            shutil.disk_usage(existing).free,
        )

    def _releases(self, package: str) -> list[Release]:
        name = install_name(package)
        with _disk_trouble():
            return self._by_then(self._unpublished.get(name) or self._index.releases(name))

    def _builds(self, distribution: str) -> list[Release]:
        with _disk_trouble():
            index = self._nightly_index or self._index
            return self._by_then(index.releases(install_name(distribution)))

    def _by_then(self, releases: list[Release]) -> list[Release]:
        return [each for each in releases if (each.day or date.min) <= self.last_day]

    def _builder(self) -> Builder:
        installer = Installer(self._sandbox(), self._uv, self._index, self._built)
        resolver = Resolver(self._cache, self._uv, self._index, partial(build_wheel, installer))
        planner = Planner(self._index, resolver, self.last_day)
        return Builder(planner, installer, self._nightly_index)

    def _sandbox(self) -> Sandbox:
        with self._proving:
            if self._proven is None:
                self._proven = proven_sandbox(self._cache)
            return self._proven

    @contextmanager
    def _using(self, environment: Environment) -> Iterator[Layout]:
        require_linux()
        key = (environment.base or environment.site_packages).parent.name
        with self._built.hold(key):
            if not self._built.touch(key):
                raise EnvironmentUnavailable("The environment was removed from the cache.")
            python = fetch_python(self._cache, environment.python)
            mounts = graphviz_mounts(self._cache, environment.installed)
            mounts += (Mount(environment.base, BASE),) if environment.base else ()
            yield Layout(python, environment.site_packages, mounts, environment.variables)


@contextmanager
def _disk_trouble() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EnvironmentUnavailable(f"The cache can't be used: {error.strerror}.") from error

"""Installs a resolved set of packages, downloading only those that no environment has."""

import csv
import functools
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.utils import canonicalize_name

from bot.repro.environments.build_steps import compile_bytecode
from bot.repro.environments.companions import smaller_build
from bot.repro.environments.environment_cache import (
    MANIFEST,
    EnvironmentCache,
    Manifest,
    Package,
    size_cap,
)
from bot.repro.environments.index import Index
from bot.repro.environments.resolver import Resolution
from bot.repro.environments.uv import Uv
from bot.repro.runs import Progress
from bot.repro.sandbox.cache import digest, make_folder
from bot.repro.sandbox.launcher import Sandbox
from bot.repro.sandbox.pythons import Python, fetch_python

# An interpreter's path on the first line, or in the shell wrapper that a long path gets.
_SHEBANG = re.compile(rb"\A#!(?:/bin/sh\n'''exec' .*\n' '''|.*python.*)")


@dataclass(frozen=True)
class Installer:
    sandbox: Sandbox
    uv: Uv
    index: Index
    built: EnvironmentCache

    def install(self, resolution: Resolution, progress: Progress) -> str:
        """Returns the environment's key, which is the same for the same set of packages."""
        wanted = {self._build_of(name, resolution): v for name, v in resolution.versions.items()}
        key = digest(resolution.python, sorted(wanted.items()), *resolution.addresses.values())
        cache = self.built.cache
        if self.built.touch(key):
            return key
        cap = size_cap()
        self.built.evict(cap)
        with cache.lock(f"build-{key}"), cache.scratch() as work:
            if not self.built.touch(key):
                self._assemble(work / key, wanted, resolution, progress)
                (work / key).rename(cache.folder("environments") / key)
                self.built.touch(key)
        self.built.evict(cap)
        return key

    def unpack(
        self,
        requirements: Sequence[str],
        python: Python,
        target: Path,
        *options: str,
        progress: Progress = lambda _: None,
    ) -> None:
        """Installs into `target`, with commands and bytecode for the sandbox's interpreter."""
        self.uv.install(requirements, python.minor, target, *options)
        # uv writes our own interpreter into console scripts, which some libraries start.
        for command in target.glob("bin/*"):
            if command.is_file() and (found := _SHEBANG.match(text := command.read_bytes())):
                command.write_bytes(f"#!{python.executable}".encode() + text[found.end() :])
        progress("Compiling bytecode")
        compile_bytecode(self.sandbox, python, target)

    def _build_of(self, name: str, resolution: Resolution) -> str:
        """The distribution to install: the one without GPU code, where the release has it."""
        smaller = None if name in resolution.addresses else smaller_build(name)
        release = self.index.release(smaller, resolution.versions[name]) if smaller else None
        return smaller if smaller and release and release.wheel_for(resolution.python) else name

    def _assemble(
        self, folder: Path, wanted: dict[str, str], resolution: Resolution, progress: Progress
    ) -> None:
        site_packages = make_folder(folder / "site-packages")
        python = fetch_python(self.built.cache, resolution.python)
        with ExitStack() as holds:
            usual = {name: v for name, v in wanted.items() if name not in resolution.addresses}
            reused = self._find_reusable(usual, python.minor, holds)
            addresses = {name: path.as_uri() for name, path in resolution.built_wheels.items()}
            addresses |= resolution.addresses
            missing = [
                f"{name} @ {addresses[name]}" if name in addresses else f"{name}=={version}"
                for name, version in wanted.items()
                if name not in reused
            ]
            if missing:
                progress(f"Installing {len(missing)} of {len(wanted)} packages")
                self.unpack(missing, python, site_packages, "--no-deps", progress=progress)
            packages = _describe(site_packages, wanted, origin=folder.name)
            for name in resolution.addresses:
                packages[name] = replace(packages[name], reusable=False)
            for name, (source, package) in reused.items():
                intact = link_package(source, package.record, site_packages, python.minor)
                packages[name] = replace(package, reusable=intact)
        (folder / "manifest.json").write_bytes(MANIFEST.dump_json(Manifest(python.minor, packages)))

    def _find_reusable(
        self, wanted: dict[str, str], python: str, holds: ExitStack
    ) -> dict[str, tuple[Path, Package]]:
        reused: dict[str, tuple[Path, Package]] = {}
        for key, manifest in self.built.manifests().items():
            useful = {
                name: (self.built.site_packages(key), package)
                for name, package in manifest.packages.items()
                if name not in reused and package.reusable and package.version == wanted.get(name)
            }
            if manifest.python == python and useful and holds.enter_context(self.built.hold(key)):
                reused |= useful
        return reused


def recorded_files(site_packages: Path, record: str) -> Iterator[tuple[str, str, int]]:
    """Path, checksum and size of each file that a package installed."""
    with (site_packages / record / "RECORD").open(encoding="utf-8", newline="") as lines:
        for path, checksum, size in (row for row in csv.reader(lines) if len(row) == 3):
            if not path.startswith("/") and ".." not in path.split("/"):
                yield path, checksum, int(size) if size.isdigit() else 0


def _describe(site_packages: Path, wanted: dict[str, str], origin: str) -> dict[str, Package]:
    packages = {}
    owners: dict[str, tuple[str, str]] = {}
    clashing = set()
    for record in site_packages.glob("*.dist-info"):
        name: str = canonicalize_name(record.stem.rpartition("-")[0])
        total = 0
        for path, checksum, size in recorded_files(site_packages, record.name):
            total += 2 * size if path.endswith(".py") else size  # with its bytecode
            owner, owners_checksum = owners.setdefault(path, (name, checksum))
            if owners_checksum != checksum and path.endswith((".py", ".so")):
                clashing |= {owner, name}
        packages[name] = Package(wanted.get(name, ""), record.name, total, origin, reusable=True)
    return {name: replace(found, reusable=name not in clashing) for name, found in packages.items()}


def bytecode_of(name: str, python: str) -> str:
    """The path at which that Python keeps a module's bytecode."""
    folder, slash, file = name.rpartition("/")
    return f"{folder}{slash}__pycache__/{file.removesuffix('.py')}.cpython-3{python[2:]}.pyc"


def link_package(source: Path, record: str, site_packages: Path, python: str) -> bool:
    """Hard-links a package with its bytecode. False if another package held one of its modules."""
    intact, make_once = True, functools.cache(make_folder)
    for name, _, _ in recorded_files(source, record):
        try:
            for each in (name, bytecode_of(name, python)) if name.endswith(".py") else (name,):
                make_once((site_packages / each).parent)
                with suppress(FileNotFoundError):  # tests have no bytecode
                    os.link(source / each, site_packages / each)
        except FileExistsError:
            if name.endswith((".py", ".so")):
                intact &= (source / name).read_bytes() == (site_packages / name).read_bytes()
    return intact

"""A distribution's releases, and the Pythons that each can be installed on here."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from packaging import tags
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

OLDEST_PYTHON = 6
# Most libraries have wheels for this one, and sharing one interpreter keeps the cache small.
_USUAL_PYTHON = 12
_EARLY_PYTHONS = {6: date(2016, 12, 23), 7: date(2018, 6, 27)}


@dataclass(frozen=True)
class File:
    name: str
    url: str
    sha256: str | None = None
    uploaded: date | None = None
    requires_python: str | None = None
    yanked: bool = False


@dataclass(frozen=True)
class Release:
    version: Version
    wheels: tuple[File, ...]  # those for this machine
    source: File | None

    @property
    def files(self) -> tuple[File, ...]:
        return (*self.wheels, self.source) if self.source else self.wheels

    @property
    def day(self) -> date | None:
        return min((file.uploaded for file in self.files if file.uploaded), default=None)

    @property
    def yanked(self) -> bool:
        return all(file.yanked for file in self.files)

    def wheel_for(self, python: str) -> File | None:
        fitting = (wheel for wheel in self.wheels if _fits(wheel, python))
        return min(fitting, key=lambda wheel: wheel.uploaded or date.min, default=None)

    def installs_on(self, python: str) -> bool:
        """Whether it installs on that Python. Compiled code without a wheel for it does not."""
        if self.wheels:
            return self.wheel_for(python) is not None
        return self.source is not None and _admits(self.source.requires_python, python)

    @property
    def pythons(self) -> list[str]:
        return [python for python in known_pythons() if self.installs_on(python)]


def releases_from(files: Iterable[File]) -> list[Release]:
    """Groups files into releases, oldest first, less other machines' and misnamed ones."""
    wheels: dict[Version, list[File]] = {}
    sources: dict[Version, File] = {}
    for file in files:
        try:
            if not file.name.endswith(".whl"):
                sources[parse_sdist_filename(file.name)[1]] = file
            elif _runs_here(file.name):
                wheels.setdefault(parse_wheel_filename(file.name)[1], []).append(file)
        except ValueError:
            continue
    return [
        Release(version, tuple(wheels.get(version, ())), sources.get(version))
        for version in sorted({*wheels, *sources})
    ]


def python_released(python: str) -> date:
    """The approximate release date of a Python 3: since 3.8, one every October."""
    minor = int(python[2:])
    return _EARLY_PYTHONS.get(minor) or date(2011 + minor, 10, 15)


def known_pythons() -> list[str]:
    today = date.today()
    candidates = (f"3.{minor}" for minor in range(OLDEST_PYTHON, today.year - 2010))
    return [python for python in candidates if python_released(python) <= today]


def python_minor(stated: str | None) -> int | None:
    """The minor version: 10 for "3.10.12", 0 for Python 2, and None if there is none."""
    try:
        numbers = Version(stated or "").release
    except InvalidVersion:
        return None
    if numbers[0] == 2:
        return 0
    return numbers[1] if numbers[0] == 3 and len(numbers) > 1 else None


def pythons_to_try(release: Release, stated: str | None) -> list[str]:
    """The Pythons to try, nearest first to the reporter's, or else to one of the release's time."""
    wanted = python_minor(stated)
    if wanted is None:
        settled = (release.day or date.today()) - timedelta(days=180)
        in_use = [
            int(python[2:]) for python in known_pythons() if python_released(python) < settled
        ]
        wanted = min(max([*in_use, 7]), _USUAL_PYTHON)
    return sorted(release.pythons, key=lambda python: abs(int(python[2:]) - wanted))


def nearest_release(releases: Sequence[Release], reported: str) -> Release | None:
    """The release that a reporter's version stands for, if there is one."""
    try:
        wanted = Version(Version(reported.strip().removesuffix(".x").removesuffix(".*")).public)
    except InvalidVersion:
        return None
    usable = [release for release in releases if release.pythons]
    finals = [release for release in usable if not release.version.is_prerelease]
    given = wanted.release
    if len(given) == 1:
        return next((r for r in reversed(finals) if r.version.major == wanted.major), None)
    exact = [release for release in usable if release.version == wanted]
    if exact and not (len(given) == 2 and exact[0].yanked):
        return exact[0]
    # A candidate, nightly or withdrawn release stands for the release that it became.
    base = Version(wanted.base_version)
    later = [r for r in finals if r.version >= base and r.version.release[:2] == given[:2]]
    if not later and wanted.is_prerelease:  # its number never became a release
        later = [release for release in finals if release.version > base] or finals[-1:]
    return next(iter([release for release in later if not release.yanked] or later), None)


def _runs_here(wheel_name: str) -> bool:
    *_, interpreters, _, platforms = wheel_name.removesuffix(".whl").split("-")
    # Source that was published with a Python 2 wheel alone often builds for Python 3.
    only_python_2 = interpreters in ("py2", "py27")
    return not only_python_2 and not _platforms().isdisjoint(platforms.split("."))


@functools.cache
def _platforms() -> frozenset[str]:
    return frozenset([*tags.platform_tags(), "any"])


def _fits(wheel: File, python: str) -> bool:
    interpreters, abis = wheel.name.split("-")[-3:-1]
    return _tags_fit(interpreters, abis, python) and _admits(wheel.requires_python, python)


@functools.cache
def _tags_fit(interpreters: str, abis: str, python: str) -> bool:
    minor = int(python[2:])
    abi = f"cp3{minor}m" if minor < 8 else f"cp3{minor}"
    supported = {
        *tags.cpython_tags((3, minor), [abi], ["any"]),
        *tags.compatible_tags((3, minor), f"cp3{minor}", ["any"]),
    }
    return not supported.isdisjoint(tags.parse_tag(f"{interpreters}-{abis}-any"))


@functools.cache
def _admits(requires_python: str | None, python: str) -> bool:
    try:
        return SpecifierSet(requires_python or "").contains(f"{python}.99")
    except InvalidSpecifier:
        return True

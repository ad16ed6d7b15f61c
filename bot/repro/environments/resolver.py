"""Picks a version of every dependency, as an installer would have on a given day."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from bot.repro.environments.index import Index
from bot.repro.environments.releases import Release
from bot.repro.environments.spec import EnvironmentUnavailable, TemporaryFailure
from bot.repro.environments.uv import Uv, UvError
from bot.repro.sandbox.cache import Cache

_ATTEMPTS = 25
_NO_WHEEL = re.compile(r"Wheels are required for `([\w.-]+)`")
_TOO_NEW = re.compile(r"(?<=`)[\w.-]+(?=` was filtered by)|(?<=no version of )[\w.-]+(?===)")
_PRERELEASE = re.compile(r"--prerelease")
_PINNED = re.compile(r"^([\w.-]+)==(\S+)", re.MULTILINE)


@dataclass(frozen=True)
class ResolverInput:
    python: str
    as_of: date | None
    requirements: tuple[str, ...]
    constraints: tuple[str, ...] = ()
    overrides: tuple[str, ...] = ()  # hold even against what a package declares
    undated: frozenset[str] = frozenset()  # names that may be newer than `as_of`
    excluded: tuple[str, ...] = ()
    direct: tuple[tuple[str, str, str], ...] = ()  # name, version and address of a given wheel


@dataclass(frozen=True)
class Resolution:
    python: str
    as_of: date | None
    versions: Mapping[str, str]
    built_wheels: Mapping[str, Path] = field(default_factory=dict)
    addresses: Mapping[str, str] = field(default_factory=dict)  # of wheels on another index


@dataclass
class _Concessions:
    """What had to be given to uv for a question to have an answer."""

    later_days: dict[str, date]
    wheels: dict[tuple[str, str], Path] = field(default_factory=dict)
    prereleases: bool = False


@dataclass(frozen=True)
class Resolver:
    cache: Cache
    uv: Uv
    index: Index
    build_wheel: Callable[[str, Release, str], Path]  # given the name, release and Python

    def resolve(self, question: ResolverInput) -> Resolution:
        concessions = _Concessions(dict.fromkeys(question.undated, date.today()))
        for _ in range(_ATTEMPTS):
            try:
                versions = self._ask_uv(question, concessions)
            except UvError as error:
                if not self._concede(error.complaint, question, concessions):
                    raise
                continue
            built = {n: path for (n, v), path in concessions.wheels.items() if versions.get(n) == v}
            versions |= {name: version for name, version, _ in question.direct}
            addresses = {name: address for name, _, address in question.direct}
            return Resolution(question.python, question.as_of, versions, built, addresses)
        raise EnvironmentUnavailable("Too many of its dependencies have no wheels.")

    def _ask_uv(self, question: ResolverInput, concessions: _Concessions) -> dict[str, str]:
        # A high patch number, since "3.8" would mean 3.8.0 and some packages need 3.8.1.
        arguments = ["-", "--no-header", "--no-annotate", f"--python-version={question.python}.99"]
        if question.as_of:
            arguments.append(f"--exclude-newer={question.as_of}T23:59:59Z")
            for name, day in concessions.later_days.items():
                arguments.append(f"--exclude-newer-package={name}={day}T23:59:59Z")
        if concessions.prereleases:
            arguments.append("--prerelease=allow")
        for wheel in concessions.wheels.values():
            arguments += ["--find-links", str(wheel.parent)]
        lists = {
            "constraints": question.constraints,
            "overrides": question.overrides,
            "excludes": question.excluded,
        }
        with self.cache.scratch() as folder:
            for option, lines in lists.items():
                if lines:
                    (folder / option).write_text("\n".join(lines), encoding="utf-8")
                    arguments.append(f"--{option}={(folder / option).as_uri()}")
            return dict(_PINNED.findall(self.uv.pip("compile", arguments, question.requirements)))

    def _concede(self, complaint: str, question: ResolverInput, concessions: _Concessions) -> bool:
        """Builds a wheel, or lets one package be newer. False if neither would help."""
        lacking = _NO_WHEEL.findall(complaint)
        for names in (lacking, _TOO_NEW.findall(complaint)):
            helped = [
                (name in lacking and self._build(name, complaint, question, concessions))
                or self._postpone(name, complaint, question, concessions)
                for name in dict.fromkeys(names)
            ]
            if any(helped):
                return True
        if _PRERELEASE.search(complaint) and not concessions.prereleases:
            concessions.prereleases = True
            return True
        return False

    def _build(
        self, name: str, complaint: str, question: ResolverInput, concessions: _Concessions
    ) -> bool:
        day = concessions.later_days.get(name) or question.as_of or date.max
        current = [r for r in self._candidates(name, complaint) if (r.day or date.min) <= day]
        if not current or current[-1].wheels or not current[-1].installs_on(question.python):
            return False
        key = name, str(current[-1].version)
        if key in concessions.wheels:
            return False
        try:
            concessions.wheels[key] = self.build_wheel(name, current[-1], question.python)
        except TemporaryFailure:
            raise
        except EnvironmentUnavailable:
            if self._postpone(name, complaint, question, concessions):
                return True
            raise
        return True

    def _postpone(
        self, name: str, complaint: str, question: ResolverInput, concessions: _Concessions
    ) -> bool:
        """Moves one package's day on to its next wheel that could do, or else its next source."""
        day = concessions.later_days.get(name) or question.as_of or date.max
        candidates = self._candidates(name, complaint)
        wheels = [release.wheel_for(question.python) for release in candidates]
        sources = [release.source for release in candidates if not release.wheels]
        for files in (wheels, sources):
            if later := [f.uploaded for f in files if f and f.uploaded and f.uploaded > day]:
                concessions.later_days[name] = min(later)
                return True
        return False

    def _candidates(self, name: str, complaint: str) -> list[Release]:
        wanted = _range_in(complaint, name)
        releases = {release.version: release for release in self.index.releases(name)}
        return [releases[version] for version in wanted.filter(releases)]


def _range_in(complaint: str, name: str) -> SpecifierSet:
    """The versions of `name` that uv says were asked for."""
    pattern = rf"(?:depends? on|require|and) {re.escape(name)}(?:\[\S*?\]|\{{.*?\}})?([<>=!~]\S+)"
    for found in reversed(re.findall(pattern, complaint.partition("hint:")[0])):
        try:
            return SpecifierSet(found.rstrip(".,"))
        except InvalidSpecifier:
            continue
    return SpecifierSet()

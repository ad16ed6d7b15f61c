"""Checks what a spec asks for, so that only plain names and version ranges reach the installer."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.companions import with_undeclared
from bot.repro.environments.index import NAME
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from classifiers.reading.distributions import install_name

# A marker's quoted strings could otherwise hold options or variables for the installer.
_PLAIN = re.compile(r"""(?!.* -)[\w .,;<>=!~*+()\[\]"'-]{1,300}""", re.ASCII)


@dataclass(frozen=True)
class CheckedSpec:
    package: str
    distribution: str  # the one that provides the package
    version: Version
    companions: tuple[str, ...]
    requirements: tuple[Requirement, ...]  # of distributions that may be installed
    conditions: tuple[Requirement, ...]  # of others, which hold only if they come anyway
    pins: dict[str, str]
    notes: tuple[str, ...]
    # Of the wheel, where it is on another index. It is not in the repr, which is a cache key.
    address: str | None = field(default=None, repr=False)

    @property
    def cache_key(self) -> str:
        return repr(replace(self, notes=()))


def check_spec(spec: EnvironmentSpec) -> CheckedSpec:
    package = install_name(spec.package)
    distribution = install_name(spec.distribution or package)
    if not NAME.fullmatch(package) or not NAME.fullmatch(distribution):
        raise EnvironmentUnavailable("The library's name is not a package name.")
    try:
        version = Version(spec.version)
    except InvalidVersion:
        raise EnvironmentUnavailable(f"The version of {package} is not a version number.") from None
    allow = (*spec.allow, package)
    asked = sorted({install_name(name) for name in spec.companions if NAME.fullmatch(name)})
    permitted = [name for name in asked if is_allowed(name, allow)]
    required = [_plain_requirement(text) for text in spec.requirements]
    settled = {package, distribution, *(item.name for item in required if item.specifier)}
    return CheckedSpec(
        package,
        distribution,
        version,
        companions=tuple(with_undeclared(package, version, permitted)),
        requirements=tuple(item for item in required if is_allowed(item.name, allow)),
        conditions=tuple(item for item in required if not is_allowed(item.name, allow)),
        pins={name: pin for name, pin in _plain_pins(spec).items() if name not in settled},
        notes=tuple(
            f"{name} is not on the allow-list, so it was not installed."
            for name in asked
            if name not in permitted
        ),
    )


def _plain_requirement(text: str) -> Requirement:
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        requirement = None
    if (
        requirement is None
        or requirement.url
        or not _PLAIN.fullmatch(text)
        or any(clause.operator == "===" for clause in requirement.specifier)
    ):
        raise EnvironmentUnavailable("A requirement may hold only a package name and versions.")
    requirement.name = install_name(requirement.name)
    requirement.extras = set()  # an extra would install packages that are not on the allow-list
    return requirement


def _plain_pins(spec: EnvironmentSpec) -> dict[str, str]:
    pins = {}
    for name, version in spec.pins:
        with suppress(ValueError):
            pins[install_name(canonicalize_name(name, validate=True))] = Version(version).public
    return dict(sorted(pins.items()))

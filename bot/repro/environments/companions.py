"""What libraries need of each other but don't declare, as their profiles have it."""

import re
from collections.abc import Collection

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from bot.repro.profiles import shipped_profiles
from classifiers.profile import Dependency, Range

_PART = re.compile(r"\{(major|minor)([-+]\d+)?\}")


def smaller_build(distribution: str) -> str | None:
    """The same library without its GPU code."""
    builds = (profile.cpu_builds.get(distribution) for profile in shipped_profiles().values())
    return next(filter(None, builds), None)


def with_undeclared(package: str, version: Version, companions: Collection[str]) -> list[str]:
    """The companions to install: those asked for, and those they can't be imported without."""
    names = {package, *companions}
    rules = [rule for profile in shipped_profiles().values() for rule in profile.dependencies]
    for rule in sorted(rules, key=lambda rule: rule.drop is None):
        excused = rule.unless and _any_is(rule.unless, names)
        if _is_for(rule, package, version) and _any_is(rule.beside, names) and not excused:
            names = {*names, *filter(None, [rule.install])} - {rule.drop}
    return sorted(names - {package})


def matching_range(companion: str, package: str, version: Version) -> str | None:
    """The versions of a companion that suit the library. The first entry that fits decides."""
    for rule in (rule for profile in shipped_profiles().values() for rule in profile.ranges):
        if _is_for(rule, package, version) and _any_is(rule.companion, [companion]):
            return _PART.sub(lambda p: str(getattr(version, p[1]) + int(p[2] or 0)), rule.range)
    return None


def variables_for(installed: Collection[str]) -> tuple[tuple[str, str], ...]:
    """Points a library at the backend that is there, where that is not its default."""
    variables = []
    for name, profile in shipped_profiles().items():
        if name in installed and profile.backends:
            default, *others = profile.backends.choices
            present = [other for other in others if other in installed]
            if present and default not in installed:
                variables.append((profile.backends.variable, present[0]))
    return tuple(variables)


def _is_for(rule: Dependency | Range, package: str, version: Version) -> bool:
    versions = SpecifierSet(rule.versions, prereleases=True)
    return _any_is(rule.package, [package]) and version.base_version in versions


def _any_is(pattern: str, names: Collection[str]) -> bool:
    return any(re.fullmatch(pattern, name) for name in names)

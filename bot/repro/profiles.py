"""Loads the library profiles in data/profiles, and finds those that apply to a script."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from bot.errors import ReprobotError
from bot.resources import resource
from bot.yaml_text import text_of
from classifiers.profile import Profile
from classifiers.reading.code.syntax import imported_modules
from classifiers.reading.distributions import canonical, distribution_of
from classifiers.signatures.patterns import SHIPPED


@cache
def shipped_profiles() -> dict[str, Profile]:
    """By distribution, which is the file's name."""
    return {path.stem: _read(path) for path in sorted(resource("data/profiles").glob("*.yaml"))}


def _read(path: Path) -> Profile:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        keys = yaml.load(text_of(path.read_bytes()), loader) or {}
        return Profile.model_validate({"package": path.stem, **keys}, context=SHIPPED)
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise ReprobotError(f"{path}: {error}") from error


@dataclass(frozen=True)
class Profiles:
    own: Profile | None = None  # the repository's, for the library under test

    def of(self, package: str) -> Profile:
        """Each key that the repository sets replaces the shipped one."""
        name = canonical(package)
        profile = shipped_profiles().get(name, Profile(package=name))
        if self.own is None or canonical(self.own.package or name) != name:
            return profile
        keys = self.own.model_fields_set - {"package"}
        changed = {key: getattr(self.own, key) for key in keys if getattr(self.own, key)}
        return profile.model_copy(update=changed)

    def for_code(self, package: str, code: str) -> list[Profile]:
        """The library's own, then those of the libraries that the code imports."""
        modules = imported_modules(code)
        names = [distribution_of(module) for module in modules]
        own = self.of(package)
        names += [name for name in shipped_profiles() if f".{name}" in code]  # as in tf.keras
        others = dict.fromkeys(name for name in names if name != own.package)
        return [own, *(shipped_profiles()[name] for name in others if name in shipped_profiles())]

    def all(self, package: str) -> list[Profile]:
        own = self.of(package)
        return [own, *(each for each in shipped_profiles().values() if each.package != own.package)]

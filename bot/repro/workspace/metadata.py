"""What an installed library declares: its extras and commands. None of its code runs."""

import re
from contextlib import suppress
from importlib.metadata import Distribution, distributions

from packaging.requirements import InvalidRequirement, Requirement

from bot.repro.environments.spec import Environment
from classifiers.reading.distributions import canonical


def declared_by(environment: Environment) -> list[str]:
    """Its requirements and those of its extras."""
    names = []
    for text in (text for found in _own(environment) for text in found.requires or ()):
        with suppress(InvalidRequirement):
            names.append(canonical(Requirement(text).name))
    return names


def commands_of(environment: Environment) -> list[str]:
    """Its own, and those of the tools that it is a plug-in of. The one named like it is first."""
    points = [point for found in _own(environment) for point in found.entry_points]
    own = [point.name for point in points if point.group == "console_scripts"]
    hosts = [point.group.partition(".")[0].removesuffix("11") for point in points]
    hosts = [name for name in hosts if name in declared_by(environment)]
    names = (name for name in (*own, *hosts) if re.fullmatch(r"\w[\w.-]*", name))
    return sorted(dict.fromkeys(names), key=lambda name: name not in environment.package)


def description_of(environment: Environment) -> str:
    """Its metadata as text, which ends with its README."""
    return "\n".join(found.read_text("METADATA") or "" for found in _own(environment))


def _own(environment: Environment) -> list[Distribution]:
    return list(distributions(name=environment.package, path=[str(environment.site_packages)]))

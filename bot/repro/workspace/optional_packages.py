"""Finds the optional packages that a library has asked for by name."""

import re
from dataclasses import replace
from importlib.metadata import distributions

from packaging.requirements import InvalidRequirement, Requirement

from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.spec import Environment, EnvironmentSpec
from bot.repro.runs import Run
from bot.repro.verdicts.obstacles import asks_for_package
from bot.repro.verdicts.shown import is_command
from classifiers.reading.distributions import distribution_of, install_name
from classifiers.reading.tracebacks import read_failures

_NAMED = re.compile(
    r"(?:(?:named|dependency|[Ii]nstall|requires|needs|import|package)(?: the| -\w+)? |[`'\"])"
    r"([A-Za-z][\w-]+)|([A-Za-z][\w-]+) (?:is|must be) (?:required|not installed|installed|needed)"
)
_MOST_AT_ONCE = 2


def with_optional_packages(
    spec: EnvironmentSpec, environment: Environment, run: Run
) -> EnvironmentSpec:
    """The spec with the packages that a run asked for, if allowed or declared by the library."""
    errors = [(seen.raised.type, seen.raised.message) for seen in run.trace if seen.raised]
    for seen in filter(is_command, run.trace):
        errors += [(e.type, e.message) for e in read_failures(f"{seen.stdout}\n{seen.stderr}")]
    messages = [message[:1000] for kind, message in errors if asks_for_package(kind, message)]
    words = [a or b for message in messages for a, b in _NAMED.findall(message)]
    if not words:
        return spec
    present = {*environment.installed, *spec.companions}
    allow = (*spec.allow, *_declared_by(environment))
    names = dict.fromkeys(install_name(distribution_of(word)) for word in words)
    wanted = [name for name in names if name not in present and is_allowed(name, allow)]
    wanted = wanted[:_MOST_AT_ONCE]
    declared = (name for name in wanted if not is_allowed(name, spec.allow))
    return replace(spec, companions=(*spec.companions, *wanted), allow=(*spec.allow, *declared))


def _declared_by(environment: Environment) -> list[str]:
    """The library's requirements and extras, from its metadata, so none of its code runs."""
    names = []
    for found in distributions(name=environment.package, path=[str(environment.site_packages)]):
        for text in found.requires or ():
            try:
                names.append(Requirement(text).name)
            except InvalidRequirement:
                continue
    return names

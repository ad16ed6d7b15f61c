"""Finds the optional packages that a library has asked for by name."""

import re
from dataclasses import replace

from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.spec import Environment, EnvironmentSpec
from bot.repro.runs import Run
from bot.repro.verdicts.obstacles import asks_for_package
from bot.repro.verdicts.shown import is_command
from bot.repro.workspace.metadata import declared_by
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
    allow = (*spec.allow, *declared_by(environment))
    names = dict.fromkeys(_distribution_for(word, allow) for word in words)
    wanted = [name for name in names if name not in present and is_allowed(name, allow)]
    wanted = wanted[:_MOST_AT_ONCE]
    declared = (name for name in wanted if not is_allowed(name, spec.allow))
    return replace(spec, companions=(*spec.companions, *wanted), allow=(*spec.allow, *declared))


def _distribution_for(module: str, known: tuple[str, ...]) -> str:
    """Many are named like their module, but for a word that says that they are Python's."""
    name = install_name(distribution_of(module))
    forms = (name, f"python-{name}", f"py{name}", f"py-{name}", f"{name}-python", f"{name}-py")
    return next((form for form in forms if is_allowed(form, known)), name)

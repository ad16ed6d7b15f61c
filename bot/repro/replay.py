"""Writes a script with the PEP 723 metadata that lets `uv run` replay it."""

import re
import textwrap

from bot.repro.environments.spec import Environment

_OWN_METADATA = re.compile(r"(?m)^# /// script\n(#.*\n)*?# ///\n")


def replayable(script: str, environment: Environment) -> str:
    """Every package is pinned, since today's versions often break an old release."""
    names = sorted(environment.installed, key=lambda name: (name != environment.package, name))
    pins = " ".join(f'"{name}=={environment.installed[name]}",' for name in names)
    minor = ".".join(environment.python.split(".")[:2])
    lines = [
        "/// script",
        f'requires-python = "=={minor}.*"',
        "dependencies = [",
        *(f"  {line}" for line in textwrap.wrap(pins, 92, break_on_hyphens=False)),
        "]",
        "///",
    ]
    return "".join(f"# {line}\n" for line in lines) + _OWN_METADATA.sub("", script)

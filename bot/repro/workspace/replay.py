"""Writes a program as one script, with the PEP 723 metadata that lets `uv run` replay it."""

import re
import textwrap
from collections.abc import Mapping

from bot.repro.environments.spec import Environment
from classifiers.reading.code.imports import with_lines_on_top

_OWN_METADATA = re.compile(r"(?m)^# /// script\n(#.*\n)*?# ///\n")
_WRITE_FILES = """\
import pathlib

for name, text in {{
{entries}}}.items():
    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(name).write_text(text, "utf-8")
"""


def replayable(
    script: str, environment: Environment, files: Mapping[str, str] | None = None
) -> str:
    """The script with every package pinned, since today's versions often break an old release."""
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
    code = _OWN_METADATA.sub("", script)
    if files:
        entries = "".join(f"    {name!r}: {_literal(text)},\n" for name, text in files.items())
        code = with_lines_on_top(code, [_WRITE_FILES.format(entries=entries)])
    return "".join(f"# {line}\n" for line in lines) + code


def _literal(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("'''", "\\'\\'\\'")
    return f"'''\\\n{escaped}'''" if text.endswith("\n") and "\r" not in text else repr(text)

"""Puts a workspace on the backends that its report names."""

import re
from dataclasses import replace

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.runner import Runner
from classifiers.profile import Backends
from classifiers.reading.workspace import Workspace
from classifiers.signatures.patterns import captured, found_in


def on_backends(
    runner: Runner, spec: EnvironmentSpec, workspace: Workspace
) -> list[tuple[EnvironmentSpec, Workspace]]:
    """One pair for each backend, the likeliest first. It is never empty."""
    backends = runner.profiles.of(spec.package).backends
    names = _backends_named(runner, backends, workspace) if backends else []
    if backends is None or not names or not backends.covers(spec.version):
        return [(spec, workspace)]
    return [_on_backend(spec, workspace, backends, name) for name in names]


def _backends_named(runner: Runner, backends: Backends, workspace: Workspace) -> list[str]:
    """The backends named by the code, else the traceback, else the words around "backend"."""
    error, text = runner.request.report.error, runner.request.text
    default = next(iter(backends.choices))
    setting = rf"{re.escape(backends.variable)}\W{{1,6}}(\w+)"
    in_code = captured(setting, f"{workspace.code} {workspace.variables}")[-1:]
    paths = " ".join(frame.path for frame in error.frames) if error else ""
    sentences = [s for s in re.split(r"\n|\. ", text) if "backend" in s.lower()]
    for said in (in_code, re.findall(r"backend[/\\](\w+)", paths), [*sentences, text[:200]]):
        named = [
            name
            for name, words in backends.choices.items()
            if found_in([rf"(?i)\b(?:{words})\b"], "\n".join(said))
        ]
        if named:
            return sorted(named, key=lambda name: name == default)
    return []


def _on_backend(
    spec: EnvironmentSpec, workspace: Workspace, backends: Backends, name: str
) -> tuple[EnvironmentSpec, Workspace]:
    variables = dict(workspace.variables) | {backends.variable: name}
    return replace(spec, companions=tuple(sorted({*spec.companions, name}))), replace(
        workspace,
        variables=tuple(variables.items()),
        repairs=(*workspace.repairs, f"used the `{name}` backend"),
    )

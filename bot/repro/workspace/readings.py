"""Lists the ways to run a report: each reading of its code, on each backend that it names."""

import re
from dataclasses import replace

from packaging.specifiers import SpecifierSet

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.runner import Runner
from classifiers.profile import Backends, Profile
from classifiers.reading.code.steps import RUN_COMMAND
from classifiers.reading.workspace import Workspace
from classifiers.signatures.patterns import captured, found_in


def ways_to_run(
    runner: Runner, spec: EnvironmentSpec, readings: list[Workspace]
) -> list[tuple[EnvironmentSpec, Workspace]]:
    """Each reading of the code on each backend, the likeliest first."""
    profile = runner.profiles.of(spec.package)
    readings = [*_given_to_command(readings[0], profile), *readings]
    backends = profile.backends
    if backends is None or spec.version not in SpecifierSet(backends.versions, prereleases=True):
        return [(spec, reading) for reading in readings]
    first, *others = _backends_named(runner, backends, readings[0]) or [""]
    pairs = [(first, readings[0]), *((name, readings[0]) for name in others)]
    pairs += [(first, reading) for reading in readings[1:]]
    return [_on_backend(spec, reading, backends, name) for name, reading in pairs]


def _given_to_command(workspace: Workspace, profile: Profile) -> list[Workspace]:
    """A reading that runs the profile's command on the code, which checkers' users omit."""
    if not profile.command or RUN_COMMAND in workspace.code or workspace.transcript:
        return []
    line = profile.command.replace("{file}", "example.py")
    return [
        replace(
            workspace,
            code=f"{RUN_COMMAND}\nrun_command({line!r})\n",
            files=(*workspace.files, ("example.py", workspace.code)),
            repairs=(*workspace.repairs, f"ran `{line.split()[0]}` on the code"),
            guessed=True,
        )
    ]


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
    if not name:
        return spec, workspace
    variables = dict(workspace.variables) | {backends.variable: name}
    return replace(spec, companions=tuple(sorted({*spec.companions, name}))), replace(
        workspace,
        variables=tuple(variables.items()),
        repairs=(*workspace.repairs, f"used the `{name}` backend"),
    )

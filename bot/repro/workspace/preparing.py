"""Completes a workspace for one release: its imports, companion packages and stand-in data."""

import ast
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable, IndexUnavailable
from bot.repro.profiles import Profiles
from bot.repro.repository_code import module_name, sources_under
from bot.repro.runner import Runner
from bot.repro.runs import Program, Watch
from bot.repro.workspace.name_search import importable, imports_from_checkout
from bot.repro.workspace.target_library import safe_variables
from classifiers.profile import Profile
from classifiers.reading.code.imports import customary_imports, with_lines_on_top
from classifiers.reading.code.stand_ins import with_profile_repairs, with_stand_ins
from classifiers.reading.code.syntax import (
    dotted,
    imported_modules,
    nodes,
    unbound_names,
    undefined_names,
)
from classifiers.reading.distributions import distribution_of, distributions_of
from classifiers.reading.workspace import Workspace
from classifiers.signatures.patterns import found_in

_STEP_HELPERS = ("run_command", "send_request")


def prepare(
    runner: Runner, spec: EnvironmentSpec, checkout: Path | None, workspace: Workspace
) -> tuple[EnvironmentSpec, Workspace]:
    sources = sources_under(checkout) if checkout else {}
    code, names = workspace.code, lacking_names(runner, workspace.code)
    imports = imports_from_checkout(importable(code, names), sources)
    imports = usual_imports(code, names, spec.package, runner.profiles) | imports
    others = tuple(name for name in names if not imports.get(name, "").startswith("import "))
    # The prelude comes after the imports, since its `pprint` is the one that is meant.
    workspace = with_imports(
        _with_prelude(workspace, runner.profiles.of(spec.package), others), imports
    )
    profiles = runner.profiles.for_code(spec.package, workspace.code)
    workspace = with_profile_repairs(workspace, profiles)
    workspace = with_stand_ins(workspace, runner.request.text, profiles)
    own = [*map(module_name, sources), *(module_name(name) for name, _ in workspace.files)]
    return _with_companions(runner, spec, workspace, profiles, own), workspace


def program_of(
    runner: Runner, workspace: Workspace, package: str, checkout: Path | None
) -> Program:
    report, inside = runner.request.report, Path(__file__).parent.parent / "sandbox" / "inside"
    used = [name for name in _STEP_HELPERS if name in imported_modules(workspace.code)]
    helpers = {f"{name}.py": (inside / f"{name}.py").read_text("utf-8") for name in used}
    watch = Watch(
        displays=(*Watch().displays, *runner.profiles.of(package).displays),
        # A script would have ended there, and what follows may take long.
        stop_at=(report.error.type,) if report.error and not workspace.transcript else (),
        lines="hang" in report.topics,
    )
    return Program(
        workspace.code,
        workspace.arguments,
        safe_variables(workspace.variables),
        checkout,
        helpers=dict(workspace.files) | helpers,
        watch=watch,
    )


def lacking_names(runner: Runner, code: str) -> tuple[str, ...]:
    """The code's undefined names, except one whose absence is the reported error."""
    error = runner.request.report.error
    reported = re.findall(r"'(\w+)'", error.message) if error and error.type == "NameError" else []
    return tuple(name for name in unbound_names(code) if name not in reported)


def usual_imports(
    code: str, names: Iterable[str], package: str, profiles: Profiles
) -> dict[str, str]:
    """The customary import of each name: the library's own first, then other libraries'."""
    general = [profile.aliases for profile in profiles.all(package)]
    particular = [profile.imports for profile in profiles.for_code(package, code)]
    aliases = {
        name: line for table in reversed(particular + general) for name, line in table.items()
    }
    return customary_imports(code, names, package, aliases)


def with_imports(workspace: Workspace, imports: dict[str, str], last: bool = False) -> Workspace:
    if not imports:
        return workspace
    names = list(imports)
    listed = ", ".join(f"`{name}`" for name in names[:6]) + " and more" * (len(names) > 6)
    repair = f"added the import{'s' * (len(names) > 1)} of {listed}"
    return replace(
        workspace,
        code=with_lines_on_top(workspace.code, imports.values(), after_imports=last),
        repairs=tuple(dict.fromkeys((*workspace.repairs, repair))),  # it may replace our own
    )


def _with_prelude(workspace: Workspace, profile: Profile, names: tuple[str, ...]) -> Workspace:
    """Adds what the library's own shell sets up, where the code takes it for granted."""
    defined = {}
    for name in names:
        fitting = (d for d in profile.definitions if found_in([f"^(?:{d.names})$"], name))
        if definition := next(fitting, None):
            defined[name] = f"{name} = {definition.value.replace('{name}', name)}"
    prelude = (
        profile.prelude if defined or set(undefined_names(workspace.code)) & set(names) else None
    )
    if not prelude and not defined:
        return workspace
    repairs = ["added the library's usual prelude"] if prelude else []
    repairs += ["defined " + ", ".join(f"`{name}`" for name in defined)] * bool(defined)
    # The prelude may bind a name that stood for something of the reporter's own.
    called = {dotted(n.func) for n in nodes(workspace.code) if isinstance(n, ast.Call)}
    return replace(
        workspace,
        code=with_lines_on_top(workspace.code, [*filter(None, [prelude]), *defined.values()]),
        repairs=(*workspace.repairs, *repairs),
        guessed=workspace.guessed
        or bool(defined)
        or any(len(n) < 3 or n not in called for n in names),
    )


def companions_of(code: str, spec: EnvironmentSpec) -> tuple[str, ...]:
    """The allowed distributions that the code imports, beside the library under test."""
    names = distributions_of(imported_modules(code)) - {spec.package}
    return tuple(sorted(name for name in names if is_allowed(name, spec.allow)))


def _with_companions(
    runner: Runner,
    spec: EnvironmentSpec,
    workspace: Workspace,
    profiles: list[Profile],
    own: list[str],
) -> EnvironmentSpec:
    """The spec with the code's companions, if they install: it may fail before it needs them."""
    texts = [workspace.code, *(text for name, text in workspace.files if name.endswith(".py"))]
    names = {name for text in texts for name in companions_of(text, spec)}
    usual = (c for profile in profiles for c in profile.companions)
    names |= {name for c in usual if found_in([c.when], workspace.sources) for name in c.install}
    names |= (
        {"pytest"} if re.search(r"run_command\(.(python -m )?pytest", workspace.code) else set()
    )
    names -= {spec.package, *(distribution_of(module) for module in own)}
    wanted = replace(spec, companions=tuple(sorted({*spec.companions, *names})))
    try:
        runner.environment(wanted)
    except EnvironmentUnavailable as trouble:
        if wanted == spec or isinstance(trouble, IndexUnavailable):
            raise
        return spec
    return wanted

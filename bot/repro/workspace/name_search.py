"""Finds where a library keeps the classes and functions that a snippet forgot to import."""

import ast
import difflib
import json
import re
from pathlib import Path

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.repository_code import module_name, sources_under
from bot.repro.runner import Attempt, Runner
from bot.repro.runs import Program
from classifiers.reading.code.syntax import imported_modules, nodes
from classifiers.reading.distributions import distribution_of, modules_of

_MOST_PLACES = 40
# Runs in the sandbox: importing a library runs its code.
_SEARCH = """
import importlib, json, pkgutil, sys
names, places, roots, defining = json.loads(sys.argv[1])

def modules():
    for place in places + roots[:1] + defining:
        yield place
    for root in roots:
        yield root
        for _, name, _ in pkgutil.iter_modules(getattr(sys.modules.get(root), "__path__", [])):
            if not name.startswith(("_", "test", "conftest", "setup")):
                yield root + "." + name

found = {}
for place in modules():
    if len(found) == len(names):
        break
    try:
        module = importlib.import_module(place)
    except BaseException:
        continue
    public = getattr(module, "__all__", None) or dir(module)
    found.update({name: place for name in names if name not in found and name in public})
print("\\n" + json.dumps(found))
"""
_ATTRIBUTES = """
import importlib, sys
print("\\n" + " ".join(dir(importlib.import_module(sys.argv[1]))))
"""


def importable(code: str, names: tuple[str, ...]) -> list[str]:
    """The names used as a class or function. A library never supplies `model` or `data`."""
    called = {
        node.func.id
        for node in nodes(code)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    }
    is_class = re.compile(r"[A-Z]+[a-z]\w*").fullmatch
    datasets = set(re.findall(r"\b(\w+)\.load_data\(", code))
    return [name for name in names if name in called or is_class(name) or name in datasets]


def imports_from_checkout(names: list[str], sources: dict[str, str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for path, text in sources.items():
        module = module_name(path)
        if "test" in module or not all(part.isidentifier() for part in module.split(".")):
            continue
        for name in names:
            if name not in found and re.search(rf"(?m)^(class|def) {re.escape(name)}\b", text):
                found[name] = f"from {module} import {name}"
    return found


def imports_from_library(runner: Runner, attempt: Attempt, names: list[str]) -> dict[str, str]:
    """Looks in a profile's namespaces, then in the packages' public modules, shallowest first."""
    spec, code = attempt.spec, attempt.program.script
    imported = {distribution_of(module) for module in imported_modules(code)}
    profiles = runner.profiles.for_code(spec.package, code)
    profiles.sort(key=lambda profile: profile.package not in imported)
    places = [place for profile in profiles for place in profile.namespaces]
    slow = {profile.package for profile in profiles if profile.slow_import}
    roots = [modules_of(name)[0] for name in (spec.package, *spec.companions) if name not in slow]
    deeper = _modules_defining(names, attempt.environment.site_packages, roots[:1])
    starred = re.findall(r"(?m)^from ([\w.]+) import \*", code)
    search = Program(_SEARCH, (json.dumps([names, [*starred, *places], roots, deeper]),))
    _, run = runner.run(spec, search, fresh=not runner.is_slow(spec))
    if run.outcome != "passed":
        return {}
    found: dict[str, str] = json.loads(run.stdout.strip().rpartition("\n")[2])
    new = [name for name in names if name in found and found[name] not in starred]
    return {name: f"from {found[name]} import {name}" for name in new}


def _modules_defining(names: list[str], site_packages: Path, roots: list[str]) -> list[str]:
    """Those whose source defines one of the names, and the packages above them."""
    defines = re.compile(rf"(?m)^(class|def) ({'|'.join(map(re.escape, names))})\b")
    found = set()
    for root in roots:
        for path, text in sources_under(site_packages / root).items():
            parts = module_name(f"{root}/{path}").split(".")
            if "test" not in path and defines.search(text):
                found |= {".".join(parts[:end]) for end in range(1, len(parts) + 1)}
    return sorted(found, key=lambda module: (module.count("."), module))[:_MOST_PLACES]


def nearest_attribute(runner: Runner, spec: EnvironmentSpec, module: str, name: str) -> str | None:
    """The one attribute of a module that a name could be a slip of the keyboard for."""
    _, run = runner.run(spec, Program(_ATTRIBUTES, (module,)), fresh=not runner.is_slow(spec))
    known = run.stdout.strip().rpartition("\n")[2].split() if run.outcome == "passed" else []
    close = difflib.get_close_matches(name, known, cutoff=0.85)
    return close[0] if len(close) == 1 and close[0].isidentifier() else None

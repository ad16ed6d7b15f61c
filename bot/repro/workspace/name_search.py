"""Asks the installed library for the modules, classes and functions that a snippet leaves out."""

import ast
import json
import re
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from bot.repro.repository_code import module_name, sources_under
from bot.repro.runner import Attempt, Runner
from bot.repro.runs import Program
from bot.repro.workspace.usage import usage_in
from classifiers.reading.code.syntax import dotted, imported_modules, nodes
from classifiers.reading.distributions import distribution_of, modules_of

_MOST_PLACES = 40
_ANSWER = TypeAdapter(dict[str, str | None])
_IMPORT = re.compile(r"(from [\w.]+ )?import [\w.]+( as \w+)?")
# Runs in the sandbox: importing a library runs its code.
_SEARCH = """
import importlib, json, pkgutil, sys
names, used, usual, places, roots, defining = json.loads(sys.argv[1])

def modules(is_likely=lambda name: True):
    for place in filter(is_likely, places + roots[:1] + defining):
        yield place
    for root in roots:
        if is_likely(root):
            yield root
        for _, name, _ in pkgutil.iter_modules(getattr(load(root), "__path__", [])):
            if not name.startswith(("_", "test", "conftest", "setup")):
                yield from filter(is_likely, [root + "." + name])

def load(place):
    try:
        return importlib.import_module(place)
    except BaseException:
        return None

def fits(statement, name):
    try:
        exec(statement, vars(fits))
        return all(hasattr(vars(fits)[name], each) for each in used.get(name, ()))
    except BaseException:
        return False

def abbreviates(alias, place):
    letters = iter(place)
    return len(alias) > 1 and all(letter in letters for letter in alias)

found = {}
for place in modules() if names else ():
    module = load(place)
    public = getattr(module, "__all__", None) or dir(module)
    for name in [name for name in names if name in public]:
        found.setdefault(name, "from %s import %s" % (place, name))
    if len(found) == len(names):
        break
for name in [name for name in usual if name not in found]:
    statements = usual[name]
    if name in used:
        statements += ["from %s import %s" % (root, name) for root in roots]
        likely = modules(lambda place: abbreviates(name, place))
        statements += ["import %s as %s" % (place, name) for place in likely]
    found[name] = next((each for each in statements if fits(each, name)), None)
print("\\n" + json.dumps(found))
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


def imports_from_library(
    runner: Runner, attempt: Attempt, code: str, lacking: tuple[str, ...]
) -> dict[str, str]:
    """The import of each name that the library can account for.

    A class or function is looked for in a profile's namespaces, then in the public modules, the
    shallowest first. An alias is what the library's own examples mean by it, or else a module that
    it abbreviates; either must have every attribute that the code uses.
    """
    spec, names, usage = attempt.spec, importable(code, lacking), usage_in(attempt.environment)
    used: dict[str, list[str]] = {}
    for node in nodes(code):
        if isinstance(node, ast.Attribute) and dotted(node.value) in lacking:
            used.setdefault(dotted(node.value), []).append(node.attr)
    usual = {name: usage.usual_imports(name) for name in (*names, *used)}
    if not usual:
        return {}
    imported = {distribution_of(module) for module in imported_modules(code)}
    profiles = runner.profiles.for_code(spec.package, code)
    profiles.sort(key=lambda profile: profile.package not in imported)
    places = [place for profile in profiles for place in profile.namespaces]
    slow = {profile.package for profile in profiles if profile.slow_import}
    roots = [modules_of(name)[0] for name in (spec.package, *spec.companions) if name not in slow]
    deeper = _modules_defining(names, attempt.environment.site_packages, roots[:1])
    starred = re.findall(r"(?m)^from ([\w.]+) import \*", code)
    question = [names, used, usual, [*starred, *places], roots, deeper]
    _, run = runner.run(spec, Program(_SEARCH, (json.dumps(question),)), not runner.is_slow(spec))
    answer: dict[str, str | None] = {}
    with suppress(ValueError):  # importing may have gone wrong in any way
        answer = _ANSWER.validate_json(run.stdout.strip().rpartition("\n")[2])
    found = {name: text for name in usual if (text := answer.get(name)) and _IMPORT.fullmatch(text)}
    return {name: text for name, text in found.items() if text.split()[1] not in starred}


def _modules_defining(names: list[str], site_packages: Path, roots: list[str]) -> list[str]:
    """Those whose source defines one of the names, and the packages above them."""
    defines = re.compile(rf"(?m)^(class|def) ({'|'.join(map(re.escape, names))})\b")
    found = set()
    for root in roots if names else ():
        for path, text in sources_under(site_packages / root).items():
            parts = module_name(f"{root}/{path}").split(".")
            if "test" not in path and defines.search(text):
                found |= {".".join(parts[:end]) for end in range(1, len(parts) + 1)}
    return sorted(found, key=lambda module: (module.count("."), module))[:_MOST_PLACES]

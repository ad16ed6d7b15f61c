"""Finds where a library keeps the classes and functions that a snippet forgot to import."""

import ast
import difflib
import json
import re

from bot.repro.bench import Bench
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.repository_code import module_name
from bot.repro.runs import Program
from classifiers.reading.code.syntax import imported_modules, nodes
from classifiers.reading.distributions import modules_of

_KERAS_PLACES = (
    *("layers", "models", "optimizers", "losses", "metrics", "callbacks", "utils"),
    *("regularizers", "initializers", "constraints", "applications", "datasets"),
    *("preprocessing.image", "preprocessing.text", "preprocessing.sequence"),
)
# Runs in the sandbox: importing a library runs its code.
_SEARCH = """
import importlib, json, pkgutil, sys
names, places, roots = json.loads(sys.argv[1])

def modules():
    for place in places:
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
    """Those used as a class or function; `model` or `data` is never to be found in a library."""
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
    bench: Bench, spec: EnvironmentSpec, code: str, names: list[str]
) -> dict[str, str]:
    places: list[str] = []
    roots = [modules_of(name)[0] for name in (spec.package, *spec.companions)]
    if spec.package in ("tensorflow", "keras"):
        standalone = any(module.partition(".")[0] == "keras" for module in imported_modules(code))
        keras = "keras" if standalone or spec.package == "keras" else "tensorflow.keras"
        places, roots = [*(f"{keras}.{place}" for place in _KERAS_PLACES), keras], roots[1:]
    _, run = bench.run(spec, Program(_SEARCH, (json.dumps([names, places, roots]),)))
    if run.outcome != "passed":
        return {}
    found: dict[str, str] = json.loads(run.stdout.strip().rpartition("\n")[2])
    return {name: f"from {found[name]} import {name}" for name in names if name in found}


def nearest_attribute(bench: Bench, spec: EnvironmentSpec, module: str, name: str) -> str | None:
    """The one attribute of a module that a name could be a slip of the keyboard for."""
    _, run = bench.run(spec, Program(_ATTRIBUTES, (module,)))
    known = run.stdout.strip().rpartition("\n")[2].split() if run.outcome == "passed" else []
    close = difflib.get_close_matches(name, known, cutoff=0.85)
    return close[0] if len(close) == 1 and close[0].isidentifier() else None

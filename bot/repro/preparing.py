"""Completes a snippet for one release: its imports, companion packages and stand-in data."""

import re
import sys
from dataclasses import replace
from pathlib import Path

from bot.repro.bench import Bench
from bot.repro.environments.allow_list import is_allowed
from bot.repro.environments.spec import Environment, EnvironmentSpec, EnvironmentUnavailable
from bot.repro.name_search import importable, imports_from_checkout, imports_from_library
from bot.repro.repository_code import module_name, sources_under
from classifiers.reading.code.imports import (
    customary_imports,
    with_lines_on_top,
    without_unused_imports,
)
from classifiers.reading.code.stand_ins import with_stand_ins
from classifiers.reading.code.syntax import imported_modules, undefined_names
from classifiers.reading.distributions import distribution_of
from classifiers.reading.snippet import Snippet


def prepare(
    bench: Bench, spec: EnvironmentSpec, checkout: Path | None, snippet: Snippet
) -> tuple[EnvironmentSpec, Snippet]:
    sources = sources_under(checkout) if checkout else {}
    own_modules = {module_name(path).partition(".")[0] for path in sources}
    names = _unbound(bench, snippet.code)
    imports = imports_from_checkout(importable(snippet.code, names), sources)
    imports = customary_imports(snippet.code, names, spec.package) | imports
    code = with_lines_on_top(snippet.code, imports.values())
    spec = _with_companions(bench, spec, code, own_modules)
    if sought := importable(code, _unbound(bench, code)):
        found = imports_from_library(bench, spec, code, sought)
        code = with_lines_on_top(code, found.values(), after_imports=True)
        imports |= found
    repairs = list(snippet.repairs)
    if imports:
        repairs.append(_added(list(imports)))
    absent = _absent_modules(code, bench.environment(spec), own_modules)
    code, dropped = without_unused_imports(code, absent)
    if dropped:
        repairs.append("dropped the unused import of " + ", ".join(f"`{m}`" for m in dropped))
    snippet = replace(
        snippet, code=code, repairs=tuple(repairs), guessed=snippet.guessed or bool(dropped)
    )
    return spec, with_stand_ins(snippet, bench.request.text)


def _unbound(bench: Bench, code: str) -> tuple[str, ...]:
    """Leaves out a name whose absence is the reported error."""
    error = bench.request.report.error
    reported = re.findall(r"'(\w+)'", error.message) if error and error.type == "NameError" else []
    return tuple(name for name in undefined_names(code) if name not in reported)


def _added(names: list[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names[:6]) + " and more" * (len(names) > 6)
    return f"added the import{'s' * (len(names) > 1)} of {listed}"


def companions_of(code: str, spec: EnvironmentSpec) -> tuple[str, ...]:
    """The allowed distributions that the code imports, beside the library under test."""
    outside = (m for m in imported_modules(code) if not _is_standard(m))
    names = {distribution_of(module) for module in outside} - {spec.package}
    return tuple(sorted(name for name in names if is_allowed(name, spec.allow)))


def _with_companions(
    bench: Bench, spec: EnvironmentSpec, code: str, own_modules: set[str]
) -> EnvironmentSpec:
    own = {distribution_of(module) for module in own_modules}
    needed, _ = without_unused_imports(code, dict.fromkeys(imported_modules(code), True))
    wanted, least = (
        replace(
            spec, companions=tuple(sorted({*spec.companions, *companions_of(text, spec)} - own))
        )
        for text in (code, needed)
    )
    try:
        bench.environment(wanted)
    except EnvironmentUnavailable:
        if least == wanted:
            raise
        return least
    return wanted


def _absent_modules(code: str, environment: Environment, own_modules: set[str]) -> dict[str, bool]:
    def present(top: str) -> bool:
        return top in own_modules or any(environment.site_packages.glob(f"{top}*"))

    return {
        module: module.startswith("google.colab")
        or not (_is_standard(module) or present(module.partition(".")[0]))
        for module in imported_modules(code)
    }


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names

"""Refuses a change that would be unsafe to recommend, however well it runs."""

import ast
import re
import sys

from packaging.requirements import Requirement

from bot.repro.environments.allow_list import is_allowed
from bot.repro.fixes.changes import Change
from bot.repro.fixes.effects import Kind, effects_of, syntax_tree, tables
from bot.repro.names import Import
from bot.repro.repository_code import module_name, sources_under
from bot.repro.runner import Attempt
from bot.repro.workspace.target_library import safe_variables
from classifiers.reading.code.syntax import imported_modules
from classifiers.reading.distributions import canonical, distribution_of

_HAZARDS: dict[Kind, str] = {
    "code": "it runs text as code",
    "process": "it starts a process",
    "network": "it uses the network",
    "files": "it writes, moves or deletes files",
}
# Under another encoding, what reads as a comment may be run as code.
_ENCODING = re.compile(r"^[ \t\f]*#.*?coding[:=][ \t]*(?!utf-?8\b)([-\w.]+)", re.I | re.M)


def hazard_in(change: Change, attempt: Attempt) -> str | None:
    """Why the change is too unsafe to try, or None."""
    for old, new in change.files.values():
        try:
            before, after = syntax_tree(old), syntax_tree(new)
            added = {effect.kind for effect in effects_of(after) - effects_of(before)}
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return "it can't be read as Python, so it can't be checked"
        if set(_ENCODING.findall(new)) - set(_ENCODING.findall(old)):
            added.add("code")
        if added:
            return next(words for kind, words in _HAZARDS.items() if kind in added)
        for module in sorted(_imports(after) - _imports(before)):
            if not _known_module(module, attempt):
                return f"it imports {module.partition('.')[0]}, which is not on the allow-list"
    for requirement in map(Requirement, change.requirements):
        if not _known(canonical(requirement.name), attempt):
            return f"it installs {requirement.name}, which is not on the allow-list"
    if safe_variables(change.variables) != change.variables:
        return "it sets a variable that controls which code is loaded"
    return None


def _imports(tree: ast.Module) -> set[str]:
    """The imported modules, read a statement at a time, since the file may be very long."""
    found = (node for node in ast.walk(tree) if isinstance(node, Import))
    return {module for node in found for module in imported_modules(ast.unparse(node))}


def _known_module(module: str, attempt: Attempt) -> bool:
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        return not {top, module}.isdisjoint(tables()["harmless_modules"].split())
    root = attempt.program.checkout
    own = {module_name(path).partition(".")[0] for path in (sources_under(root) if root else ())}
    return top in own or _known(distribution_of(module), attempt)


def _known(distribution: str, attempt: Attempt) -> bool:
    return distribution in attempt.environment.installed or is_allowed(
        distribution, attempt.spec.allow
    )

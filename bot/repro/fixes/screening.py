"""Refuses a change that would be unsafe to recommend, however well it runs."""

import re
import sys
from collections import Counter

from packaging.requirements import Requirement

from bot.repro.bench import Attempt
from bot.repro.environments.allow_list import is_allowed
from bot.repro.fixes.changes import Change
from bot.repro.repository_code import module_name, sources_under
from bot.repro.subject import safe_variables
from classifiers.reading.code.syntax import imported_modules
from classifiers.reading.distributions import canonical, distribution_of

# Matched against the text, comments and strings included, so that a disguise gains little.
_HAZARDS = {
    "starts a process": r"\b(subprocess|[Pp]open|pty|system|(exec|spawn)[lv]p?e?|posix_spawnp?"
    r"|fork(pty)?|multiprocessing|ProcessPoolExecutor|create_subprocess_\w+|startfile|pip)\b",
    "uses the network": r"\b(socket|socketserver|urllib\d?|urlopen|requests|httpx?|aiohttp|ftplib"
    r"|smtplib|telnetlib|xmlrpc|webbrowser|get_file|open_connection|from_pretrained)\b|\w://",
    "runs text as code": r"(?<![\w.])(eval|exec|compile|globals|vars|locals)\b|\b(__import__"
    r"|importlib|runpy|ctypes|cffi|marshal|pickle|dill|base64|codecs|builtins|__builtins__"
    r"|__subclasses__|__globals__|__code__|unsafe_load|fromhex)\b|sys\.modules"
    r"|getattr\((?![\w.]+, ['\"]\w+['\"][,)])|safe_mode ?= ?False|allow_pickle ?= ?True",
    "deletes or changes files": r"\b(rmtree|unlink|os\.remove|chmod|symlink)\b|\.ssh|/etc/",
}
_HARMLESS_MODULES = frozenset(
    {"__future__", "abc", "array", "collections", "contextlib", "copy", "dataclasses", "datetime"}
    | {"decimal", "enum", "fractions", "functools", "gc", "inspect", "io", "itertools", "json"}
    | {"logging", "math", "numbers", "operator", "os", "pathlib", "random", "re", "statistics"}
    | {"string", "struct", "sys", "tempfile", "textwrap", "threading", "time", "types", "typing"}
    | {"unicodedata", "uuid", "warnings", "weakref", "zoneinfo"}
)


def hazard_in(change: Change, attempt: Attempt) -> str | None:
    """Why the change is not even tried."""
    for old, new in change.files.values():
        for hazard, pattern in _HAZARDS.items():
            if _found(pattern, new) - _found(pattern, old):
                return f"it {hazard}"
        for module in sorted(set(imported_modules(new)) - set(imported_modules(old))):
            if not _known_module(module, attempt):
                return f"it imports {module.partition('.')[0]}, which is not on the allow-list"
    for requirement in map(Requirement, change.requirements):
        if not _known(canonical(requirement.name), attempt):
            return f"it installs {requirement.name}, which is not on the allow-list"
    if safe_variables(change.variables) != change.variables:
        return "it sets a variable that controls which code is loaded"
    return None


def _found(pattern: str, text: str) -> Counter[str]:
    return Counter(match[0] for match in re.finditer(pattern, text))


def _known_module(module: str, attempt: Attempt) -> bool:
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        return top in _HARMLESS_MODULES
    root = attempt.program.checkout
    own = {module_name(path).partition(".")[0] for path in (sources_under(root) if root else ())}
    return top in own or _known(distribution_of(module), attempt)


def _known(distribution: str, attempt: Attempt) -> bool:
    return distribution in attempt.environment.installed or is_allowed(
        distribution, attempt.spec.allow
    )

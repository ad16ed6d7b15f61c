"""Reads advice to install another version or to set an environment variable."""

import re
from collections.abc import Iterator

from packaging.requirements import InvalidRequirement, Requirement

from classifiers.reading.suggestion import Suggestion

_VERSION = r"\d+(?:\.\d+){0,3}(?:rc\d+)?(?:\.\*)?"
_BOUND = rf"(?:[=~!<>]=|[<>]) ?{_VERSION}"
_PIN = re.compile(rf"(?<![\w.(\[/-])([A-Za-z][\w-]{{1,40}}) ?({_BOUND}(?:, ?{_BOUND})?)(?!\w)")
_ABOUT_INSTALLING = re.compile(
    r"(?i)\b(install\w*|pin(s|ned|ning)?|(up|down)grad\w*|requirements|roll\w* back|revert\w*"
    r"|us(e|ing)|try|add|stay\w*|switch\w*|go(ing)? back)\b|安装|降级|升级"
)
_CHANGE = (
    r"(?:install(?:ed|ing)?|(?:up|down)grad(?:e|ed|ing)|pin(?:ned|ning)?|updat(?:e|ed|ing)"
    r"|(?:roll|go|went)\w* back|revert\w*|switch\w*|stay\w*|try)"
)
_IN_WORDS = re.compile(
    rf"(?i)\b{_CHANGE} +(?:(?:to|on|with|the|your|my) +)*`?(?:([A-Za-z][\w-]{{1,40}})`? +)?"
    rf"(?:(?:back|to|at|version|from [\d.]+) +)*`?v?(\d+(?:\.\d+){{1,3}})\b"
)
_VARIABLE = re.compile(
    r"""(?<![\w.\["'])([A-Z][A-Z0-9]{1,30}_[A-Z0-9_]{1,60}|PYTHON[A-Z]{2,20})"""
    r"""(?:=|`? to `?)["']?([\w.,=:-]{0,80}\w)"""
)
_ALIASES = {"tf": "tensorflow", "sklearn": "scikit-learn", "np": "numpy", "yaml": "pyyaml"}
_NOT_PACKAGES = {"python", "cuda", "cudnn", "ubuntu", "windows", "macos", "pip", "bazel", "gcc"}
_FILLERS = {"version", "release", "it", "to", "back"}


def pins_in(line: str, package: str | None) -> Suggestion | None:
    """All that one line says to install, as one change."""
    if not _ABOUT_INSTALLING.search(line) and not _PIN.fullmatch(line.strip()):
        return None
    pairs = [(name, bound.replace(" ", "")) for name, bound in _PIN.findall(line)]
    for name, version in _IN_WORDS.findall(line) if not pairs else ():
        pairs.append((package or "" if name.lower() in {"", *_FILLERS} else name, f"=={version}"))
    names = ((_ALIASES.get(name.lower(), name.lower()), bound) for name, bound in pairs)
    found = [name + bound for name, bound in names if name and name not in _NOT_PACKAGES]
    requirements = tuple(dict.fromkeys(filter(_is_requirement, found)))
    return Suggestion(requirements=requirements) if 0 < len(requirements) <= 4 else None


def _is_requirement(text: str) -> bool:
    try:
        return Requirement(text).url is None
    except InvalidRequirement:
        return False


def variables_in(line: str) -> Iterator[Suggestion]:
    if "_" in line or "PYTHON" in line:
        for name, value in _VARIABLE.findall(line):
            yield Suggestion(variables=((name, value),))

"""Reads a repository's name and requirements from its packaging files, without running them."""

import ast
import configparser
import re
import tomllib
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from bot.text_encoding import decode

_LARGEST_FILE = 1 << 20
_LISTS = (
    "*requirements*.txt",
    "requirements/*.txt",
    "doc*/requirements*.txt",
    "test*/requirements*.txt",
)
_Found = tuple[object, list[object]]


@dataclass(frozen=True)
class Checkout:
    name: str | None = None  # of the distribution that it builds
    requirements: tuple[str, ...] = ()  # names and versions only: no addresses or options
    python: str | None = None  # the versions that it admits
    development: tuple[str, ...] = ()  # names of what its extras, tests and docs require


def read_checkout(path: Path) -> Checkout:
    """Reads the name and requirements from the first packaging file that gives any."""
    name = None
    requirements: tuple[str, ...] = ()
    for read in (_pyproject, _setup_cfg, _setup_py, _requirements_txt):
        # The files can hold any value where we expect a table or a list.
        with suppress(
            ValueError, TypeError, AttributeError, SyntaxError, RecursionError, configparser.Error
        ):
            stated_name, lines = read(path)
            requirements = requirements or _plain(lines)
            if not name and isinstance(stated_name, str):
                name = canonicalize_name(stated_name, validate=True)
    return Checkout(name, requirements, _requires_python(path), _development(path))


def _development(checkout: Path) -> tuple[str, ...]:
    files = (
        path.relative_to(checkout).as_posix() for glob in _LISTS for path in checkout.glob(glob)
    )
    lines = [line for name in sorted(files)[:30] for line in _requirement_lines(checkout, name)]
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        document = tomllib.loads(_text(checkout, "pyproject.toml"))
        extras = document.get("project", {}).get("optional-dependencies", {})
        groups = document.get("tool", {}).get("poetry", {}).get("group", {})
        for listed in (*extras.values(), *document.get("dependency-groups", {}).values()):
            lines += listed
        for group in groups.values():
            lines += _poetry_requirements(group)
    return tuple(dict.fromkeys(canonicalize_name(Requirement(text).name) for text in _plain(lines)))


def _requires_python(checkout: Path) -> str | None:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        return str(tomllib.loads(_text(checkout, "pyproject.toml"))["project"]["requires-python"])
    stated = "\n".join(_text(checkout, name) for name in ("setup.cfg", "setup.py"))
    found = re.search(r"python_requires\s*=\s*['\"]?([<>=!~][<>=!~\d.,* ]+)", stated)
    return found[1].strip(", ") if found else None


def _text(checkout: Path, name: str) -> str:
    path = checkout / name
    with suppress(OSError, RuntimeError):
        inside = path.resolve().is_relative_to(checkout.resolve())
        if inside and path.is_file() and path.stat().st_size <= _LARGEST_FILE:
            return decode(path.read_bytes())
    return ""


def _pyproject(checkout: Path) -> _Found:
    document = tomllib.loads(_text(checkout, "pyproject.toml"))
    project, tools = document.get("project", {}), document.get("tool", {})
    poetry = tools.get("poetry", {})
    lines = list(project.get("dependencies", ()))
    files = tools.get("setuptools", {}).get("dynamic", {}).get("dependencies", {}).get("file", [])
    for file in [files] if isinstance(files, str) else files:
        lines += _requirement_lines(checkout, file)
    return project.get("name") or poetry.get("name"), lines or _poetry_requirements(poetry)


def _poetry_requirements(poetry: dict[str, Any]) -> list[object]:
    lines: list[object] = []
    for name, value in poetry.get("dependencies", {}).items():
        details = value if isinstance(value, dict) else {"version": value}
        version = details.get("version")
        if name != "python" and isinstance(version, str) and not details.get("optional"):
            lines.append(name + _poetry_range(version.strip()))
    return lines


def _poetry_range(version: str) -> str:
    if version == "*" or "|" in version:
        return ""
    if version.startswith(("^", "~")) and not version.startswith("~="):
        lowest = version[1:].strip()
        parts = lowest.split(".")
        first_not_zero = next((i for i, part in enumerate(parts) if part != "0"), len(parts) - 1)
        fixed = first_not_zero + 1 if version[0] == "^" else 2
        return f">={lowest},=={'.'.join(parts[:fixed])}.*"
    return f"=={version}" if version[:1].isdigit() else version


def _setup_cfg(checkout: Path) -> _Found:
    settings = configparser.RawConfigParser()
    settings.read_string(_text(checkout, "setup.cfg"))
    listed = settings.get("options", "install_requires", fallback="").strip()
    name = settings.get("metadata", "name", fallback=None)
    if listed.startswith("file:"):
        return name, _requirement_lines(checkout, listed.removeprefix("file:").strip())
    return name, list(listed.splitlines())


def _setup_py(checkout: Path) -> _Found:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(_text(checkout, "setup.py"))
    constants = {
        target.id: statement.value
        for statement in tree.body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name)
    }
    arguments = {
        keyword.arg: keyword.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == "setup"
        for keyword in node.keywords
    }
    names = _strings(arguments.get("name"), constants)
    return next(iter(names), None), _strings(arguments.get("install_requires"), constants)


def _strings(node: ast.expr | None, constants: dict[str, ast.expr]) -> list[object]:
    """The literal parts of a value, following names to their assignments."""
    match node:
        case ast.Constant(value=str() as text):
            return list(text.splitlines())
        case ast.Name(id=name) if name in constants:
            return _strings(constants.pop(name), constants)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [text for item in items for text in _strings(item, constants)]
        case ast.BinOp(left=ast.Name() | ast.List() | ast.BinOp() as left, op=ast.Add()):
            return _strings(left, constants) + _strings(node.right, constants)
    return []


def _requirements_txt(checkout: Path) -> _Found:
    return None, _requirement_lines(checkout, "requirements.txt")


def _requirement_lines(checkout: Path, name: str, seen: set[str] | None = None) -> list[object]:
    seen = {name} if seen is None else seen
    lines: list[object] = []
    for line in _text(checkout, name).replace("\r\n", "\n").replace("\\\n", " ").splitlines():
        option, _, included = line.strip().partition(" ")
        if option not in ("-r", "--requirement"):
            lines.append(line.partition(" --")[0])
        elif (file := str(Path(name).parent / included.strip())) not in seen and len(seen) < 20:
            seen.add(file)
            lines += _requirement_lines(checkout, file, seen)
    return lines


def _plain(lines: Iterable[object]) -> tuple[str, ...]:
    found = []
    for line in lines:
        with suppress(InvalidRequirement):
            requirement = Requirement(str(line).partition("#")[0].strip())
            if not requirement.url and not requirement.name.endswith((".whl", ".zip", ".gz")):
                found.append(str(requirement))
    return tuple(dict.fromkeys(found))

"""Finds the files that a post shows, and takes their names from it."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence

from classifiers.reading.code.pieces import Piece
from classifiers.reading.code.shell import Command
from classifiers.reading.code.syntax import defined_names, nodes, parse
from classifiers.reading.distributions import WELL_KNOWN, distribution_of

_NAME = (
    r"(?<![\w./\\-])((?:\./)?(?:[\w-]+/){0,6}(?:[\w-]+(?:\.[\w-]+)?\.(?:pyi?|toml|ini|cfg|ya?ml|json|csv"
    r"|tsv|txt|xml|html|j2|jinja2?|sql|rst|md|conf)|\.?[a-z]+rc))(?![\w/]|\.\w)"
)
_IN_LEAD = re.compile(_NAME)
_IN_FIRST_LINE = re.compile(rf"\s*(?:#+|;|//)[\w :=-]{{0,24}}?{_NAME}\W*$")
_NOT_ITS_TEXT = re.compile(r"(?i)\b(output|traceback|error|logs?|prints?|line \d|results?)\b|://")
_TREE_ENTRY = re.compile(r"([\s│|├└─`+\\-]*)([\w.-]+)/?\s*(?:#.*|\(.*\))?$")
_SECTION = re.compile(r"^\[([\w .:-]+)\]\s*$", re.M)
_MOST_FILES = 30


def named_files(
    pieces: Sequence[Piece], commands: Sequence[Command], package: str
) -> tuple[dict[str, str], dict[Piece, str]]:
    """Each file's text by its path, and the path of each piece that is a file."""
    tree = [path for piece in pieces if not piece.code for path in _tree(piece.output)]
    paths: dict[Piece, str] = {}
    for piece in pieces:
        if name := _own_name(piece, package) or _imported_as(piece, pieces, package):
            in_tree = [p for p in tree if f"/{p}".endswith(f"/{name}") and p not in paths.values()]
            paths[piece] = next(iter(in_tree), name)
    files = {path: "" for path in tree if path.endswith(("__init__.py", "py.typed"))}
    # Where one name is given twice, the second is usually the first with a change.
    texts: dict[str, str] = {}
    for piece in sorted(paths, key=lambda piece: piece.role == "working"):
        texts.setdefault(paths[piece], f"{piece.code or piece.text}\n")
    files |= texts
    files |= dict(_from_commands(commands))
    files = {path: text for path, text in files.items() if _is_safe(path)}
    return dict(list(files.items())[:_MOST_FILES]), paths


def _is_safe(path: str) -> bool:
    return bool(re.fullmatch(r"(\w[\w.-]{0,80}/)*\.?\w[\w.-]{0,80}", path)) and path != "repro.py"


def _own_name(piece: Piece, package: str) -> str | None:
    """As its first line, the line before it, or a configuration's own section gives it."""
    commented = _IN_FIRST_LINE.match(piece.text.lstrip("\n").partition("\n")[0][:200])
    lead = piece.prose.rstrip().rpartition("\n")[2][-200:]
    led = [] if _NOT_ITS_TEXT.search(_IN_LEAD.sub("", lead)) else _IN_LEAD.findall(lead)
    name = commented[1] if commented else led[-1] if led else _configuration(piece, package)
    if name is None or piece.answers or piece.text.lstrip().startswith("$"):
        return None
    is_python = bool(piece.code) or parse(piece.text) is not None
    fits = is_python if name.endswith((".py", ".pyi")) else not piece.code
    return name.removeprefix("./") if fits else None


def _configuration(piece: Piece, package: str) -> str | None:
    sections = _SECTION.findall(piece.text[:2000]) if "=" in piece.text and not piece.code else []
    if any(section.startswith(f"tool.{package}") for section in sections):
        return "pyproject.toml"
    if f"tool:{package}" in sections:
        return "setup.cfg"
    if package in sections:
        return f"{package}.ini"
    return f".{package}rc" if sections and package and sections[0].isupper() else None


def _imported_as(piece: Piece, pieces: Sequence[Piece], package: str) -> str | None:
    """The module that another block takes this one's names from."""
    defined = defined_names(piece.code)
    for node in (
        n for other in pieces if other is not piece and defined for n in nodes(other.code)
    ):
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            top = node.module.partition(".")[0]
            known = top in sys.stdlib_module_names or distribution_of(top) in {package, *WELL_KNOWN}
            names = {alias.name for alias in node.names}
            if not known and names <= defined and f"from {node.module} " not in piece.code:
                return node.module.replace(".", "/") + ".py"
    return None


def _tree(text: str) -> list[str]:
    """The paths in a drawn or indented directory listing, below a root that is no package."""
    lines = [line for line in text.split("\n")[:80] if line.strip(" │|")]
    entries = [found for line in lines if (found := _TREE_ENTRY.match(line[:200]))]
    if ".py" not in text or len(entries) < max(2, len(lines) - 2):
        return []
    paths: list[str] = []
    folders: list[tuple[int, str]] = []
    for entry in entries:
        folders = [
            *(each for each in folders if each[0] < len(entry[1])),
            (len(entry[1]), entry[2]),
        ]
        paths.append("/".join(name for _, name in folders))
    root = f"{paths[0]}/"
    if all(path.startswith(root) for path in paths[1:]) and f"{root}__init__.py" not in paths:
        return [path.removeprefix(root) for path in paths[1:]]
    return [path.removeprefix("./") for path in paths]


def _from_commands(commands: Sequence[Command]) -> Iterator[tuple[str, str]]:
    for command in commands:
        program, *arguments = command.words
        if program == "cat" and (command.written_to or len(arguments) == 1):
            text = re.split(r"(?m)^\W?(?:EOF|\^D)\W?$", command.output)[0].rstrip("\n")
            yield (command.written_to or arguments[0]).removeprefix("./"), f"{text}\n"
        elif program == "echo" and command.written_to:
            yield command.written_to, " ".join(arguments) + "\n"
        elif program == "touch":
            yield from ((name, "") for name in arguments)

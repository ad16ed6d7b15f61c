"""Lists what code does outside its own process: files, processes, the network, hidden code."""

import ast
import fnmatch
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from bot.repro.fixes.bindings import UNKNOWN, Bindings
from bot.resources import resource
from bot.yaml_text import load_yaml
from classifiers.reading.code.syntax import parse

Kind = Literal["process", "network", "code", "files"]


@cache
def tables() -> Any:
    return load_yaml(resource("data/screening.yaml").read_bytes())


@dataclass(frozen=True)
class Effect:
    kind: Kind
    action: str
    target: str = ""  # so that pointing a call at something else is a new effect


@cache
def _names(globs: str) -> re.Pattern[str]:
    """Dotted names. One that starts with a dot may belong to anything, or stand alone."""
    patterns = (
        r"(?:.*\.)?" * glob.startswith(".") + fnmatch.translate(glob.lstrip("."))
        for glob in globs.split()
    )
    return re.compile("|".join(patterns))


# Strings and tables have these methods too, so the owner must be a path by origin or by name.
_MOVES = re.compile(r"(?:pathlib\..*|(?:.*[._])?(?:path|file|dir|src))\.(?:rename|replace)$")

_PATH_KEYWORD = re.compile(r"f|fname|name|\w*(?:file|path|dir|buf)\w*|url|origin|args|cmd|src")
_WRITING_MODE = re.compile(r"[rbt]*[wax+][-+bt]*(?:[:|]\w*)?")
_OUTSIDE = re.compile(r"^(?:[/~\\]|[A-Za-z]:[/\\])|\.\.[/\\]|\.(?:py|sh)$|^\.\w+rc$")
_ADDRESS = re.compile(r"\b(?!sqlite:)\w+://")
_SYSTEM_FILE = re.compile(r"(?<!\w)\.ssh\b|/etc/")


def syntax_tree(code: str) -> ast.Module:
    """Parses a file of any length. Unlike `parse`, it raises the parser's errors."""
    return parse(code) or ast.parse(code)


def effects_of(tree: ast.AST) -> Counter[Effect]:
    """The code's effects outside its process. Raises RecursionError if it nests too deeply."""
    bindings = Bindings(tree)
    nodes = list(ast.walk(tree))
    calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    unused = {node.value for node in nodes if isinstance(node, ast.Expr)}
    owners = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    found: Counter[Effect] = Counter()
    for node in nodes:
        match node:
            case ast.Constant(str(text)) if node not in unused:
                found.update(_in_string(text))
            case ast.keyword(name, value) if name in tables()["switches"]:
                kind, on = tables()["switches"][name]
                if any(
                    isinstance(v, ast.Constant) and v.value == on for v in bindings.values(value)
                ):
                    found[Effect(kind, str(name))] += 1
            case ast.Name(ctx=ast.Load()) | ast.Attribute() | ast.Call(ast.Name("getattr")):
                found.update(_of_use(node, calls.get(node), node in owners, bindings))
    return found


def _in_string(text: str) -> Iterator[Effect]:
    if _ADDRESS.search(text):
        yield Effect("network", "address", text)
    if _SYSTEM_FILE.search(text):
        yield Effect("files", "path", text)
    # Libraries evaluate strings too, as `sympify` and `DataFrame.query` do.
    if "(" in text and (tree := parse(text)):
        yield from effects_of(tree)


def _of_use(
    node: ast.expr, call: ast.Call | None, is_owner: bool, bindings: Bindings
) -> Iterator[Effect]:
    """The effects of naming something, which is called here or else handed on."""
    names = sorted(
        name for name in bindings.names(node) if not _names(tables()["harmless"]).match(name)
    )
    if call and names == ["getattr"] and bindings.names(call) != {"getattr()"}:
        return  # a fixed attribute, which is judged under its own name
    if not call:  # a variable or field that happens to be called `vars` or `download` does nothing
        names = [n for n in names if n.endswith("__") or not bindings.is_variable(n.split(".")[0])]
    for kind, globs in tables()["effects"].items():
        if name := next(filter(_names(globs).match, names), None):
            action = name.rpartition(".")[2]
            if _acts(name, call, is_owner) and not _makes_scratch(action, call, bindings):
                yield Effect(kind, action, _described(call, kind == "files", bindings))
    if call:
        yield from _writes(call, names, bindings)
    elif not is_owner and "open" in names:
        yield Effect("files", "open")


def _acts(name: str, call: ast.Call | None, is_owner: bool) -> bool:
    """Whether this use has the effect. Reading a field, such as a response's `text`, has none."""
    if name.endswith(("__", "sys.modules")):
        return True
    owner, returned, method = name.rpartition("().")
    if returned and _names(tables()["effects"]["network"]).match(owner):
        return call is not None and method in ("get", "post", "put", "patch", "delete", "send")
    return call is not None or not (is_owner or returned)


def _makes_scratch(action: str, call: ast.Call | None, bindings: Bindings) -> bool:
    if call is None or action not in ("mkdir", "makedirs", "touch", "write_text", "write_bytes"):
        return False
    owner = getattr(call.func, "value", None)
    path = _target(call) if bindings.names(owner) & {"os", UNKNOWN} else owner
    return bindings.is_scratch(path)


def _writes(call: ast.Call, names: list[str], bindings: Bindings) -> Iterator[Effect]:
    target = _target(call, int(any(map(_names(tables()["saves_to_second_argument"]).match, names))))
    if any(map(_names(tables()["opens"]).match, names)) and _opens_to_write(call, names, bindings):
        if not bindings.is_scratch(target):
            yield Effect("files", "open", _described(call, False, bindings))
    elif any(map(_MOVES.match, names)) and len(call.args) + len(call.keywords) == 1:
        yield Effect("files", "rename", _described(call, True, bindings))
    elif target and not bindings.is_scratch(target):
        logs = "logging.basicConfig" in names
        if logs or any(map(_names(tables()["saves"]).match, names)):
            yield Effect("files", "save", _place(target, bindings))


def _opens_to_write(call: ast.Call, names: list[str], bindings: Bindings) -> bool:
    builtin = bool({"open", "io.open"} & set(names))
    modes = [keyword.value for keyword in call.keywords if keyword.arg in ("mode", None)]
    # `Path.open` takes its mode first.
    modes = modes or (call.args[1:2] if builtin else call.args[:2])
    unpacked = any(isinstance(argument, ast.Starred) for argument in call.args)
    return (builtin and unpacked) or any(
        _WRITING_MODE.fullmatch(str(value.value)) if isinstance(value, ast.Constant) else builtin
        for mode in modes
        for value in bindings.values(mode)
    )


def _target(call: ast.Call, position: int = 0) -> ast.expr | None:
    named = (k.value for k in call.keywords if _PATH_KEYWORD.fullmatch(k.arg or ""))
    return next(named, call.args[position] if position < len(call.args) else None)


def _described(call: ast.Call | None, every_argument: bool, bindings: Bindings) -> str:
    """What the call acts on, through any variables."""
    if call is None:
        return ""
    parts = [_target(call), *(call.args if every_argument else ())]
    owner = getattr(call.func, "value", None)
    if owner and any("(" in name for name in bindings.names(owner)):
        parts.append(owner)
    sources = (source for part in filter(None, parts) for source in bindings.sources(part))
    return " ".join(map(ast.unparse, sources))


def _place(target: ast.expr, bindings: Bindings) -> str:
    """Empty for any data file in the working folder; else the path, less a data file's suffix."""
    parts = (part for source in bindings.sources(target) for part in ast.walk(source))
    texts = (str(part.value) for part in parts if isinstance(part, ast.Constant))
    outside = {text for text in texts if _OUTSIDE.search(text)}
    return " ".join(sorted(re.sub(r"(?<=\w)(?:\.(?!py$|sh$)\w+)+$", "", t) for t in outside))

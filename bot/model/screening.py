"""What a model's code may not do, beyond what no stranger's fix may."""

import ast
import io
import re
import tokenize
from collections import Counter

from bot.repro.runner import Attempt
from classifiers.reading.code.syntax import dotted, nodes

_PATCHERS = ("setattr", "delattr", "patch", "modules", "globals", "vars", "__dict__")
_WORD = re.compile(r"[A-Za-z]{2,}")


def without_comments(code: str, kept: str = "") -> str:
    """Comments are prose. Those that `kept` has too are somebody else's."""
    lines = code.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type == tokenize.COMMENT and token.string not in kept:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column].rstrip() or "\0"
    return "\n".join(line for line in lines if line != "\0")


def prose_in(code: str, known: str) -> str | None:
    """A sentence or an address in a string would be posted with the code."""
    texts = (text for text in _constants(code) if isinstance(text, str) and text not in known)
    is_prose = any(len(text.split()) > 3 or re.search(r"://|www\.|@\w", text) for text in texts)
    return (
        "it has a string of prose, or an address, that is not in the report" if is_prose else None
    )


def staging_in(attempt: Attempt) -> str | None:
    """Why a script's failure is its own doing, and not the library's."""
    symptom, script = attempt.judgement.symptoms[0], attempt.program.script
    frames = symptom.error.frames if symptom.error and symptom.kind == "error" else ()
    ours = {f.library.partition(".")[0] for f in frames if f.library} & attempt.claim.modules
    if not symptom.error or not ours or not frames[-1].library:
        return "the error must be raised inside the library"
    aliases = (node for node in nodes(script) if isinstance(node, ast.alias))
    imported = {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
    if any(_tampers(node, imported) for node in nodes(script)):
        return "it must not raise, assert or change the library"
    message = set(_WORD.findall(symptom.error.message))
    supplied = {w for text in _constants(script) for w in _WORD.findall(str(text))}
    is_echoed = len(message) > 2 and len(message & supplied) > len(message) / 2
    return "the error's words must come from the library" if is_echoed else None


def drops_data(old: str, new: str) -> bool:
    """A workaround keeps the input. It may set a flag otherwise."""
    options = Counter[object](
        node.value.value
        for node in nodes(old)
        if isinstance(node, ast.keyword) and isinstance(node.value, ast.Constant)
        if isinstance(node.value.value, bool | None)
    )
    return bool(set(Counter(_constants(old)) - options) - set(_constants(new)))


def _constants(code: str) -> list[object]:
    return [node.value for node in nodes(code) if isinstance(node, ast.Constant)]


def _tampers(node: ast.AST, imported: set[str]) -> bool:
    name = dotted(node)
    if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
        return name.partition(".")[0] in imported
    return isinstance(node, ast.Raise | ast.Assert) or name.rpartition(".")[2] in _PATCHERS

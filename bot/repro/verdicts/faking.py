"""Spots a script that produces the reported failure itself, which reproduces nothing."""

import ast
import re
import sys

from bot.repro.runs import Raised
from bot.repro.verdicts.errors import same_message
from classifiers.reading.code.syntax import imported_modules, names_in, nodes, statement_at
from classifiers.reading.findings import Failure
from classifiers.reading.workspace import Workspace

_ENDS_ITSELF = re.compile(
    r"\b(abort|raise_signal|kill|killpg|pthread_kill|string_at|memset|memmove|_sigsegv|_sigabrt"
    r"|_read_null|from_address) ?\("
)
_RUNS_TEXT = re.compile(r"(?<![\w.])(exec|eval|compile) ?\(|\.throw\(|\.set_exception\(")


def uses_a_library(workspace: Workspace) -> bool:
    texts = (workspace.code, *(text for name, text in workspace.files if name.endswith(".py")))
    tops = {module.partition(".")[0] for text in texts for module in imported_modules(text)}
    own = {name.partition("/")[0].removesuffix(".py") for name, _ in workspace.files}
    return bool(tops - sys.stdlib_module_names - own)


def fakes_failure(workspace: Workspace, raised: Raised | None, seen: Failure) -> bool:
    script = workspace.code
    if seen.type.startswith("SIG"):
        return bool(_ENDS_ITSELF.search(workspace.sources))
    texts = (script, *(text for _, text in workspace.files))
    if any(_spells(string, seen.message) for text in texts for string in _strings(text)):
        return True
    frames = raised.frames if raised else ()
    if _RUNS_TEXT.search(script) and not any(frame.origin == "library" for frame in frames):
        return True
    if not frames or frames[-1].origin != "script":
        return False
    statement = statement_at(script, frames[-1].line)
    if isinstance(statement, ast.Assert):
        return not names_in(statement.test)
    return isinstance(statement, ast.Raise) and statement.exc is not None


def is_on_purpose(reported: Failure, workspace: Workspace) -> bool:
    """Whether the post's error is that of an assertion in its code that names no variable."""
    checks = (node for node in nodes(workspace.sources) if isinstance(node, ast.Assert))
    return any(not names_in(n.test) and ast.unparse(n) == reported.message for n in checks)


def _spells(text: str, message: str) -> bool:
    """A literal that is most of the message, and not a value that the message quotes."""
    long_enough = len(text.split()) >= 3 and len(text) >= 0.8 * min(len(message), 150)
    return long_enough and same_message(text, message)


def _strings(script: str) -> list[str]:
    """String literals, but for docstrings and assertion messages."""
    inert = [
        node.value if isinstance(node, ast.Expr) else node.msg
        for node in nodes(script)
        if isinstance(node, ast.Expr | ast.Assert)
    ]
    # What a test says that the message will be.
    inert += [k.value for k in nodes(script) if isinstance(k, ast.keyword) and k.arg == "match"]
    return [
        node.value
        for node in nodes(script)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in inert
    ]

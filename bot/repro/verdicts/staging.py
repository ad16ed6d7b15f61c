"""Spots a script that produces the reported failure itself, which reproduces nothing."""

import ast
import re
import sys

from bot.repro.runs import Run
from bot.repro.verdicts.errors import same_message
from bot.repro.verdicts.outputs import shows
from classifiers.reading.code.syntax import dotted, imported_modules, nodes, statement_at
from classifiers.reading.findings import Failure

_ENDS_ITSELF = re.compile(
    r"\b(abort|raise_signal|kill|killpg|pthread_kill|string_at|memset|memmove|_sigsegv|_sigabrt"
    r"|_read_null|from_address) ?\("
)
_RUNS_TEXT = re.compile(r"(?<![\w.])(exec|eval|compile) ?\(|\.throw\(|\.set_exception\(")


def uses_a_library(script: str) -> bool:
    tops = {module.partition(".")[0] for module in imported_modules(script)}
    return bool(tops - sys.stdlib_module_names)


def stages_failure(script: str, run: Run, seen: Failure) -> bool:
    if run.signal:
        return bool(_ENDS_ITSELF.search(script))
    if any(_spells(text, seen.message) for text in _strings(script)):
        return True
    frames = run.raised.frames if run.raised else ()
    if _RUNS_TEXT.search(script) and not any(frame.origin == "library" for frame in frames):
        return True
    if not frames or frames[-1].origin != "script":
        return False
    statement = statement_at(script, frames[-1].line)
    if isinstance(statement, ast.Assert):
        return not any(isinstance(node, ast.Name) for node in ast.walk(statement.test))
    return isinstance(statement, ast.Raise) and statement.exc is not None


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
    return [
        node.value
        for node in nodes(script)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in inert
    ]


def stages_output(script: str, wrong_output: str) -> bool:
    literals = [
        " ".join(ast.unparse(arg).strip("'\"").replace("\\n", "\n") for arg in node.args)
        for node in nodes(script)
        if isinstance(node, ast.Call)
        and dotted(node.func).endswith(("print", "write", "echo"))
        and not any(isinstance(part, ast.Name) for arg in node.args for part in ast.walk(arg))
    ]
    return shows("\n".join(literals), wrong_output)

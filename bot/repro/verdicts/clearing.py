"""Reasons why a clean run does not clear a report."""

import ast
import re

from bot.repro.evidence import Obstacle
from classifiers.reading.code.syntax import called_names, nodes, parse, squeezed, statements
from classifiers.reading.report import Report
from classifiers.reading.snippet import Snippet

_OTHER_SYSTEM = re.compile(r"(?i)windows|mac|os ?x|darwin|android|\bios\b|raspb|jetson|bsd")
_CALL = re.compile(r"([A-Za-z_]\w*)\(")
_KEYWORD = re.compile(r"[(,] ?([A-Za-z_]\w*)=(?!=)")
_NAMED_IN_PROSE = re.compile(r"(?<!`)`([^`\n]{3,80})`(?!`)")
_INCIDENTAL = {"print", "main", "len", "list", "range", "str", "int", "repr", "run", "exit"}
_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef)


def doubt_about_clean_run(
    report: Report, text: str, snippet: Snippet
) -> tuple[Obstacle, str] | None:
    """Each reason completes "It ran without the error, but ..."."""
    if "performance" in report.topics:
        return "inconclusive", "the report is about speed or memory, which one run does not measure"
    if "platform" in report.topics or _OTHER_SYSTEM.search(report.platform.os or ""):
        return "platform", "this was Linux on x86-64, and the report comes from another platform"
    if "install" in report.topics:
        return "environment", "the failure may lie in the reporter's installation"
    if "flaky" in report.topics:
        return "inconclusive", "the report says that it fails only sometimes"
    if snippet.guessed:
        return "inconclusive", "my repairs to the code may have changed what it does"
    if unexercised := _unexercised(report, text, snippet.code):
        return "fragment", unexercised
    return None


def _unexercised(report: Report, text: str, script: str) -> str | None:
    if all(isinstance(node, _DECLARATIONS) for node in statements(script)) and (
        "def " in script or not _fails_at_import(report)
    ):
        return "it only defines things, and calls nothing"
    if idle := _never_called(script):
        return f"it defines `{idle}` and never uses it"
    if report.error and any(isinstance(node, ast.ExceptHandler) for node in nodes(script)):
        return "it catches exceptions itself"
    if absent := _absent_step(report, text, script):
        return f"the report involves `{absent}`, which the code does not use"
    return None


def _fails_at_import(report: Report) -> bool:
    frames = report.error.frames if report.error else ()
    return any(frame.library is None and "import " in frame.code for frame in frames)


def _never_called(script: str) -> str | None:
    used = {node.id for node in nodes(script) if isinstance(node, ast.Name)}
    for node in statements(script):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name not in used:
            return node.name
    return None


def _absent_step(report: Report, text: str, script: str) -> str | None:
    """A call or argument in the failing line, or else named in the report, that is not run."""
    own = [f.code for f in (report.error.frames if report.error else ()) if f.library is None]
    lines = [code for code in own if code and "ag__" not in code][-1:]
    if lines and squeezed(lines[0]) in squeezed(_without_comments(script)):
        return None
    title = text.partition("\n")[0]
    lines = lines or [title, *_NAMED_IN_PROSE.findall(text)]
    tree = parse(script)
    present = (called_names(tree) if tree else set()) | {
        node.arg for node in nodes(script) if isinstance(node, ast.keyword)
    }
    for line in lines:
        for name in [*_CALL.findall(line), *_KEYWORD.findall(line)]:
            if name not in present and name not in _INCIDENTAL:
                return str(name)
    return None


def _without_comments(script: str) -> str:
    tree = parse(script)
    return ast.unparse(tree) if tree else script

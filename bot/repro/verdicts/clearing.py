"""Reasons why a clean run does not clear a report."""

import ast
import re

from bot.repro.environments.spec import Environment
from bot.repro.evidence import Obstacle
from classifiers.reading.code.syntax import called_names, nodes, parse, squeezed, statements
from classifiers.reading.report import Report
from classifiers.reading.snippet import Snippet

_OTHER_SYSTEM = re.compile(r"(?i)windows|mac|os ?x|darwin|android|\bios\b|raspb|jetson|bsd")
_CALL = re.compile(r"([A-Za-z_]\w*)\(")
_KEYWORD = re.compile(r"[(,] ?([A-Za-z_]\w*)=(?!=)")
_NAMED_IN_PROSE = re.compile(r"(?<!`)`([^`\n]{3,80})`(?!`)")
_INCIDENTAL = {
    "print",
    "main",
    "len",
    "list",
    "range",
    "str",
    "int",
    "repr",
    "run",
    "exit",
    "__init__",
}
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
        return "inconclusive", "I am not sure that this is the code that fails"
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
    if _holds_failing_line(report, script):
        return None
    if absent := _absent_step(report, text, script):
        return f"the report involves `{absent}`, which the code does not use"
    library = {f.function for f in (report.error.frames if report.error else ()) if f.library}
    if library and not (library - _INCIDENTAL) & _calls_and_keywords(script):
        return "it calls nothing that is in the report's traceback"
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


def _failing_line(report: Report) -> str | None:
    own = [f.code for f in (report.error.frames if report.error else ()) if f.library is None]
    return next((code for code in reversed(own) if code and "ag__" not in code), None)


def _holds_failing_line(report: Report, script: str) -> bool:
    line = _failing_line(report)
    return line is not None and squeezed(line) in squeezed(_without_comments(script))


def _absent_step(report: Report, text: str, script: str) -> str | None:
    """A call or argument in the failing line, or else named in the report, that is not run."""
    failing = _failing_line(report)
    lines = [failing] if failing else [text.partition("\n")[0], *_NAMED_IN_PROSE.findall(text)]
    present = _calls_and_keywords(script) | _INCIDENTAL
    named = (name for line in lines for name in (*_CALL.findall(line), *_KEYWORD.findall(line)))
    return next((str(name) for name in named if name not in present), None)


def _calls_and_keywords(script: str) -> set[str]:
    keywords = {node.arg for node in nodes(script) if isinstance(node, ast.keyword) and node.arg}
    return keywords.union(*map(called_names, statements(script)))


def _without_comments(script: str) -> str:
    tree = parse(script)
    return ast.unparse(tree) if tree else script


def unlike_theirs(report: Report, environment: Environment) -> str | None:
    """How the environment differs from the one that the reporter described."""
    ours = environment.installed | {"python": environment.python}
    for name, theirs in report.versions.items():
        if name == "python":
            theirs = ".".join(theirs.split(".")[:2])
        if name in ours and not is_release_of(ours[name], theirs):
            return f"I had {name} {ours[name]}, and the report has {theirs}"
    return None


def is_release_of(installed: str, named: str) -> bool:
    """Whether 2.4.1 is what somebody meant by "2.4", or 2.4 by "2.4.0"."""
    named = named.partition("+")[0]
    return f"{installed}.0.0.".startswith(f"{named}.")

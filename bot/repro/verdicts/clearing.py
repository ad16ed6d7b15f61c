"""Reasons why a run neither clears a report nor shows a fault in its author's code."""

import ast
import re
from itertools import islice

from bot.repro.environments.spec import Environment
from bot.repro.reasons import Reason
from bot.repro.runs import Run
from bot.repro.verdicts.claim import Claim
from classifiers.reading.code.syntax import (
    called_names,
    last_line,
    nodes,
    parse,
    squeezed,
    statements,
)
from classifiers.reading.report import Report

_OTHER_SYSTEM = re.compile(
    r"(?i)\b(windows|mac( ?os( ?x)?|book|intosh)?|os[ /]?x|darwin|android|ios"
    r"|raspb\w+|jetson|\w*bsd)"
    r"(?![a-z])"
)
_ON_SCREEN = re.compile(r"(?i)\b(qt|tk|gtk|wx)\d?(agg)?\b|\b(gui|mouse|click\w*|zoom\w*|window)\b")
_READS_INPUT = re.compile(r"\bstdin\b|(?<![\w.])input\(|\bfileinput\b")
_PLACEHOLDER = re.compile(
    r"(?i)#.*\b(fill in|(replace|substitute) \w+ ?\w* with|your|(my|the) (real|actual))\b"
)
_LAUNCHER = re.compile(r"\b(mpirun|mpiexec|torchrun|srun|horovodrun|spark-submit)\b")
_FLAG = re.compile(r"\bpython[\d.]* (-[WXbOIS]\S*)|\b(PYTHON(?:WARNINGS|DEVMODE|SAFEPATH))=")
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


def doubt_about_clean_run(run: Run, claim: Claim) -> Reason | None:
    report, workspace = claim.report, claim.workspace
    drew = any(seen.figures for seen in run.trace)
    requests = (seen for seen in run.trace if seen.source.startswith("send_request("))
    doubts = {
        "performance": "performance" in report.topics,
        "other_platform": "platform" in report.topics
        or _OTHER_SYSTEM.search(report.platform.os or ""),
        "installation": "install" in report.topics,
        "flaky": "flaky" in report.topics,
        "launcher": _LAUNCHER.search(claim.text),
        "no_window": drew and _ON_SCREEN.search(claim.text),
        "unreached": _skips_code(run, report, workspace.code),
        "mismatch": any("Traceback (" in seen.stderr for seen in requests),
    }
    if code := next((code for code, holds in doubts.items() if holds), None):
        return Reason(code)
    is_tool = any(seen.source.startswith(("run_command(", "send_request(")) for seen in run.trace)
    return None if is_tool else _unexercised(report, claim.text, workspace.code)


def unlike_their_run(claim: Claim, environment: Environment) -> Reason | None:
    """How what ran differs from what the reporter ran, in the code, a flag or a version."""
    workspace = claim.workspace
    if workspace.guessed or _PLACEHOLDER.search(workspace.code):
        return Reason("guessed")
    for flag in (a or b for a, b in _FLAG.findall(claim.text)):
        if flag not in workspace.code:
            return Reason("dropped_flag", flag[:40])
    posted, bare = claim.text.replace("\r", ""), "".join(claim.text.split())
    for code in (workspace.code, *(text for _, text in workspace.files)):
        strings = (n for n in nodes(code) if isinstance(n, ast.Constant) and type(n.value) is str)
        for text in (ast.get_source_segment(code, node) or "" for node in islice(strings, 200)):
            if text not in posted and "".join(text.split()) in bare:
                return Reason("respaced")
    return _other_versions(claim.report, environment)


def _skips_code(run: Run, report: Report, script: str) -> bool:
    """It ended early, or skipped a loop, its last branch or the traceback's line."""
    if not all(seen.reached for seen in run.trace) or _READS_INPUT.search(script):
        return True
    ran = {line for seen in run.trace for line in seen.lines}
    blocks: list[ast.For | ast.While | ast.If] = [
        *(node for node in nodes(script) if isinstance(node, ast.For | ast.While)),
        *(node for node in statements(script)[-1:] if isinstance(node, ast.If) and _acts(node)),
    ]
    insides = (range(b.body[0].lineno, last_line(b) + 1) for b in blocks if b.lineno in ran)
    if any(ran.isdisjoint(inside) for inside in insides):
        return True
    own = [f.code for f in report.frames if f.library is None]
    lines = [squeezed(line) for line in script.split("\n")]
    outermost = next((squeezed(code) for code in own if code and squeezed(code) in lines), None)
    holders = {number for number, line in enumerate(lines, 1) if line == outermost}
    return bool(ran and holders and not ran & holders)


def _acts(branch: ast.If) -> bool:
    """It does more than announce or raise what the condition found."""
    steps = (step for step in branch.body if not isinstance(step, ast.Raise | ast.Assert))
    return any(set(called_names(step)) - _INCIDENTAL for step in steps)


def _unexercised(report: Report, text: str, script: str) -> Reason | None:
    if all(isinstance(node, _DECLARATIONS) for node in statements(script)) and (
        "def " in script or not _fails_at_import(report)
    ):
        return Reason("only_defines")
    if idle := _never_called(script):
        return Reason("never_called", idle)
    if report.error and any(isinstance(node, ast.ExceptHandler) for node in nodes(script)):
        return Reason("catches")
    if _holds_failing_line(report, script):
        return None
    if absent := _absent_step(report, text, script):
        return Reason("absent_step", absent)
    library = {f.function for f in report.frames if f.library}
    if library and not (library - _INCIDENTAL) & _calls_and_keywords(script):
        return Reason("other_calls")
    return None


def _fails_at_import(report: Report) -> bool:
    return any(frame.library is None and "import " in frame.code for frame in report.frames)


def _never_called(script: str) -> str | None:
    used = {node.id for node in nodes(script) if isinstance(node, ast.Name)}
    for node in statements(script):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name not in used:
            return node.name
    return None


def _failing_line(report: Report) -> str | None:
    own = [f.code for f in report.frames if f.library is None]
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


def _other_versions(report: Report, environment: Environment) -> Reason | None:
    ours = environment.installed | {"python": environment.python}
    for name, theirs in report.versions.items():
        if name == "python":
            theirs = ".".join(theirs.split(".")[:2])
        if name in ours and not is_release_of(ours[name], theirs):
            return Reason(
                "other_versions", f"I had {name} {ours[name]}, and the report has {theirs}"
            )
    return None


def is_release_of(installed: str, named: str) -> bool:
    """Whether 2.4.1 is what somebody meant by "2.4", or 2.4 by "2.4.0"."""
    named = named.partition("+")[0]
    return f"{installed}.0.0.".startswith(f"{named}.")

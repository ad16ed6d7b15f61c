"""Tells when the library raises the error on purpose, and its own tests or docs expect that."""

import ast
import re
import textwrap
from collections.abc import Iterator

from bot.diagnosis.bench import Bench
from bot.diagnosis.functions import Function, Sources
from bot.repro.commits.git import GitError
from bot.repro.evidence import Deliberate
from bot.repro.repository_code import sources_under
from classifiers.reading.code.syntax import called_names, dotted, parse, statement_at
from classifiers.reading.findings import Failure
from classifiers.signatures.patterns import found_in

_MOST_FRAMES = 3  # from the reporter's call to the `raise`. Deeper, it is no check of their input.
_TEST_FILE = re.compile(r"(^|/)(test_\w+|\w+_test|tests?)\.py$")
_EXPECTS = re.compile(r"(?i)raises(regexp?|_regex|_message)?$")


def deliberate(bench: Bench, sources: Sources) -> Deliberate | None:
    """Set if the call's own check refuses its input, and a test or its docstring says so.

    A report that another release answers differently is never taken for that.
    """
    error, found = bench.symptom.error, bench.evidence
    if error is None or bench.symptom.kind != "error" or found.broke_in or found.status == "fixed":
        return None
    frames = [
        frame
        for frame in error.frames
        if frame.library in bench.start.claim.modules
        or frame.path.removesuffix(".py") in bench.start.claim.modules
    ]
    inside = [f for f in (sources.at(frame.path, frame.line or 0) for frame in frames) if f]
    if not 0 < len(inside) <= _MOST_FRAMES or frames[-1] != error.frames[-1]:
        return None
    line = frames[-1].line or 0
    statement = statement_at(textwrap.dedent(inside[-1].source), line - inside[-1].line + 1)
    if not isinstance(statement, ast.Raise) or error.type not in ast.unparse(statement):
        return None
    calls = called_names(ast.parse(bench.script)) & {p for f in inside for p in f.name.split(".")}
    test = next(_tests_expecting(bench, error, calls), None)
    is_documented = len(inside) == 1 and _is_documented(inside[0], error)
    return Deliberate(f"{inside[-1].file}:{line}", test) if test or is_documented else None


def _is_documented(function: Function, error: Failure) -> bool:
    """Its docstring names the error, and it raises no other of that class."""
    tree = parse(textwrap.dedent(function.source))
    first = tree.body[0] if tree else None
    doc = ast.get_docstring(first) if isinstance(first, ast.FunctionDef) else None
    is_said = re.search(rf"(?is)\braises?\b.{{0,200}}\b{error.type}\b", doc or "")
    return bool(is_said) and function.source.count(f"raise {error.type}") == 1


def _tests_expecting(bench: Bench, error: Failure, calls: set[str]) -> Iterator[str]:
    """The node ids of tests that expect this very message from one of these calls."""
    for path, text in _test_files(bench).items() if calls else ():
        if error.type in text and any(name in text for name in calls):
            try:
                tree = ast.parse(text)
            except (SyntaxError, ValueError, RecursionError):
                continue
            owners = [
                (f"{path}::{n.name}", n.body) for n in tree.body if isinstance(n, ast.ClassDef)
            ]
            for owner, body in ((path, tree.body), *owners):
                tests = (
                    n for n in body if isinstance(n, ast.FunctionDef) and n.name.startswith("test")
                )
                yield from (f"{owner}::{n.name}" for n in tests if _expects(n, error, calls))


def _expects(test: ast.FunctionDef, error: Failure, calls: set[str]) -> bool:
    for node in ast.walk(test):
        call = node.items[0].context_expr if isinstance(node, ast.With) else node
        if isinstance(call, ast.Call) and _EXPECTS.search(dotted(call.func)) and call.args:
            given = [*call.args[1:2], *(keyword.value for keyword in call.keywords)]
            texts = [
                n.value for n in given if isinstance(n, ast.Constant) and isinstance(n.value, str)
            ]
            is_same = any(t in error.message or _matches(t, error.message) for t in texts if t)
            is_class = dotted(call.args[0]).rpartition(".")[2] == error.type
            used = called_names(node) | {dotted(each).rpartition(".")[2] for each in call.args}
            if is_class and is_same and used & calls:
                return True
    return False


def _matches(pattern: str, message: str) -> bool:
    try:
        return found_in([re.compile(pattern).pattern], message)
    except re.error:
        return False


def _test_files(bench: Bench) -> dict[str, str]:
    """Those of the reported release: from the clone, or else any that the wheel has."""
    library, environment = bench.runner.library, bench.start.environment
    try:
        if library and (commit := library.commit_of(environment.version)):
            snapshot = library.snapshot(commit)
            files = snapshot.read([path for path in snapshot.files if _TEST_FILE.search(path)])
            return {path: data.decode("utf-8", "replace") for path, data in files.items()}
    except GitError:
        return {}
    return {
        f"{module}/{path}": text
        for module in sorted(bench.start.claim.modules)
        for path, text in sources_under(environment.site_packages / module).items()
        if _TEST_FILE.search(path)
    }

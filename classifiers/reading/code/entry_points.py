"""Calls what a snippet only defines: its tests, or its one function."""

import ast
import re

from classifiers.reading.code.syntax import nodes, statements

_RUNNER = re.compile(r"(?m)^( *)(?:unittest|tf\.test|absltest|test|pytest)\.main\(.*\)[ ]*$")
# A test runner would catch the exception and print it; debug() lets it through.
_RUN_TEST_CASES = (
    "import sys, unittest; "
    "unittest.defaultTestLoader.loadTestsFromModule(sys.modules[__name__]).debug()"
)


def with_entry_point(code: str) -> tuple[str, str | None]:
    """The code, and the repair if one was made."""
    if not re.search(r"def (test|main|repro|run|bug|demo|example)", code):
        return code, None
    body = statements(code)
    classes = [node for node in body if isinstance(node, ast.ClassDef)]
    if any(ast.unparse(base).endswith("TestCase") for node in classes for base in node.bases):
        return f"{_without_runner(code)}\n{_RUN_TEST_CASES}", "ran the test cases directly"
    used = {node.id for node in nodes(code) if isinstance(node, ast.Name)}
    idle = [
        node.name
        for node in body
        if isinstance(node, ast.FunctionDef) and node.name not in used and _takes_nothing(node)
    ]
    tests = [name for name in idle if name.startswith("test")]
    if not tests and not (len(idle) == 1 and isinstance(body[-1], ast.FunctionDef)):
        return code, None
    calls = [f"{name}()" for name in tests or idle]
    return "\n".join([_without_runner(code), "", *calls]), f"added a call to `{(tests or idle)[0]}`"


def _takes_nothing(function: ast.FunctionDef) -> bool:
    return len(function.args.args) == len(function.args.defaults)


def _without_runner(code: str) -> str:
    return _RUNNER.sub(r"\1pass", code)

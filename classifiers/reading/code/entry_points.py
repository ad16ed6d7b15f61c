"""Calls what a snippet only defines, and gives its coroutines a loop."""

import ast
import re

from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.syntax import defined_names, first_line, last_line, nodes, statements

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_NEW_LOOP = (
    "import asyncio, atexit",
    "_loop = asyncio.new_event_loop()",
    "atexit.register(_loop.close)",
)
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
        if isinstance(node, _Function) and node.name not in used and _takes_nothing(node)
    ]
    tests = [name for name in idle if name.startswith("test")]
    if not tests and not (len(idle) == 1 and isinstance(body[-1], _Function)):
        return code, None
    calls = ["await " * (f"async def {name}(" in code) + f"{name}()" for name in tests or idle]
    return "\n".join([_without_runner(code), "", *calls]), f"added a call to `{(tests or idle)[0]}`"


def with_event_loop(code: str) -> tuple[str, str | None]:
    """Runs each statement that awaits, as a notebook would. Gives the repair if one was made."""
    waiting = [s for s in statements(code) if _waits(s)] if re.search("await|async", code) else []
    lines = code.split("\n")
    for node in reversed(waiting):
        own = lines[first_line(node) - 1 : last_line(node)]
        value = getattr(node, "value", None)
        if isinstance(value, ast.Await) and not _waits(value.value):
            call = ast.Call(ast.Name("_loop.run_until_complete"), [value.value], [])
            new = [ast.unparse(node).replace(ast.unparse(value), ast.unparse(call))]
        else:
            names = ", ".join(sorted(defined_names("\n".join(own))))
            body = [f"global {names}"] * bool(names) + ast.unparse(node).split("\n")
            new = ["async def _step():", *(f"    {line}" for line in body)]
            new.append("_loop.run_until_complete(_step())")
        lines[first_line(node) - 1 : last_line(node)] = new
    if not waiting:
        return code, None
    return with_lines_on_top("\n".join(lines), _NEW_LOOP), "ran its coroutines in an event loop"


def _waits(node: ast.AST) -> bool:
    if isinstance(node, _Function):
        return False
    is_async = isinstance(node, ast.Await | ast.AsyncWith | ast.AsyncFor)
    return (
        is_async or getattr(node, "is_async", False) or any(map(_waits, ast.iter_child_nodes(node)))
    )


def _takes_nothing(function: _Function) -> bool:
    return len(function.args.args) == len(function.args.defaults)


def _without_runner(code: str) -> str:
    return _RUNNER.sub(r"\1pass", code)

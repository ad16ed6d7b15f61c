"""Writes a program as one script that needs no arguments, variables or files beside it."""

import ast
import shlex
import sys
from dataclasses import replace
from pathlib import PurePosixPath

from bot.repro.minimise.source import rebuilt, statements_of, string_literal, text_of, tree_of
from bot.repro.names import Import, imported, reads
from bot.repro.runs import Program

_OURS = ("os", "pathlib", "subprocess", "sys")


def with_subprocess(program: Program) -> Program:
    """The standard library in place of the bot's own `run_command`."""
    tree = tree_of(program.script)
    if tree is None or "run_command.py" not in program.helpers:
        return program
    changes: dict[ast.AST, ast.AST | None] = {}
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom("run_command"):
                changes[node] = None
            case ast.Call(ast.Name("run_command"), [ast.Constant(str(line))], keywords):
                first, *rest = shlex.split(line) or [""]
                words = ["sys.executable" if first == "python" else repr(first), *map(repr, rest)]
                given = "".join(f", {text_of(keyword)}" for keyword in keywords)
                variables = f", env=dict(os.environ{given})" if given else ""
                call = f"subprocess.call([{', '.join(words)}]{variables})"
                changes[node] = ast.parse(call, mode="eval").body
    tree = with_imports(rebuilt(tree, changes), *_OURS)
    helpers = {name: text for name, text in program.helpers.items() if name != "run_command.py"}
    return replace(program, script=text_of(tree), helpers=helpers)


def standalone(program: Program) -> Program:
    """The program as one script, keeping only the variables that Python reads at start-up."""
    program = with_subprocess(program)
    early = tuple(pair for pair in program.variables if pair[0].startswith("PYTHON"))
    setting = [f"os.environ[{n!r}] = {v!r}" for n, v in program.variables if (n, v) not in early]
    setting += file_writers(program.helpers, "pathlib.Path({!r})")
    giving = [f"sys.argv[1:] = {list(program.arguments)!r}"] if program.arguments else []
    tree = tree_of(program.script)
    if tree is None or not (setting or giving):
        return program
    imports, rest = split_imports(tree.body)
    first = [node for node in imports if modules_in(node) <= {"__future__", *_OURS}]
    others = [node for node in imports if node not in first]
    before, after = (statements_of("\n".join(lines)) for lines in (setting, giving))
    tree = with_imports(ast.Module([*first, *before, *others, *after, *rest], []), *_OURS)
    return Program(text_of(tree), variables=early)


def file_writers(files: dict[str, str], path: str) -> list[str]:
    """Statements that write these files. `path` is a format that makes a path's source."""
    folders = {str(PurePosixPath(name).parent) for name in files} - {"."}
    lines = [f"{path.format(name)}.mkdir(parents=True, exist_ok=True)" for name in sorted(folders)]
    for name, text in files.items():
        encoding = "" if text.isascii() else ", 'utf-8'"
        lines.append(f"{path.format(name)}.write_text({string_literal(text)}{encoding})")
    return lines


def split_imports(body: list[ast.stmt]) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The imports at the top, and the rest."""
    count = next((n for n, node in enumerate(body) if not isinstance(node, Import)), len(body))
    return body[:count], body[count:]


def modules_in(node: ast.stmt) -> set[str]:
    """The top-level packages that an import names."""
    if isinstance(node, ast.ImportFrom):
        return {(node.module or "").partition(".")[0]}
    return {a.name.partition(".")[0] for a in node.names} if isinstance(node, ast.Import) else set()


def with_imports(tree: ast.Module, *modules: str) -> ast.Module:
    """Imports those of the modules that the code uses and lacks."""
    lacking = [
        name for name in dict.fromkeys(modules) if reads(tree)[name] and name not in imported(tree)
    ]
    future = [node for node in tree.body if modules_in(node) == {"__future__"}]
    added = statements_of("".join(f"import {name}\n" for name in lacking))
    imports, rest = split_imports([node for node in tree.body if node not in future])
    imports = sorted([*added, *imports], key=lambda n: not modules_in(n) <= sys.stdlib_module_names)
    return ast.Module([*future, *imports, *rest], [])

"""Lays a program out as a pytest file."""

import ast
import re
import textwrap
from dataclasses import dataclass
from typing import Literal

from bot.repro.minimise.assertions import Ending
from bot.repro.minimise.source import formatted, literals, statements_of, string_literal, text_of
from bot.repro.minimise.standalone import file_writers, modules_in, split_imports, with_imports
from bot.repro.names import Definition, Import, reads
from bot.repro.repository_code import module_name
from bot.repro.runs import Program

# What stays at module level. Pickling and forward references need definitions there.
Layout = Literal["imports", "definitions", "nothing"]

_FIXTURES = ("capfd", "monkeypatch", "recwarn", "tmp_path")
_READS_ARGUMENTS = {"argparse", "click", "typer", "absl", "fire", "docopt"}
_FILE_NAME = re.compile(r"[\w./-]*\w\.[A-Za-z]\w{1,5}")
_WRITES = re.compile(r"(?i)save|write|dump|open|export|\.to_|dir")
_JOINS = re.compile("when|with|for|in|on|of|to|at|if|is|and|after|from|that|using|should")
_FILLER = re.compile("an|the|[a-z]")  # a single letter is mostly part of a formula
_WORDS_IN_NAME = 6


@dataclass(frozen=True)
class Issue:
    repo: str = ""
    number: int | None = None
    title: str = ""

    @property
    def test_name(self) -> str:
        title = re.sub(r"(?i)^\W*(bug|regression)\b\W*", "", self.title)
        words = re.findall(r"[a-z0-9]+", title.lower().replace("'", ""))
        words = [word[:20] for word in words if not _FILLER.fullmatch(word)]
        breaks = (n for n, word in enumerate(words) if n >= 3 and _JOINS.fullmatch(word))
        if len(words) > _WORDS_IN_NAME:
            words = words[: max((n for n in breaks if n <= _WORDS_IN_NAME), default=_WORDS_IN_NAME)]
        return "_".join(["test_issue", *([str(self.number)] if self.number else []), *words])

    @property
    def file_name(self) -> str:
        return f"test_issue_{self.number}.py" if self.number else f"{self.test_name}.py"

    @property
    def heading(self) -> str:
        title = "".join(c for c in " ".join(self.title.split()) if c.isprintable())[:200]
        return f"{self.repo}#{self.number}: {title}" if self.number else title


def pytest_file(
    issue: Issue, program: Program, ending: Ending, layout: Layout, notes: list[str]
) -> str:
    """The text of a test that runs the script, with `ending` in place of its last statement."""
    body = statements_of(program.script)[:-1]
    outside, inside = _split(program, body, layout)
    if any(reads(node)["capfd"] for node in ending) and "print(" in "".join(map(text_of, inside)):
        inside += statements_of("capfd.readouterr()")
    inside = [*statements_of("\n".join(_set_up(program, body))), *inside, *ending]
    return _module(issue, outside, inside, notes)


def subprocess_file(issue: Issue, script: str, must_pass: bool, notes: list[str]) -> str:
    """The text of a test that runs the script in a subprocess, since a crash would end pytest."""
    outside = statements_of(f"SCRIPT = {string_literal(script)}")
    inside = statements_of(
        "status = subprocess.call([sys.executable, '-c', SCRIPT], cwd=str(tmp_path))\n"
        + ("assert status == 0" if must_pass else "assert status >= 0, 'killed by a signal'")
    )
    return _module(issue, outside, inside, notes)


def _split(
    program: Program, body: list[ast.stmt], layout: Layout
) -> tuple[list[ast.stmt], list[ast.stmt]]:
    own = {module_name(name).partition(".")[0] for name in program.helpers}
    imports: list[ast.stmt] = [n for n in body if isinstance(n, Import) and not modules_in(n) & own]
    if layout == "nothing":
        outside = [n for n in imports if "*" in text_of(n) or "__future__" in modules_in(n)]
    elif layout == "definitions":
        last = max((n for n, node in enumerate(body) if isinstance(node, Definition)), default=-1)
        outside = body[: last + 1] + split_imports(body[last + 1 :])[0]
    else:
        outside = list(imports)
    return outside, [node for node in body if node not in outside]


def _set_up(program: Program, body: list[ast.stmt]) -> list[str]:
    lines = [f"monkeypatch.setenv({name!r}, {value!r})" for name, value in program.variables]
    if program.arguments or any(modules_in(node) & _READS_ARGUMENTS for node in body):
        lines.append(f"monkeypatch.setattr('sys.argv', {['repro.py', *program.arguments]!r})")
    texts = [n.value for node in statements_of(program.script) for n in literals(node)]
    names_file = any(isinstance(text, str) and _FILE_NAME.fullmatch(text) for text in texts)
    if program.helpers or names_file or (_WRITES.search(program.script) and texts):
        lines.append("monkeypatch.chdir(tmp_path)")
    lines += file_writers(program.helpers, "(tmp_path / {!r})")
    own = {module_name(name).partition(".")[0] for name in program.helpers}
    if any(modules_in(node) & own for node in statements_of(program.script)):
        lines.append("monkeypatch.syspath_prepend(str(tmp_path))")
    return lines


def _module(issue: Issue, outside: list[ast.stmt], inside: list[ast.stmt], notes: list[str]) -> str:
    fixtures = [name for name in _FIXTURES if any(reads(node)[name] for node in inside)]
    (test,) = statements_of(f"def {issue.test_name}({', '.join(fixtures)}): pass")
    assert isinstance(test, ast.FunctionDef)
    paragraphs = (textwrap.fill(text, 92) for text in (issue.heading, " ".join(notes)) if text)
    test.body = [ast.Expr(ast.Constant("\n\n".join(paragraphs) + "\n")), *inside]
    tree = with_imports(ast.Module([*outside, test], []), "subprocess", "sys", "pytest")
    return formatted(text_of(tree))

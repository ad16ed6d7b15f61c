"""Puts the flags, variables and options that a post names into the command that runs its code."""

import re
from collections.abc import Iterator
from dataclasses import replace

from classifiers.reading.blocks import split_blocks
from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.steps import RUN_COMMAND
from classifiers.reading.workspace import Workspace

_FLAGS = re.compile(
    r"(?:\bpython[\d.]* |`)((?:(?:-W ?[a-z][\w:.]*|-X ?[a-z][\w=]*|-bb?|-OO?)\b ?)+)"
)
_VARIABLE = re.compile(
    r"""(?:`|export |^\$? ?)([A-Z][A-Z\d_]{3,60})=['"]?([\w.,:=-]{1,80})""", re.M
)
_OPTIONS = re.compile(
    r"`(--[a-z][\w=,. -]{1,200})`|(?i:flags|options):[ *]*(--[a-z][\w=,. -]{1,200})"
)
_HIDDEN_WARNING = re.compile(r"\b((?:(?:Pending)?Deprecation|Resource|Import)Warning): ")
_STEP = re.compile(r"(?m)^(run_command\(')([^ ']+)([^']*)'")
# As flags, these need no variable that the sandbox would refuse.
_AS_FLAG = {"PYTHONWARNINGS": "-W {}", "PYTHONDEVMODE": "-X dev"}
_FILE = "example.py"


def as_launched(workspace: Workspace, text: str) -> Iterator[Workspace]:
    """Guesses at how the reporter started this code."""
    text, code = text[:20_000], workspace.code
    variables = {name: v for name, v in _VARIABLE.findall(text) if name not in workspace.sources}
    flags = [*map(str.strip, _FLAGS.findall(text)[:1])]
    flags += [flag.format(variables.pop(n)) for n, flag in _AS_FLAG.items() if n in variables]
    if (said := " ".join(flags)) and said not in code:
        yield _with_flags(workspace, said)
    if (warning := _HIDDEN_WARNING.search(text)) and "warnings." not in code:
        action = "error" if "Traceback" in text else "always"
        line = f'import warnings; warnings.simplefilter("{action}", {warning[1]})'
        shown = with_lines_on_top(code, [line], after_imports=True)
        yield workspace.guess(f"turned on `{warning[1]}`, which Python hides", shown)
    if variables := {n: v for n, v in variables.items() if n not in dict(workspace.variables)}:
        more = tuple(variables.items())[:4]
        named = ", ".join(f"`{name}`" for name, _ in more)
        with_them = replace(workspace, variables=(*workspace.variables, *more))
        yield with_them.guess(f"set {named}, as the report does")
    prose = "\n".join(block.text for block in split_blocks(text) if not block.fenced)
    options = dict.fromkeys((a or b).strip(" .,") for a, b in _OPTIONS.findall(prose))
    for option in [each for each in options if each not in code][:2] if _STEP.search(code) else ():
        changed = _STEP.sub(rf"\1\2\3 {option}'", code)
        yield workspace.guess(f"passed `{option}`, as the report does", changed)


def given_to(workspace: Workspace, line: str) -> Workspace:
    """A workspace in which a command, with `{file}`, is given this one's code."""
    code = f"{RUN_COMMAND}\nrun_command({line.replace('{file}', _FILE)!r})\n"
    return replace(workspace, code=code, files=(*workspace.files, (_FILE, workspace.code)))


def _with_flags(workspace: Workspace, flags: str) -> Workspace:
    repair = f"ran Python with `{flags}`, as the report does"
    if RUN_COMMAND not in workspace.code:
        return given_to(workspace, f"python {flags} {{file}}").guess(repair)

    def with_flags(step: re.Match[str]) -> str:
        module = "" if step[2] == "python" else f" -m {step[2]}"
        return f"{step[1]}python {flags}{module}{step[3]}'"

    return workspace.guess(repair, _STEP.sub(with_flags, workspace.code))

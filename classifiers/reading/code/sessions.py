"""Reads a pasted `>>>` or IPython session into its statements and what they printed."""

import ast
import re
from dataclasses import dataclass, field
from itertools import takewhile

from classifiers.reading.code.lines import IMPORT, looks_like_code, open_brackets, starts_output
from classifiers.reading.code.syntax import called_names, statements, syntax_error

_PROMPT = re.compile(r"\s*(>>>|In ?\[[\d ]*\]:)( |$|(?=\w))")
_CONTINUATION = re.compile(r"\s*\.{3,}:?( |$)")
_OUT = re.compile(r"\s*Out ?\[\d+\]: ?")
_ABOUT_VERSIONS = re.compile(r"__version__|\.version\b|VERSION|show_versions")


@dataclass
class _Entry:
    source: list[str]
    output: list[str] = field(default_factory=list)

    @property
    def code(self) -> str:
        return "\n".join(self.source).rstrip()

    @property
    def displayed(self) -> bool:
        """A call that raised had nothing to display, but showing a value can itself raise."""
        is_call = self.code.endswith(")")
        return bool("".join(self.output).strip()) and not (self.raised and is_call)

    @property
    def raised(self) -> bool:
        return any(
            starts_output(line) and re.search(r"Traceback|Error\b|Exception\b", line)
            for line in self.output
        )


def is_session(text: str) -> bool:
    return (">>>" in text or "]:" in text) and any(map(_PROMPT.match, text.split("\n")))


def read_session(text: str) -> tuple[str, str, tuple[str, ...]]:
    """The session as a script, what it showed, and the repairs made."""
    entries = [entry for entry in _entries(text) if entry.code.strip()]
    repairs = ["removed the prompts and output of a pasted session"]
    script = list(takewhile(lambda line: not _PROMPT.match(line), text.split("\n")))
    if any(IMPORT.match(line[:300]) for line in script) and not any(map(starts_output, script)):
        # After a script, a prompt as often marks what it printed as more code.
        more = [entry for entry in entries if _is_statement(entry.code)]
        printed = [line for e in entries if e not in more for line in (*e.source, *e.output)]
        entries = [_Entry(script, printed), *more]
    failed = [entry for entry in entries if entry.raised]
    if earlier := {id(entry) for entry in failed[:-1]}:
        entries = [entry for entry in entries if id(entry) not in earlier]
        repairs.append("left out statements that failed earlier in the session")
    shown = [
        line
        for entry in entries
        if not entry.raised and not _ABOUT_VERSIONS.search(entry.code)
        for line in entry.output
        if line.strip() and not starts_output(line)
    ]
    code = [echo_last(e.code) if e.displayed else e.code for e in entries]
    if code != [entry.code for entry in entries]:
        repairs.append("printed the values that the session displayed")
    return "\n".join(code), "\n".join(shown), tuple(repairs)


def _is_statement(code: str) -> bool:
    return looks_like_code(code) and not re.match(r"(tf\.Tensor|array|tensor)\(", code)


def _entries(text: str) -> list[_Entry]:
    entries: list[_Entry] = []
    for line in text.split("\n"):
        if prompt := _PROMPT.match(line):
            entries.append(_Entry([line[prompt.end() :]]))
        elif not entries:
            continue
        elif entries[-1].output:
            entries[-1].output.append(_OUT.sub("", line, count=1))
        elif more := _CONTINUATION.match(line):
            entries[-1].source.append(line[more.end() :])
        elif _unfinished(entries[-1].source, line):
            entries[-1].source.append(line)
        else:
            entries[-1].output.append(_OUT.sub("", line, count=1))
    return entries


def _unfinished(source: list[str], line: str) -> bool:
    """Whether the line goes on a statement, though its prompt was not pasted."""
    if len(source) > 200 or starts_output(line) or _OUT.match(line):
        return False
    if sum(map(open_brackets, source)) > 0 or source[-1].rstrip().endswith((":", "\\")):
        return True
    in_body = source[-1].startswith(" ") and line.startswith(" ")
    return in_body and syntax_error("\n".join([*source, line])) is None


def echo_last(code: str) -> str:
    """Print a final expression's value, as a prompt or a notebook would."""
    body = statements(code)
    if not body or not isinstance(last := body[-1], ast.Expr) or last.col_offset:
        return code
    if called_names(last) & {"print", "pprint", "display", "summary", "info", "show"}:
        return code
    source = ast.get_source_segment(code, last)
    if source is None:
        return code
    if isinstance(last.value, ast.Tuple):
        source = f"({source})"
    return "\n".join([*code.split("\n")[: last.lineno - 1], f"print(repr({source}))"])

"""Reads a pasted `>>>` or IPython session into its statements and the answer to each."""

import ast
import re
from dataclasses import dataclass, field
from itertools import takewhile

from classifiers.reading.code.lines import IMPORT, looks_like_code, open_brackets, starts_output
from classifiers.reading.code.syntax import nodes, statements, syntax_error
from classifiers.reading.code.syntax_repair import repair_syntax

_PROMPT = re.compile(r"\s*(>>>|In ?\[[\d ]*\] ?:|\(Pdb\)|ipdb>)( |$|(?=\w))")
# Two marks are also a quotation in a quotation, so one of the lines must be code.
_SHORT_PROMPT = re.compile(
    r"(?m)^ *>> ?(?:import \w|from \S+ import|[A-Za-z_][\w.]*(?: ?= ?\S|\())"
)
_CONTINUATION = re.compile(r"\s*\.{3,}:?( |$)")
_OUT = re.compile(r"\s*Out ?\[\d*\]: ?")


@dataclass
class _Entry:
    source: list[str]
    output: list[str] = field(default_factory=list)

    @property
    def code(self) -> str:
        return "\n".join(self.source).rstrip()


@dataclass(frozen=True)
class Session:
    code: str
    answers: tuple[tuple[str, str], ...]  # what was typed, and what came back
    complete: bool  # no entry had to be left out


def is_session(text: str) -> bool:
    hinted = ">>>" in text or "In" in text or "db" in text
    return (hinted and any(map(_PROMPT.match, text.split("\n")))) or _has_short_prompts(text)


def _has_short_prompts(text: str) -> bool:
    return ">>" in text and ">>>" not in text and _SHORT_PROMPT.search(text) is not None


def read_session(text: str) -> Session:
    text = re.sub(r"(?m)^ *>> ?", ">>> ", text) if _has_short_prompts(text) else text
    entries = [entry for entry in _entries(text)[:300] if entry.code.strip()]
    script = list(takewhile(lambda line: not _PROMPT.match(line), text.split("\n")))
    if any(IMPORT.match(line[:300]) for line in script) and not any(map(starts_output, script)):
        # After a script, a prompt as often marks what it printed as more code.
        more = [entry for entry in entries if _is_statement(entry.code)]
        printed = [line for e in entries if e not in more for line in (*e.source, *e.output)]
        entries = [_Entry(script, printed), *more]
    mended = [repair_syntax(entry.code) for entry in entries]
    sound = [(m.code, e) for m, e in zip(mended, entries, strict=True) if not m.flaw and m.code]
    sources = _with_last_value([code for code, _ in sound])
    answers = [
        (source, "\n".join(entry.output))
        for source, (_, entry) in zip(sources, sound, strict=True)
        if "".join(entry.output).strip()
    ]
    complete = not any(each.flaw or each.guessed for each in mended)
    return Session("\n".join(sources), tuple(answers), complete)


def _with_last_value(sources: list[str]) -> list[str]:
    """A prompt keeps the last value in `_`, and a script does not."""
    kept = list(sources)
    for place, source in enumerate(sources):
        names = (node for node in nodes(source) if isinstance(node, ast.Name))
        if "_" in source and any(n.id == "_" and isinstance(n.ctx, ast.Load) for n in names):
            shown = [n for n in range(place) if _is_expression(sources[n])][-1:]
            for earlier in shown:
                kept[earlier] = f"_ = {sources[earlier]}"
    return kept


def _is_expression(source: str) -> bool:
    return [type(node) for node in statements(source)] == [ast.Expr]


def _is_statement(code: str) -> bool:
    return looks_like_code(code) and not re.match(r"(tf\.Tensor|array|tensor)\(", code)


def _entries(text: str) -> list[_Entry]:
    entries: list[_Entry] = []
    for line in text.split("\n"):
        prompt = _PROMPT.match(line)
        if prompt and entries and _goes_on(entries[-1], line[prompt.end() :]):
            entries[-1].source.append(line[prompt.end() :])
        elif prompt:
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


def _goes_on(entry: _Entry, line: str) -> bool:
    """Some put a prompt before every line of a statement."""
    if entry.output or not entry.code:
        return False
    is_part = line.startswith("  ") or sum(map(open_brackets, entry.source)) > 0
    return (
        is_part or entry.source[-1].startswith("@") or line.startswith(("else", "elif", "except"))
    )


def _unfinished(source: list[str], line: str) -> bool:
    """Whether the line goes on a statement, though its prompt was not pasted."""
    if len(source) > 200 or starts_output(line) or _OUT.match(line):
        return False
    if sum(map(open_brackets, source)) > 0 or source[-1].rstrip().endswith((":", "\\")):
        return True
    if not source[-1].strip() or IMPORT.match(line[:300]):  # a cell pasted under its prompt
        return len(source) == 1 or looks_like_code(line)
    in_body = source[-1].startswith(" ") and line.startswith(" ")
    return in_body and syntax_error("\n".join([*source, line])) is None

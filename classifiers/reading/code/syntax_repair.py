"""Repairs the syntax that pasting breaks, one parser complaint at a time."""

import html
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

from classifiers.reading.code.lines import (
    indent_of,
    keeping_strings,
    looks_like_code,
    open_brackets,
)
from classifiers.reading.code.syntax import syntax_error

_MOST_REPAIRS = 25
_PARSED_CHARACTERS = 300_000  # in all, which keeps the time for a long broken block in bounds
_QUOTES = str.maketrans("“”‘’（），：", "\"\"''(),:")
_INDENT = re.compile(r"(?m)^ *\t[ \t]*")
_PRINT_STATEMENT = re.compile(r"(\s*print) +([^#\s(][^#]*?),?(\s*#.*)?$")
_MAGIC = re.compile(r"(\s*)(![\w./]|%%?[a-z]|\$ |pip3? install )")
_MISPLACED_LANGUAGE = re.compile(r"\A[A-Za-z]+3? *\n+(?=import |from )")
_EXPORTED_MAGIC = re.compile(r"(?m)^([ ]*)get_ipython\(\)\.(run_line_magic|magic|system)\(.*\)$")
_TIMING_MAGIC = re.compile(r"%time(it)? +(-\w ?\d* +)*")
_ARROW = re.compile(r" (?:<[-=]{2,}|←) ?")
_ENDS_BLOCK = re.compile(r"(return|raise|pass|break|continue)\b")
_CONTINUES_BLOCK = re.compile(r"(else|elif|except|finally)\b")


@dataclass(frozen=True)
class Repaired:
    code: str
    repairs: tuple[str, ...] = ()
    guessed: bool = False
    flaw: str | None = None


_Repair = Callable[[list[str], int, str], list[str] | None]


def repair_syntax(pasted: str) -> Repaired:
    code = textwrap.dedent(_INDENT.sub(lambda found: found[0].expandtabs(4), pasted)).strip("\n")
    code = original = _MISPLACED_LANGUAGE.sub("", code)
    first_error = error = syntax_error(code)
    repairs: list[str] = []
    if "get_ipython()." in code and not error:
        code, repairs = _EXPORTED_MAGIC.sub(r"\1pass", code), [_REPAIRS[0][1]]
    guessed = False
    for _ in range(min(_MOST_REPAIRS, _PARSED_CHARACTERS // (len(code) + 1))):
        if error is None:
            break
        lines = code.split("\n")
        at = min(error.lineno or 1, len(lines)) - 1
        for repair, description, is_guess in _REPAIRS:
            if (mended := repair(lines, at, error.msg)) is not None and mended != lines:
                code = "\n".join(mended)
                repairs.append(description)
                guessed |= is_guess
                break
        else:
            break
        error = syntax_error(code)
    if error and first_error:
        where = f"line {first_error.lineno}: " if first_error.lineno else ""
        return Repaired(original, flaw=f"{where}{first_error.msg}")
    return Repaired(code.strip("\n"), tuple(dict.fromkeys(repairs)), guessed)


def _with(lines: list[str], at: int, *new: str) -> list[str]:
    return [*lines[:at], *new, *lines[at + 1 :]]


def _magics(lines: list[str], at: int, _: str) -> list[str] | None:
    if not _MAGIC.match(lines[at]):
        return None
    kept = []
    for line in lines:
        magic = _MAGIC.match(line)
        if magic and _TIMING_MAGIC.match(line.lstrip()):
            kept.append(_TIMING_MAGIC.sub("", line, count=1))
        elif not magic or magic[1]:
            kept.append(f"{magic[1]}pass" if magic else line)
    return kept


def _characters(lines: list[str], at: int, _: str) -> list[str] | None:
    line = keeping_strings(lines[at], lambda text: text.translate(_QUOTES))
    if re.search(r"&(gt|lt|quot|amp|#39);", line):
        line = html.unescape(line)
    return _with(lines, at, line.replace("`", "") if line.strip("`") != line else line)


def _arrow(lines: list[str], at: int, _: str) -> list[str] | None:
    return _with(lines, at, keeping_strings(lines[at], lambda text: _ARROW.sub("  # ", text, 1)))


def _bold_dunders(lines: list[str], at: int, _: str) -> list[str] | None:
    return _with(lines, at, re.sub(r"\*\*(init|call|name|main)\*\*", r"__\1__", lines[at]))


def _print_statements(lines: list[str], _at: int, message: str) -> list[str] | None:
    if "print" not in message:
        return None
    found = map(_PRINT_STATEMENT.match, lines)
    return [f"{m[1]}({m[2]}){m[3] or ''}" if m else x for m, x in zip(found, lines, strict=True)]


def _quotation_marks(lines: list[str], _at: int, _: str) -> list[str] | None:
    if not all(re.match(r">( |$)", line) for line in lines if line.strip()):
        return None
    return textwrap.dedent("\n".join(line[1:] for line in lines)).split("\n")


def _line_numbers(lines: list[str], _at: int, _: str) -> list[str] | None:
    numbered = [re.match(r"\s*\d+[.:|]?( |$)", line) for line in lines]
    if len(lines) < 3 or not all(numbered):
        return None
    text = "\n".join(line[m.end() :] for line, m in zip(lines, numbered, strict=True) if m)
    return textwrap.dedent(text).split("\n")


def _stray_indent(lines: list[str], at: int, message: str) -> list[str] | None:
    if "unexpected indent" not in message and "unindent does not match" not in message:
        return None
    width = len(indent_of(lines[at]))
    earlier = [
        len(indent_of(line)) for line in lines[:at] if line.strip() and looks_like_code(line)
    ]
    if "unindent" in message:
        wanted = min(earlier or [0], key=lambda level: abs(level - width))
    else:
        wanted = earlier[-1] if earlier else 0
    end = at + 1
    while end < len(lines) and (not lines[end].strip() or len(indent_of(lines[end])) >= width):
        end += 1
    if "unindent" in message and not lines[at].rstrip().endswith(":"):
        end = at + 1
    return [*lines[:at], *(" " * wanted + line[width:] for line in lines[at:end]), *lines[end:]]


def _lost_indent(lines: list[str], at: int, message: str) -> list[str] | None:
    if "expected an indented block" not in message:
        return None
    if not any(indent_of(line) for line in lines if looks_like_code(line)):
        return _reindented(lines)
    opener = next((line for line in reversed(lines[:at]) if line.strip()), "")
    end = next((n for n in range(at, len(lines)) if not lines[n].strip()), len(lines))
    shift = " " * (len(indent_of(opener)) + 4 - len(indent_of(lines[at])))
    return [*lines[:at], *(shift + line for line in lines[at:end]), *lines[end:]]


def _reindented(lines: list[str]) -> list[str]:
    """Blocks open at a colon, and close at a blank line, a `return` or the next definition."""
    result: list[str] = []
    blocks: list[str] = []
    brackets, just_opened = 0, False
    for place, line in enumerate(text.strip() for text in lines):
        if not line:
            blocks = blocks if just_opened else []
            result.append("")
            continue
        if not brackets and re.match(r"@|def |class ", line):
            heads = (text for text in lines[place : place + 4] if not text.startswith("@"))
            blocks = ["class"] if re.search(r"\((self|cls)\b", next(heads, "")) else []
        elif not brackets and _CONTINUES_BLOCK.match(line) and blocks[-1:] != ["def"]:
            blocks = blocks[:-1]
        result.append("    " * (len(blocks) + bool(brackets)) + line)
        brackets = max(0, brackets + open_brackets(line))
        just_opened = not brackets and line.split("#")[0].rstrip().endswith(":")
        if just_opened and len(blocks) < 20:
            blocks = [*blocks, line.split()[0]]
        elif _ENDS_BLOCK.match(line) and blocks[-1:] != ["if"]:
            blocks = blocks[:-1]
    return result


def _stray_closer(lines: list[str], at: int, message: str) -> list[str] | None:
    line = lines[at].rstrip()
    stray_bracket = message.startswith("unmatched") and line.endswith((")", "]", "}"))
    stray_quote = message.startswith("unterminated string") and line.endswith((")'", ')"'))
    return _with(lines, at, line[:-1]) if stray_bracket or stray_quote else None


def _unclosed_call(lines: list[str], at: int, message: str) -> list[str] | None:
    line = lines[at].rstrip()
    if message != "'(' was never closed" or line.endswith((",", "(")) or "#" in line:
        return None
    return _with(lines, at, line + ")") if open_brackets(line) == 1 else None


def _not_code(lines: list[str], at: int, _: str) -> list[str] | None:
    inside_statement = sum(map(open_brackets, lines[:at])) > 0
    if inside_statement or looks_like_code(lines[at]) or not any(map(looks_like_code, lines)):
        return None
    return _with(lines, at)


# In order of preference: (repair, what the comment says, whether it may change the meaning)
_REPAIRS: tuple[tuple[_Repair, str, bool], ...] = (
    (_magics, "removed notebook magics and shell commands", False),
    (_characters, "replaced typographic or escaped characters", False),
    (_arrow, "made a comment of a remark after an arrow", False),
    (_bold_dunders, "restored underscores that Markdown had made bold", False),
    (_print_statements, "put Python 2's `print` in parentheses", False),
    (_quotation_marks, "removed the prompts", False),
    (_line_numbers, "removed line numbers", False),
    (_stray_indent, "evened out the indentation", True),
    (_lost_indent, "restored lost indentation", True),
    (_stray_closer, "removed a stray bracket or quote", False),
    (_unclosed_call, "closed an open bracket", True),
    (_not_code, "left out lines that are not Python", True),
)

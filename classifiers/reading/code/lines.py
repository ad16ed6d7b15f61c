"""Tells a line of Python from a line of output or prose."""

import re
from collections.abc import Callable

IMPORT = re.compile(
    r"\s*(import [\w.]+( as \w+)?(, ?[\w.]+( as \w+)?)*\s*($|[#;])|from [\w.]+ import [\w*(])"
)
FRAME = re.compile(
    r"""\s*(File ["“'].{1,400}line \d+|File \S+:\d+|Cell In ?\[|Input In \[|<ipython-input-"""
    r"""|\S+\.py:\d+ |\[?\S+\.py\S* in \S|-+> ?\d+ )"""
)
_OUTPUT = re.compile(
    r"""\s*(Traceback \(|-{40,}\s*$|\w+ +Traceback \(|\d{4}-\d\d-\d\d \d\d:\d\d"""
    r"""|(WARNING|INFO|ERROR):\w|[IWEF]\d{4} \d\d:|Epoch \d+/\d|Segmentation fault|Aborted\b"""
    r"""|Out ?\[\d*\]:|(?i:output|result)s?:\s*$"""
    r"""|Fatal Python error|(Error )?[\w.]{0,120}(Error|Exception|Warning): \S)"""
)
_STATEMENT = re.compile(
    r"""\s*(@[\w.]+(\(|\s*$)|(async )?def \w+ ?[(\[]|class \w+ ?[(:\[]"""
    r"""|(if|elif|while|for|with) .*:\s*(#.*)?$|(else|try|finally) ?:\s*$|except\b.*:\s*$"""
    r"""|(return|yield|raise|assert|del) \S|(pass|break|continue|return)\s*$"""
    r"""|\(?[^\W\d][\w.]*(\[[^\]]*\])?(\)?, ?\(?[\w.]+)*\)?(: [\w.\[\]]+)? ?[-+*/|]?= ?[^=\s]"""
    r"""|[^\W\d][\w.]*(\[[^\]]*\][\w.]*)*\()"""
)
_STRING = re.compile(r"""("(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}')""")
_LONGEST_LINE = 2000


def keeping_strings(code: str, change: Callable[[str], str]) -> str:
    """The code with a change made everywhere but in its string literals."""
    parts = _STRING.split(code)
    return "".join(part if place % 2 else change(part) for place, part in enumerate(parts))


def starts_output(line: str) -> bool:
    """Whether a traceback or log begins here."""
    head = line[:500]
    return bool(_OUTPUT.match(head) or FRAME.match(head))


def looks_like_code(line: str) -> bool:
    head = line[:_LONGEST_LINE]
    return bool(IMPORT.match(head) or _STATEMENT.match(head)) and not starts_output(line)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def open_brackets(line: str) -> int:
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))

"""Reads a pasted shell line that ran a script: its arguments, variables and output."""

import re
import shlex
from dataclasses import dataclass
from itertools import takewhile

_PROMPT = r"(?:\([\w.-]+\) ?)?(?:(?:PS )?[A-Z]:\\[^>\n]{0,200}> ?|[^\s$]{0,80}[$%❯>] |!)?"
_RUN = re.compile(
    rf"\s{{0,8}}{_PROMPT}(?P<variables>(?:[A-Z_][A-Z0-9_]*=(?:'[^']*'|\"[^\"]*\"|[^\s'\"]+) +)*)"
    r"(?:python[\d.]*(?:\.exe)?|py|uv run) +(?:-[uB] +)?(?P<target>-c|\S+\.py)(?P<rest>(?: .*)?)$"
)
_NEXT_PROMPT = re.compile(r"\s*(\([\w.-]+\) ?)?(\$( |$)|(PS )?[A-Z]:\\[^>]*>)")


@dataclass(frozen=True)
class Invocation:
    arguments: tuple[str, ...]
    variables: tuple[tuple[str, str], ...]
    output: str
    inline_code: str | None  # given with -c
    script: str  # its file's name, without the folder


def invocations(text: str) -> list[Invocation]:
    if "py" not in text:
        return []
    lines = text.split("\n")
    runs = [_RUN.match(line.strip("`")) if len(line) < 2000 else None for line in lines]
    starts = [place for place, run in enumerate(runs) if run]
    found = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        run = runs[start]
        if not run or (words := _words(run["rest"])) is None:
            continue
        output = takewhile(lambda line: not _NEXT_PROMPT.match(line), lines[start + 1 : end])
        pairs = (word.partition("=") for word in shlex.split(run["variables"].replace("\\", "/")))
        inline = run["target"] == "-c"
        found.append(
            Invocation(
                arguments=tuple(words[inline:]),
                variables=tuple((name, value) for name, _, value in pairs),
                output="\n".join(output).strip(),
                inline_code=words[0] if inline and words else None,
                script=re.split(r"[/\\]", run["target"])[-1],
            )
        )
    return found


def _words(text: str) -> list[str] | None:
    try:
        words = shlex.split(text, comments=True)
    except ValueError:
        return None
    return list(takewhile(lambda word: not re.match(r"[|;&<]|\d?>", word), words))

"""Applies a pasted diff by its text, since its line numbers and headers are seldom right."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from classifiers.reading.code.lines import indent_of
from classifiers.reading.code.syntax import squeezed

_HEADER = re.compile(r"(?:\+\+\+|---) +(?:[ab]/)?(\S+)")
_NOISE = re.compile(r"diff --git |index [0-9a-f]+\.\.|\\ No newline")


@dataclass
class Hunk:
    path: str | None
    line: int | None = None
    lines: list[tuple[str, str]] = field(default_factory=list)  # mark and text


def read_hunks(diff: str) -> list[Hunk]:
    hunks = [Hunk(None)]
    for line in diff.split("\n"):
        if header := _HEADER.match(line):
            hunks.append(Hunk(header[1]))
        elif line.startswith("@@"):
            start = re.match(r"@@ -(\d{1,9})", line)
            hunks.append(Hunk(hunks[-1].path, int(start[1]) if start else None))
        elif not _NOISE.match(line):
            marked = line[:1] in ("+", "-", " ")
            hunks[-1].lines.append((line[0], line[1:]) if marked else (" ", line))
    return [hunk for hunk in hunks if any(mark != " " for mark, _ in hunk.lines)]


def apply_hunk(hunk: Hunk, source: str, failing: Sequence[int] = ()) -> str | None:
    """Applies a hunk by all of its context if that fits, else by the changed lines alone.

    Where it fits in several places, the one nearest to its line number or to the failure is meant.
    """
    near = hunk.line or next(reversed(failing), 1)
    changed = [place for place, (mark, _) in enumerate(hunk.lines) if mark != " "]
    for margin in (len(hunk.lines), 1, 0):
        part = hunk.lines[max(0, changed[0] - margin) : changed[-1] + 1 + margin]
        if (patched := _apply(part, source.split("\n"), near)) is not None:
            return patched
    return None


def _apply(part: list[tuple[str, str]], lines: list[str], near: int) -> str | None:
    old = [text for mark, text in part if mark != "+" and text.strip()]
    filled = [place for place, line in enumerate(lines) if line.strip()]
    keys, wanted = [squeezed(lines[place]) for place in filled], list(map(squeezed, old))
    starts = (n for n in range(len(keys)) if keys[n : n + len(wanted)] == wanted)
    start = min(starts, key=lambda n: abs(filled[n] + 1 - near), default=None)
    if not old or start is None:
        return None
    shift = len(indent_of(lines[filled[start]])) - len(indent_of(old[0]))
    result, place = lines[: filled[start]], filled[start]
    for mark, text in part:
        if mark == "+":
            result.append(" " * (len(indent_of(text)) + shift) + text.lstrip() if text else "")
        elif text.strip():
            following = filled[start]
            result += lines[place : following + (mark == " ")]
            place, start = following + 1, start + 1
    return "\n".join(result + lines[place:])

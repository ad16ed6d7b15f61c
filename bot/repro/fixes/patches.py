"""Applies a pasted diff by its text, since its line numbers and headers are seldom right."""

import re
from dataclasses import dataclass, field

from classifiers.reading.code.lines import indent_of
from classifiers.reading.code.syntax import squeezed

_HEADER = re.compile(r"(?:\+\+\+|---) +(?:[ab]/)?(\S+)")
_NOISE = re.compile(r"diff --git |index [0-9a-f]+\.\.|\\ No newline")


@dataclass
class Hunk:
    path: str | None
    lines: list[tuple[str, str]] = field(default_factory=list)  # mark and text


def read_hunks(diff: str) -> list[Hunk]:
    hunks = [Hunk(None)]
    for line in diff.split("\n"):
        if header := _HEADER.match(line):
            hunks.append(Hunk(header[1]))
        elif line.startswith("@@"):
            hunks.append(Hunk(hunks[-1].path))
        elif not _NOISE.match(line):
            marked = line[:1] in ("+", "-", " ")
            hunks[-1].lines.append((line[0], line[1:]) if marked else (" ", line))
    return [hunk for hunk in hunks if any(mark != " " for mark, _ in hunk.lines)]


def apply_hunk(hunk: Hunk, source: str) -> str | None:
    """With all of its context if that fits, else with the changed lines alone."""
    changed = [place for place, (mark, _) in enumerate(hunk.lines) if mark != " "]
    for margin in (len(hunk.lines), 1, 0):
        part = hunk.lines[max(0, changed[0] - margin) : changed[-1] + 1 + margin]
        if (patched := _apply(part, source.split("\n"))) is not None:
            return patched
    return None


def _apply(part: list[tuple[str, str]], lines: list[str]) -> str | None:
    old = [text for mark, text in part if mark != "+" and text.strip()]
    filled = [place for place, line in enumerate(lines) if line.strip()]
    keys, wanted = [squeezed(lines[place]) for place in filled], list(map(squeezed, old))
    starts = (n for n in range(len(keys)) if keys[n : n + len(wanted)] == wanted)
    if not old or (start := next(starts, None)) is None:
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

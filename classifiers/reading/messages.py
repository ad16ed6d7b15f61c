"""Finds an exception's core message inside the wrappers that libraries put around it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from classifiers.reading.blocks import FENCE
from classifiers.reading.findings import Frame
from classifiers.reading.frames import frame_at
from classifiers.reading.prose import is_code_or_command

MAX_MESSAGE = 600
_MAX_CONTINUATIONS = 3
_MAX_GAP = 3

ERROR_NAME = r"_?[A-Z]\w{0,60}(?:Error|Exception)|Exception"
_INNER_HEAD = re.compile(rf"(?:\w{{1,60}}\.){{0,9}}({ERROR_NAME})(?:: *|$)")

# What stands before the real message. Each is cut from the start of a line.
_WRAPPERS = re.compile(
    r"""in\ (?:user|converted)\ code:
    |Exception\ encountered\ when\ calling\ (?:layer\ .{0,200}?\(type\ \w+\)|\S+\(\))\.?
    |Could\ not\ automatically\ infer\ the\ output\ shape.{0,600}?Error\ encountered:
    |Graph\ execution\ error:
    |Originated\ from\ a\ graph\ execution\ error\.
    |The\ graph\ execution\ error\ is\ detected\ at.*|>>>\ \ .*|Error\ detected\ in\ node.*
    |Detected\ at\ node\ .{0,400}?defined\ at\ \(most\ recent\ call\ last\):
    |Detected\ at\ node\ .*
    |<stack\ traces\ unavailable>
    |Node:\ '[^']*'
    |relative\ to\ .*:$
    |\d+\ root\ error\(s\)\ found\.
    |\(0\)\ [A-Za-z_ ]{3,25}:
    |\{\{function_node\ [^}]*\}\}
    |Error\ in\ user-defined\ function\ passed\ to\ .{0,600}?\ iterator:
    |Traceback\ \(most\ recent\ call\ last\):
    |\[Previous\ line\ repeated.*
    |[\^~]+$|\.\.\.$""",
    re.X,
)
_TRAILER = re.compile(
    r" *(?:\[\[\{*[Nn]ode|\[Op:|Call arguments received|Arguments received by|```|</\w+>$"
    r"|Traceback \(most recent|During handling of the above|Did you mean[: ]| File \")"
)
_BOUNDARY = re.compile(
    r"```|~~~|During handling of|The above exception|#{2,} |\*\*|>>> (?! )|</?\w+>"
)
_SPEECH = re.compile(
    r"\b(?:I|[Mm]y|we|[Pp]lease|[Tt]hanks?|any(?:one|body))\b|\?$|\bi (?:am|have)\b"
)
_SENTENCE_END = re.compile(r"[.!?](?= |$)")


@dataclass(frozen=True)
class Core:
    type: str
    message: str
    frames: tuple[Frame, ...]  # those printed inside the wrappers
    end: int  # the index of the first line that was not read


def unwrap(
    type_name: str, first: str, lines: Sequence[str], start: int, printed: bool = False
) -> Core:
    """The core of a message that opens with `first` and may go on at `lines[start]`.

    In `printed` lines, such as a fenced block's, nobody is talking.
    """
    frames: list[Frame] = []
    text, index, wrapped = first.strip(), start, False
    while True:
        type_name, text, peeled = _peel(type_name, text)
        wrapped = wrapped or peeled
        if text:
            break
        index = _next_line(lines, index, frames) if wrapped else _below(lines, index, printed)
        if index >= len(lines) or not _may_continue(lines[index], wrapped, printed):
            cut_short = wrapped and not frames
            return Core(type_name, first.strip() if cut_short else "", tuple(frames), index)
        text, index = lines[index], index + 1
    message, index = _with_continuation(text, lines, index)
    return Core(type_name, message, tuple(frames), index)


def _peel(type_name: str, text: str) -> tuple[str, str, bool]:
    """Cut wrappers, and the names of nested exceptions, from the start of a line."""
    position = 0
    while found := _WRAPPERS.match(text, position) or _INNER_HEAD.match(text, position):
        if found.re is _INNER_HEAD:
            type_name = found[1]
        position = found.end()
        while text.startswith(" ", position):
            position += 1
    return type_name, text[position:], position > 0


def _next_line(lines: Sequence[str], index: int, frames: list[Frame]) -> int:
    """Step over blank lines and frames, collecting the frames."""
    spaced = False
    while index < len(lines):
        if not lines[index]:
            index += 1
        elif found := frame_at(lines, index):
            frames.append(found[0])
            index, spaced = found[1], not found[0].code
        elif spaced and index + 2 < len(lines) and frame_at(lines, index + 2):
            index += 1  # a frame's code, set apart by blank lines
        else:
            break
    return index


def _below(lines: Sequence[str], index: int, printed: bool) -> int:
    """Where a message starts that is not on its class's line: after a gap, or in its own block."""
    filled = [i for i in range(index, min(index + _MAX_GAP, len(lines))) if lines[i]]
    if not filled:
        return index
    if printed:
        start = filled[0]
    elif lines[filled[0]] == FENCE and FENCE in lines[filled[0] + 2 : filled[0] + 3]:
        start = filled[0] + 1
    else:
        return index
    other = is_code_or_command(lines[start]) or _INNER_HEAD.match(lines[start])
    return index if other or not _may_continue(lines[start], False, printed) else start


def _may_continue(line: str, wrapped: bool, printed: bool = False) -> bool:
    if not line or _BOUNDARY.match(line):
        return False
    return wrapped or not (_TRAILER.match(line) or (not printed and _SPEECH.search(line)))


def _with_continuation(text: str, lines: Sequence[str], index: int) -> tuple[str, int]:
    """Join the lines of a sentence that was wrapped, or that a colon leads into."""
    for line in lines[index : index + _MAX_CONTINUATIONS]:
        if _TRAILER.search(text[:MAX_MESSAGE]) or not _runs_on(text, line):
            break
        end = _SENTENCE_END.search(line)
        text, index = f"{text} {line[: end.end()] if end else line}", index + 1
    text = text[:MAX_MESSAGE]
    trailer = _TRAILER.search(text)
    return " ".join(text[: trailer.start() if trailer else None].split()), index


def _runs_on(text: str, line: str) -> bool:
    if not _may_continue(line, False) or _INNER_HEAD.match(line) or frame_at([line], 0):
        return False
    if text.endswith((":", ",")):
        return True
    unfinished = 50 <= len(text) <= 120 and text[-1].isalpha() and ". " not in text
    return unfinished and line[0].islower() and line.count(" ") >= 3 and "=" not in line

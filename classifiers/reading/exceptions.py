"""Scans a post's lines for Python exceptions, and joins each to its stack."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from classifiers.reading.findings import Failure, Frame
from classifiers.reading.frames import frame_at
from classifiers.reading.messages import ERROR_NAME, MAX_MESSAGE, unwrap
from classifiers.signatures.fingerprint import signature_of

_MAX_FRAMES = 200
_MAX_GAP = 12  # other lines that may stand between a frame and its exception

_HEAD = re.compile(rf"(?<!\w)({ERROR_NAME})(?: \(see above for traceback\))?[`*]{{0,2}} ?[:：]")
# Straight after a frame, any class name will do: StopIteration, DoesNotExist, socket.timeout.
_CLOSING_HEAD = re.compile(
    r"(?:[\w<>]{1,60}\.){0,9}(_?[A-Z][A-Za-z0-9]{2,60}|(?<=\.)(?:error|timeout|gaierror))(?::|$)"
)
# Without a stack, a class that isn't called an error must live among them or sound like one.
_SOUNDS_BAD = (
    r"(?:Invalid|NoSuch|NoResult|Unknown|Unsupported|Missing|Bad|Undefined|Unexpected|TooMany)[A-Z]"
    r"|NotFound|NotExist|Timeout:|Failed:|Failure:|Denied:|Refused:|Exceeded:|StopIteration"
)
_UNUSUAL_CLASS = re.compile(rf"\.(?:exc|exceptions?|errors?)\.[A-Z]|{_SOUNDS_BAD}")
_UNUSUAL_HEAD = re.compile(r"(?:\w{1,60}\.){0,9}([A-Z][a-z]+[A-Z]\w{2,60}|(?<=\.)[A-Z]\w{2,60}): ")
_CLASS_LIKE = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]|\.|^(?:Exception|Error|Empty|Full|Failed)")
_NOTEBOOK_HEADER = re.compile(r"(\w{1,80}?) *Traceback \(most recent call last\)")
_MODULE_PATH = re.compile(r"(?:\w+\.)*")
_NOT_RAISED = re.compile(
    r"\b(?:except|raises?|class|catch)\b[\w ,.(]*$|\bWARN|\b[WI] [\w/.]+:\d+\]|Warning: |^Cause"
    r"|(?:java|android|org|com)\.[\w.]*$|\b(?:[Ee]xpect(?:ed)?|should)\b[^.]*$"
)
_ASIDE = re.compile(
    r"Exception ignored|Error in (?:atexit|sys\.excepthook)|Original stack trace|Caused by op"
    r"|.{0,300} (?:was|originally) defined (?:here|at):|(?:Args|Raises):$"
)
_SPEECH_RESUMES = re.compile(
    r",? (?:(?:when(?:ever)?|if|while|after|and|but|so|as|which) )?I(?:'[a-z]+)? [a-z]"
    r"| (?:[Aa]ny (?:idea|help)|(?:[Cc]an|[Cc]ould|[Dd]oes) (?:any|some)(?:one|body)"
    r"|How (?:do|can) )"
)
_SECTION = re.compile(r"(?:#{1,6} |\*\*)(.{1,80})$|(Expected[\w ]{0,20}):$")
_EXPECTATION = re.compile(r"^(?!.*(?:actual|current|observed)).*(?:expect|workaround)", re.I)


class Standing(IntEnum):
    """How surely a failure is the one that the report is about."""

    ASIDE = 0  # ignored at exit, or shown as what should have happened
    MENTIONED = 1  # inside a sentence or a log line
    QUOTED = 2  # on a line of its own
    TRACED = 3  # with its stack, or a crash


@dataclass(frozen=True)
class Sighting:
    failure: Failure
    standing: Standing
    line: int


def exceptions_in(lines: Sequence[str]) -> list[Sighting]:
    return list(_Scan(lines).sightings())


def failure_of(type_name: str, message: str, frames: Sequence[Frame]) -> Failure:
    if len(frames) > _MAX_FRAMES:
        frames = (*frames[: _MAX_FRAMES // 2], *frames[-_MAX_FRAMES // 2 :])
    return Failure(type_name, message, signature_of(type_name, message), tuple(frames))


class _Scan:
    """One pass over a post's lines, gathering frames until an exception closes them."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.frames: list[Frame] = []
        self.stack_end = -_MAX_GAP - 1  # the line after the last frame or header
        self.announced = ""  # the class named in a notebook's header
        self.aside_until = -1
        self.in_expectation = False
        self.in_group = False  # among the members of an ExceptionGroup

    def sightings(self) -> Iterator[Sighting]:
        index, seen = 0, False
        while index < len(self.lines):
            if not self.lines[index]:
                self.stack_end += self.stack_end == index
                index += 1
            elif (after := self._read_stack(index)) is not None:
                index = self.stack_end = after
            elif found := self._read_exception(index):
                yield found[0]
                index, seen = found[1], True
            else:
                self._read_context(index)
                index += 1
        if self.announced and not seen:
            yield Sighting(failure_of(self.announced, "", self.frames), Standing.MENTIONED, index)

    def _read_stack(self, index: int) -> int | None:
        line = self.lines[index]
        if "Traceback (most recent call last)" in line and not _HEAD.search(line):
            header = _NOTEBOOK_HEADER.match(line)
            self.frames, self.announced = [], header[1] if header else ""
            after = index + 1
        elif found := frame_at(self.lines, index):
            if index - self.stack_end > _MAX_GAP:
                self.frames = []
            self.frames.append(found[0])
            after = found[1]
        else:
            return None
        if index <= self.aside_until and (self.frames or self.aside_until == index):
            self.aside_until = after
        return after

    def _read_context(self, index: int) -> None:
        line = self.lines[index]
        if _ASIDE.match(line):
            self.aside_until = index + 1
        elif not line.strip("^~"):
            self.stack_end += self.stack_end == index
            self.aside_until += self.aside_until == index
        elif line.startswith("```"):
            self.frames = self.frames if index - self.stack_end < 2 else []
            self.in_group = False
        elif (section := _SECTION.match(line)) and not line.startswith("# "):
            self.in_expectation = bool(_EXPECTATION.match(section[1] or section[2]))

    def _read_exception(self, index: int) -> tuple[Sighting, int] | None:
        line = self.lines[index]
        head = self._head(index)
        if head is None:
            return None
        before = line[: head.start(1)]
        core = unwrap(head[1], _unquoted(before, line[head.end() :]), self.lines, index + 1)
        frames = self.frames if index - self.stack_end <= _MAX_GAP else []
        if index <= self.aside_until:
            standing = Standing.ASIDE
        elif frames or core.frames or index == self.stack_end:
            lesser = self.in_expectation or self.in_group
            standing = Standing.QUOTED if lesser else Standing.TRACED
        elif self.in_expectation or not core.message:
            standing = Standing.MENTIONED if core.message else Standing.ASIDE
        else:
            alone = _MODULE_PATH.fullmatch(before.lstrip("`*#> "))
            standing = Standing.QUOTED if alone else Standing.MENTIONED
        failure = failure_of(core.type, core.message, (*frames, *core.frames))
        self.frames, self.announced = [], ""
        self.in_group = self.in_group or "sub-exception" in core.message
        return Sighting(failure, standing, index), core.end

    def _head(self, index: int) -> re.Match[str] | None:
        line = self.lines[index]
        closes_stack = index == self.stack_end
        if (closes_stack or self.announced) and (head := _CLOSING_HEAD.match(line)):
            named = head[1] == self.announced
            if named or (closes_stack and _CLASS_LIKE.search(head[0])):
                return head
        if "Error" not in line and "Exception" not in line:
            head = _UNUSUAL_HEAD.match(line)
            return head if head and _UNUSUAL_CLASS.search(head[0]) else None
        head = _HEAD.search(line)
        before = line[max(head.start() - 200, 0) : head.start()] if head else ""
        return None if _NOT_RAISED.search(before) else head


def _unquoted(before: str, message: str) -> str:
    """Cut a message where its quotation closes, or where the reporter goes on talking."""
    opening = before.rstrip("abcdefghijklmnopqrstuvwxyz_.")
    for mark, closer in (("```", "```"), ("**", "**"), ("`", "`"), ('"', '"'), ("“", "”")):
        if opening.endswith(mark) and closer in message:
            pieces = message.split(closer)
            # An odd number of marks: the inner ones pair off, unless the first ends a sentence.
            inner_pairs = len(pieces) % 2 == 0 and pieces[0].endswith(" ")
            return closer.join(pieces[:-1]) if inner_pairs else pieces[0]
    speech = _SPEECH_RESUMES.search(message[:MAX_MESSAGE])
    return message[: speech.start()] if speech else message

"""Finds the exceptions and native crashes in a post, however they were pasted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from classifiers.reading.crashes import last_words, may_hold_crash, says_segfault, signal_in
from classifiers.reading.findings import Failure, Frame
from classifiers.reading.frames import frame_at
from classifiers.reading.log_lines import log_lines
from classifiers.reading.messages import ERROR_NAME, unwrap
from classifiers.reading.prose import own_prose, without_quotes
from classifiers.signatures.fingerprint import signature_of
from classifiers.thread import Thread

_MAX_FRAMES = 200
_MAX_FAILURES = 20
_MAX_GAP = 12  # other lines that may stand between a frame and its exception

_HEAD = re.compile(rf"(?<!\w)({ERROR_NAME})(?: \(see above for traceback\))?[`*]{{0,2}} ?[:：]")
# Straight after a frame, any class name will do: StopIteration, DoesNotExist, socket.timeout.
_CLOSING_HEAD = re.compile(
    r"(?:[\w<>]{1,60}\.){0,9}(_?[A-Z][A-Za-z0-9]{2,60}|(?<=\.)(?:error|timeout|gaierror))(?::|$)"
)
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
_SECTION = re.compile(r"(?:#{1,6} |\*\*)(.{1,80})$|(Expected[\w ]{0,20}):$")
_EXPECTATION = re.compile(r"^(?!.*(?:actual|current|observed)).*(?:expect|workaround)", re.I)


class Standing(IntEnum):
    """How surely a failure is the one that the report is about."""

    ASIDE = 0  # ignored at exit, or shown as what should have happened
    MENTIONED = 1  # inside a sentence or a log line
    QUOTED = 2  # on a line of its own
    TRACED = 3  # with its stack, or a crash


@dataclass(frozen=True)
class _Sighting:
    failure: Failure
    standing: Standing
    line: int


def failure_from(type: str, message: str, frames: Sequence[Frame] = ()) -> Failure:
    """A Failure from an exception's class and full text, read as a pasted one would be."""
    lines = log_lines(message) or ("",)
    core = unwrap(type.rpartition(".")[2], lines[0], lines, 1)
    text = core.message or next((line for line in lines if line), "")
    return _failure(core.type, text, (*frames, *core.frames))


def crash_from(signal: str, stderr: str) -> Failure:
    """A Failure from the signal that ended a process, and what it had printed."""
    return _failure(signal, _reason(log_lines(stderr)), ())


def read_failures(text: str) -> tuple[Failure, ...]:
    """The exceptions and crashes in a text, in order."""
    return tuple(sighting.failure for sighting in _sightings(text))


def reported_failure(thread: Thread) -> Failure | None:
    """The failure that the report is about: the last that its author shows in full."""
    return next(iter(reported_failures(thread)), None)


def reported_failures(thread: Thread) -> tuple[Failure, ...]:
    """The reporter's distinct failures, the one that the report is about first."""
    body, *replies = thread.reporter_posts
    failures: dict[str, Failure] = {}
    for post in (body, *map(without_quotes, replies), thread.title):
        ranked = sorted(_sightings(post), key=lambda s: (s.standing, s.line), reverse=True)
        for sighting in ranked:
            if sighting.standing > Standing.ASIDE:
                failures.setdefault(sighting.failure.signature, sighting.failure)
    if not failures and _speaks_of_segfault(thread):
        return (_failure("SIGSEGV", "", ()),)
    return tuple(failures.values())[:_MAX_FAILURES]


def _speaks_of_segfault(thread: Thread) -> bool:
    in_body = "fault" in thread.body.replace("efault", "") and says_segfault(own_prose(thread.body))
    return in_body or says_segfault(thread.title)


def _failure(type_name: str, message: str, frames: Sequence[Frame]) -> Failure:
    if len(frames) > _MAX_FRAMES:
        frames = (*frames[: _MAX_FRAMES // 2], *frames[-_MAX_FRAMES // 2 :])
    return Failure(type_name, message, signature_of(type_name, message), tuple(frames))


def _reason(lines: Sequence[str]) -> str:
    return next(filter(None, map(last_words, reversed(lines))), "")


@lru_cache(maxsize=64)
def _sightings(text: str) -> tuple[_Sighting, ...]:
    found: list[_Sighting] = []
    if any(word in text for word in ("Error", "Exception", "Traceback", 'File "')):
        found += _Scan(log_lines(text)).sightings()
    if may_hold_crash(text):
        found += _crash(log_lines(text), found)
    return tuple(sorted(found, key=lambda sighting: sighting.line))


def _crash(lines: Sequence[str], exceptions: Sequence[_Sighting]) -> list[_Sighting]:
    """The last crash. One inside a sentence, or inside an exception's message, counts for less."""
    taken = {sighting.line for sighting in exceptions}
    signs = [(i, s) for i, line in enumerate(lines) if i not in taken and (s := signal_in(line))]
    if not signs:
        return []
    printed = [(i, s) for i, s in signs if lines[i].count(" ") < 8 or not own_prose(lines[i])]
    index, signal = (printed or signs)[-1]
    reason = _reason(lines) if signal == "SIGABRT" else ""
    standing = Standing.TRACED if printed else Standing.MENTIONED
    return [_Sighting(_failure(signal, reason, ()), standing, index)]


class _Scan:
    """One pass over a post's lines, gathering frames until an exception closes them."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.frames: list[Frame] = []
        self.stack_end = -_MAX_GAP - 1  # the line after the last frame or header
        self.announced = ""  # the class named in a notebook's header
        self.aside_until = -1
        self.in_expectation = False

    def sightings(self) -> Iterator[_Sighting]:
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
            yield _Sighting(_failure(self.announced, "", self.frames), Standing.MENTIONED, index)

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
        elif (section := _SECTION.match(line)) and not line.startswith("# "):
            self.in_expectation = bool(_EXPECTATION.match(section[1] or section[2]))

    def _read_exception(self, index: int) -> tuple[_Sighting, int] | None:
        line = self.lines[index]
        head = self._head(index)
        if head is None:
            return None
        before = line[: head.start(1)]
        core = unwrap(head[1], _unquoted(before, line[head.end() :]), self.lines, index + 1)
        frames = self.frames if index - self.stack_end <= _MAX_GAP else []
        if index <= self.aside_until:
            standing = Standing.ASIDE
        elif frames or core.frames:
            standing = Standing.QUOTED if self.in_expectation else Standing.TRACED
        elif self.in_expectation or not core.message:
            standing = Standing.MENTIONED if core.message else Standing.ASIDE
        else:
            alone = _MODULE_PATH.fullmatch(before.lstrip("`*#> "))
            standing = Standing.QUOTED if alone else Standing.MENTIONED
        failure = _failure(core.type, core.message, (*frames, *core.frames))
        self.frames, self.announced = [], ""
        return _Sighting(failure, standing, index), core.end

    def _head(self, index: int) -> re.Match[str] | None:
        line = self.lines[index]
        closes_stack = index == self.stack_end and bool(self.frames)
        if (closes_stack or self.announced) and (head := _CLOSING_HEAD.match(line)):
            named = head[1] == self.announced
            if named or (closes_stack and _CLASS_LIKE.search(head[0])):
                return head
        if "Error" not in line and "Exception" not in line:
            return None
        head = _HEAD.search(line)
        before = line[max(head.start() - 200, 0) : head.start()] if head else ""
        return None if _NOT_RAISED.search(before) else head


def _unquoted(before: str, message: str) -> str:
    """Cut a message at the mark that closes the quotation in which it stands."""
    opening = before.rstrip("abcdefghijklmnopqrstuvwxyz_.")
    for mark, closer in (("```", "```"), ("**", "**"), ("`", "`"), ('"', '"'), ("“", "”")):
        if opening.endswith(mark) and closer in message:
            pieces = message.split(closer)
            # An odd number of marks: the inner ones pair off, unless the first ends a sentence.
            inner_pairs = len(pieces) % 2 == 0 and pieces[0].endswith(" ")
            return closer.join(pieces[:-1]) if inner_pairs else pieces[0]
    return message

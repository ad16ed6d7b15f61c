"""Scans a post's lines for Python exceptions, and joins each to its stack."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import takewhile

from classifiers.reading.blocks import FENCE
from classifiers.reading.dialects import RAISED
from classifiers.reading.findings import Failure, Frame
from classifiers.reading.frames import frame_at
from classifiers.reading.messages import ERROR_NAME, MAX_MESSAGE, Core, unwrap
from classifiers.signatures.fingerprint import signature_of

_MAX_FRAMES = 200
_MAX_LEAD = 300  # characters before an unusual class
_MAX_GAP = 12  # other lines that may stand between a frame and its exception

_HEAD = re.compile(rf"(?<!\w)({ERROR_NAME})(?: \(see above for traceback\))?[`*]{{0,2}} ?[:：]")
# Straight after a frame, any class name will do: StopIteration, DoesNotExist, socket.timeout.
_CLOSING_HEAD = re.compile(
    rf"(?:{RAISED})?(?:[\w<>]{{1,60}}\.){{0,9}}"
    r"(_?[A-Z][A-Za-z0-9]{2,60}|(?<=\.)(?:[a-z]{0,3}error|timeout))(?::|$)"
)
_CLASS_LIKE = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]|\.|^(?:Exception|Error|Empty|Full|Failed)")
# Without a stack, a class that isn't called an error must be said to be raised, live among
# errors, or sound like one. It opens a line, a code span or a comment.
_UNUSUAL_HEAD = re.compile(
    r"(?:^|`|# ?(?:[-=]+> ?)?|(?P<verb>\b(?:[Rr]aise[sd]|[Tt]hrows|[Ff]ails with):? (?:an? )?`?))"
    r"(?:\w{1,60}\.){0,9}(?P<name>[A-Z][a-z]+[A-Z]\w{2,60}|(?<=\.)(?:[A-Z]\w{2,60}|error)):(?: |$)"
)
_UNUSUAL_CLASS = re.compile(
    r"(?:\bexc|exceptions?|errors?)\.[A-Z]|\.[Ee]rror:"
    r"|\b(?:Invalid|Not?|Cannot|Un(?:known|supported|defined|expected)|Missing|Bad|TooMany"
    r"|Improperly|Stop)[A-Z]"
    r"|NotFound|NotExist|(?:Timeout|Failed|Failure|Denied|Refused|Exceeded|Violation|Mismatch):"
)
_COMMENT = re.compile(r"(?:^|\s)#(?: |$)")
_OMISSION = re.compile(r"[\[(<]?(?:\.{3,}|…|snip)[\])>]?")
_NOTEBOOK_HEADER = re.compile(r"(\w{1,80}?) *Traceback \(most recent call last\)")
_MODULE_PATH = re.compile(r"(?:\w+\.)*")
_NOT_RAISED = re.compile(
    r"(?:\b(?:except|class|catch)|:raises?|Raises:)[ (]+(?:[\w.]+, ?)*[\w.]*$"
    r"|(?:n't|\bnot|\bnever|\bto) (?:raise|throw)s? (?:an? )?`?[\w.]*$"
    r"|\bWARN|\b[WI] [\w/.]+:\d+\]|Warning: |^Cause"
    r"|\b(?:java|android|org|com)\.[\w.]*$|\b(?:[Ee]xpect(?:ed)?|should)\b[^.]*$"
)
_ASIDE = re.compile(
    r"Exception ignored|Error in (?:atexit|sys\.excepthook)|Original stack trace|Caused by op"
    r"|(?:Args|Raises):$"
)
# "I" with the word that leads to it, or a question to the reader.
_SPEECH_RESUMES = re.compile(
    r",? (?:(?:when(?:ever)?|if|while|after|and|but|so|as) )?I(?:'[a-z]+)? [a-z]"
    r"| (?:Can|Could|Does|How \w+) (?:I|(?:any|some)(?:one|body))\b| [Aa]ny \w+\?"
)
_SECTION = re.compile(r"(?:#{1,6} |\*\*)(.{1,80})$|(Expected[\w ]{0,20}):$")
_EXPECTATION = re.compile(r"^(?!.*(?:actual|current|observed)).*\b(?:expect|workaround)", re.I)


class Certainty(IntEnum):
    """How surely a failure is the one that the report is about."""

    ASIDE = 0  # ignored at exit, or shown as what should have happened
    MENTIONED = 1  # inside a sentence or a log line
    QUOTED = 2  # on a line of its own
    TRACED = 3  # with its stack, or a crash


@dataclass(frozen=True)
class FoundException:
    failure: Failure
    standing: Certainty
    line: int


def exceptions_in(lines: Sequence[str]) -> list[FoundException]:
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
        self.in_fence = False
        self.in_group = False  # among the members of an ExceptionGroup

    def sightings(self) -> Iterator[FoundException]:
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
            yield FoundException(
                failure_of(self.announced, "", self.frames), Certainty.MENTIONED, index
            )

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
        elif not line.strip("^~") or _OMISSION.fullmatch(line):
            self.stack_end += self.stack_end == index
            self.aside_until += self.aside_until == index
        elif line.startswith("raise ") and index - self.stack_end <= _MAX_GAP:
            self.stack_end = index + 1  # all that is left of a frame
        elif line.startswith(FENCE):
            self.in_fence ^= line == FENCE
            self.frames = self.frames if self.announced or index - self.stack_end < 2 else []
            self.in_group = False
        elif (section := _SECTION.match(line)) and not line.startswith("# "):
            self.in_expectation = bool(_EXPECTATION.match(section[1] or section[2]))

    def _read_exception(self, index: int) -> tuple[FoundException, int] | None:
        line = self.lines[index]
        head = self._head(index)
        if head is None:
            return None
        name = head.lastindex or 0
        before = line[: head.start(name)].removeprefix(RAISED)
        core = self._core(head[name], before, head, index)
        frames = self.frames if index - self.stack_end <= _MAX_GAP else []
        if index <= self.aside_until:
            standing = Certainty.ASIDE
        elif frames or core.frames or index == self.stack_end:
            lesser = self.in_expectation or self.in_group
            standing = Certainty.QUOTED if lesser else Certainty.TRACED
        elif self.in_expectation or not (core.message or line.startswith(RAISED)):
            standing = Certainty.MENTIONED if core.message else Certainty.ASIDE
        else:
            alone = _MODULE_PATH.fullmatch(before.lstrip("`*#> ")) or _COMMENT.search(before)
            standing = Certainty.QUOTED if alone else Certainty.MENTIONED
        failure = failure_of(core.type, core.message, (*frames, *core.frames))
        self.frames, self.announced = [], ""
        self.in_group = self.in_group or "sub-exception" in core.message
        return FoundException(failure, standing, index), core.end

    def _core(self, name: str, before: str, head: re.Match[str], index: int) -> Core:
        first = _unquoted(before, self.lines[index][head.end() :])
        if not head[0].rstrip().endswith((":", "：")):
            return Core(name, "", (), index + 1)
        if not _COMMENT.search(before):
            printed = self.in_fence or head.string.startswith(RAISED)
            return unwrap(name, first, self.lines, index + 1, printed)
        # A message in a comment goes on only in comments, and never into the code below.
        below = takewhile(_COMMENT.match, self.lines[index + 1 : index + _MAX_GAP])
        core = unwrap(name, first, [line.lstrip("# ") for line in below], 0)
        return replace(core, end=index + 1 + core.end)

    def _head(self, index: int) -> re.Match[str] | None:
        line = self.lines[index]
        closes_stack, marked = index == self.stack_end, line.startswith(RAISED)
        if (closes_stack or marked or self.announced) and (head := _CLOSING_HEAD.match(line)):
            if marked or head[1] == self.announced:
                return head
            if closes_stack and (_CLASS_LIKE.search(head[0]) or self._was_raised(head[1], index)):
                return head
        if ":" not in line and "：" not in line:
            return None
        usual = _HEAD.search(line) if "Error" in line or "Exception" in line else None
        head = _UNUSUAL_HEAD.search(line, 0, min(usual.start() if usual else _MAX_LEAD, _MAX_LEAD))
        if not head or not (head["verb"] or _UNUSUAL_CLASS.search(head[0])):
            head = usual
        start = head.start(head.lastindex or 0) if head else 0
        return None if _NOT_RAISED.search(line[max(start - 200, 0) : start]) else head

    def _was_raised(self, name: str, index: int) -> bool:
        """Whether the stack's last line raises a class that is a plain word, such as `Abort`."""
        code = self.frames[-1].code if self.frames else self.lines[index - 1]
        return code.startswith("raise ") and name in re.findall(r"\w+", code)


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

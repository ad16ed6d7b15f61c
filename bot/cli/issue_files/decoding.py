"""From a file's bytes to its lines: compression, encodings, line ends and limits on size."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from typing import IO, Any

from bot.text_encoding import UNICODE, encoding_of

MEGABYTE = 2**20
MAX_LINE = 256 * MEGABYTE  # `gh issue list --json` writes everything on one line
MAX_EXPANSION = 200  # issue text shrinks by a factor of 3 to 30
FREE_EXPANSION = 16 * MEGABYTE
FORMATS = "give JSON, JSON Lines or plain text"
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")  # a tenth of any packed file's bytes


class UnreadableError(Exception):
    """Nothing more can be read from this file."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class _Metered(io.RawIOBase):
    """Counts what is read, and shows its first bytes beforehand, even from a slow pipe."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile, packed: "_Metered | None" = None) -> None:
        self._stream = stream
        self._packed = packed
        self.head = self._unread = stream.read(512)
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # read1 hands over what was sound before a gzip file's broken end; read would drop it.
        read = getattr(self._stream, "read1", self._stream.read)
        chunk = self._unread[: len(buffer)] or read(len(buffer))
        self._unread = self._unread[len(chunk) :]
        buffer[: len(chunk)] = chunk
        self.count += len(chunk)
        if self._packed and self.count > max(FREE_EXPANSION, self._packed.count * MAX_EXPANSION):
            raise UnreadableError(
                f"it unpacks to more than {MAX_EXPANSION} times its size, which is the limit"
            )
        return len(chunk)


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    """Yields a file's lines. Bytes that are not UTF-8 are escaped, and spoil only their line.

    A line over the limit is cut just past it, for `size_fault` to find.
    """
    count = 0
    try:
        source = _Metered(stream)
        if source.head.startswith(b"\x1f\x8b"):
            source = _Metered(gzip.GzipFile(fileobj=io.BufferedReader(source)), packed=source)
        encoding = encoding_of(source.head, UNICODE)
        if len(_CONTROL.findall(source.head.decode(encoding, "replace"))) > len(source.head) / 25:
            raise UnreadableError(f"this is a binary file; {FORMATS}")
        with io.TextIOWrapper(io.BufferedReader(source), encoding, "surrogateescape") as text:
            while line := text.readline(MAX_LINE + 1):
                count += 1
                rest = line if len(line) > MAX_LINE else ""
                while rest and not rest.endswith("\n"):
                    rest = text.readline(MEGABYTE)
                yield line.removeprefix("\ufeff")  # files joined with `cat` have several
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UnreadableError("the gzip data is damaged or cut short", count + 1) from None
    except UnicodeError:
        raise UnreadableError("the text is damaged or cut short", count + 1) from None


def size_fault(line: str) -> str | None:
    too_long = len(line) > MAX_LINE
    return f"the line is longer than the limit of {MAX_LINE // MEGABYTE} MB" if too_long else None


def encoding_fault(text: str) -> tuple[int, str] | None:
    """How many lines into `text` its first undecoded byte is, and a message."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        cause = f"byte 0x{ord(text[error.start]) & 0xFF:02x} is not UTF-8; save the file as UTF-8"
        return text.count("\n", 0, error.start), cause
    return None

"""From a file's bytes to its lines: compression, encodings, line ends and limits on size."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from typing import IO, Any

MEGABYTE = 2**20
MAX_LINE = 256 * MEGABYTE  # `gh issue list --json` writes everything on one line
MAX_EXPANSION = 200  # issue text shrinks by a factor of 3 to 30
FREE_EXPANSION = 16 * MEGABYTE

_UNDECODED = re.compile("[\udc80-\udcff]")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive or an Office document",
    b"BZh91AY": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}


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
    """Bytes that are not UTF-8 come through escaped, so that they spoil only their own line.

    A line over the limit is cut just past it, for `size_fault` to find.
    """
    count = 0
    try:
        source = _Metered(stream)
        if source.head.startswith(b"\x1f\x8b"):
            source = _Metered(gzip.GzipFile(fileobj=io.BufferedReader(source)), packed=source)
        encoding = _encoding(source.head)
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
        with io.TextIOWrapper(io.BufferedReader(source), encoding, errors) as text:
            while line := text.readline(MAX_LINE + 1):
                count += 1
                rest = line if len(line) > MAX_LINE else ""
                while rest and not rest.endswith("\n"):
                    rest = text.readline(MEGABYTE)
                yield line.removeprefix("\ufeff")  # files joined with `cat` have several
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UnreadableError("the gzip data is damaged or cut short", count + 1) from None


def size_fault(line: str) -> str | None:
    too_long = len(line) > MAX_LINE
    return f"the line is longer than the limit of {MAX_LINE // MEGABYTE} MB" if too_long else None


def encoding_fault(text: str) -> tuple[int, str] | None:
    """How many lines into `text` its first undecoded byte is, and a message."""
    found = None if text.isascii() else _UNDECODED.search(text)
    if not found:
        return None
    cause = f"byte 0x{ord(found[0]) - 0xDC00:02x} is not UTF-8; save the file as UTF-8"
    return text.count("\n", 0, found.start()), cause


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    for mark, name in _OTHER_FORMATS.items():
        if head.startswith(mark):
            raise UnreadableError(f"this is {name}; give JSON, JSON Lines or plain text")
    if head[257:262] == b"ustar":
        raise UnreadableError("this is a tar archive; unpack it and give the folder")
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 20:
        return "utf-16-be" if even > odd else "utf-16-le"
    if even + odd > len(head) / 20:
        raise UnreadableError("this is a binary file; give JSON, JSON Lines or plain text")
    return "utf-8"

"""Turns the bytes of a user's file into text."""

from collections.abc import Sequence

import chardet

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def encoding_of(content: bytes, among: Sequence[str]) -> str:
    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=among, no_match_encoding="utf-8"
    )
    return found["encoding"] or "utf-8"


def decode(content: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252."""
    return content.decode(encoding_of(content, (*UNICODE, "cp1252")), errors="replace")

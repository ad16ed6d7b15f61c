"""Finds the JSON values in a text, with the line that each begins on."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from bot.cli.issue_files.decoding import encoding_fault

_DECODER = json.JSONDecoder(strict=False)  # tolerates a raw tab in a string
_TOKEN = re.compile(r"[^\s,]")


@dataclass(frozen=True)
class Fault:
    cause: str


def json_values(text: str, line: int) -> Iterator[tuple[int, object]]:
    """Each value, or a Fault where the JSON breaks. An array gives its elements."""
    position = counted = depth = 0
    while token := _TOKEN.search(text, position):
        start = token.start()
        line += text.count("\n", counted, start)
        counted = start
        if token[0] == ("]" if depth else "["):
            depth, position = 1 - depth, start + 1
            continue
        try:
            value, position = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            lines_in, cause = _explain(error, text, start)
            yield line + lines_in, Fault(cause)
            return
        if fault := encoding_fault(text[start:position]):
            yield line + fault[0], Fault(fault[1])
        else:
            yield line, value
    if depth:
        yield line, Fault("the list is never closed: the file seems to be cut short")


def _explain(error: Exception, text: str, start: int) -> tuple[int, str]:
    if isinstance(error, RecursionError):
        return 0, "the JSON is nested too deeply"
    if not isinstance(error, json.JSONDecodeError):
        return 0, "a number has too many digits"
    end = len(text.rstrip())
    if error.pos >= end or error.msg.startswith("Unterminated"):
        return text.count("\n", start, min(error.pos, end)), "not valid JSON: it is cut short"
    cause = f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
    rest = "; the rest of the file was not read" if "\n" in text[error.pos : end] else ""
    return text.count("\n", start, error.pos), cause + rest

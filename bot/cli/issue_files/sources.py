"""Tells what a source holds, and reads its issues."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO

from bot.cli.issue_files.decoding import (
    MEGABYTE,
    UnreadableError,
    encoding_fault,
    read_lines,
    size_fault,
)
from bot.cli.issue_files.json_values import Fault, json_values
from bot.errors import ReprobotError
from classifiers.issue_format import IssueFormatError, thread_from_json
from classifiers.issue_values import repository_name
from classifiers.pasted_thread import thread_from_text
from classifiers.thread import UNNAMED_REPO, Thread

MAX_JSON_DOCUMENT = 256 * MEGABYTE
MAX_TEXT_DOCUMENT = 16 * MEGABYTE

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_JSON_SUFFIXES = (".json", *_LINES_SUFFIXES)
_TEXT_SUFFIXES = (".txt", ".md", ".markdown")
_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_START = re.compile(r'\s*(\{\s*("|$)|\[[\s[]*(\{|\]\s*$|$))')

_Found = Iterator[tuple[int | None, Thread | Fault]]


def read_threads(
    source: str,
    repo: str | None,
    on_error: Callable[[str], None],
    *,
    require_repo: bool = False,
) -> Iterator[Thread]:
    """The issues in a file, in a folder's files or (`-`) on standard input, in order.

    `repo` serves the issues that name no repository; without it they are in UNNAMED_REPO, or are
    faults under `require_repo`. `on_error` gets "file:line: cause" for each fault, and reading
    goes on. A source that does not exist raises ReprobotError.
    """
    try:
        repo = repository_name(repo)
    except IssueFormatError as error:
        raise ReprobotError(f"--{error}") from None
    for path in _files(source):
        name = str(path or "standard input")
        found = None
        for line, found in _read_file(path, repo):
            where = f"{name}:{line}" if line else name
            if isinstance(found, Fault):
                on_error(f"{where}: {found.cause}")
            elif found.repo:
                yield found
            elif require_repo:
                on_error(f"{where}: the issue names no repository; give --repo OWNER/NAME")
            else:
                yield replace(found, repo=UNNAMED_REPO)
        if found is None:
            on_error(f"{name}: it holds no issues (pull requests are passed over)")


def _files(source: str) -> Iterable[Path | None]:
    if source == "-":
        return [None]
    root = Path(source)
    if not source or not root.exists():
        raise ReprobotError(f"{source}: no such file or folder")
    if not root.is_dir():
        return [root]
    files = [
        path
        for path in root.rglob("*")
        if _suffix(path) in _JSON_SUFFIXES + _TEXT_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(root).parts)
        and path.is_file()
    ]
    if not files:
        raise ReprobotError(f"{source}: the folder has no .json, .jsonl, .txt or .md files")
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(12), str(path)))


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _read_file(path: Path | None, repo: str) -> _Found:
    try:
        if path is None:
            yield from _read_stream(sys.stdin.buffer, "", repo)
        else:
            with path.open("rb") as stream:
                yield from _read_stream(stream, _suffix(path), repo)
    except UnreadableError as error:
        yield error.line, Fault(str(error))
    except OSError as error:
        yield None, Fault(error.strerror or str(error))


def _read_stream(stream: IO[bytes], suffix: str, repo: str) -> _Found:
    if suffix in _TABLE_SUFFIXES:
        raise UnreadableError("tables are not read; give JSON, JSON Lines or plain text")
    lines = read_lines(stream)
    start, first = next(((n, line) for n, line in enumerate(lines, 1) if line.strip()), (0, ""))
    if not first:
        raise UnreadableError("it is empty")
    if suffix not in _JSON_SUFFIXES and not _looks_like_json(first, suffix):
        text = _joined(chain([first], lines), MAX_TEXT_DOCUMENT, "a text file")
        yield _from_text(text, start, repo)
    elif _is_object(first) or (suffix in _LINES_SUFFIXES and first.strip() not in ("{", "[", "[{")):
        for number, line in enumerate(chain([first], lines), start):
            if fault := size_fault(line):
                yield number, Fault(fault)
            else:
                yield from _from_json(line, number, repo)
    else:
        text = _joined(chain([first], lines), MAX_JSON_DOCUMENT, "one JSON document")
        yield from _from_json(text, start, repo)


def _looks_like_json(first: str, suffix: str) -> bool:
    """A title may begin with a bracket, and `gh ... > issues.txt` is JSON all the same."""
    if suffix in _TEXT_SUFFIXES and not first.rstrip().endswith(("{", "[", "}", "]")):
        return False
    return bool(_JSON_START.match(first))


def _is_object(line: str) -> bool:
    try:
        return line.lstrip().startswith("{") and isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _joined(lines: Iterable[str], limit: int, what: str) -> str:
    kept, size = [], 0
    for line in lines:
        size += len(line)
        if size > limit:
            raise UnreadableError(f"it is over the limit of {limit // MEGABYTE} MB for {what}")
        kept.append(line)
    return "".join(kept)


def _from_text(text: str, start: int, repo: str) -> tuple[int | None, Thread | Fault]:
    if fault := encoding_fault(text):
        return start + fault[0], Fault(fault[1])
    try:
        return None, thread_from_text(text, repo)
    except IssueFormatError as error:
        return None, Fault(str(error))


def _from_json(text: str, start: int, repo: str) -> _Found:
    for line, value in json_values(text, start):
        if isinstance(value, Fault):
            yield line, value
            continue
        for issue in _unwrapped(value):
            if not _is_pull_request(issue):  # GitHub lists them among the issues
                yield line, _thread(issue, repo)


def _unwrapped(value: object) -> list[object]:
    """The issues of a search result, or of one page under `gh api --paginate --slurp`."""
    match value:
        case {"items": list(issues)} | {"issues": list(issues)} | {"nodes": list(issues)}:
            return issues
        case [dict(), *_] | []:
            return list(value)
    return [value]


def _is_pull_request(issue: object) -> bool:
    match issue:
        case {"pull_request": dict()} | {"issue": {"pull_request": dict()}}:
            return True
    return False


def _thread(issue: object, repo: str) -> Thread | Fault:
    try:
        return thread_from_json(issue, repo)
    except IssueFormatError as error:
        number = issue.get("number") if isinstance(issue, dict) else None
        return Fault(f"issue {number}: {error}" if type(number) is int else str(error))

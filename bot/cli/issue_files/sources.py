"""Tells what a source holds, and reads its issues."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from bot.cli.issue_files.decoding import (
    FORMATS,
    MEGABYTE,
    UnreadableError,
    encoding_fault,
    read_lines,
    size_fault,
)
from bot.cli.issue_files.json_values import Fault, json_values
from bot.errors import ReprobotError
from classifiers.issue_format import IssueFormatError, repository_of, thread_from_json
from classifiers.issue_lists import PULL_REQUEST, issues_in, other_kind, require_issue
from classifiers.pasted_thread import issue_from_text
from classifiers.thread import UNNAMED_REPO, Thread

MAX_JSON_DOCUMENT = 256 * MEGABYTE
MAX_TEXT_DOCUMENT = 16 * MEGABYTE

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_JSON_SUFFIXES = (".json", *_LINES_SUFFIXES)
_TEXT_SUFFIXES = (".txt", ".md", ".markdown")
_OTHER_SUFFIX = re.compile(r"\.([ct]sv|m?html?|xml|ya?ml|eml|rtf|pdf)")
# A page, rich text, `gh api --include`, JSON in a terminal's colours, and `gh issue list`.
_OTHER_START = re.compile(
    r"(?i)\s*(<!doctype html|<html|\{\\rtf|%pdf-|http/[\d.]+ 200 ok$"
    r"|\x1b\[[\d;]*m[\[{]\x1b\[0?m$|#?\d+(\t.*){3})"
)
_JSON_START = re.compile(r'\s*(\{\s*(["\']|$)|\[[\s[]*(\{|\]\s*$|$))')

_Found = Iterator[tuple[int | None, object]]  # a line, and an issue's JSON or a Fault


def read_threads(
    source: str,
    repo: str | None,
    on_error: Callable[[str], None],
    *,
    require_repo: bool = False,
    clash: Callable[[Thread, str], str | None] | None = None,
) -> Iterator[Thread]:
    """The issues in a file, in a folder's files or (`-`) on standard input, in order.

    `repo` serves the issues that name no repository; without it they are in UNNAMED_REPO, or are
    faults under `require_repo`. `on_error` gets "file:line: cause" for each fault, and reading
    goes on. `clash` is given each issue and the repository that it names itself, and may answer
    with a fault. A source that does not exist raises ReprobotError.
    """
    try:
        repo = repository_of({"repo": repo})
    except IssueFormatError as error:
        raise ReprobotError(f"--{error}") from None
    for path in _files(source):
        name = str(path or "standard input")
        kinds: set[str | None] = set()
        for line, issue in _read_file(path):
            kinds.add(kind := other_kind(issue))
            if kind == PULL_REQUEST:  # GitHub lists them among the issues
                continue
            found = issue if isinstance(issue, Fault) else _thread(issue, repo, require_repo)
            if clash and isinstance(found, Thread):
                cause = clash(found, repository_of(issue))
                found = Fault(cause) if cause else found
            if isinstance(found, Fault):
                on_error(f"{name}:{line}: {found.cause}" if line else f"{name}: {found.cause}")
            else:
                yield found
        if kinds == {PULL_REQUEST}:
            on_error(f"{name}: it holds only pull requests, and no issues")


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


def _read_file(path: Path | None) -> _Found:
    try:
        if path is None:
            yield from _read_stream(sys.stdin.buffer, "")
        else:
            with path.open("rb") as stream:
                yield from _read_stream(stream, _suffix(path))
    except UnreadableError as error:
        yield error.line, Fault(str(error))
    except OSError as error:
        yield None, Fault(error.strerror or str(error))


def _read_stream(stream: IO[bytes], suffix: str) -> _Found:
    lines = read_lines(stream)
    start, first = next(((n, line) for n, line in enumerate(lines, 1) if line.strip()), (0, ""))
    if not first:
        raise UnreadableError("it is empty")
    second = "".join(islice(lines, 1))
    lines = chain([first, second], lines)
    if suffix not in _JSON_SUFFIXES and not _looks_like_json(first, suffix):
        if _is_other_text(first[:2000], suffix):
            others = "tables, markup, and output with headers or colours are not read"
            raise UnreadableError(f"{others}; {FORMATS}, as gh's --json does")
        yield _from_text(_joined(lines, MAX_TEXT_DOCUMENT, "a text file"), start)
    elif _is_json_lines(first, second, suffix):
        for number, line in enumerate(lines, start):
            fault = size_fault(line)
            yield from [(number, Fault(fault))] if fault else _from_json(line, number)
    else:
        yield from _from_json(_joined(lines, MAX_JSON_DOCUMENT, "one JSON document"), start)


def _is_other_text(first: str, suffix: str) -> bool:
    """Whether it would wrongly pass for one issue, with its first line as the title."""
    cells = {cell.strip().strip('"') for cell in re.split(r"[,;\t]", first.lower())}
    is_table = "title" in cells and {"body", "number"} & cells
    return bool(is_table or _OTHER_SUFFIX.fullmatch(suffix) or _OTHER_START.match(first))


def _is_json_lines(first: str, second: str, suffix: str) -> bool:
    if first.strip() in ("{", "[", "[{"):
        return False
    after_a_bad_line = first.startswith("{") and second.startswith("{") and _is_object(second)
    return suffix in _LINES_SUFFIXES or _is_object(first) or after_a_bad_line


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


def _from_text(text: str, start: int) -> tuple[int | None, object]:
    if fault := encoding_fault(text):
        return start + fault[0], Fault(fault[1])
    try:
        return None, issue_from_text(text)
    except IssueFormatError as error:
        return None, Fault(str(error))


def _from_json(text: str, start: int) -> _Found:
    return ((line, issue) for line, value in json_values(text, start) for issue in issues_in(value))


def _thread(issue: object, repo: str, require_repo: bool) -> Thread | Fault:
    try:
        require_issue(issue)
        thread = thread_from_json(issue, repo)
    except IssueFormatError as error:
        number = issue.get("number") if isinstance(issue, dict) else None
        return Fault(f"issue {number}: {error}" if type(number) is int else str(error))
    if require_repo and not thread.repo:
        return Fault("the issue names no repository; give --repo OWNER/NAME")
    return thread if thread.repo else replace(thread, repo=UNNAMED_REPO)

"""Reads `/triage` commands out of a comment."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from markdown_it import MarkdownIt

MAX_COMMANDS = 10
VERSION = re.compile(r"v?([0-9][0-9a-z.+!-]{0,39})", re.IGNORECASE)


@dataclass(frozen=True)
class Syntax:
    usage: str
    meaning: str
    argument: re.Pattern[str] = re.compile("()")


_PREFIX = "/triage"
_SLASH_WORD = re.compile(r"(?<!\S)/\w")
_BLOCKS = MarkdownIt("commonmark").disable("inline")
# Code spans and HTML that can hold a line break, and so a line that looks like a command.
_ENCLOSING = re.compile(r"`+|<!--|-->|</?(?:code|pre|blockquote)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Command:
    verb: str  # or "unknown"
    argument: str = ""
    meant: str | None = None  # the nearest to an unknown one


def read_commands(comment: str, verbs: Mapping[str, Syntax]) -> tuple[Command, ...]:
    """A command is a line of its own, outside quotes, lists and code."""
    if not _SLASH_WORD.search(comment):
        return ()
    commands, in_html = [], 0
    for token in _BLOCKS.parse(comment):
        if token.type not in ("html_block", "inline") or token.level > 1:
            continue
        span = None
        for line in token.content.splitlines():
            words = line.lower().split()
            plain = token.type == "inline" and not span and not in_html
            if plain and words and _is_prefix(words[0]):
                commands.append(_command(verbs, *words))
            for mark in _ENCLOSING.findall(line):
                if mark.startswith("`"):
                    span = None if span == mark else span or mark
                elif not span:
                    in_html = max(in_html + (-1 if mark.startswith(("</", "-")) else 1), 0)
    return tuple(commands[:MAX_COMMANDS])


def _is_prefix(word: str) -> bool:
    """Or a slip of the fingers for it. A longer word, such as /triaged, may be another bot's."""
    if word.startswith(_PREFIX):
        return word.rstrip(":,.") == _PREFIX
    return word.startswith("/") and bool(difflib.get_close_matches(word[:20], [_PREFIX], 1, 0.85))


def _command(verbs: Mapping[str, Syntax], prefix: str, word: str = "again", *rest: str) -> Command:
    word = "minimise" if word == "minimize" else word
    for verb, syntax in verbs.items():
        given = syntax.argument.fullmatch(" ".join(rest))
        if (prefix, word) == (_PREFIX, verb) and given:
            return Command(verb, given[1])
    close = difflib.get_close_matches(word[:20], verbs, n=1)
    return Command("unknown", meant=next(iter(close), None))

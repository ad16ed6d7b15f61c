"""Reads `/triage` commands out of a comment."""

import re
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt

Verb = Literal["again", "repro", "bisect", "duplicate", "not-duplicate", "off", "on", "unknown"]

MAX_COMMANDS = 10
VERSION = re.compile(r"v?([0-9][0-9a-z.+!-]{0,39})", re.IGNORECASE)

_ARGUMENTS: dict[Verb, re.Pattern[str]] = {
    "repro": VERSION,
    "duplicate": re.compile(r"(?:of )?#?([1-9][0-9]{0,8})"),
    "bisect": re.compile("()"),
    "not-duplicate": re.compile("()"),
    "off": re.compile("()"),
    "on": re.compile("()"),
}
_BLOCKS = MarkdownIt("commonmark").disable("inline")
# Code spans and HTML that can hold a line break, and so a line that looks like a command.
_ENCLOSING = re.compile(r"`+|<!--|-->|</?(?:code|pre|blockquote)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Command:
    verb: Verb
    argument: str = ""


def read_commands(comment: str) -> tuple[Command, ...]:
    """A command is a line of its own, outside quotes, lists and code."""
    if "/triage" not in comment.lower():
        return ()
    commands, in_html = [], 0
    for token in _BLOCKS.parse(comment):
        if token.type not in ("html_block", "inline") or token.level > 1:
            continue
        span = None
        for line in token.content.splitlines():
            words = line.lower().split()
            if token.type == "inline" and words[:1] == ["/triage"] and not span and not in_html:
                commands.append(_command(words[1:]))
            for mark in _ENCLOSING.findall(line):
                if mark.startswith("`"):
                    span = None if span == mark else span or mark
                elif not span:
                    in_html = max(in_html + (-1 if mark.startswith(("</", "-")) else 1), 0)
    return tuple(commands[:MAX_COMMANDS])


def _command(words: list[str]) -> Command:
    if not words:
        return Command("again")
    for verb, pattern in _ARGUMENTS.items():
        if verb == words[0] and (given := pattern.fullmatch(" ".join(words[1:]))):
            return Command(verb, given[1])
    return Command("unknown")

"""Reads `/triage` commands out of a comment."""

import difflib
import re
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt

Verb = Literal[
    "again",
    "repro",
    "bisect",
    "minimise",
    "duplicate",
    "close-duplicate",
    "not-duplicate",
    "hold",
    "release",
    "off",
    "on",
    "help",
    "unknown",
]

MAX_COMMANDS = 10
VERSION = re.compile(r"v?([0-9][0-9a-z.+!-]{0,39})", re.IGNORECASE)
_ISSUE = re.compile(r"(?:of )?#?([1-9][0-9]{0,8})")


@dataclass(frozen=True)
class Syntax:
    usage: str
    meaning: str
    argument: re.Pattern[str] = re.compile("()")


VERBS: dict[Verb, Syntax] = {
    "again": Syntax("/triage", "Look at the issue again, and run its code anew"),
    "repro": Syntax(
        "/triage repro VERSION",
        "Also run the code on that release, on `main` or on `#PULL`",
        re.compile(r"v?([0-9][0-9a-z.+!-]{0,39}|main|#[1-9][0-9]{0,8})"),
    ),
    "bisect": Syntax("/triage bisect", "Find the release that fixed or broke it"),
    "minimise": Syntax("/triage minimise", "Make a minimal example and a regression test"),
    "duplicate": Syntax(
        "/triage duplicate #NUMBER",
        "Link the issue that this one repeats. Nothing is closed",
        _ISSUE,
    ),
    "close-duplicate": Syntax(
        "/triage close-duplicate #NUMBER", "Link it, and close this one as its duplicate", _ISSUE
    ),
    "not-duplicate": Syntax("/triage not-duplicate", "Take back the links to earlier issues"),
    "hold": Syntax("/triage hold", "Keep the results of this issue private"),
    "release": Syntax("/triage release", "Let held results be posted"),
    "off": Syntax("/triage off", "Leave this issue alone"),
    "on": Syntax("/triage on", "Follow this issue again"),
    "help": Syntax("/triage help", "Show this list"),
}
_PREFIX = "/triage"
_SLASH_WORD = re.compile(r"(?<!\S)/\w")
_BLOCKS = MarkdownIt("commonmark").disable("inline")
# Code spans and HTML that can hold a line break, and so a line that looks like a command.
_ENCLOSING = re.compile(r"`+|<!--|-->|</?(?:code|pre|blockquote)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Command:
    verb: Verb
    argument: str = ""
    meant: Verb | None = None  # the nearest to an unknown one


def read_commands(comment: str) -> tuple[Command, ...]:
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
                commands.append(_command(*words))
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


def _command(prefix: str, word: str = "again", *rest: str) -> Command:
    word = "minimise" if word == "minimize" else word
    for verb, syntax in VERBS.items():
        given = syntax.argument.fullmatch(" ".join(rest))
        if (prefix, word) == (_PREFIX, verb) and given:
            return Command(verb, given[1])
    close = difflib.get_close_matches(word[:20], VERBS, n=1)
    return Command("unknown", meant=next((verb for verb in VERBS if verb in close), None))

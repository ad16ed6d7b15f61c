"""Puts other people's text into Markdown so that it stays text and mentions nobody."""

import re
from collections.abc import Sequence

from bot.masking import masked

_ZERO_WIDTH_SPACE = "\u200b"
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&!$]")
_OWN_SPAN = re.compile(r"(`[\w.]{1,80}`|`python -c`)")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def _one_line(text: str, limit: int) -> str:
    line = " ".join(masked(_CONTROLS.sub("", text)).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def _fence_for(text: str, shortest: int) -> str:
    return "`" * max(shortest, max(map(len, re.findall(r"`+", text)), default=0) + 1)


def span(text: str, limit: int = 160) -> str:
    line = _one_line(text, limit).replace("@", f"@{_ZERO_WIDTH_SPACE}")
    fence, pad = _fence_for(line, 1), " " * ("`" in line or not line)
    return f"{fence}{pad}{line}{pad}{fence}"


def block(text: str, language: str = "text", most_lines: int | None = None) -> str:
    lines = masked(_CONTROLS.sub("", text)).strip("\n").split("\n")
    if most_lines is not None:
        cut = len(lines) - most_lines
        lines = [line if len(line) <= 400 else line[:399] + "…" for line in lines[:most_lines]]
        lines += [f"… {cut} more lines"] * (cut > 0)
    body = "\n".join(lines)
    fence = _fence_for(body, 3)
    return f"{fence}{language}\n{body}\n{fence}"


def plain(text: str, limit: int = 300) -> str:
    """Escapes one of the bot's own sentences, which may quote a name or a tool's message."""
    parts = _OWN_SPAN.split(_one_line(text, limit))
    return "".join(part if place % 2 else _inert(part) for place, part in enumerate(parts))


def _inert(text: str) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", text)
    return re.sub(
        r"@|#(?=\d)|:(?=//)|\bwww(?=\.)|\bGH(?=-\d)", rf"\g<0>{_ZERO_WIDTH_SPACE}", escaped
    )


def link(label: str, url: str | None) -> str:
    safe = url and re.fullmatch(r"https?://[\w.:/#-]{1,300}", url)
    return f"[{label}]({url})" if safe else label


def folded(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def issue(repo: str | None, number: int, here: str) -> str:
    return (
        f"#{number}" if repo is None or repo.lower() == here.lower() else f"{plain(repo)}#{number}"
    )


def with_spans(words: str) -> str:
    """Its code, which is the reporter's, stands between backticks and holds none."""
    parts = words.split("`")
    spaced = (span(part) if place % 2 else plain(part) for place, part in enumerate(parts))
    return " ".join(filter(None, spaced))

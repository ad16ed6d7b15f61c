"""Splits a post into prose and fenced blocks, forgiving the ways people mistype fences."""

import re
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt

# Only fences are parsed: code pasted without one must keep its indentation, and Markdown's other
# block rules would cut it into lists, headings and quotes.
_FENCES = MarkdownIt("zero").enable("fence").disable(["inline", "text_join"])
_ANSI = re.compile(r"\x1b\[[0-9;]{0,20}[A-Za-z]")
_LANGUAGE = re.compile(r"[\w+#.-]{0,20}( ?\d)?( \w+=\S+)?")
_SPACES = str.maketrans({"\xa0": " ", "\u200b": None, "\ufeff": None, "\x00": None})


@dataclass(frozen=True)
class Block:
    text: str
    fenced: bool = False
    language: str = ""


def normalise(text: str) -> str:
    """Unix line ends, plain spaces and no terminal colours."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii() or "\x00" in text:
        text = text.translate(_SPACES)
    return _ANSI.sub("", text)


@lru_cache(maxsize=128)
def split_blocks(post: str) -> tuple[Block, ...]:
    """The post's blocks in order, without its HTML comments."""
    text = without_html_comments(normalise(post))
    if "```" not in text and "~~~" not in text:
        return (Block(text),) if text.strip() else ()
    lines = _fences_on_own_lines(text.split("\n"))
    blocks, position = [], 0
    for token in _FENCES.parse("\n".join(lines)):
        if token.type == "fence" and token.map:
            blocks.append(Block("\n".join(lines[position : token.map[0]])))
            blocks.append(Block(token.content.rstrip("\n"), True, token.info.strip().lower()))
            position = token.map[1]
    blocks.append(Block("\n".join(lines[position:])))
    return tuple(block for block in blocks if block.text.strip())


def without_html_comments(text: str) -> str:
    kept, position = [], 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        kept.append(text[position:start])
        position = end + 3
    return "".join([*kept, text[position:]])


def _fences_on_own_lines(lines: list[str]) -> list[str]:
    """Break a line such as "```import x" or "f(x)```" where its author meant the fence to be."""
    mended: list[str] = []
    opener = ""
    for line in lines:
        bare = line.strip()
        if "```" not in bare:
            mended.append(line)
        elif not opener:
            parts, opener = _opening(line)
            mended += parts
        elif bare.startswith(opener):
            mended += [opener, bare.lstrip("`")]
            opener = ""
        elif bare.endswith(opener):
            mended += [line.rstrip().rstrip("`"), opener]
            opener = ""
        else:
            mended.append(line)
    return mended


def _opening(line: str) -> tuple[list[str], str]:
    """The lines to put in this one's place, and the fence that they leave open."""
    before, _, after = line.partition("```")
    rest = after.lstrip("`")
    fence = "`" * (3 + len(after) - len(rest))
    if "```" in rest:
        inner, _, tail = rest.partition("```")
        alone = not before.strip() and not tail.strip("` ")
        return ([fence, inner.strip(), fence] if alone else [line]), ""
    if before.lstrip().startswith(">"):
        return [line], ""
    lead, indent = ([before], "") if before.strip() else ([], before)
    if _LANGUAGE.fullmatch(rest.strip()):
        return [*lead, indent + fence + rest.strip()], fence
    return [*lead, fence, rest.strip().removeprefix("python ")], fence

"""Splits a post into prose and fenced blocks, forgiving the ways people mistype fences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

FENCE = "```"
_ANSI = re.compile(r"\x1b\[[0-9;]{0,20}[A-Za-z]")
_LANGUAGE = re.compile(r"[\w+#.-]{0,20}( ?\d)?( \w+=\S+)?")
_TILDES = re.compile(r" {0,3}~{3,}[^~^]*")  # not a traceback's or a compiler's underlining
_SPACES = str.maketrans({"\xa0": " ", "\u200b": None, "\ufeff": None})
_BLANKS = " \t\xa0\u200b\ufeff"
# A fence, a code span and a string that is assigned or passed all shield a comment marker.
_COMMENT_OR_CODE = re.compile(
    r"""<!--|\n|```(?:.*?```|.*)|`[^`\n]+`|[=(] ?[bfru]{0,2}(?:"[^"\n]*"|'[^'\n]*')"""
)


@dataclass(frozen=True)
class Block:
    text: str  # with plain spaces, for matching
    fenced: bool = False
    language: str = ""
    # The same lines with their no-break and zero-width characters, which matter in a string.
    raw: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "raw", self.raw or self.text)


def normalise(text: str) -> str:
    """Unix line ends, plain spaces and no terminal colours."""
    return plain_spaces(_plain_lines(text))


def plain_spaces(text: str) -> str:
    return text if text.isascii() else text.translate(_SPACES)


def _plain_lines(text: str) -> str:
    return _ANSI.sub("", text.replace("\r\n", "\n").replace("\r", "\n").replace("\x00", ""))


@lru_cache(maxsize=256)
def split_blocks(post: str) -> tuple[Block, ...]:
    """The post's blocks in order, without the HTML comments in its prose."""
    blocks = _Scan(_plain_lines(post)).blocks()
    return tuple(block for block in blocks if block.text.strip())


def own_blocks(post: str) -> tuple[Block, ...]:
    """A reply's blocks, without the lines of prose that it quotes from somebody else."""
    blocks = (
        block if block.fenced else _block([x for x in block.raw.split("\n") if not _is_quote(x)])
        for block in split_blocks(post)
    )
    return tuple(block for block in blocks if block.text.strip())


def visible_text(post: str, quotes: bool = True) -> str:
    """The post's blocks as one text, with each fence on a line of its own."""
    blocks = split_blocks(post) if quotes else own_blocks(post)
    return "\n".join(f"{FENCE}\n{b.text}\n{FENCE}" if b.fenced else b.text for b in blocks)


def _is_quote(line: str) -> bool:
    return line.startswith(">") and not line.startswith(">>>")


@dataclass(frozen=True)
class _Opening:
    """A line that opens a fence, such as "Like so: ```python" or "```import x"."""

    before: str
    fence: str
    language: str = ""
    code: str = ""
    closed: bool = False  # on the same line


class _Scan:
    """One pass for fences and HTML comments together, since each hides the other's markers."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.last_comment_end = text.rfind("-->")

    def blocks(self) -> Iterator[Block]:
        prose: list[str] = []
        while self.position <= len(self.text):
            line = self._prose_line()
            if (opening := _opening(line)) is None:
                prose.append(line)
                continue
            yield _block([*prose, opening.before] if opening.before.strip(_BLANKS) else prose)
            code = [opening.code] if opening.code else []
            code += () if opening.closed else self._code_lines(opening)
            yield _block(code, True, opening.language)
            prose = []
        yield _block(prose)

    def _line(self) -> str:
        start, end = self.position, self.text.find("\n", self.position)
        self.position = (len(self.text) if end < 0 else end) + 1
        return self.text[start : self.position - 1]

    def _prose_line(self) -> str:
        """The next line as GitHub shows it: a comment is cut out, however many lines it takes."""
        start = position = self.position
        if "<!--" not in (line := self._line()):
            return line
        kept = []
        while (found := _COMMENT_OR_CODE.search(self.text, position)) and found[0] != "\n":
            position = found.end()
            if found[0] == "<!--" and found.start() < self.last_comment_end:
                kept.append(self.text[start : found.start()])
                start = position = self.text.index("-->", found.start()) + 3
        self.position = start
        return "".join([*kept, self._line()])

    def _code_lines(self, opening: _Opening) -> Iterator[str]:
        """The lines up to the closing fence, without the fence's own indentation."""
        fence, mark = opening.fence, opening.fence[0]
        indent = 0 if opening.code or opening.before.strip(_BLANKS) else len(opening.before)
        while self.position <= len(self.text):
            line = self._line()
            bare = line.strip(_BLANKS)
            if bare.startswith(fence) and (mark == "`" or not bare.strip(mark)):
                # What follows the fence on its line is prose.
                if rest := line.lstrip(_BLANKS).lstrip(mark).lstrip(_BLANKS):
                    self.position -= len(rest) + 1
                return
            line = line[:indent].lstrip(_BLANKS) + line[indent:]
            if mark == "`" and bare.endswith(fence):
                yield line.rstrip(_BLANKS).rstrip(mark)
                return
            yield line


def _block(lines: list[str], fenced: bool = False, language: str = "") -> Block:
    raw = "\n".join(lines).rstrip("\n") if fenced else "\n".join(lines)
    return Block(plain_spaces(raw), fenced, language, raw)


def _opening(line: str) -> _Opening | None:
    mark = "~" if _TILDES.fullmatch(line) else "`"
    before, found, after = line.partition(mark * 3)
    if not found or before.lstrip(_BLANKS).startswith(">"):
        return None
    rest = after.lstrip(mark)
    fence, rest = mark * (3 + len(after) - len(rest)), rest.strip(_BLANKS)
    if found in rest:
        inner, _, tail = rest.partition(found)
        alone = not before.strip(_BLANKS) and not tail.strip(mark + _BLANKS)
        return _Opening("", fence, code=inner.strip(_BLANKS), closed=True) if alone else None
    if _LANGUAGE.fullmatch(language := plain_spaces(rest)):
        return _Opening(before, fence, language.lower())
    return _Opening(before, fence, code=rest.removeprefix("python "))

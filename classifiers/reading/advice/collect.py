"""Gathers a thread's suggestions, and ranks them by how people answered."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from classifiers.reading.advice.settings import pins_in, variables_in
from classifiers.reading.blocks import Block, split_blocks
from classifiers.reading.code.edits import edits_in
from classifiers.reading.code.lines import starts_output
from classifiers.reading.code.pieces import read_pieces
from classifiers.reading.code.syntax import squeezed
from classifiers.reading.code.syntax_repair import repair_syntax
from classifiers.reading.suggestion import Suggestion
from classifiers.reading.workspace import Workspace
from classifiers.thread import Comment, Thread

_MOST_COMMENTS = 200
_MOST_IN_A_POST = 6
_LONGEST_SENTENCE = 1000
_HELPED = re.compile(
    r"(?i)\b(work(s|ed)|did (it|the trick)|(fix|solv|resolv)(ed|es)|helped|work ?-?around"
    r"|goes away|went away|gets? (past|around)|runs fine|passes|avoids)\b|解决|可以了"
)
_DID_NOT_HELP = re.compile(
    r"(?i)(n't|\bnot|\bnever) (work|help|fix|solve|change)|\bstill\b|\bno luck\b"
    r"|\bsame (error|problem|issue)\b"
)
_ANOTHER_REPORT = re.compile(
    r"(?i)\b(same (error|problem|issue|here)|me too|reproduc\w+|code does(n't| not))\b"
)


def find_suggestions(
    thread: Thread, snippet: Workspace | None, package: str | None
) -> tuple[Suggestion, ...]:
    """What the thread proposes, the best supported first."""
    comments = [comment for comment in thread.comments[:_MOST_COMMENTS] if not comment.by_bot]
    posts = [Comment(thread.body, thread.author), *comments]
    script = squeezed(snippet.code) if snippet else ""
    proposed = [
        list(islice(_in_post(post.body, script, package, place == 0), _MOST_IN_A_POST))
        for place, post in enumerate(posts)
    ]
    confirmations = _confirmations(posts, [bool(each) for each in proposed])
    merged: dict[Suggestion, Suggestion] = {}
    for place, post in enumerate(posts):
        by_reporter = place == 0 or (bool(post.author) and post.author == thread.author)
        support = post.thumbs_up + confirmations[place]
        for change in dict.fromkeys(proposed[place]):
            if first := merged.get(change):
                merged[change] = replace(first, support=first.support + support + 1)
            else:
                merged[change] = replace(
                    change, by_reporter=by_reporter, support=support, url=post.url
                )
    return tuple(sorted(merged.values(), key=lambda suggestion: -suggestion.support))


def _confirmations(posts: list[Comment], proposes: list[bool]) -> list[int]:
    """ "That worked" counts for whoever it mentions, else for the last proposal before it."""
    counts = [0] * len(posts)
    latest_by: dict[str, int] = {}
    latest = None
    for place, post in enumerate(posts):
        text = post.body[:2000]
        if proposes[place]:
            latest = latest_by[post.author] = place
        elif latest is not None and _HELPED.search(text) and not _DID_NOT_HELP.search(text):
            named = [
                latest_by[name] for name in re.findall(r"@([\w-]+)", text) if name in latest_by
            ]
            counts[named[0] if named else latest] += 1
    return counts


def _in_post(post: str, script: str, package: str | None, opening: bool) -> Iterator[Suggestion]:
    """The opening post describes the problem, so only what it says helped is advice."""
    if opening and not _HELPED.search(post) and "\n+" not in post:
        return
    blocks = split_blocks(post)
    lead = ""
    for block in blocks:
        if diff := _as_diff(block):
            yield Suggestion(diff=diff)
        elif not block.fenced:
            yield from _in_prose(block.text, package, opening)
        elif not opening or _HELPED.search(lead):
            yield from _in_commands(block.text, package)
        lead = "" if block.fenced else block.text[-200:]
    yield from _in_code(post, blocks, script, opening)


def _as_diff(block: Block) -> str | None:
    lines = block.text.split("\n")
    added = any(line.startswith("+") and not line.startswith("+--") for line in lines)
    marked = all(line[:1] in ("", " ", "+", "-") for line in lines)
    removed = any(re.match(r"- {0,16}\w", line) for line in lines)
    declared = block.language in ("diff", "patch") or any(x.startswith("@@ ") for x in lines)
    is_diff = (declared and (added or removed)) or (marked and added and removed)
    return block.text if block.fenced and is_diff else None


def _in_prose(prose: str, package: str | None, opening: bool) -> Iterator[Suggestion]:
    for line in prose.split("\n"):
        if len(line) > _LONGEST_SENTENCE or line.lstrip().startswith(">") or starts_output(line):
            continue
        if opening and not _HELPED.search(line):
            continue
        for sentence in re.split(r"(?<=[.!?]) +(?=[A-Z])", line):
            if _DID_NOT_HELP.search(sentence):
                continue
            if pins := pins_in(sentence, package):
                yield pins
            elif variables := list(variables_in(sentence)):
                yield from variables
            else:
                yield from edits_in(sentence)


def _in_commands(text: str, package: str | None) -> Iterator[Suggestion]:
    lines = text.split("\n")
    for line in (line[:_LONGEST_SENTENCE] for line in lines) if len(lines) <= 6 else ():
        if re.search(r"\binstall |^[\w-]+[=<>~]", line) and (pins := pins_in(line, package)):
            yield pins
        elif re.match(r"\W*(export |set |[A-Z_]+=)", line):
            yield from variables_in(line)


def _in_code(
    post: str, blocks: tuple[Block, ...], script: str, opening: bool
) -> Iterator[Suggestion]:
    helped = not opening and bool(_HELPED.search(_DID_NOT_HELP.sub("", post)))
    if not opening and not helped and _ANOTHER_REPORT.search(post):
        return
    pieces = read_pieces(post)
    for piece in pieces:
        shows_failure = piece.role == "failing" and not helped
        wanted = piece.role == "working" if opening else not shows_failure
        if wanted and piece.code and not piece.flaw and squeezed(piece.code) not in script:
            yield Suggestion(code=piece.code)
    # A lone assignment is no program, but it can be the whole of a fix.
    leftovers = {piece.output for piece in pieces if not piece.code}
    for block in blocks if not opening else ():
        if block.text in leftovers and re.fullmatch(r"\s*[a-z_][\w.\[\]'\"]* = .+\s*", block.text):
            mended = repair_syntax(block.text)
            if not mended.flaw and squeezed(mended.code) not in script:
                yield Suggestion(code=mended.code)
